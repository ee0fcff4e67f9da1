/** Elementwise functions of one tensor, activations, and the fused gradients of both. */
import { sigmoid } from "../../api/activations.ts";
import { add, div, divNoNan, mul, sub } from "../../api/arithmetic.ts";
import { complex, imag, real } from "../../api/complex.ts";
import { cast, zerosLike } from "../../api/creation.ts";
import { equal, less, where } from "../../api/logic.ts";
import {
  abs,
  cos,
  cosh,
  digamma,
  exp,
  log,
  neg,
  reciprocal,
  rsqrt,
  sign,
  sin,
  sinh,
  square,
} from "../../api/math.ts";
import { binary, unary } from "../../ops/apply.ts";
import { forOps } from "../../rules/rule.ts";
import { TfnError } from "../../support/errors.ts";
import { isComplex } from "../../tensor/dtype.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradient, type Gradients, gradient } from "../gradient.ts";
import { conjugate, related, relatedAll } from "./helpers.ts";

type Slope = (x: Tensor) => Tensor;

/** From the derivative as a function of the input. */
const slope = (derivative: Slope): Gradient =>
  gradient("inputs", (dy, [x]) => mul(dy, conjugate(derivative(x))));

/** From the derivative as a function of the output. */
const slopeAtOutput = (derivative: Slope): Gradient =>
  gradient("outputs", (dy, _, { y }) => mul(dy, conjugate(derivative(y))));

const slopeAtBoth = (derivative: (x: Tensor, y: Tensor) => Tensor): Gradient =>
  gradient("all", (dy, [x], { y }) => mul(dy, derivative(x, y)));

/** Of the fused gradients that take (y, dy), these two alone do not conjugate `y` themselves. */
const isHolomorphic = (name: string): boolean => name === "TanhGrad" || name === "SigmoidGrad";

const fused = (name: string): Gradient =>
  gradient("outputs", (dy, _, { y }) => binary(name, isHolomorphic(name) ? conjugate(y) : y, dy));

/** For such a fused gradient, dy × f(y), given the derivative of f. */
const ofFused = (derivative: Slope): Gradient =>
  gradient("inputs", (ddx, [y, dy], { op }) => [
    () =>
      mul(
        isHolomorphic(op) ? mul(ddx, conjugate(dy)) : mul(conjugate(ddx), dy),
        conjugate(derivative(y)),
      ),
    () => binary(op, conjugate(y), ddx),
  ]);

/** For an activation whose fused gradient takes (dy, y), or (dy, x) where y would do as well. */
const activation = (name: string): Gradient =>
  gradient("outputs", (dy, _, { y }) => binary(name, dy, y));

const activationOfInput = (name: string): Gradient =>
  gradient("inputs", (dy, [x], { attrs }) => related(name, [dy, x], attrs));

/** For an activation's fused gradient, dy × f(at), given the derivative of f unless that is zero. */
const ofActivation = (derivative?: Slope): Gradient =>
  gradient(derivative ? "inputs" : [1], (ddx, [dy, at], { op, attrs }) => [
    () => related(op, [ddx, at], attrs),
    derivative ? () => mul(mul(ddx, dy), derivative(at)) : null,
  ]);

const bell = (x: Tensor, scale: number): Tensor =>
  mul(exp(neg(square(x))), scale / Math.sqrt(Math.PI));
const oneMinusSquare = (x: Tensor): Tensor => sub(1, square(x));
const asComplex = (x: Tensor): Tensor => complex(x, zerosLike(x));
const timesI = (x: Tensor): Tensor => complex(zerosLike(x), x);
/** For a quotient that is 0 ÷ 0 at one point. */
const withLimit = (x: Tensor, point: number, limit: number, slope: Tensor): Tensor =>
  where(equal(x, point), limit, slope);

const besselGradients = (): Gradients => ({
  BesselI0: slope((x) => unary("BesselI1", x)),
  BesselI0e: slopeAtBoth((x, y) => sub(unary("BesselI1e", x), mul(sign(x), y))),
  BesselI1: slopeAtBoth((x, y) => withLimit(x, 0, 0.5, sub(unary("BesselI0", x), divNoNan(y, x)))),
  BesselI1e: slopeAtBoth((x, y) =>
    withLimit(x, 0, 0.5, sub(unary("BesselI0e", x), add(mul(y, sign(x)), divNoNan(y, x)))),
  ),
  BesselJ0: slope((x) => neg(unary("BesselJ1", x))),
  BesselJ1: slopeAtBoth((x, y) => withLimit(x, 0, 0.5, sub(unary("BesselJ0", x), divNoNan(y, x)))),
  BesselK0: slope((x) => neg(unary("BesselK1", x))),
  BesselK0e: slopeAtBoth((x, y) => sub(y, unary("BesselK1e", x))),
  BesselK1: slopeAtBoth((x, y) => neg(add(unary("BesselK0", x), div(y, x)))),
  BesselK1e: slopeAtBoth((x, y) => sub(sub(y, div(y, x)), unary("BesselK0e", x))),
  BesselY0: slope((x) => neg(unary("BesselY1", x))),
  BesselY1: slopeAtBoth((x, y) => sub(unary("BesselY0", x), div(y, x))),
});

