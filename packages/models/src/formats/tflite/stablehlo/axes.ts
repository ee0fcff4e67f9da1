/** StableHLO's ops describe their layouts by lists of axes. */

import type { Value } from "../../tensorflow/emitter.ts";
import type { Term, Writer } from "../ops/writer.ts";

export type List = readonly number[];

export const axesOf = (rank: number, except: List): number[] =>
  [...Array(rank).keys()].filter((axis) => !except.includes(axis));

/** Undoes a transposition by `order`. */
export const restore = (to: Writer, x: Value, order: List): Value =>
  to.transpose(
    x,
    order.map((_, axis) => order.indexOf(axis)),
  );

/** Every sum of one multiple of each step, with an axis for each. */
export function grid(to: Writer, counts: readonly Term[], steps: List): Value {
  return counts.reduce<Value>(
    (sums, count, axis) => to.plus(to.expand(sums, -1), to.times(to.range(count), steps[axis])),
    to.ints(0),
  );
}
