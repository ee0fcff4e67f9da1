/** Reductions and scans. With no `axis`, a reduction covers every axis. */

import type { TensorLike } from "../dispatch/create.ts";
import type { Like, Operand, OrSymbolic } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { reduce, unary } from "../ops/apply.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { Tensor } from "../tensor/tensor.ts";
import { add, pow, squaredDifference, sub } from "./arithmetic.ts";
import { isFinite as isFiniteNumber, where } from "./logic.ts";
import { abs, exp, log, sqrt, square } from "./math.ts";
import { type Axes, compose, normalizeAxes } from "./operands.ts";

function everyAxis(x: Tensor): TensorLike {
  // Under `jit`, even the rank may depend on data.
  return x.spec.ranked ? normalizeAxes(null, x.rank) : op("Range", [0, unary("Rank", x), 1]);
}

const reduceAlong = <Result>(
  name: string,
  x: Operand,
  axis: Axes | undefined,
  keepDims: boolean,
): Result =>
  axis != null && x instanceof Tensor
    ? (reduce(name, x, axis, keepDims) as Result)
    : compose(name, [x], (value) => reduce(name, value, axis ?? everyAxis(value), keepDims));

/** Drops the axes that a reduction kept, unless they are wanted. */
const dropAxes = (x: Tensor, axes: readonly number[], keepDims: boolean): Tensor =>
  checkType("keepDims", keepDims, "boolean") || axes.length === 0
    ? x
    : op("Squeeze", [x], { squeeze_dims: axes });

/**
 * The sum.
 *
 * @example
 * tfn.sum([[1, 2], [3, 4]], -1); // [3, 7]
 */
export const sum = <X extends Operand>(x: X, axis?: Axes, keepDims = false): Like<X> =>
  reduceAlong("Sum", x, axis, keepDims);

/**
 * The product.
 *
 * @example
 * tfn.prod([2, 3, 4]); // 24
 */
export const prod = <X extends Operand>(x: X, axis?: Axes, keepDims = false): Like<X> =>
  reduceAlong("Prod", x, axis, keepDims);

/**
 * The mean. That of integers is an integer: cast them first to keep the fraction.
 *
 * @example
 * tfn.mean([[1, 2], [3, 4]], 0); // [2, 3]
 */
export const mean = <X extends Operand>(x: X, axis?: Axes, keepDims = false): Like<X> =>
  reduceAlong("Mean", x, axis, keepDims);

/**
 * The largest element.
 *
 * @example
 * tfn.max([[1, 2], [3, 4]], 1, true); // [[2], [4]]
 */
export const max = <X extends Operand>(x: X, axis?: Axes, keepDims = false): Like<X> =>
  reduceAlong("Max", x, axis, keepDims);

/**
 * The smallest element.
 *
 * @example
 * tfn.min([3, 1, 2]); // 1
 */
export const min = <X extends Operand>(x: X, axis?: Axes, keepDims = false): Like<X> =>
  reduceAlong("Min", x, axis, keepDims);

/**
 * Whether every element is true.
 *
 * @example
 * tfn.all([true, false]); // false
 */
export const all = <X extends Operand>(
  x: X,
  axis?: Axes,
  keepDims = false,
): OrSymbolic<Tensor<"bool">, X> => reduceAlong("All", x, axis, keepDims);

/**
 * Whether some element is true.
 *
 * @example
 * tfn.any([true, false]); // true
 */
export const any = <X extends Operand>(
  x: X,
  axis?: Axes,
  keepDims = false,
): OrSymbolic<Tensor<"bool">, X> => reduceAlong("Any", x, axis, keepDims);

/**
 * The index of the first largest element along `axis`, as int32.
 *
 * @example
 * tfn.argMax([[1, 9], [7, 2]], -1); // [1, 0]
 */
export const argMax = <X extends Operand>(x: X, axis = 0): OrSymbolic<Tensor<"int32">, X> =>
  op("ArgMax", [x, axis], { output_type: "int32" });

/**
 * The index of the first smallest element along `axis`, as int32.
 *
 * @example
 * tfn.argMin([3, 1, 2]); // 1
 */
