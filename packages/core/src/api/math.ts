/** Elementwise functions of one tensor. */
import type { TensorLike } from "../dispatch/create.ts";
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
export const abs = (x: TensorLike): Tensor =>
  x instanceof Tensor && isComplex(x.dtype) ? complexPart("ComplexAbs", x) : unary("Abs", x);

/**
 * -x.
 *
 * @example
 * tfn.neg([1, -2]); // [-1, 2]
 */
export const neg = (x: TensorLike): Tensor => unary("Neg", x);

/**
 * -1, 0 or 1.
 *
 * @example
 * tfn.sign([-3, 0, 2]); // [-1, 0, 1]
 */
export const sign = (x: TensorLike): Tensor => unary("Sign", x);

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
export const floor = (x: TensorLike): Tensor => unary("Floor", x);

/**
 * Rounds up.
 *
 * @example
 * tfn.ceil([1.5, -1.5]); // [2, -1]
 */
export const ceil = (x: TensorLike): Tensor => unary("Ceil", x);

/**
 * Rounds to the nearest integer, and halves to the even one.
 *
 * @example
 * tfn.round([1.5, 2.5]); // [2, 2]
 */
export const round = (x: TensorLike): Tensor => unary("Round", x);

/**
 * 1 ÷ x.
 *
 * @example
 * tfn.reciprocal([2, 4]); // [0.5, 0.25]
 */
export const reciprocal = (x: TensorLike): Tensor => unary("Reciprocal", x);

/**
 * 1 ÷ √x.
 *
 * @example
 * tfn.rsqrt([4, 16]); // [0.5, 0.25]
 */
export const rsqrt = (x: TensorLike): Tensor => unary("Rsqrt", x);

/**
 * eˣ.
 *
 * @example
 * tfn.exp([0, 1]); // [1, 2.7183]
 */
export const exp = (x: TensorLike): Tensor => unary("Exp", x);

/**
 * eˣ - 1, accurate near 0.
 *
 * @example
 * tfn.expm1([0, 1]); // [0, 1.7183]
 */
export const expm1 = (x: TensorLike): Tensor => unary("Expm1", x);

/**
 * The natural logarithm.
 *
 * @example
 * tfn.log([1, 2]); // [0, 0.6931]
 */
export const log = (x: TensorLike): Tensor => unary("Log", x);

/**
 * log(1 + x), accurate near 0.
 *
 * @example
 * tfn.log1p([0, 1]); // [0, 0.6931]
 */
export const log1p = (x: TensorLike): Tensor => unary("Log1p", x);

/**
 * The sine of radians.
 *
 * @example
 * tfn.sin(1); // 0.8415
 */
export const sin = (x: TensorLike): Tensor => unary("Sin", x);

/**
 * The cosine of radians.
 *
 * @example
 * tfn.cos(1); // 0.5403
 */
export const cos = (x: TensorLike): Tensor => unary("Cos", x);

/**
 * The tangent of radians.
 *
 * @example
 * tfn.tan(1); // 1.5574
 */
export const tan = (x: TensorLike): Tensor => unary("Tan", x);

/**
 * The inverse sine.
 *
 * @example
 * tfn.asin(0.5); // 0.5236
 */
export const asin = (x: TensorLike): Tensor => unary("Asin", x);

/**
 * The inverse cosine.
 *
 * @example
 * tfn.acos(0.5); // 1.0472
 */
export const acos = (x: TensorLike): Tensor => unary("Acos", x);

/**
 * The inverse tangent.
 *
 * @example
 * tfn.atan(1); // 0.7854
 */
export const atan = (x: TensorLike): Tensor => unary("Atan", x);

/**
 * The hyperbolic sine.
 *
 * @example
 * tfn.sinh(1); // 1.1752
 */
export const sinh = (x: TensorLike): Tensor => unary("Sinh", x);

/**
 * The hyperbolic cosine.
 *
 * @example
 * tfn.cosh(1); // 1.5431
 */
export const cosh = (x: TensorLike): Tensor => unary("Cosh", x);

/**
 * The hyperbolic tangent.
 *
 * @example
 * tfn.tanh(1); // 0.7616
 */
export const tanh = (x: TensorLike): Tensor => unary("Tanh", x);

/**
 * The inverse hyperbolic sine.
 *
 * @example
 * tfn.asinh(1); // 0.8814
 */
export const asinh = (x: TensorLike): Tensor => unary("Asinh", x);

/**
 * The inverse hyperbolic cosine.
 *
 * @example
 * tfn.acosh(2); // 1.317
 */
export const acosh = (x: TensorLike): Tensor => unary("Acosh", x);

/**
 * The inverse hyperbolic tangent.
 *
 * @example
 * tfn.atanh(0.5); // 0.5493
 */
export const atanh = (x: TensorLike): Tensor => unary("Atanh", x);

/**
 * The error function.
 *
 * @example
 * tfn.erf(1); // 0.8427
 */
export const erf = (x: TensorLike): Tensor => unary("Erf", x);

/**
 * 1 - erf(x), accurate for large x.
 *
 * @example
 * tfn.erfc(1); // 0.1573
 */
export const erfc = (x: TensorLike): Tensor => unary("Erfc", x);

/**
 * The inverse of `erf`.
 *
 * @example
 * tfn.erfinv(0.5); // 0.4769
 */
export const erfinv = (x: TensorLike): Tensor => unary("Erfinv", x);

/**
 * The logarithm of the gamma function's magnitude.
 *
 * @example
 * tfn.lgamma(4); // 1.7918
 */
export const lgamma = (x: TensorLike): Tensor => unary("Lgamma", x);

/**
 * The derivative of `lgamma`.
 *
 * @example
 * tfn.digamma(1); // -0.5772
 */
export const digamma = (x: TensorLike): Tensor => unary("Digamma", x);
