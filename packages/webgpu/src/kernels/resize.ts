/** Resizes, their gradients, and crops. */

import type { DType } from "@tfn/core";
import {
  CROP_AND_RESIZE,
  RESAMPLE,
  RESIZE_BILINEAR,
  RESIZE_GRADIENT,
  RESIZE_NEAREST,
} from "@tfn/cpu";
import { bitsOf, widthOf } from "../shader/elements.ts";
import { forEachItem, type GpuKernel, launchItems, standIn, variants } from "../shader/shader.ts";
import { checkIndices } from "./checks.ts";
import { RESIZE_TAPS_KERNEL } from "./resize-taps.ts";

const PICTURE_INTEGERS = ["inH", "inW", "outH", "outW", "channels"];
const TABLES = { rows: "int32", columns: "int32" } as const;

/** Declares where element `i` lies in images of the input's or the output's size. */
const locate = (side: "in" | "out"): string => /* wgsl */ `
  let channel = within(i, p.channels);
  let column = within(over(i, p.channels), p.${side}W);
  let row = within(over(i, p.channels * p.${side}W), p.${side}H);
  let image = over(i, p.channels * p.${side}W * p.${side}H);`;

const HELPERS = /* wgsl */ `
fn place_of(image: i32, row: i32, column: i32, channel: i32) -> i32 {
  return ((image * p.inH + row) * p.inW + column) * p.channels + channel;
}`;

/** `rows` and `columns` hold the two places along each axis. */
const BLEND = /* wgsl */ `${HELPERS}
fn between(a: f32, b: f32, share: f32) -> f32 { return fma(b - a, share, a); }
fn blend(image: i32, rows: vec2i, columns: vec2i, channel: i32, down: f32, across: f32) -> f32 {
  var lines = vec2f();
  for (var line = 0; line < 2; line++) {
    let left = f32(get_x(place_of(image, rows[line], columns.x, channel)));
    lines[line] = between(left, f32(get_x(place_of(image, rows[line], columns.y, channel))), across);
  }
  return between(lines.x, lines.y, down);
}`;

const bilinearShader = variants((dtype: DType) =>
  forEachItem(
    {
      name: "ResizeBilinear",
      reads: { x: dtype, ...TABLES },
      writes: { y: "float32" },
      integers: PICTURE_INTEGERS,
    },
    `${locate("out")}
    let rows = vec2i(get_rows(4 * row), get_rows(4 * row + 2));
    let columns = vec2i(get_columns(4 * column), get_columns(4 * column + 2));
    set_y(i, blend(image, rows, columns, channel, bitcast<f32>(get_rows(4 * row + 3)), bitcast<f32>(get_columns(4 * column + 3))));`,
    BLEND,
  ),
);

const nearestShader = variants((dtype: DType) =>
  forEachItem(
    {
      name: "ResizeNearest",
      reads: { x: dtype, ...TABLES },
      writes: { y: dtype },
      integers: PICTURE_INTEGERS,
    },
    `${locate("out")}
    set_y(i, get_x(place_of(image, get_rows(2 * row), get_columns(2 * column), channel)));`,
    HELPERS,
  ),
);

const RESAMPLE_SHADER = forEachItem(
  {
    name: "Resample",
    reads: { x: "float32", taps: "int32" },
    writes: { y: "float32" },
    integers: ["width", "inSize", "outSize", "inner"],
  },
  `let line = over(i, p.inner);
  let first = within(line, p.outSize) * p.width;
  var sum = 0.0;
  for (var tap = first; tap < first + p.width && get_taps(2 * tap) >= 0; tap++) {
    let value = get_x((over(line, p.outSize) * p.inSize + get_taps(2 * tap)) * p.inner + within(i, p.inner));
    sum = fma(value, bitcast<f32>(get_taps(2 * tap + 1)), sum);
  }
  set_y(i, sum);`,
);

