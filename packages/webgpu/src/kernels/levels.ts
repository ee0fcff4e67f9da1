/** Rounds runs of floats to 8 bits, each on a grid of its own, as the CPU does. */

import type { Value } from "@tfn/compiler";
import { defineKernel, type GpuKernel, type Shader } from "../shader/shader.ts";
import { acrossLanes, FIND_LANE, LINE_INTEGERS, launchLines } from "./lanes.ts";

const INTEGERS = [...LINE_INTEGERS, "runLength", "parts", "sampleLength"];

/** Extremes are compared as bits, among which NaN is the largest. A line is one part of a run. */
const FIND_EXTREMES = /* wgsl */ `
${acrossLanes("extremes_of", "vec2u", "max")}
fn extremes_in(start: i32, count: i32, thread: i32, lane: i32, spacing: i32) -> vec2u {
  var most = vec2u();
  for (var at = lane; at < count; at += p.lanes) {
    let x = get_sample(start + at);
    most = max(most, select(vec2u(magnitude_of(x), 0), vec2u(0, magnitude_of(x)), is_negative(x)));
  }
  return extremes_of(most, thread, lane, spacing);
}`;

const FIND_PART = /* wgsl */ `
  ${FIND_LANE}
  let whole = over(line, p.parts);
  let offset = within(line, p.parts) * p.length;
  let start = whole * p.runLength + offset;
  let count = min(length, p.runLength - offset);`;

const EXTREMES_SHADER: Shader = {
  name: "Extremes",
  reads: { sample: "float32" },
  writes: { y: "float32" },
  integers: INTEGERS,
  code: /* wgsl */ `${FIND_EXTREMES}
fn run(group: i32, thread: i32) {
  ${FIND_PART}
  let most = extremes_in(start, count, thread, lane, spacing);
  if (lane == 0 && line < p.lines) {
    set_y(2 * line, float_of(most.x));
    set_y(2 * line + 1, float_of(most.y | 0x80000000));
  }
}`,
};

const LEVELS_SHADER: Shader = {
  name: "RowsToLevels",
  reads: { x: "float32", sample: "float32" },
  writes: { y: "uint8", grids: "float32" },
  integers: INTEGERS,
  code: /* wgsl */ `${FIND_EXTREMES}
fn run(group: i32, thread: i32) {
  ${FIND_PART}
  let most = extremes_in(whole * p.sampleLength, select(0, p.sampleLength, line < p.lines), thread, lane, spacing);
  let isFinite = all(most < vec2u(0x7f800000));
  let reach = bitcast<vec2f>(select(vec2u(), most, isFinite));
  let scale = max(reach.x * (1.0 / 255) + reach.y * (1.0 / 255), 0x1p-126);
  let zero = min(trunc(0.5 + reach.y / scale), 255);
  if (lane == 0 && offset == 0 && line < p.lines) {
    set_grids(2 * whole, either(isFinite, scale, not_a_number()));
    set_grids(2 * whole + 1, zero);
  }
  // A thread writes the bytes that share a word together.
  let first = start + p.y_at;
  for (var word = first / 4 + lane; 4 * word < first + count; word += p.lanes) {
    var bits = 0u;
    var mask = 0u;
    for (var at = max(4 * word, first); at < min(4 * word + 4, first + count); at++) {
      let level = clamp(fma(get_x(at - p.y_at), 1 / scale, zero + 0.5), 0, 255);
      bits |= (u32(level) & 255) << u32(at % 4 * 8);
      mask |= 255u << u32(at % 4 * 8);
    }
    put_y(u32(word), bits, mask);
  }
}`,
};

interface Runs {
  readonly x: Value;
  readonly y: Value;
  readonly grids: Value;
  /** Room for two floats for each part. */
  readonly extremes: Value;
  readonly runLength: number;
  /** A long run is cut into so many, whose extremes are found first. */
  readonly parts: number;
}

export const ROWS_TO_LEVELS: GpuKernel<Runs> = defineKernel("RowsToLevels", (fields) => {
  const { x, extremes, runLength, parts } = fields;
  const outer = (fields.grids.size / 2) * parts;
  const lines = { outer, length: Math.ceil(runLength / parts), inner: 1 };
  if (parts === 1)
    return launchLines(LEVELS_SHADER, { ...fields, sample: x, sampleLength: runLength }, lines);
  return [
    launchLines(EXTREMES_SHADER, { ...fields, sample: x, y: extremes }, lines),
    launchLines(LEVELS_SHADER, { ...fields, sample: extremes, sampleLength: 2 * parts }, lines),
  ];
});
