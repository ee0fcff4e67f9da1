/** Every elementwise op, in terms of the interpreter's steps. */

import type { DType } from "@tfn/core";
import {
  type Attrs,
  DTYPES,
  hasTrait,
  isComplex,
  isFloat,
  isHalf,
  isInteger,
} from "@tfn/core/internal";
import { convert, type Step, steps, type Term, widened } from "./term.ts";

/** `stored` is the dtype that the operands had before they were widened. */
type Formula = (operands: readonly Term[], stored: DType, attrs: Attrs) => Term;

const { add, sub, mul, div, min, max, equal, notEqual, less, lessEqual, select, neg, abs } = steps;
const { clamp, sqrt, exp, expm1, log, log1p } = steps;

const SELU_SCALE = 1.0507009873554805;
const SELU_FLOOR = 1.7580993408473768;

const square = (x: Term): Term => (x.dtype === "float32" ? steps.square(x) : mul(x, x));
export const conjugate = (x: Term): Term => (isComplex(x.dtype) ? steps.conj(x) : x);
const bitsOf = (dtype: DType): number => 8 * DTYPES[dtype].bytes;
/** TensorFlow rounds halves after every operation. This is for where that shows. */
const roundedTo = (dtype: DType, x: Term): Term =>
  isHalf(dtype) ? convert(convert(x, dtype), x.dtype) : x;
const unlessZero = (test: Term, result: Term): Term => select(test, result, 0);
const leaky = (x: Term, y: Term, slope: Term | number): Term =>
  x.dtype === "float32" ? steps.leaky(x, y, slope) : select(less(0, x), y, mul(y, slope));
const isScalar = ({ dtype, value }: Term): boolean => dtype === "float32" && value?.size === 1;

const quotient =
  (round: Step, onIntegers: Step): Formula =>
  ([x, y], stored) =>
    isFloat(stored) ? round(roundedTo(stored, div(x, y))) : onIntegers(x, y);

const shift =
  (step: Step): Formula =>
  ([x, y], stored) =>
    step(x, min(max(y, 0), bitsOf(stored) - 1));

const reciprocal: Formula = ([x]) => div(1, x);
const reciprocalGrad: Formula = ([y, dy], stored) =>
  unlessZero(dy, mul(neg(dy), roundedTo(stored, square(conjugate(y)))));

