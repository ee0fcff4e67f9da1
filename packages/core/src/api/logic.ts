/** Comparisons and boolean logic. They broadcast, and give bool tensors. */
import type { TensorLike } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { binary, unary } from "../ops/apply.ts";
import type { Tensor } from "../tensor/tensor.ts";

/**
 * a = b.
 *
 * @example
 * tfn.equal([1, 2], 2); // [false, true]
 */
export const equal = (a: TensorLike, b: TensorLike): Tensor<"bool"> => binary("Equal", a, b);

/**
 * a ≠ b.
 *
 * @example
 * tfn.notEqual([1, 2], 2); // [true, false]
 */
export const notEqual = (a: TensorLike, b: TensorLike): Tensor<"bool"> => binary("NotEqual", a, b);

/**
 * a < b.
 *
 * @example
 * tfn.less([1, 2], 2); // [true, false]
 */
export const less = (a: TensorLike, b: TensorLike): Tensor<"bool"> => binary("Less", a, b);

/**
 * a ≤ b.
 *
 * @example
 * tfn.lessEqual([2, 3], 2); // [true, false]
 */
export const lessEqual = (a: TensorLike, b: TensorLike): Tensor<"bool"> =>
  binary("LessEqual", a, b);

/**
 * a > b.
 *
 * @example
 * tfn.greater([2, 3], 2); // [false, true]
 */
export const greater = (a: TensorLike, b: TensorLike): Tensor<"bool"> => binary("Greater", a, b);

/**
 * a ≥ b.
 *
 * @example
 * tfn.greaterEqual([1, 2], 2); // [false, true]
 */
export const greaterEqual = (a: TensorLike, b: TensorLike): Tensor<"bool"> =>
  binary("GreaterEqual", a, b);

/**
 * a and b.
 *
 * @example
 * tfn.logicalAnd([true, false], true); // [true, false]
 */
export const logicalAnd = (a: TensorLike, b: TensorLike): Tensor<"bool"> =>
  binary("LogicalAnd", a, b);

/**
 * a or b.
 *
 * @example
 * tfn.logicalOr([true, false], false); // [true, false]
 */
export const logicalOr = (a: TensorLike, b: TensorLike): Tensor<"bool"> =>
  binary("LogicalOr", a, b);

/**
 * a or b, but not both.
 *
 * @example
 * tfn.logicalXor([true, false], true); // [false, true]
 */
export const logicalXor = (a: TensorLike, b: TensorLike): Tensor<"bool"> =>
  op("NotEqual", [a, b], { T: "bool" });

/**
 * Not x.
 *
 * @example
 * tfn.logicalNot([true, false]); // [false, true]
 */
export const logicalNot = (x: TensorLike): Tensor<"bool"> => unary("LogicalNot", x);

// Declared under other names, so as not to hide the globals.
/**
 * Which elements are NaN.
 *
 * @example
 * tfn.isNaN([1, NaN]); // [false, true]
 */
const isNan = (x: TensorLike): Tensor => unary("IsNan", x);

/**
 * Which elements are neither NaN nor infinite.
 *
 * @example
 * tfn.isFinite([1, Infinity]); // [true, false]
 */
const isFiniteNumber = (x: TensorLike): Tensor => unary("IsFinite", x);

export { isFiniteNumber as isFinite, isNan as isNaN };

/**
 * Which elements are infinite.
 *
 * @example
 * tfn.isInf([1, -Infinity]); // [false, true]
 */
export const isInf = (x: TensorLike): Tensor<"bool"> => unary("IsInf", x);

/**
 * Takes from `a` where `condition` is true, and from `b` elsewhere.
 *
 * @example
 * tfn.where([true, false], [1, 2], 0); // [1, 0]
 */
export const where = (condition: TensorLike, a: TensorLike, b: TensorLike): Tensor =>
  op("SelectV2", [condition, a, b]);
