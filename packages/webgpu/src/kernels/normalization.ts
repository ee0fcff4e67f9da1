/** Softmax and layer norm, along the last axis. */

import type { Value } from "@tfn/compiler";
import { defineKernel, type GpuKernel, type Shader } from "../shader/shader.ts";
import { acrossLanes, FIND_LANE, LINE_INTEGERS, launchLines } from "./lanes.ts";

interface Rows {
  readonly x: Value;
  readonly y: Value;
  readonly length: number;
}

const EACH = "for (var at = lane; at < length; at += p.lanes)";

const SOFTMAX_SHADER: Shader = {
  name: "Softmax",
  reads: { x: "float32" },
  writes: { y: "float32" },
  integers: [...LINE_INTEGERS, "log"],
  code: /* wgsl */ `
${acrossLanes("largest_of", "f32", "f32_max")}
${acrossLanes("sum_of", "f32", "f32_add")}
fn run(group: i32, thread: i32) {
  ${FIND_LANE}
  let start = line * p.length;
  var largest = -infinity();
  ${EACH} { largest = f32_max(largest, get_x(start + at)); }
  largest = largest_of(largest, thread, lane, spacing);
  var sum = 0.0;
  ${EACH} { sum += f32_exp(get_x(start + at) - largest); }
  sum = sum_of(sum, thread, lane, spacing);
  let logarithm = f32_log(sum);
  ${EACH} {
    let shifted = get_x(start + at) - largest;
    set_y(start + at, either(p.log != 0, shifted - logarithm, f32_exp(shifted) / sum));
  }
}`,
};

const LAYER_NORM_SHADER: Shader = {
  name: "LayerNorm",
  reads: { x: "float32", scale: "float32", offset: "float32" },
  writes: { y: "float32" },
  integers: [...LINE_INTEGERS, "hasScale", "hasOffset"],
  floats: ["epsilon"],
  code: /* wgsl */ `
${acrossLanes("sum_of", "f32", "f32_add")}
${acrossLanes("squares_of", "f32", "f32_add")}
fn run(group: i32, thread: i32) {
  ${FIND_LANE}
  let start = line * p.length;
  var sum = 0.0;
  ${EACH} { sum += get_x(start + at); }
  let mean = sum_of(sum, thread, lane, spacing) / f32(p.length);
  var squares = 0.0;
  ${EACH} { squares += f32_square(get_x(start + at) - mean); }
  let inverse = 1 / sqrt(squares_of(squares, thread, lane, spacing) / f32(p.length) + p.epsilon);
  ${EACH} {
    var value = (get_x(start + at) - mean) * inverse;
    if (p.hasScale != 0) { value *= get_scale(at); }
    if (p.hasOffset != 0) { value += get_offset(at); }
    set_y(start + at, value);
  }
}`,
};

const rowsOf = ({ x, length }: { x: { size: number }; length: number }) => ({
  outer: x.size / length,
  length,
  inner: 1,
});

export const SOFTMAX: GpuKernel<Rows & { readonly log: boolean }> = defineKernel(
  "Softmax",
  (fields) => launchLines(SOFTMAX_SHADER, fields, rowsOf(fields)),
);

interface LayerNorm extends Rows {
  readonly scale: Value | undefined;
  readonly offset: Value | undefined;
  readonly epsilon: number;
}

export const LAYER_NORM: GpuKernel<LayerNorm> = defineKernel("LayerNorm", (fields) => {
  const has = { hasScale: Boolean(fields.scale), hasOffset: Boolean(fields.offset) };
  return launchLines(LAYER_NORM_SHADER, { ...fields, ...has }, rowsOf(fields));
});