const FORMULAS: Readonly<Record<string, Formula | string>> = {
  ...Object.fromEntries(
    `Add Sub Mul Div Mod FloorMod Pow Neg Abs Sqrt Floor Ceil Equal NotEqual Less LessEqual Select
    Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Sigmoid
    Erf Erfc Erfinv Ndtri Lgamma Digamma BesselI0e BesselI1e Igamma Igammac Betainc Zeta Polygamma
    IgammaGradA NextAfter Complex Imag Conj Angle`
      .split(/\s+/)
      .map((op) => [op, op[0].toLowerCase() + op.slice(1)]),
  ),
  AddV2: "add",
  BiasAdd: "add",
  BiasAddV1: "add",
  RealDiv: "div",
  TruncateMod: "mod",
  Maximum: "max",
  Minimum: "min",
  LogicalAnd: "and",
  LogicalOr: "or",
  BitwiseAnd: "and",
  BitwiseOr: "or",
  BitwiseXor: "xor",
  SelectV2: "select",
  Rint: "round",
  ComplexAbs: "abs",
  CheckNumerics: "checkFinite",
  CheckNumericsV2: "checkFinite",

  AddN: (operands) => operands.reduce((sum, x) => add(sum, x)),
  Real: ([x]) => x,
  Square: ([x]) => square(x),
  Rsqrt: ([x]) => div(1, sqrt(x)),
  Reciprocal: reciprocal,
  Inv: reciprocal,
  Round: ([x], stored) => (isFloat(stored) ? steps.round(x) : x),
  Sign: ([x], stored) =>
    isComplex(stored)
      ? unlessZero(abs(x), div(x, abs(x)))
      : select(equal(x, x), sub(less(0, x), less(x, 0)), x),
  BesselI0: ([x]) => mul(steps.besselI0e(x), exp(abs(x))),
  BesselI1: ([x]) => mul(steps.besselI1e(x), exp(abs(x))),
  FloorDiv: quotient(steps.floor, steps.floorDiv),
  TruncateDiv: quotient(steps.trunc, div),
  SquaredDifference: ([x, y], stored) => {
    const difference = roundedTo(stored, sub(x, y));
    return mul(conjugate(difference), difference);
  },
  MulNoNan: ([x, y]) => unlessZero(y, mul(x, y)),
  DivNoNan: ([x, y]) => unlessZero(y, div(x, y)),
  Xdivy: ([x, y]) => unlessZero(x, div(x, y)),
  Xlogy: ([x, y]) => unlessZero(x, mul(x, log(y))),
  Xlog1py: ([x, y]) => unlessZero(x, mul(x, log1p(y))),
  ClipByValue: ([x, low, high]) => {
    if (isScalar(low) && isScalar(high)) return clamp(x, low, high);
    if (!isFloat(x.dtype)) return max(min(x, high), low);
    // Unlike `min` and `max`, these pass over a bound that is NaN.
    const capped = select(less(high, x), high, x);
    return select(less(capped, low), low, capped);
  },

  Greater: ([x, y]) => less(y, x),
  GreaterEqual: ([x, y]) => lessEqual(y, x),
  ApproximateEqual: ([x, y], _, { tolerance }) => lessEqual(abs(sub(x, y)), tolerance as number),
  IsNan: ([x]) => notEqual(x, x),
  IsInf: ([x]) => equal(abs(x), Infinity),
  IsFinite: ([x]) => less(abs(x), Infinity),
  LogicalNot: ([x]) => equal(x, 0),
  Invert: ([x]) => sub(neg(x), 1),
  PopulationCount: ([x], stored) => steps.countBits(x, bitsOf(stored)),
  LeftShift: shift(steps.shiftLeft),
  RightShift: shift(steps.shiftRight),

  Relu: ([x]) => (x.dtype === "float32" ? steps.relu(x) : max(x, 0)),
  Relu6: ([x]) => (x.dtype === "float32" ? clamp(x, 0, 6) : min(max(x, 0), 6)),
  LeakyRelu: ([x], _, { alpha }) => leaky(x, x, alpha as number),
  Elu: ([x]) => select(less(x, 0), expm1(x), x),
  Selu: ([x]) => select(less(x, 0), mul(expm1(x), SELU_FLOOR), mul(x, SELU_SCALE)),
  Softplus: ([x]) => add(max(x, 0), log1p(exp(neg(abs(x))))),
  Softsign: ([x]) => div(x, add(abs(x), 1)),
  /** What the compiler recognised in pieces. */
  Activation: ([x, slopes], _, { curve }) =>
    slopes ? leaky(x, x, slopes) : steps[curve as string](x),

  ReluGrad: ([dy, x]) => mul(dy, less(0, x)),
  Relu6Grad: ([dy, x]) => mul(dy, mul(less(0, x), less(x, 6))),
  LeakyReluGrad: ([dy, x], _, { alpha }) => leaky(x, dy, alpha as number),
  EluGrad: ([dy, y]) => select(less(y, 0), mul(add(y, 1), dy), dy),
  SeluGrad: ([dy, y], stored) => {
    // The sum cancels, so it matters that the constant is rounded as y was.
    const floor = roundedTo(stored, select(less(y, 0), SELU_FLOOR, 0));
    return mul(dy, select(floor, add(y, floor), SELU_SCALE));
  },
  SoftplusGrad: ([dy, x]) => div(dy, add(exp(neg(x)), 1)),
  SoftsignGrad: ([dy, x], stored) => div(dy, square(roundedTo(stored, add(abs(x), 1)))),
  SigmoidGrad: ([y, dy]) => mul(mul(dy, y), sub(1, y)),
  TanhGrad: ([y, dy]) => mul(dy, sub(1, square(y))),
  SqrtGrad: ([y, dy]) => unlessZero(dy, div(mul(dy, 0.5), conjugate(y))),
  RsqrtGrad: ([y, dy]) =>
    unlessZero(dy, mul(mul(mul(dy, conjugate(y)), -0.5), square(conjugate(y)))),
  ReciprocalGrad: reciprocalGrad,
  InvGrad: reciprocalGrad,
};

export const ELEMENTWISE_OPS: ReadonlySet<string> = new Set(["Cast", ...Object.keys(FORMULAS)]);

const MANTISSA_BITS: Partial<Record<DType, number>> = {
  float32: 23,
  complex64: 23,
  float16: 10,
  bfloat16: 7,
};

function castTerm(x: Term, dtype: DType, { Truncate }: Attrs): Term {
  const bits = MANTISSA_BITS[dtype];
  const cuts = Truncate && bits && isFloat(x.dtype) && bitsOf(x.dtype) > 16;
  return convert(cuts ? steps.keepBits(x, bits) : x, dtype);
}

/** The result of `op`, in the dtype that it is stored in. */
export function termOf(op: string, inputs: readonly Term[], dtype: DType, attrs: Attrs): Term {
  if (op === "Cast") return castTerm(inputs[0], dtype, attrs);
  const stored = inputs[inputs.length - 1].dtype;
  const operands = inputs.map((x) => convert(x, widened(op === "Complex" ? dtype : stored)));
  const formula = FORMULAS[op];
  const wide =
    typeof formula === "string" ? steps[formula](...operands) : formula(operands, stored, attrs);
  const result = convert(wide, dtype);
  return dtype === "bool" ? { ...result, truth: wide } : result;
}

/** What the op says if the data makes it fail, for those that can. */
export function faultOf(op: string, { T, message }: Attrs): string | undefined {
  if (hasTrait(op, "checksNumerics")) return `${message}: the tensor holds NaN or an infinity.`;
  if (!T || !isInteger(T as DType)) return undefined;
  if (op === "Pow") return "an integer cannot be raised to a negative power.";
  return hasTrait(op, "divides") ? "integer division by zero." : undefined;
}
