/** Cutting tensors up, and joining them. */

import type { Like, Operand } from "../dispatch/deferred.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { type IndexItem, subscript } from "../ops/subscript.ts";
import { unspelled } from "../sizes/reading.ts";
import { isFree } from "../sizes/scope.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { normalizeAxis } from "../tensor/shape.ts";
import { compose, listOf } from "./operands.ts";

const RANGE = /^(-?\d+)?:(-?\d+)?(?::(-?\d+)?)?$/;
const MOST_SUBSCRIPTS = 31;

function parseSubscripts(subscripts: string): IndexItem[] {
  const items = subscripts.replace(/\s/g, "").split(",");
  if (items.length > MOST_SUBSCRIPTS)
    invalid(`${items.length} subscripts are over the limit of ${MOST_SUBSCRIPTS}.`);
  const bound = (text: string | undefined): number | null =>
    text ? unspelled(Number(text)) : null;
  return items.map((item) => {
    const [isRange, start, stop, step] = RANGE.exec(item) ?? [];
    if (isRange) return { start: bound(start), stop: bound(stop), step: bound(step) };
    if (/^-?\d+$/.test(item)) return Number(item);
    if (item === "...") return item;
    if (item === "None" || item === "newaxis") return null;
    return invalid(
      `"${item}" in "${subscripts}" is not an index, start:stop:step, "..." or "None".`,
    );
  });
}

/**
 * A part of `x`, given by NumPy's subscripts in a string, or by where it begins and its size. A
 * size of -1 reaches the end, and axes that are left out are taken whole.
 *
 * @example
 * const x = tfn.tensor([[1, 2, 3], [4, 5, 6]]);
 * tfn.slice(x, "-1, ::-1"); // [6, 5, 4]
 * tfn.slice(x, "..., :1, None"); // [[[1]], [[4]]]
 * tfn.slice(x, [0, 1], [1, -1]); // [[2, 3]]
 */
export const slice = <X extends Operand>(
  x: X,
  begin: string | number | readonly number[],
  size: number | readonly number[] = [],
): Like<X> =>
  compose("slice", [x], (value) => {
    if (typeof begin === "string") return subscript(value, parseSubscripts(begin));
    const complete = (given: number | readonly number[], rest: number): number[] =>
      Array.from(
        { length: Math.max(value.rank, listOf(given).length) },
        (_, axis) => listOf(given)[axis] ?? rest,
      );
    return op("Slice", [value, complete(begin, 0), complete(size, -1)]);
  });

/**
 * TensorFlow's general slice. `slice` with a string does the same, more readably.
 *
 * @example
 * tfn.stridedSlice([1, 2, 3, 4], [0], [4], [2]); // [1, 3]
 */
export const stridedSlice = <X extends Operand>(
  x: X,
  begin: readonly number[],
  end: readonly number[],
  strides: readonly number[] = checkType("stridedSlice's begin", begin, "array").map(() => 1),
  beginMask = 0,
  endMask = 0,
  ellipsisMask = 0,
  newAxisMask = 0,
  shrinkAxisMask = 0,
): Like<X> =>
  op("StridedSlice", [x, begin, end, strides], {
    begin_mask: beginMask,
    end_mask: endMask,
    ellipsis_mask: ellipsisMask,
    new_axis_mask: newAxisMask,
    shrink_axis_mask: shrinkAxisMask,
  });

/**
 * Joins tensors along an axis that they have.
 *
 * @example
 * tfn.concat([[1, 2], [3]]); // [1, 2, 3]
 */
export const concat = <X extends Operand>(tensors: readonly X[], axis = 0): Like<X> =>
  Array.isArray(tensors) && tensors.length === 1
    ? compose("concat", tensors, (only) => {
        normalizeAxis(axis, only.rank);
        return only;
      })
    : op("ConcatV2", [tensors, axis]);

/**
 * Joins tensors of one shape along a new axis.
 *
 * @example
 * tfn.stack([[1, 2], [3, 4]], 1); // [[1, 3], [2, 4]]
 */
export const stack = <X extends Operand>(tensors: readonly X[], axis = 0): Like<X> =>
  op("Pack", [tensors], { axis });

/**
 * Splits along an axis, and removes that axis.
 *
 * @example
 * tfn.unstack([[1, 2], [3, 4]]); // [[1, 2], [3, 4]]
 */
export const unstack = <X extends Operand>(x: X, axis = 0): Like<X>[] =>
  compose("unstack", [x], (value) =>
    executeOp("Unpack", [value], {
      axis,
      num: Number(value.shape[normalizeAxis(axis, value.rank)]),
    }),
  );

/**
 * Splits into a number of equal parts, or into parts of given sizes, of which one may be -1.
 *
 * @example
 * tfn.split([1, 2, 3], [1, -1]); // [[1], [2, 3]]
 */
export const split = <X extends Operand>(
  x: X,
  parts: number | readonly number[],
  axis = 0,
): Like<X>[] =>
  compose("split", [x], (value) =>
    typeof parts === "number" || isFree(parts)
      ? executeOp("Split", [axis, value], { num_split: Number(parts) })
      : executeOp("SplitV", [value, parts, axis], {
          num_split: checkType("split's sizes", parts, "array").length,
        }),
  );
