import { add, fixed, list, of, single, typed, x, z } from "./declare.ts";

const HOLOMORPHIC =
  "Neg Square Reciprocal Inv Sqrt Rsqrt Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Atanh Sigmoid";
add(`${HOLOMORPHIC} Erfinv Ndtri Lgamma Digamma Expint Spence`, () => [x([2, 3], 0.2, 0.8)]);
add(`${HOLOMORPHIC} Acosh Conj`, () => [z([3], 0.2, 0.7)]);
add("Acosh BesselK0 BesselK0e BesselK1 BesselK1e BesselY0 BesselY1", () => [x([4], 1.2, 3)]);
add(
  "Identity Snapshot GuaranteeConst DebugGradientIdentity DeepCopy Abs Erf Erfc Dawsn FresnelCos FresnelSin L2Loss",
  () => [x([5])],
);
add("BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1", () => [x([5])]);
add("Floor Ceil Round Rint Sign ZerosLike OnesLike", () => [x([5])]);
add("StopGradient", () => [x([2])], {}, { inexact: true });
add("Relu Relu6 Elu Selu Softplus Softsign LeakyRelu", () => [x([9], -4, 8)]);
add("LeakyRelu", () => [x([5])], { alpha: -0.5 });
add("Print", () => [x([2]), list(x([1]))], { first_n: 0 });
add("IdentityN", () => [list(x([2]), x([3]))]);
add("PlaceholderWithDefault EnsureShape", () => [x([2])], { shape: [2] });
add("CheckNumerics CheckNumericsV2", () => [x([2])], { message: "x" });
add("Cast", () => [x([3])], { DstT: "complex128" });
add("Cast", () => [z([3])], { DstT: "float64" });
add("Cast", () => [x([3])], { DstT: "float64" }, single);
add("Real Imag ComplexAbs Angle", () => [z([3])], { Tout: "float64" });
add("Complex", () => [x([2, 3]), x([3])], { Tout: "complex128" });
add("ReciprocalGrad InvGrad SqrtGrad RsqrtGrad TanhGrad SigmoidGrad", () => [
  x([4], 0.2, 0.9),
  x([4]),
]);
add("ReciprocalGrad SqrtGrad RsqrtGrad TanhGrad SigmoidGrad", () => [z([3], 0.2, 0.9), z([3])]);
add("ReluGrad Relu6Grad LeakyReluGrad EluGrad SeluGrad SoftplusGrad SoftsignGrad", () => [
  x([7]),
  x([7], -0.9, 2),
]);
const quantized = { ...single, inexact: true };
add("FakeQuantWithMinMaxArgs", () => [x([6])], { min: -1, max: 1 }, quantized);
add("FakeQuantWithMinMaxVars", () => [x([6]), of([], [-1]), of([], [1])], {}, quantized);
add(
  "FakeQuantWithMinMaxVarsPerChannel",
  () => [x([4, 2]), of([2], [-1, 0]), of([2], [1, 1])],
  {},
  quantized,
);

const ARITHMETIC = "Add AddV2 Sub Mul MulNoNan Div RealDiv DivNoNan Pow Xlogy Xlog1py Xdivy";
add(
  `${ARITHMETIC} SquaredDifference Maximum Minimum Atan2 FloorMod Mod TruncateMod FloorDiv TruncateDiv NextAfter`,
  () => [x([2, 1, 3], 0.3, 3), x([4, 1], 0.4, 2)],
);
add(ARITHMETIC, () => [z([2, 1], 0.3, 2), z([3], 0.3, 2)]);
add("SquaredDifference", () => [z([3]), z([3])]);
add("Mul Sub FloorMod Mod", () => [x([5]), x([], 0.5, 1)]);
add("Pow", () => [of([3], [0, -2, 0]), fixed(of([3], [2, 3, 0]))]);
add("AddN", () => [list(x([3]), x([3]), x([3]))]);
add("ClipByValue", () => [x([8]), x([], -1, -0.5), x([], 0.5, 1)]);
add("SelectV2", () => [typed("bool", [true, false, true]), x([2, 1]), x([3])]);
add("Select", () => [typed("bool", [true, false]), x([2, 3]), x([2, 3])]);
add("Zeta Polygamma", () => [fixed(of([2], [2, 3])), x([2], 1, 2)]);
add("Igamma Igammac", () => [x([3], 0.5, 3), x([3], 0.5, 3)], {}, { once: true });
add("Betainc", () => [fixed(x([3], 1, 3)), fixed(x([3], 1, 3)), x([3], 0.2, 0.8)]);
add("Cross", () => [x([2, 3]), x([2, 3])]);
add("BiasAdd BiasAddV1", () => [x([2, 2, 3]), x([3])]);
add("BiasAdd", () => [x([2, 3, 2, 2]), x([3])], { data_format: "NCHW" });
add("BiasAddGrad", () => [x([2, 2, 3])]);
add("BiasAddGrad", () => [x([2, 3, 2, 2])], { data_format: "NCHW" });
