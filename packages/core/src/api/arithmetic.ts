/** Elementwise functions of two or more tensors. They broadcast as NumPy's do. */

import type { TensorLike } from "../dispatch/create.ts";
import { deferredIn, type Like, type Operand } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { binary } from "../ops/apply.ts";
import { clip } from "../ops/arithmetic.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { isInteger } from "../tensor/dtype.ts";
import { Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";

export { add, maximum, minimum, mul, sub } from "../ops/arithmetic.ts";

/**
 * a ÷ b, for floats and complex numbers. For integers, `cast` them first, or use `floorDiv`.
 *
 * @example
 * tfn.div([1, 2], 4); // [0.25, 0.5]
 */
export function div<A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> {
  if (deferredIn([a, b]))
    return compose("div", [a, b], (dividend, divisor) => div(dividend, divisor));
  const decider = a instanceof Tensor ? a : b;
  if (!(decider instanceof Tensor)) return compose("div", [a], (dividend) => div(dividend, b));
  if (isInteger(decider.dtype)) {
    const message = `${decider.dtype} cannot hold a fraction. Use \`cast(x, "float32")\` first, or \`floorDiv\` to round down.`;
    throw new TfnError("INVALID_ARGUMENT", message, { op: "div" });
  }
  return binary("RealDiv", a, b);
}

/**
 * a ÷ b, or 0 where b is 0.
 *
 * @example
 * tfn.divNoNan([1, 2], [0, 4]); // [0, 0.5]
 */
export const divNoNan = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("DivNoNan", a, b);

/**
 * a ÷ b, rounded down.
 *
 * @example
 * tfn.floorDiv([7, -7], 2); // [3, -4]
 */
export const floorDiv = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("FloorDiv", a, b);

/**
 * The remainder of `floorDiv`, which has the sign of b.
 *
 * @example
 * tfn.mod([7, -7], 3); // [1, 2]
 */
export const mod = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("FloorMod", a, b);

/**
 * a to the power b.
 *
 * @example
 * tfn.pow([2, 3], 2); // [4, 9]
 */
export const pow = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("Pow", a, b);

/**
 * (a - b)².
 *
 * @example
 * tfn.squaredDifference([1, 5], 3); // [4, 4]
 */
export const squaredDifference = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("SquaredDifference", a, b);

/**
 * The angle of the point (b, a), in radians.
 *
 * @example
 * tfn.atan2(1, 1); // 0.7854
 */
export const atan2 = (a: TensorLike, b: TensorLike): Tensor => binary("Atan2", a, b);

/**
 * a × log(b), or 0 where a is 0.
 *
 * @example
 * tfn.xlogy([0, 2], [0, 2]); // [0, 1.3863]
 */
export const xlogy = (a: TensorLike, b: TensorLike): Tensor => binary("Xlogy", a, b);

/**
 * The sum of tensors of one shape.
 *
 * @example
 * tfn.addN([[1, 2], [3, 4], [5, 6]]); // [9, 12]
 */
export const addN = (tensors: readonly TensorLike[]): Tensor => op("AddN", [tensors]);

/**
 * Limits each element to the range from `low` to `high`.
 *
 * @example
 * tfn.clipByValue([-2, 0.5, 2], 0, 1); // [0, 0.5, 1]
 */
export const clipByValue = <X extends Operand>(x: X, low: TensorLike, high: TensorLike): Like<X> =>
  compose("clipByValue", [x], (value) => {
    if (typeof low === "number" && typeof high === "number") {
      if (low > high) invalid(`the lower limit ${low} is above the upper limit ${high}.`);
      // One pass. The op broadcasts only scalars, and does not pass on a limit that is NaN.
      if (low <= high && value.dtype === "float32") return op("ClipByValue", [value, low, high]);
    }
    return clip(value, low, high);
  });

/**
 * a & b, for integers.
 *
 * @example
 * tfn.bitwiseAnd([5, 6], 3); // [1, 2]
 */
export const bitwiseAnd = (a: TensorLike, b: TensorLike): Tensor => binary("BitwiseAnd", a, b);

/**
 * a | b, for integers.
 *
 * @example
 * tfn.bitwiseOr([5, 6], 3); // [7, 7]
 */
export const bitwiseOr = (a: TensorLike, b: TensorLike): Tensor => binary("BitwiseOr", a, b);

/**
 * a ^ b, for integers.
 *
 * @example
 * tfn.bitwiseXor([5, 6], 3); // [6, 5]
 */
export const bitwiseXor = (a: TensorLike, b: TensorLike): Tensor => binary("BitwiseXor", a, b);

/**
 * a << b, for integers.
 *
 * @example
 * tfn.leftShift([1, 3], 2); // [4, 12]
 */
export const leftShift = (a: TensorLike, b: TensorLike): Tensor => binary("LeftShift", a, b);

/**
 * a >> b, for integers.
 *
 * @example
 * tfn.rightShift([4, -12], 2); // [1, -3]
 */
export const rightShift = (a: TensorLike, b: TensorLike): Tensor => binary("RightShift", a, b);