/** Runs `body` for each of the table's taps that reads `place`, with its `position` and `weight`. */
const eachReader = (table: string, place: string, axis: "H" | "W", body: string): string => {
  const width = `p.${place}Width`;
  return /* wgsl */ `
  let ${place}Readers = readers_of(${place}, ${width}, p.in${axis}, p.out${axis}) * ${width};
  for (var tap = ${place}Readers.x; tap < ${place}Readers.y; tap++) {
    if (get_${table}(2 * tap) != ${place}) { continue; }
    let ${place}Position = over(tap, ${width});
    let ${place}Weight = bitcast<f32>(get_${table}(2 * tap + 1));
    ${body}
  }`;
};

const GRADIENT_SHADER = forEachItem(
  {
    name: "ResizeGradient",
    reads: { x: "float32", ...TABLES },
    writes: { y: "float32" },
    integers: [...PICTURE_INTEGERS, "rowWidth", "columnWidth"],
  },
  `${locate("in")}
  var sum = 0.0;
  ${eachReader(
    "rows",
    "row",
    "H",
    eachReader(
      "columns",
      "column",
      "W",
      "sum += get_x(((image * p.outH + rowPosition) * p.outW + columnPosition) * p.channels + channel) * rowWeight * columnWeight;",
    ),
  )}
  set_y(i, sum);`,
  /* wgsl */ `
// A range of positions that holds all whose taps may read a place, whichever way corners are aligned.
fn readers_of(place: i32, width: i32, inSize: i32, outSize: i32) -> vec2i {
  let reach = width / 2 + 2;
  let range = vec2i(vec2f(vec2i(place - reach, place + reach + 1)) * f32(outSize) / f32(inSize));
  return clamp(range + vec2i(-1, 2), vec2i(), vec2i(outSize));
}`,
);

const CROP_SHADER = forEachItem(
  {
    name: "CropAndResize",
    reads: { x: "float32", boxes: "float32", indices: "int32" },
    writes: { y: "float32" },
    integers: [...PICTURE_INTEGERS, "isNearest"],
    floats: ["fill"],
  },
  `${locate("out")}
  let low = vec2f(get_boxes(4 * image), get_boxes(4 * image + 1));
  let high = vec2f(get_boxes(4 * image + 2), get_boxes(4 * image + 3));
  let last = vec2f(vec2i(p.inH, p.inW) - 1);
  let steps = vec2f(vec2i(p.outH, p.outW) - 1);
  let along = vec2f(vec2i(row, column)) * ((high - low) * last / max(steps, vec2f(1)));
  let spread = vec2f(exact_fma(low.x, last.x, along.x), exact_fma(low.y, last.y, along.y));
  var at = select(spread, 0.5 * (low + high) * last, steps == vec2f());
  var value = p.fill;
  if (are_ordered(at.x, at.y) && all(at >= vec2f()) && all(at <= last)) {
    if (p.isNearest != 0) { at = floor(at) + step(vec2f(0.5), fract(at)); }
    let places = vec4i(vec4f(floor(at), ceil(at)));
    value = blend(get_indices(image), places.xz, places.yw, channel, fract(at.x), fract(at.y));
    if (p.isNearest != 0) { value = get_x(place_of(get_indices(image), places.x, places.y, channel)); }
  }
  set_y(i, value);`,
  BLEND,
);

export const RESIZE_KERNELS: readonly GpuKernel[] = [
  RESIZE_TAPS_KERNEL,
  standIn(RESIZE_BILINEAR, (fields) =>
    launchItems(bilinearShader(fields.dtype), fields, fields.y.size),
  ),
  standIn(RESIZE_NEAREST, (fields) => {
    const { dtype, size } = fields.y;
    const channels = Number(fields.channels) / widthOf(dtype);
    return launchItems(nearestShader(bitsOf(dtype)), { ...fields, channels }, size);
  }),
  standIn(RESAMPLE, (fields) => launchItems(RESAMPLE_SHADER, fields, fields.y.size)),
  standIn(RESIZE_GRADIENT, (fields) => launchItems(GRADIENT_SHADER, fields, fields.y.size)),
  standIn(CROP_AND_RESIZE, (fields) => [
    checkIndices(fields.indices, Number(fields.count), [Number(fields.images)]),
    launchItems(CROP_SHADER, fields, fields.y.size),
  ]),
];
