/** Elementwise functions of one tensor. */

import type { TensorLike } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { unary } from "../ops/apply.ts";
import type { DType } from "../tensor/dtype.ts";
import { isComplex } from "../tensor/dtype.ts";
import { Tensor, type Unstated } from "../tensor/tensor.ts";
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
export const neg = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Neg", x);

/**
 * -1, 0 or 1.
 *
 * @example
 * tfn.sign([-3, 0, 2]); // [-1, 0, 1]
 */
export const sign = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Sign", x);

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
export const floor = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Floor", x);

/**
 * Rounds up.
 *
 * @example
 * tfn.ceil([1.5, -1.5]); // [2, -1]
 */
export const ceil = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Ceil", x);

/**
 * Rounds to the nearest integer, and halves to the even one.
 *
 * @example
 * tfn.round([1.5, 2.5]); // [2, 2]
 */
export const round = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Round", x);

/**
 * 1 ÷ x.
 *
 * @example
 * tfn.reciprocal([2, 4]); // [0.5, 0.25]
 */
export const reciprocal = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Reciprocal", x);

/**
 * 1 ÷ √x.
 *
 * @example
 * tfn.rsqrt([4, 16]); // [0.5, 0.25]
 */
export const rsqrt = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Rsqrt", x);

/**
 * eˣ.
 *
 * @example
 * tfn.exp([0, 1]); // [1, 2.7183]
 */
export const exp = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Exp", x);

/**
 * eˣ - 1, accurate near 0.
 *
 * @example
 * tfn.expm1([0, 1]); // [0, 1.7183]
 */
export const expm1 = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Expm1", x);

/**
 * The natural logarithm.
 *
 * @example
 * tfn.log([1, 2]); // [0, 0.6931]
 */
export const log = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Log", x);

/**
 * log(1 + x), accurate near 0.
 *
 * @example
 * tfn.log1p([0, 1]); // [0, 0.6931]
 */
export const log1p = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Log1p", x);

/**
 * The sine of radians.
 *
 * @example
 * tfn.sin(1); // 0.8415
 */
export const sin = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Sin", x);

/**
 * The cosine of radians.
 *
 * @example
 * tfn.cos(1); // 0.5403
 */
export const cos = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Cos", x);

/**
 * The tangent of radians.
 *
 * @example
 * tfn.tan(1); // 1.5574
 */
export const tan = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Tan", x);

/**
 * The inverse sine.
 *
 * @example
 * tfn.asin(0.5); // 0.5236
 */
export const asin = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Asin", x);

/**
 * The inverse cosine.
 *
 * @example
 * tfn.acos(0.5); // 1.0472
 */
export const acos = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Acos", x);

/**
 * The inverse tangent.
 *
 * @example
 * tfn.atan(1); // 0.7854
 */
export const atan = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Atan", x);

/**
 * The hyperbolic sine.
 *
 * @example
 * tfn.sinh(1); // 1.1752
 */
export const sinh = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Sinh", x);

/**
 * The hyperbolic cosine.
 *
 * @example
 * tfn.cosh(1); // 1.5431
 */
export const cosh = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Cosh", x);

/**
 * The hyperbolic tangent.
 *
 * @example
 * tfn.tanh(1); // 0.7616
 */
export const tanh = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Tanh", x);

/**
 * The inverse hyperbolic sine.
 *
 * @example
 * tfn.asinh(1); // 0.8814
 */
export const asinh = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Asinh", x);

/**
 * The inverse hyperbolic cosine.
 *
 * @example
 * tfn.acosh(2); // 1.317
 */
export const acosh = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Acosh", x);

/**
 * The inverse hyperbolic tangent.
 *
 * @example
 * tfn.atanh(0.5); // 0.5493
 */
export const atanh = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Atanh", x);

/**
 * The error function.
 *
 * @example
 * tfn.erf(1); // 0.8427
 */
export const erf = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Erf", x);

/**
 * 1 - erf(x), accurate for large x.
 *
 * @example
 * tfn.erfc(1); // 0.1573
 */
export const erfc = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Erfc", x);

/**
 * The inverse of `erf`.
 *
 * @example
 * tfn.erfinv(0.5); // 0.4769
 */
export const erfinv = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Erfinv", x);

/**
 * The logarithm of the gamma function's magnitude.
 *
 * @example
 * tfn.lgamma(4); // 1.7918
 */
export const lgamma = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Lgamma", x);

/**
 * The derivative of `lgamma`.
 *
 * @example
 * tfn.digamma(1); // -0.5772
 */
export const digamma = <D extends DType = Unstated>(x: TensorLike<D>): Tensor<NoInfer<D>> =>
  unary("Digamma", x);
