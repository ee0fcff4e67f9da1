/** Lets several threads of a group, its lanes, share one line of a tensor [outer, length, inner]. */

import {
  GROUP_THREADS,
  type Launch,
  launch,
  powerOfTwoAbove,
  type Shader,
} from "../shader/shader.ts";

export interface Lines {
  readonly outer: number;
  readonly length: number;
  readonly inner: number;
}

export const LINE_INTEGERS: readonly string[] = ["lines", "length", "inner", "lanes"];

/**
 * Declares `line`, `lane`, and `spacing`, the distance between a line's threads. Neighbouring threads
 * read neighbouring elements, so they share a line only if it runs along memory. A thread past the last
 * line has to stay for the barriers, so it gets a `length` of 0.
 */
export const FIND_LANE = /* wgsl */ `
  let linesInGroup = over(${GROUP_THREADS}, p.lanes);
  let spacing = select(linesInGroup, 1, p.inner == 1);
  let lane = within(over(thread, spacing), p.lanes);
  let line = group * linesInGroup + select(within(thread, spacing), over(thread, p.lanes), p.inner == 1);
  let length = select(0, p.length, line < p.lines);`;

/** Where the line starts, if lines are whole. */
export const FIND_START =
  "let start = over(line, p.inner) * p.length * p.inner + within(line, p.inner);";

/** Defines `name(value, thread, lane, spacing)`, which gives every lane `combine` of all their values. */
export const acrossLanes = (name: string, type: string, combine: string): string => /* wgsl */ `
var<workgroup> ${name}_values: array<${type}, ${GROUP_THREADS}>;
fn ${name}(value: ${type}, thread: i32, lane: i32, spacing: i32) -> ${type} {
  ${name}_values[thread] = value;
  workgroupBarrier();
  for (var half = p.lanes >> 1; half > 0; half >>= 1) {
    if (lane < half) {
      ${name}_values[thread] = ${combine}(${name}_values[thread], ${name}_values[thread + half * spacing]);
    }
    workgroupBarrier();
  }
  return ${name}_values[thread - lane * spacing];
}`;

const LEAST_ELEMENTS_IN_LANE = 4;
/** Enough to keep a large GPU busy. */
const WANTED_THREADS = 1 << 16;
/** So many neighbouring lines fill a cache line. */
const LEAST_NEIGHBOURS = 16;

export function launchLines(
  shader: Shader,
  fields: object,
  { outer, length, inner }: Lines,
): Launch {
  const lines = outer * inner;
  const most =
    inner === 1
      ? GROUP_THREADS
      : Math.min(WANTED_THREADS / lines, GROUP_THREADS / Math.min(inner, LEAST_NEIGHBOURS));
  const lanes = powerOfTwoAbove(Math.min(length / LEAST_ELEMENTS_IN_LANE, most));
  const groups = Math.ceil((lines * lanes) / GROUP_THREADS);
  return launch(shader, { ...fields, lines, length, inner, lanes }, groups);
}