export const unaryGradients = (): Gradients => ({
  ...forOps(
    "Identity IdentityN Snapshot PlaceholderWithDefault GuaranteeConst DebugGradientIdentity EnsureShape CheckNumerics CheckNumericsV2 DeepCopy Print",
    gradient("nothing", (_, inputs, { dys }) => inputs.map((_, port) => dys[port] ?? null)),
  ),
  ...forOps("StopGradient ZerosLike OnesLike Floor Ceil Round Rint Sign", null),
  PreventGradient: gradient("nothing", (_, __, { attrs }) => {
    throw new TfnError("NO_GRADIENT", `the graph forbids a gradient here. ${attrs.message}`.trim());
  }),
  Cast: gradient("nothing", (dy, [x]) => cast(isComplex(x.dtype) ? dy : real(dy), x.dtype)),

  Neg: gradient("nothing", neg),
  Abs: slope(sign),
  Square: slope((x) => mul(x, 2)),
  ...forOps("Reciprocal Inv", fused("ReciprocalGrad")),
  Sqrt: fused("SqrtGrad"),
  Rsqrt: fused("RsqrtGrad"),
  Exp: slopeAtOutput((y) => y),
  Expm1: slope(exp),
  Log: gradient("inputs", (dy, [x]) => div(dy, conjugate(x))),
  Log1p: gradient("inputs", (dy, [x]) => div(dy, conjugate(add(x, 1)))),
  Sin: slope(cos),
  Cos: slope((x) => neg(sin(x))),
  Tan: slopeAtOutput((y) => add(square(y), 1)),
  Asin: slope((x) => rsqrt(oneMinusSquare(x))),
  Acos: slope((x) => neg(rsqrt(oneMinusSquare(x)))),
  Atan: slope((x) => reciprocal(add(square(x), 1))),
  Sinh: slope(cosh),
  Cosh: slope(sinh),
  Tanh: fused("TanhGrad"),
  Asinh: slopeAtOutput((y) => reciprocal(cosh(y))),
  Acosh: slopeAtOutput((y) => reciprocal(sinh(y))),
  Atanh: slope((x) => reciprocal(oneMinusSquare(x))),
  Sigmoid: fused("SigmoidGrad"),
  ...forOps(
    "ReciprocalGrad InvGrad",
    ofFused((y) => mul(y, -2)),
  ),
  SqrtGrad: ofFused((y) => div(-0.5, square(y))),
  RsqrtGrad: ofFused((y) => mul(square(y), -1.5)),
  TanhGrad: ofFused((y) => mul(y, -2)),
  SigmoidGrad: ofFused((y) => sub(1, mul(y, 2))),

  Erf: slope((x) => bell(x, 2)),
  Erfc: slope((x) => bell(x, -2)),
  Erfinv: slopeAtOutput((y) => mul(exp(square(y)), Math.sqrt(Math.PI) / 2)),
  Ndtri: slopeAtOutput((y) => mul(exp(mul(square(y), 0.5)), Math.sqrt(2 * Math.PI))),
  Lgamma: slope(digamma),
  Digamma: slope((x) => binary("Polygamma", 1, x)),
  Dawsn: slopeAtBoth((x, y) => sub(1, mul(mul(x, y), 2))),
  Expint: slope((x) => div(exp(x), x)),
  FresnelCos: slope((x) => cos(mul(square(x), Math.PI / 2))),
  FresnelSin: slope((x) => sin(mul(square(x), Math.PI / 2))),
  Spence: slope((x) => withLimit(x, 1, -1, divNoNan(log(x), sub(1, x)))),
  ...besselGradients(),

  Relu: activation("ReluGrad"),
  Relu6: activation("Relu6Grad"),
  Elu: activation("EluGrad"),
  Selu: activation("SeluGrad"),
  LeakyRelu: activationOfInput("LeakyReluGrad"),
  Softplus: activationOfInput("SoftplusGrad"),
  Softsign: activationOfInput("SoftsignGrad"),
  ...forOps("ReluGrad Relu6Grad LeakyReluGrad", ofActivation()),
  ...forOps(
    "EluGrad SeluGrad",
    ofActivation((y) => cast(less(y, 0), y.dtype)),
  ),
  SoftplusGrad: ofActivation((x) => mul(sigmoid(x), sigmoid(neg(x)))),
  SoftsignGrad: ofActivation((x) => {
    const base = add(abs(x), 1);
    return div(mul(sign(x), -2), mul(square(base), base));
  }),

  // Rounding is passed straight through, which is what these ops are for.
  FakeQuantWithMinMaxArgs: activationOfInput("FakeQuantWithMinMaxArgsGradient"),
  ...forOps(
    "FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel",
    gradient("inputs", (dy, inputs, { op, attrs }) =>
      relatedAll(`${op}Gradient`, [dy, ...inputs], attrs),
    ),
  ),

  Complex: gradient("nothing", (dy) => [() => real(dy), () => imag(dy)]),
  Real: gradient("nothing", asComplex),
  Imag: gradient("nothing", timesI),
  Conj: gradient("nothing", conjugate),
  ComplexAbs: gradient("all", (dy, [z], { y }) => mul(z, asComplex(divNoNan(dy, y)))),
  Angle: gradient("inputs", (dy, [z]) =>
    mul(z, timesI(divNoNan(dy, add(square(real(z)), square(imag(z)))))),
  ),
});