export const argMin = <X extends Operand>(x: X, axis = 0): OrSymbolic<Tensor<"int32">, X> =>
  op("ArgMin", [x, axis], { output_type: "int32" });

/**
 * log(sum(exp(x))), without overflow.
 *
 * @example
 * tfn.logSumExp([1000, 1000]); // 1000.6931
 */
export const logSumExp = <X extends Operand>(x: X, axis?: Axes, keepDims = false): Like<X> =>
  compose("logSumExp", [x], (value) => {
    const axes = normalizeAxes(axis, value.rank);
    const largest = max(unary("StopGradient", value), axes, true);
    const shift = where(isFiniteNumber(largest), largest, 0);
    return dropAxes(add(log(sum(exp(sub(value, shift)), axes, true)), shift), axes, keepDims);
  });

/**
 * The mean, and the variance around it (divided by n, not n - 1).
 *
 * @example
 * tfn.moments([1, 3]); // { "mean": 2, "variance": 1 }
 */
export const moments = (
  x: TensorLike,
  axis?: Axes,
  keepDims = false,
): { mean: Tensor; variance: Tensor } =>
  compose("moments", [x], (value) => {
    const axes = normalizeAxes(axis, value.rank);
    const centre = mean(value, axes, true);
    const variance = mean(squaredDifference(value, centre), axes, keepDims);
    return { mean: dropAxes(centre, axes, keepDims), variance };
  });

/**
 * A vector norm of any positive order, or ±Infinity. Given two axes, it is a matrix norm: "fro",
 * "euclidean" (the same), 1 or ±Infinity.
 *
 * @example
 * tfn.norm([3, -4]); // 5
 * tfn.norm([[1, -2], [3, 4]], 1, [0, 1]); // 6
 */
export const norm = (
  x: TensorLike,
  order: number | "euclidean" | "fro" = "euclidean",
  axis?: Axes,
  keepDims = false,
): Tensor =>
  compose("norm", [x], (value) => {
    const axes = normalizeAxes(axis, value.rank);
    const magnitude = abs(value);
    const isMatrix = axis != null && axes.length === 2;
    if (order === "euclidean" || order === "fro" || (order === 2 && !isMatrix)) {
      return sqrt(sum(square(magnitude), axes, keepDims));
    }
    const extreme = order < 0 ? min : max;
    if (isMatrix && (order === 1 || Math.abs(order) === Infinity)) {
      const [summed, compared] = order === 1 ? axes : axes.toReversed();
      return dropAxes(extreme(sum(magnitude, summed, true), compared, true), axes, keepDims);
    }
    if (Math.abs(order) === Infinity) return extreme(magnitude, axes, keepDims);
    if (isMatrix || !(order > 0))
      invalid(`there is no ${isMatrix ? "matrix" : "vector"} norm of order ${order}.`);
    if (order === 1) return sum(magnitude, axes, keepDims);
    return pow(sum(pow(magnitude, order), axes, keepDims), 1 / order);
  });

/**
 * The square root of the sum of squares.
 *
 * @example
 * tfn.euclideanNorm([[3, 4], [6, 8]], 1); // [5, 10]
 */
export const euclideanNorm = (x: TensorLike, axis?: Axes, keepDims = false): Tensor =>
  norm(x, "euclidean", axis, keepDims);

/**
 * Running sums along `axis`. With `exclusive`, each leaves its own element out.
 *
 * @example
 * tfn.cumsum([1, 2, 3]); // [1, 3, 6]
 */
export const cumsum = <X extends Operand>(
  x: X,
  axis = 0,
  exclusive = false,
  reverse = false,
): Like<X> => op("Cumsum", [x, axis], { exclusive, reverse });

/**
 * Running products along `axis`. With `exclusive`, each leaves its own element out.
 *
 * @example
 * tfn.cumprod([2, 3, 4], 0, true); // [1, 2, 6]
 */
export const cumprod = <X extends Operand>(
  x: X,
  axis = 0,
  exclusive = false,
  reverse = false,
): Like<X> => op("Cumprod", [x, axis], { exclusive, reverse });
