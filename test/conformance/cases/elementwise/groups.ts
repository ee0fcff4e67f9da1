/** The ranges, dtypes and tolerance with which each elementwise op is run. */
import type { DType, OpAttrs } from "@tfn/core";
import { isComplex, isFloat, isInteger } from "@tfn/core/internal";
import type { Tolerance } from "../../case.ts";

export type Range = readonly [number, number];

/** Ops that are tested alike. */
export interface Group {
  readonly ops: string;
  readonly tolerance?: Tolerance;
  /** One for each input. The last serves the rest. */
  readonly ranges?: readonly Range[];
  readonly only?: (dtype: DType) => boolean;
  /** Leaves out NaN, infinities, zeros and extremes. */
  readonly plain?: boolean;
  readonly attrs?: OpAttrs;
  readonly inexactIn?: DType;
}

const isReal = (dtype: DType): boolean => !isComplex(dtype);

export const GROUPS: readonly Group[] = [
  {
    ops: `Abs Neg Floor Ceil Rint IsNan IsInf IsFinite Invert PopulationCount LogicalNot Conj
      Real Imag Complex Add AddV2 Sub Equal NotEqual Less LessEqual Greater GreaterEqual LogicalAnd
      LogicalOr BitwiseAnd BitwiseOr BitwiseXor NextAfter`,
  },
  { ops: "Mul Square Sign", only: isReal },
  { ops: "Round", only: isFloat },
  { ops: "ClipByValue", plain: true },
  {
    ops: "LeftShift RightShift",
    ranges: [
      [-1000, 1000],
      [-2, 70],
    ],
  },
  { ops: "ApproximateEqual", attrs: { tolerance: 0.5 } },
  // Which of two zeros is the larger depends on the instructions that TensorFlow happens to use.
  { ops: "Maximum Minimum Relu Relu6", tolerance: "arithmetic", ranges: [[-8, 8]], only: isReal },
  { ops: "Div RealDiv TruncateDiv FloorDiv Mod TruncateMod FloorMod", only: isFloat },
  {
    ops: "Div TruncateDiv FloorDiv Mod TruncateMod FloorMod",
    only: isInteger,
    plain: true,
    ranges: [
      [-100, 100],
      [1, 9],
    ],
  },
  {
    ops: `Sqrt Rsqrt Reciprocal Inv MulNoNan DivNoNan Xdivy SquaredDifference LeakyRelu Softsign ReluGrad
      Relu6Grad LeakyReluGrad EluGrad SeluGrad SoftsignGrad SigmoidGrad SqrtGrad ReciprocalGrad InvGrad`,
    tolerance: "arithmetic",
    ranges: [[-8, 8]],
    only: isReal,
  },
  // TensorFlow's product underflows in half precision, and then gives NaN for an infinite factor.
  {
    ops: "RsqrtGrad",
    tolerance: "arithmetic",
    ranges: [[-8, 8]],
    only: isReal,
    inexactIn: "float16",
  },
  {
    ops: "Pow",
    only: isInteger,
    plain: true,
    ranges: [
      [-9, 9],
      [0, 40],
    ],
  },
  {
    ops: "Pow Atan2 Xlogy Xlog1py SoftplusGrad Sin Cos Tan Atan Asinh Acosh Log Log1p Erf Erfc Lgamma",
    tolerance: "transcendental",
    only: isFloat,
  },
  {
    ops: "Exp Expm1 Sinh Cosh Tanh Sigmoid Elu Selu Softplus BesselI0e BesselI1e BesselI0 BesselI1",
    tolerance: "transcendental",
    ranges: [[-30, 30]],
    only: isFloat,
  },
  {
    ops: "Asin Acos Atanh Ndtri TanhGrad",
    tolerance: "transcendental",
    ranges: [[-1.1, 1.1]],
    only: isFloat,
  },
  // TensorFlow works from (1 + x) / 2, and so loses digits next to 1.
  { ops: "Erfinv", tolerance: "transcendental", ranges: [[-0.99, 0.99]] },
  { ops: "Digamma", tolerance: "transcendental", ranges: [[0.1, 30]], inexactIn: "float32" },
  {
    ops: "Igamma Igammac",
    tolerance: "transcendental",
    ranges: [[0, 6]],
    only: (dtype) => dtype !== "float64",
    inexactIn: "float32",
  },
  // Nothing is wider than float64, so there the draws keep to where TensorFlow's is accurate. Against
  // 40-digit values it misses the tolerance for a tiny a, and the upper one does for x near 1.
  {
    ops: "Igamma",
    tolerance: "transcendental",
    ranges: [
      [0.1, 6],
      [0, 6],
    ],
    only: (dtype) => dtype === "float64",
  },
  {
    ops: "Igammac",
    tolerance: "transcendental",
    ranges: [
      [0.1, 6],
      [1.5, 6],
    ],
    only: (dtype) => dtype === "float64",
    plain: true,
  },
  // In float64 TensorFlow's is itself up to ten epsilons out.
  {
    ops: "IgammaGradA",
    tolerance: "transcendental",
    ranges: [[0, 6]],
    only: (dtype) => dtype === "float32",
    inexactIn: "float32",
  },
  { ops: "Zeta", tolerance: "transcendental", ranges: [[0, 6]] },
  // With a tiny a or b, both sides subtract large logarithms of gamma.
  {
    ops: "Betainc",
    tolerance: "transcendental",
    ranges: [
      [0.5, 4],
      [0.5, 4],
      [0, 1],
    ],
  },
  // With infinite parts, TensorFlow's vector and scalar code disagree with each other.
  {
    ops: `Mul Square Sign Div RealDiv Sqrt Rsqrt Reciprocal Inv MulNoNan DivNoNan Xdivy SquaredDifference
      SigmoidGrad TanhGrad SqrtGrad RsqrtGrad ReciprocalGrad InvGrad Pow Xlogy Xlog1py Exp Expm1 Log
      Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Sigmoid ComplexAbs Angle`,
    tolerance: "transcendental",
    ranges: [[-2, 2]],
    only: isComplex,
    plain: true,
  },
];
