/** Elementwise functions of one tensor. */

import type { TensorLike } from "../dispatch/create.ts";
import type { Like, Operand, OrSymbolic } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { unary } from "../ops/apply.ts";
import { isComplex } from "../tensor/dtype.ts";
import { Tensor } from "../tensor/tensor.ts";
import { complexPart } from "./complex.ts";
import { compose } from "./operands.ts";

export { sqrt, square } from "../ops/arithmetic.ts";

/**
 * The absolute value, or a complex number's magnitude.
 *
 * @example
 * tfn.abs([-1, 2]); // [1, 2]
 */
export const abs = <X extends Operand>(x: X): OrSymbolic<Tensor, X> =>
  x instanceof Tensor && isComplex(x.dtype)
    ? (complexPart("ComplexAbs", x) as never)
    : unary("Abs", x);

/**
 * -x.
 *
 * @example
 * tfn.neg([1, -2]); // [-1, 2]
 */
export const neg = <X extends Operand>(x: X): Like<X> => unary("Neg", x);

/**
 * -1, 0 or 1.
 *
 * @example
 * tfn.sign([-3, 0, 2]); // [-1, 0, 1]
 */
export const sign = <X extends Operand>(x: X): Like<X> => unary("Sign", x);

/**
 * 1 where x is positive, and `alpha` elsewhere.
 *
 * @example
 * tfn.step([-1, 0, 2]); // [0, 0, 1]
 */
export const step = (x: TensorLike, alpha = 0): Tensor =>
  compose("step", [x], (value) =>
    op("SelectV2", [op("Greater", [value, 0]), 1, alpha], { T: value.dtype }),
  );

/**
 * Rounds down.
 *
 * @example
 * tfn.floor([1.5, -1.5]); // [1, -2]
 */
export const floor = <X extends Operand>(x: X): Like<X> => unary("Floor", x);

/**
 * Rounds up.
 *
 * @example
 * tfn.ceil([1.5, -1.5]); // [2, -1]
 */
export const ceil = <X extends Operand>(x: X): Like<X> => unary("Ceil", x);

/**
 * Rounds to the nearest integer, and halves to the even one.
 *
 * @example
 * tfn.round([1.5, 2.5]); // [2, 2]
 */
export const round = <X extends Operand>(x: X): Like<X> => unary("Round", x);

/**
 * 1 ÷ x.
 *
 * @example
 * tfn.reciprocal([2, 4]); // [0.5, 0.25]
 */
export const reciprocal = <X extends Operand>(x: X): Like<X> => unary("Reciprocal", x);

/**
 * 1 ÷ √x.
 *
 * @example
 * tfn.rsqrt([4, 16]); // [0.5, 0.25]
 */
export const rsqrt = <X extends Operand>(x: X): Like<X> => unary("Rsqrt", x);

/**
 * eˣ.
 *
 * @example
 * tfn.exp([0, 1]); // [1, 2.7183]
 */
export const exp = <X extends Operand>(x: X): Like<X> => unary("Exp", x);

/**
 * eˣ - 1, accurate near 0.
 *
 * @example
 * tfn.expm1([0, 1]); // [0, 1.7183]
 */
export const expm1 = <X extends Operand>(x: X): Like<X> => unary("Expm1", x);

/**
 * The natural logarithm.
 *
 * @example
 * tfn.log([1, 2]); // [0, 0.6931]
 */
export const log = <X extends Operand>(x: X): Like<X> => unary("Log", x);

/**
 * log(1 + x), accurate near 0.
 *
 * @example
 * tfn.log1p([0, 1]); // [0, 0.6931]
 */
export const log1p = <X extends Operand>(x: X): Like<X> => unary("Log1p", x);

/**
 * The sine of radians.
 *
 * @example
 * tfn.sin(1); // 0.8415
 */
export const sin = <X extends Operand>(x: X): Like<X> => unary("Sin", x);

/**
 * The cosine of radians.
 *
 * @example
 * tfn.cos(1); // 0.5403
 */
export const cos = <X extends Operand>(x: X): Like<X> => unary("Cos", x);

/**
 * The tangent of radians.
 *
 * @example
 * tfn.tan(1); // 1.5574
 */
export const tan = <X extends Operand>(x: X): Like<X> => unary("Tan", x);

/**
 * The inverse sine.
 *
 * @example
 * tfn.asin(0.5); // 0.5236
 */
export const asin = <X extends Operand>(x: X): Like<X> => unary("Asin", x);

/**
 * The inverse cosine.
 *
 * @example
 * tfn.acos(0.5); // 1.0472
 */
export const acos = <X extends Operand>(x: X): Like<X> => unary("Acos", x);

/**
 * The inverse tangent.
 *
 * @example
 * tfn.atan(1); // 0.7854
 */
export const atan = <X extends Operand>(x: X): Like<X> => unary("Atan", x);

/**
 * The hyperbolic sine.
 *
 * @example
 * tfn.sinh(1); // 1.1752
 */
export const sinh = <X extends Operand>(x: X): Like<X> => unary("Sinh", x);

/**
 * The hyperbolic cosine.
 *
 * @example
 * tfn.cosh(1); // 1.5431
 */
export const cosh = <X extends Operand>(x: X): Like<X> => unary("Cosh", x);

/**
 * The hyperbolic tangent.
 *
 * @example
 * tfn.tanh(1); // 0.7616
 */
export const tanh = <X extends Operand>(x: X): Like<X> => unary("Tanh", x);

/**
 * The inverse hyperbolic sine.
 *
 * @example
 * tfn.asinh(1); // 0.8814
 */
export const asinh = <X extends Operand>(x: X): Like<X> => unary("Asinh", x);

/**
 * The inverse hyperbolic cosine.
 *
 * @example
 * tfn.acosh(2); // 1.317
 */
export const acosh = <X extends Operand>(x: X): Like<X> => unary("Acosh", x);

/**
 * The inverse hyperbolic tangent.
 *
 * @example
 * tfn.atanh(0.5); // 0.5493
 */
export const atanh = <X extends Operand>(x: X): Like<X> => unary("Atanh", x);

/**
 * The error function.
 *
 * @example
 * tfn.erf(1); // 0.8427
 */
export const erf = <X extends Operand>(x: X): Like<X> => unary("Erf", x);

/**
 * 1 - erf(x), accurate for large x.
 *
 * @example
 * tfn.erfc(1); // 0.1573
 */
export const erfc = <X extends Operand>(x: X): Like<X> => unary("Erfc", x);

/**
 * The inverse of `erf`.
 *
 * @example
 * tfn.erfinv(0.5); // 0.4769
 */
export const erfinv = <X extends Operand>(x: X): Like<X> => unary("Erfinv", x);

/**
 * The logarithm of the gamma function's magnitude.
 *
 * @example
 * tfn.lgamma(4); // 1.7918
 */
export const lgamma = <X extends Operand>(x: X): Like<X> => unary("Lgamma", x);

/**
 * The derivative of `lgamma`.
 *
 * @example
 * tfn.digamma(1); // -0.5772
 */
export const digamma = <X extends Operand>(x: X): Like<X> => unary("Digamma", x);
