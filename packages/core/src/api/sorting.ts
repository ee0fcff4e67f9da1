/** Sorting, searching and counting. Indices are int32. */

import { type TensorLike, tensor } from "../dispatch/create.ts";
import type { Like, Operand } from "../dispatch/deferred.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { unary } from "../ops/apply.ts";
import { checkRank } from "../rules/rule.ts";
import { invalid } from "../support/errors.ts";
import { checkOptions, type OptionNames } from "../support/options.ts";
import type { DType } from "../tensor/dtype.ts";
import { isFloat } from "../tensor/dtype.ts";
import { formatShape, sameShape, sizeOf } from "../tensor/shape.ts";
import type { Tensor, Unstated } from "../tensor/tensor.ts";
import { alongAxis, asTensor, compose } from "./operands.ts";

/** Values, each with an index that goes with it. */
export interface ValuesAndIndices<D extends DType = Unstated> {
  values: Tensor<D>;
  indices: Tensor<"int32">;
}

/** Along which axis to sort, and which way. */
export interface SortOptions {
  /** The last axis unless said otherwise. */
  readonly axis?: number;
  readonly descending?: boolean;
}

const SORT_OPTIONS: OptionNames<SortOptions> = { axis: true, descending: true };

/**
 * The `k` largest elements along the last axis, and where they are. Ties go to the lower index.
 *
 * @example
 * tfn.topk([3, 9, 4], 2); // { "values": [9, 4], "indices": [1, 2] }
 */
export function topk<D extends DType = Unstated>(
  x: TensorLike<D>,
  k = 1,
  sorted = true,
): ValuesAndIndices<NoInfer<D>> {
  const [values, indices] = executeOp("TopKV2", [x, k], { sorted });
  return { values, indices };
}

/** Reverses the order of values. Unlike negation, inverting an integer's bits cannot overflow. */
const flipOrder = (x: Tensor): Tensor => unary(isFloat(x.dtype) ? "Neg" : "Invert", x);

function sortLast(x: Tensor, descending: boolean): ValuesAndIndices {
  return topk(descending ? x : flipOrder(x), checkRank("x", x, 1, Infinity)[x.rank - 1]);
}

/**
 * Sorts along an axis.
 *
 * @example
 * tfn.sort([3, 1, 2]); // [1, 2, 3]
 */
export function sort<X extends Operand>(x: X, options: SortOptions = {}): Like<X> {
  const { axis = -1, descending = false } = checkOptions("sort", options, SORT_OPTIONS);
  return compose("sort", [x], (value) =>
    alongAxis(value, axis, (rows) => {
      const { values } = sortLast(rows, descending);
      return descending ? values : flipOrder(values);
    }),
  );
}

/**
 * The indices that sort along an axis. Equal elements keep their order.
 *
 * @example
 * tfn.argSort([3, 1, 2], { descending: true }); // [0, 2, 1]
 */
export function argSort(x: TensorLike, options: SortOptions = {}): Tensor {
  const { axis = -1, descending = false } = checkOptions("argSort", options, SORT_OPTIONS);
  return compose("argSort", [x], (value) =>
    alongAxis(value, axis, (rows) => sortLast(rows, descending).indices),
  );
}

/**
 * The distinct slices along `axis` in order of appearance, and each slice's place among them.
 *
 * @example
 * tfn.unique([5, 3, 5]); // { "values": [5, 3], "indices": [0, 1, 0] }
 */
export function unique(x: TensorLike, axis = 0): ValuesAndIndices {
  const [values, indices] = executeOp("UniqueV2", [x, [axis]]);
  return { values, indices };
}

/**
 * Where each value would go in the sorted last axis: before its equals ("left") or after them.
 *
 * @example
 * tfn.searchSorted([1, 3, 5], [3, 4], "right"); // [2, 2]
 */
export const searchSorted = (
  sorted: TensorLike,
  values: TensorLike,
  side: "left" | "right" = "left",
): Tensor =>
  compose("searchSorted", [sorted, values], (...both) => {
    const [outer, otherOuter] = both.map(({ shape }) => shape.slice(0, -1));
    if (side !== "left" && side !== "right")
      invalid(`side must be "left" or "right", but is ${side}.`);
    if (!sameShape(outer, otherOuter)) {
      invalid(
        `${both.map(({ shape }) => formatShape(shape)).join(" and ")} may differ only in their last axis.`,
      );
    }
    const rows = both.map((x) => op("Reshape", [x, [sizeOf(outer), x.shape.at(-1) ?? 1]]));
    return op("Reshape", [op(side === "left" ? "LowerBound" : "UpperBound", rows), both[1].shape]);
  });

/**
 * `searchSorted`, on the left.
 *
 * @example
 * tfn.lowerBound([1, 3, 5], [3]); // [1]
 */
export const lowerBound = (sorted: TensorLike, values: TensorLike): Tensor =>
  searchSorted(sorted, values, "left");

/**
 * `searchSorted`, on the right.
 *
 * @example
 * tfn.upperBound([1, 3, 5], [3]); // [2]
 */
export const upperBound = (sorted: TensorLike, values: TensorLike): Tensor =>
  searchSorted(sorted, values, "right");

/**
 * Whether each row's target class is among its `k` highest predictions.
 *
 * @example
 * tfn.inTopK([[0.1, 0.6, 0.3]], [2], 2); // [true]
 */
export const inTopK = (predictions: TensorLike, targets: TensorLike, k = 1): Tensor =>
  op("InTopKV2", [predictions, targets, k]);

/**
 * For each integer below `size`, how often it occurs in each row of `x`, or the sum of its weights.
 * With `binaryOutput`, just whether it occurs.
 *
 * @example
 * tfn.denseBincount([[1, 1], [0, 2]], null, 3); // [[0, 2, 0], [1, 0, 1]]
 */
export const denseBincount = (
  x: TensorLike,
  weights: TensorLike | null,
  size: number,
  binaryOutput = false,
): Tensor =>
  compose("denseBincount", [], () =>
    op(
      "DenseBincount",
      [x, size, weights === null ? tensor([], null, "int32") : asTensor(weights)],
      { binary_output: binaryOutput },
    ),
  );

/**
 * For each integer below `size`, how often it occurs in a vector, or the sum of its weights.
 *
 * @example
 * tfn.bincount([1, 1, 2], null, 3); // [0, 2, 1]
 */
export const bincount = (x: TensorLike, weights: TensorLike | null, size: number): Tensor =>
  denseBincount(x, weights, size);

/**
 * The number of examples with each label (rows) and prediction (columns), as int32.
 *
 * @example
 * tfn.confusionMatrix([0, 1, 1], [0, 0, 1], 2); // [[1, 0], [1, 1]]
 */
export const confusionMatrix = (
  labels: TensorLike,
  predictions: TensorLike,
  classes: number,
): Tensor =>
  compose("confusionMatrix", [], () => {
    const pair = [labels, predictions].map((x) => asTensor(x, "int32"));
    const counts = op("Cast", [unary("OnesLike", pair[0])], { DstT: "int32" });
    return op("ScatterNd", [op("Pack", [pair], { axis: -1 }), counts, [classes, classes]]);
  });
