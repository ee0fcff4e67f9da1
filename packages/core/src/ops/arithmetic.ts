/** The arithmetic that decompositions and host ops are written in. The API exports most of it. */

import type { TensorLike } from "../dispatch/create.ts";
import type { Like, Operand } from "../dispatch/deferred.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { binary, unary } from "./apply.ts";

/**
 * a + b.
 *
 * @example
 * tfn.add([1, 2], 10); // [11, 12]
 */
export const add = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("AddV2", a, b);

/**
 * a - b.
 *
 * @example
 * tfn.sub([1, 2], 10); // [-9, -8]
 */
export const sub = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("Sub", a, b);

/**
 * a × b.
 *
 * @example
 * tfn.mul([1, 2], 10); // [10, 20]
 */
export const mul = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("Mul", a, b);

/**
 * The larger of a and b, or NaN if either is NaN.
 *
 * @example
 * tfn.maximum([1, 5], 3); // [3, 5]
 */
export const maximum = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("Maximum", a, b);

/**
 * The smaller of a and b, or NaN if either is NaN.
 *
 * @example
 * tfn.minimum([1, 5], 3); // [1, 3]
 */
export const minimum = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  binary("Minimum", a, b);

/**
 * x².
 *
 * @example
 * tfn.square([2, 3]); // [4, 9]
 */
export const square = <X extends Operand>(x: X): Like<X> => unary("Square", x);

/**
 * The square root.
 *
 * @example
 * tfn.sqrt([4, 9]); // [2, 3]
 */
export const sqrt = <X extends Operand>(x: X): Like<X> => unary("Sqrt", x);

/** What `div` runs, once it has refused integers. */
export const realDiv = (a: TensorLike, b: TensorLike): Tensor => binary("RealDiv", a, b);

/** Two ops, so use it inside `tidy`. The limits broadcast. */
export const clip = (x: Tensor, low: TensorLike, high: TensorLike): Tensor =>
  maximum(minimum(x, high), low);
