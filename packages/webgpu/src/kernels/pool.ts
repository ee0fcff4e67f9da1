/** Max and average pools, and their gradients. */

import { POOL, POOL_GRAD } from "@tfn/cpu";
import { forEachItem, type GpuKernel, launchItems, standIn } from "../shader/shader.ts";
import { WINDOW_FUNCTIONS, WINDOW_INTEGERS } from "./window.ts";

const HELPERS = /* wgsl */ `${WINDOW_FUNCTIONS}
// The places from low up to high.
struct Box { low: vec3i, high: vec3i }
fn window_of(place: vec3i) -> Box {
  let corner = place * strides() - pads();
  return Box(max(corner, vec3i()), min(corner + sizes(), ins()));
}
fn count_of(box: Box) -> i32 {
  let extent = max(box.high - box.low, vec3i());
  return extent.x * extent.y * extent.z;
}`;

/** Runs `body` with each of the box's places in `name`. */
const eachIn = (box: string, name: string, body: string): string => /* wgsl */ `
  for (var ${name} = ${box}.low; ${name}.x < ${box}.high.x; ${name}.x++) {
    for (${name}.y = ${box}.low.y; ${name}.y < ${box}.high.y; ${name}.y++) {
      for (${name}.z = ${box}.low.z; ${name}.z < ${box}.high.z; ${name}.z++) { ${body} }
    }
  }`;

const READ = "get_x(index_of(pixel.image, place, ins()) * p.channels + channel)";

const POOL_SHADER = forEachItem(
  {
    name: "Pool",
    reads: { x: "float32" },
    writes: { y: "float32" },
    integers: [...WINDOW_INTEGERS, "average", "padsWithZero"],
  },
  `let pixel = pixel_of(over(i, p.channels), outs());
  let channel = within(i, p.channels);
  let box = window_of(pixel.place);
  let count = select(count_of(box), p.sizeD * p.sizeH * p.sizeW, p.padsWithZero != 0);
  var result = select(-0x1.fffffep127f, 0, p.average != 0 || count > count_of(box));
  ${eachIn(
    "box",
    "place",
    `let value = ${READ};
    result = either(p.average != 0, result + value, either(is_below(result, value), value, result));`,
  )}
  set_y(i, either(p.average != 0, result / f32(count), result));`,
  HELPERS,
);

/** Each input looks at the windows that hold it, so no two threads add to one place. */
const GRADIENT_SHADER = forEachItem(
  {
    name: "PoolGradient",
    reads: { x: "float32", dy: "float32" },
    writes: { dx: "float32" },
    integers: [...WINDOW_INTEGERS, "average"],
    floats: ["tieWidth"],
  },
  `let pixel = pixel_of(over(i, p.channels), ins());
  let channel = within(i, p.channels);
  let reach = pixel.place + pads();
  let holders = Box(max(reach - sizes() + strides(), vec3i()) / strides(), min(reach / strides() + 1, outs()));
  var sum = 0.0;
  ${eachIn(
    "holders",
    "holder",
    `let gradient = get_dy(index_of(pixel.image, holder, outs()) * p.channels + channel);
    let box = window_of(holder);
    if (p.average != 0) { sum += gradient / f32(count_of(box)); continue; }
    // As in TensorFlow, a NaN wins only if it comes first.
    var winner = box.low;
    var largest = get_x(index_of(pixel.image, winner, ins()) * p.channels + channel);
    ${eachIn("box", "place", `let value = ${READ}; if (is_below(largest, value)) { largest = value; winner = place; }`)}
    if (select(all(winner == pixel.place), is_below(largest - get_x(i), p.tieWidth), p.tieWidth > 0)) { sum += gradient; }`,
  )}
  set_dx(i, sum);`,
  HELPERS,
);

export const POOL_KERNELS: readonly GpuKernel[] = [
  standIn(POOL, (fields) => launchItems(POOL_SHADER, fields, fields.y.size)),
  standIn(POOL_GRAD, (fields) =>
    launchItems(GRADIENT_SHADER, { ...fields, average: !fields.x }, fields.dx.size),
  ),
];
