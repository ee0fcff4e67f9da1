/** Where each resize samples, and with what weights. It rounds as kernels/image/taps.cc does. */

import { RESIZE_TAPS } from "@tfn/cpu";
import { forEachItem, type GpuKernel, launchItems, standIn, variants } from "../shader/shader.ts";

const HELPERS = /* wgsl */ `
struct Tap { index: i32, weight: f32 }
fn bounded(index: f32) -> i32 { return i32(clamp(index, 0, f32(p.inSize - 1))); }
fn cubic(x: f32, a: f32) -> f32 {
  return select(((x - 5) * x + 8) * x * a - 4 * a, ((a + 2) * x - (a + 3)) * x * x + 1, x < 1);
}`;

const SAMPLE = /* wgsl */ `
  let corner = position * p.step;
  let at = select(corner, exact_fma(position + 0.5, p.step, -0.5), p.halfPixel != 0);
  let below = floor(at);`;

/** Each gives tap number `tap` of `position`, before its weights are made to add up to 1. */
const TAPS: Readonly<Record<string, string>> = {
  nearest: `let corner = position * p.step;
    let at = select(corner + select(0, 0.5, p.alignCorners != 0), (position + 0.5) * p.step, p.halfPixel != 0);
    return Tap(bounded(at), 1);`,
  bilinear: `${SAMPLE}
    if (tap == 0) { return Tap(bounded(below), 1 - (at - below)); }
    return Tap(bounded(ceil(at)), at - below);`,
  // TensorFlow looks its weights up in a table of 1,024 steps.
  bicubic: `${SAMPLE}
    let index = below + tap - 1;
    let weight = cubic(abs(round((at - below) * 1024) / 1024 + 1 - tap), select(-0.75, -0.5, p.halfPixel != 0));
    return Tap(bounded(index), select(weight, 0, p.halfPixel != 0 && i32(index) != bounded(index)));`,
  area: `${SAMPLE}
    let end = (position + 1) * p.step;
    let index = below + tap;
    if (tap > 0 && index >= end) { return Tap(-1, 0); }
    let endsHere = index + 1 > end;
    let covered = select(select(1, end - index, endsHere), select(index + 1 - corner, p.step, endsHere), index < corner);
    return Tap(bounded(index), covered / p.step);`,
};

const LANCZOS = `select(p.radius * f32_sin(${Math.PI} * x) * f32_sin(${Math.PI} * x / p.radius) / (${Math.PI ** 2} * x * x), 1, x <= 1e-3)`;

/** ScaleAndTranslate's kernels, at a distance `x`. */
const WEIGHTS: Readonly<Record<string, string>> = {
  box: "select(select(0, 0.5, x == 0.5), 1, x < 0.5)",
  triangle: "1 - x",
  gaussian: "f32_exp(-2 * x * x)",
  keyscubic: "cubic(x, -0.5)",
  mitchellcubic:
    "select(((-7.0 / 18 * x + 2) * x - 10.0 / 3) * x + 16.0 / 9, (7.0 / 6 * x - 2) * x * x + 8.0 / 9, x < 1)",
};

const kernelTap = (weight: string): string => /* wgsl */ `
  let centre = exact_fma(position + 0.5, p.step, p.offset);
  let reach = p.radius * p.stretch;
  let isInside = centre >= 0 && centre <= f32(p.inSize);
  let index = select(0, bounded(ceil(centre - reach - 0.5)), isInside) + i32(tap);
  if (index >= p.inSize) { return Tap(-1, 0); }
  let x = abs((f32(index) + 0.5 - centre) * (1 / p.stretch));
  let counts = isInside && index <= bounded(floor(centre + reach - 0.5)) && x < p.radius;
  return Tap(index, select(0, ${weight}, counts));`;

const shaderOf = variants((filter: string) =>
  forEachItem(
    {
      name: "ResizeTaps",
      reads: {},
      writes: { taps: "int32" },
      integers: ["inSize", "width", "alignCorners", "halfPixel", "normalizes"],
      floats: ["step", "offset", "radius", "stretch"],
    },
    `var total = 0.0;
    for (var tap = 0; tap < p.width; tap++) { total += tap_at(f32(i), f32(tap)).weight; }
    let scale = select(1, select(0, 1 / total, abs(total) >= 1000 * 0x1p-126), p.normalizes != 0);
    for (var tap = 0; tap < p.width; tap++) {
      let own = tap_at(f32(i), f32(tap));
      set_taps(2 * (i * p.width + tap), own.index);
      set_taps(2 * (i * p.width + tap) + 1, bitcast<i32>(own.weight * scale));
    }`,
    `${HELPERS}
fn tap_at(position: f32, tap: f32) -> Tap { ${TAPS[filter] ?? kernelTap(WEIGHTS[filter] ?? LANCZOS)} }`,
  ),
);

export const RESIZE_TAPS_KERNEL: GpuKernel = standIn(RESIZE_TAPS, (fields) => {
  const { filter, halfPixel, outSize } = fields;
  const normalizes = filter === "bicubic" ? halfPixel : !(filter in TAPS);
  return launchItems(shaderOf(filter), { ...fields, normalizes }, Number(outSize));
});
