/** Folds, scans and searches along one axis. */

import type { Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { typeOf, widthOf } from "../shader/elements.ts";
import { defineKernel, type GpuKernel, GROUP_THREADS, variants } from "../shader/shader.ts";
import {
  acrossLanes,
  FIND_LANE,
  FIND_START,
  LINE_INTEGERS,
  type Lines,
  launchLines,
} from "./lanes.ts";

/** The name of an elementwise step. */
export type Fold = "add" | "mul" | "min" | "max";

function identityOf(fold: Fold, dtype: DType): string {
  const type = typeOf(dtype);
  if (fold === "add") return `${type}()`;
  if (fold === "mul") return type === "vec2u" ? "vec2u(1, 0)" : `${type}(1)`;
  if (type === "f32") return fold === "min" ? "infinity()" : "-infinity()";
  if (dtype === "bool") return fold === "min" ? "1i" : "0i";
  if (type === "vec2u")
    return fold === "min" ? "vec2u(0xffffffff, 0x7fffffff)" : "vec2u(0, 0x80000000)";
  const count = 2 ** (8 * widthOf(dtype));
  const lowest = dtype.startsWith("u") ? 0 : -count / 2;
  return `i32(${fold === "min" ? lowest + count - 1 : lowest})`;
}

interface Folding extends Lines {
  readonly x: Value;
  readonly y: Value;
  readonly fold: Fold;
}

interface Reduction extends Folding {
  /** The axis is cut into this many, and y is [outer, parts, inner]. */
  readonly parts: number;
  /** For floats. */
  readonly divisor: number;
}

const reduceShader = variants((dtype: DType, result: DType, fold: Fold) => {
  const type = typeOf(dtype);
  return {
    name: "Reduce",
    reads: { x: dtype },
    writes: { y: result },
    integers: [...LINE_INTEGERS, "parts", "whole"],
    floats: ["divisor"],
    code: /* wgsl */ `
${acrossLanes("total_of", type, `${type}_${fold}`)}
fn run(group: i32, thread: i32) {
  ${FIND_LANE}
  let part = over(line, p.inner);
  let skipped = within(part, p.parts) * p.length;
  let start = (over(part, p.parts) * p.whole + skipped) * p.inner + within(line, p.inner);
  var total = ${identityOf(fold, dtype)};
  for (var at = lane; at < min(length, p.whole - skipped); at += p.lanes) {
    total = ${type}_${fold}(total, get_x(start + at * p.inner));
  }
  total = total_of(total, thread, lane, spacing);
  ${type === "f32" ? "if (p.divisor != 1) { total /= p.divisor; }" : ""}
  if (lane == 0 && line < p.lines) { set_y(line, total); }
}`,
  };
});

export const REDUCE: GpuKernel<Reduction> = defineKernel("Reduce", (fields) => {
  const { x, y, fold, outer, length, inner, parts } = fields;
  const lines = { outer: outer * parts, length: Math.ceil(length / parts), inner };
  return launchLines(reduceShader(x.dtype, y.dtype, fold), { ...fields, whole: length }, lines);
});

interface Scan extends Folding {
  readonly reverse: boolean;
  readonly exclusive: boolean;
}

/** Each lane takes a stretch, and starts from the totals of the stretches before it. */
const scanShader = variants((dtype: DType, fold: Fold) => {
  const type = typeOf(dtype);
  return {
    name: "Scan",
    reads: { x: dtype },
    writes: { y: dtype },
    integers: [...LINE_INTEGERS, "reverse", "exclusive"],
    code: /* wgsl */ `
var<workgroup> totals: array<${type}, ${GROUP_THREADS}>;
fn step_at(at: i32) -> i32 { return select(at, p.length - 1 - at, p.reverse != 0) * p.inner; }
fn run(group: i32, thread: i32) {
  ${FIND_LANE}
  ${FIND_START}
  let stretch = over(length + p.lanes - 1, p.lanes);
  let end = min((lane + 1) * stretch, length);
  var total = ${identityOf(fold, dtype)};
  for (var at = lane * stretch; at < end; at++) { total = ${type}_${fold}(total, get_x(start + step_at(at))); }
  totals[thread] = total;
  workgroupBarrier();
  total = ${identityOf(fold, dtype)};
  for (var back = lane; back > 0; back--) { total = ${type}_${fold}(total, totals[thread - back * spacing]); }
  for (var at = lane * stretch; at < end; at++) {
    let next = ${type}_${fold}(total, get_x(start + step_at(at)));
    set_y(start + step_at(at), select(next, total, p.exclusive != 0));
    total = next;
  }
}`,
  };
});

export const SCAN: GpuKernel<Scan> = defineKernel("Scan", (fields) =>
  launchLines(scanShader(fields.x.dtype, fields.fold), fields, fields),
);

/** Ties go to the first. A NaN never wins. */
const argShader = variants((dtype: DType, result: DType, fold: Fold) => {
  const type = typeOf(dtype);
  const isLess = { f32: "is_below(a, b)", i32: "a < b", vec2u: "is_long_below(a, b)" };
  const [a, b] = fold === "max" ? ["a", "b"] : ["b", "a"];
  const limit = fold === "max" ? "-0x1.fffffep127f" : "0x1.fffffep127f";
  return {
    name: "ArgReduce",
    reads: { x: dtype },
    writes: { y: result },
    integers: LINE_INTEGERS,
    code: /* wgsl */ `
struct Candidate { value: ${type}, at: i32 }
fn loses(${a}: ${type}, ${b}: ${type}) -> bool { return ${isLess[type as keyof typeof isLess]}; }
fn better(a: Candidate, b: Candidate) -> Candidate {
  if (loses(a.value, b.value) || (b.at < a.at && !loses(b.value, a.value))) { return b; }
  return a;
}
${acrossLanes("best_of", "Candidate", "better")}
fn run(group: i32, thread: i32) {
  ${FIND_LANE}
  ${FIND_START}
  var best = Candidate(${type === "f32" ? limit : identityOf(fold, dtype)}, 0);
  for (var at = lane; at < length; at += p.lanes) {
    let value = get_x(start + at * p.inner);
    if (loses(best.value, value)) { best = Candidate(value, at); }
  }
  let at = best_of(best, thread, lane, spacing).at;
  if (lane == 0 && line < p.lines) { set_y(line, ${result === "int64" ? "long_of_int(at)" : "at"}); }
}`,
  };
});

export const ARG_REDUCE: GpuKernel<Folding> = defineKernel("ArgReduce", (fields) =>
  launchLines(argShader(fields.x.dtype, fields.y.dtype, fields.fold), fields, fields),
);
