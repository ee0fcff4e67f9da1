import * as tf from "@tensorflow/tfjs";
import type { DType, Tensor } from "@tfn/core";
import { fused } from "./fused.ts";
import {
  cast,
  float,
  type Inputs,
  int32,
  type Kernel,
  type Kernels,
  numeric,
  run,
  scalar,
} from "./kernel.ts";

/** Kernels from a list of names. "A:B" is TF.js's kernel A, which is TensorFlow's op B. */
export const family = (names: string, make: (op: string) => Kernel): Kernels =>
  Object.fromEntries(
    names.split(/\s+/).map((entry) => {
      const [name, op = name] = entry.split(":");
      return [name, make(op)];
    }),
  );

export const commonDType = (a: Tensor, b: Tensor): DType =>
  a.dtype === b.dtype ? a.dtype : tf.upcastType(a.dtype as tf.DataType, b.dtype as tf.DataType);

function binary(op: string, a: Tensor, b: Tensor): Tensor {
  const dtype = commonDType(a, b);
  return run(op, [numeric(cast(a, dtype)), numeric(cast(b, dtype))]);
}

const arithmetic = (op: string, a: Tensor, b: Tensor): Tensor =>
  cast(binary(op, a, b), commonDType(a, b));

const isFloat = (a: Tensor, b: Tensor): boolean => commonDType(a, b) === "float32";

/** JavaScript's arithmetic, where TensorFlow's on integers would refuse a zero or a negative. */
const inDoubles = (op: string, a: Tensor, b: Tensor): Tensor =>
  run(op, [cast(a, "float64"), cast(b, "float64")]);

const compare = (op: string, x: Tensor, value: number): Tensor =>
  run(op, [x, scalar(value, x.dtype)]);

export const prelu = (x: Tensor, alpha: Tensor): Tensor =>
  run("SelectV2", [compare("Less", x, 0), run("Mul", [x, alpha]), x]);

/** As in an Int32Array, what is not finite becomes 0. */
const truncate = fused(({ x }) => int32(run("SelectV2", [run("IsFinite", [x]), x, scalar(0)])));

function castTo({ x }: Inputs, { dtype }: tf.CastAttrs): Tensor {
  if (x.dtype === "float32" && dtype === "int32")
    return truncate({ x }, undefined as never) as Tensor;
  const from = x.dtype === "complex64" && dtype !== "complex64" ? run("Real", [x]) : x;
  return cast(dtype === "complex64" && x.dtype !== dtype ? float(from) : from, dtype);
}

export const ELEMENTWISE: Kernels = {
  ...family(
    `Acos Acosh Asin Asinh Atan Atanh Cos Cosh Elu Erf Exp Expm1 IsFinite IsInf IsNan Log Log1p
    Reciprocal Rsqrt Selu Sigmoid Sin Sinh Softplus Sqrt Tan Tanh`,
    (op) =>
      ({ x }) =>
        run(op, [float(x)]),
  ),
  ...family(
    "Abs Neg Relu Relu6 Square",
    (op) =>
      ({ x }) =>
        cast(run(op, [numeric(x)]), x.dtype),
  ),
  ...family(
    "Ceil Floor Round",
    (op) =>
      ({ x }) =>
        x.dtype === "float32" ? run(op, [x]) : x,
  ),
  ...family(
    "ComplexAbs LogicalNot OnesLike ZerosLike",
    (op) =>
      ({ x }) =>
        run(op, [x]),
  ),
  ...family(
    "FFT IFFT Real Imag",
    (op) =>
      ({ input }) =>
        run(op, [input]),
  ),
  ...family(
    "Add:AddV2 Sub Multiply:Mul Maximum Minimum SquaredDifference BitwiseAnd",
    (op) =>
      ({ a, b }) =>
        arithmetic(op, a, b),
  ),
  ...family(
    "Equal NotEqual Greater GreaterEqual Less LessEqual",
    (op) =>
      ({ a, b }) =>
        binary(op, a, b),
  ),
  ...family(
    "LogicalAnd LogicalOr",
    (op) =>
      ({ a, b }) =>
        run(op, [a, b]),
  ),
  ...family(
    "RealDiv Atan2",
    (op) =>
      ({ a, b }) =>
        commonDType(a, b) === "complex64" ? binary(op, a, b) : run(op, [float(a), float(b)]),
  ),
  Pow: ({ a, b }) =>
    isFloat(a, b) ? binary("Pow", a, b) : cast(inDoubles("Pow", a, b), commonDType(a, b)),
  FloorDiv: fused(({ a, b }) => int32(run("Floor", [inDoubles("DivNoNan", a, b)]))),
  Mod({ a, b }) {
    if (isFloat(a, b)) return binary("FloorMod", a, b);
    // The remainder by 0 is 0, as is the remainder by 1.
    return arithmetic("FloorMod", a, binary("AddV2", b, compare("Equal", b, 0)));
  },
  AddN: (inputs) => cast(run("AddN", Object.values(inputs).map(numeric)), inputs[0].dtype),
  Cast: castTo,
  Complex: ({ real, imag }) => run("Complex", [float(real), float(imag)]),
  ClipByValue({ x }, { clipValueMin, clipValueMax }: tf.ClipByValueAttrs) {
    const wide = x.dtype === "float32" ? x : cast(x, "float64");
    const [low, high] = [scalar(clipValueMin, wide.dtype), scalar(clipValueMax, wide.dtype)];
    return cast(run("ClipByValue", [wide, low, high]), x.dtype);
  },
  EluGrad: ({ dy, y }) => run("EluGrad", [dy, y]),
  LeakyRelu: ({ x }, { alpha }: tf.LeakyReluAttrs) => run("LeakyRelu", [float(x)], { alpha }),
  Prelu: fused(({ x, alpha }) => prelu(float(x), float(alpha))),
  Select({ condition, t, e }) {
    const dtype = commonDType(t, e);
    const op = condition.rank === 1 && t.rank > 1 ? "Select" : "SelectV2";
    return run(op, [condition, cast(t, dtype), cast(e, dtype)]);
  },
  // The sign of NaN is 0.
  Sign: fused(({ x }) => {
    const [above, below] = ["Greater", "Less"].map((op) => float(compare(op, numeric(x), 0)));
    return cast(run("Sub", [above, below]), x.dtype);
  }),
  Step: fused(({ x }, { alpha }: tf.StepAttrs) => {
    const value = float(x);
    const otherwise = run("SelectV2", [compare("LessEqual", value, 0), scalar(alpha), value]);
    return cast(run("SelectV2", [compare("Greater", value, 0), scalar(1), otherwise]), x.dtype);
  }),
  FusedBatchNorm: fused(
    ({ x, mean, variance, scale, offset }, { varianceEpsilon }: tf.FusedBatchNormAttrs) => {
      const spread = run("AddV2", [float(variance), scalar(varianceEpsilon ?? 0.001)]);
      const inverse = run("Rsqrt", [spread]);
      const factor = scale ? run("Mul", [inverse, float(scale)]) : inverse;
      const scaled = run("Mul", [run("Sub", [float(x), float(mean)]), factor]);
      return offset ? run("AddV2", [scaled, float(offset)]) : scaled;
    },
  ),
};
