/** Comparisons and boolean logic. They broadcast, and give bool tensors. */
import type { Like, Operand, OrSymbolic } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { binary, unary } from "../ops/apply.ts";
import type { Tensor } from "../tensor/tensor.ts";

/**
 * a = b.
 *
 * @example
 * tfn.equal([1, 2], 2); // [false, true]
 */
export const equal = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("Equal", a, b);

/**
 * a ≠ b.
 *
 * @example
 * tfn.notEqual([1, 2], 2); // [true, false]
 */
export const notEqual = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("NotEqual", a, b);

/**
 * a < b.
 *
 * @example
 * tfn.less([1, 2], 2); // [true, false]
 */
export const less = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("Less", a, b);

/**
 * a ≤ b.
 *
 * @example
 * tfn.lessEqual([2, 3], 2); // [true, false]
 */
export const lessEqual = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("LessEqual", a, b);

/**
 * a > b.
 *
 * @example
 * tfn.greater([2, 3], 2); // [false, true]
 */
export const greater = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("Greater", a, b);

/**
 * a ≥ b.
 *
 * @example
 * tfn.greaterEqual([1, 2], 2); // [false, true]
 */
export const greaterEqual = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("GreaterEqual", a, b);

/**
 * a and b.
 *
 * @example
 * tfn.logicalAnd([true, false], true); // [true, false]
 */
export const logicalAnd = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("LogicalAnd", a, b);

/**
 * a or b.
 *
 * @example
 * tfn.logicalOr([true, false], false); // [true, false]
 */
export const logicalOr = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => binary("LogicalOr", a, b);

/**
 * a or b, but not both.
 *
 * @example
 * tfn.logicalXor([true, false], true); // [false, true]
 */
export const logicalXor = <A extends Operand, B extends Operand>(
  a: A,
  b: B,
): OrSymbolic<Tensor<"bool">, A, B> => op("NotEqual", [a, b], { T: "bool" });

/**
 * Not x.
 *
 * @example
 * tfn.logicalNot([true, false]); // [false, true]
 */
export const logicalNot = <X extends Operand>(x: X): OrSymbolic<Tensor<"bool">, X> =>
  unary("LogicalNot", x);

// Declared under other names, so as not to hide the globals.
/**
 * Which elements are NaN.
 *
 * @example
 * tfn.isNaN([1, NaN]); // [false, true]
 */
const isNan = <X extends Operand>(x: X): OrSymbolic<Tensor<"bool">, X> => unary("IsNan", x);

/**
 * Which elements are neither NaN nor infinite.
 *
 * @example
 * tfn.isFinite([1, Infinity]); // [true, false]
 */
const isFiniteNumber = <X extends Operand>(x: X): OrSymbolic<Tensor<"bool">, X> =>
  unary("IsFinite", x);

export { isFiniteNumber as isFinite, isNan as isNaN };

/**
 * Which elements are infinite.
 *
 * @example
 * tfn.isInf([1, -Infinity]); // [false, true]
 */
export const isInf = <X extends Operand>(x: X): OrSymbolic<Tensor<"bool">, X> => unary("IsInf", x);

/**
 * Takes from `a` where `condition` is true, and from `b` elsewhere.
 *
 * @example
 * tfn.where([true, false], [1, 2], 0); // [1, 0]
 */
export const where = <C extends Operand, A extends Operand, B extends Operand>(
  condition: C,
  a: A,
  b: B,
): OrSymbolic<Like<A, B>, C> => op("SelectV2", [condition, a, b]);
