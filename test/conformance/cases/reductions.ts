import type { DType, OpAttrs } from "@tfn/core";
import { isComplex, isFloat, isHalf } from "@tfn/core/internal";
import { type Case, type Generator, type Input, ints, type ProgramCase } from "../case.ts";
import { dtypesOf, narrowed } from "./elementwise.ts";

const REDUCTIONS = ["Sum", "Mean", "Prod", "Max", "Min", "All", "Any", "EuclideanNorm"];
const SCANS = ["Cumsum", "Cumprod", "CumulativeLogsumexp"];
const INVALID = "INVALID_ARGUMENT";

/** Products stay near 1, so that the order of their factors cannot decide an overflow. */
function fold(
  op: string,
  shape: number[],
  axes: number | number[],
  attrs: OpAttrs,
  dtype?: DType,
): Case {
  const isProduct = /prod/i.test(op);
  const isInexact = dtype !== undefined && (isFloat(dtype) || isComplex(dtype));
  // TensorFlow's CumulativeLogsumexp drops a NaN or passes it on, depending on the dtype.
  const isPlain = isInexact && (isProduct || isComplex(dtype) || op === "CumulativeLogsumexp");
  const x: Input = { shape, special: !isPlain };
  const range = isComplex(dtype ?? "bool") ? ([0.6, 0.8] as const) : ([0.9, 1.1] as const);
  return {
    op,
    inputs: [isProduct && isInexact ? { ...x, range } : x, ints(axes)],
    attrs,
    tolerance: op === "Max" || op === "Min" ? "arithmetic" : "accumulated",
    ...(dtype && { dtypes: [dtype] }),
  };
}

const everyDType = (op: string): (DType | undefined)[] => dtypesOf(op) ?? [undefined];

function batchNorm(op: string, shape: number[], attrs: OpAttrs): Case {
  const channels = shape.at(`${attrs.data_format}`.startsWith("NC") ? 1 : -1) as number;
  const vector: Input = { shape: [channels], dtype: "float32" };
  const variance: Input = { ...vector, range: [0.5, 2] };
  const inputs = op.includes("Grad")
    ? [{ shape }, { shape }, vector, vector, variance]
    : [{ shape }, vector, vector, vector, variance];
  if (op === "FusedBatchNormGradV3") inputs.push({ values: 0, dtype: "float32" });
  return { op, inputs, attrs: { epsilon: 0.1, ...attrs }, tolerance: "accumulated" };
}

const BATCH_NORMS = ["", "V2", "V3", "Grad", "GradV2", "GradV3"].map(
  (name) => `FusedBatchNorm${name}`,
);

const sparseEntropy = (batch: number, classes: number, dtype: DType, most = classes): Case => ({
  op: "SparseSoftmaxCrossEntropyWithLogits",
  inputs: [{ shape: [batch, classes] }, { shape: [batch], dtype, range: [most - classes, most] }],
  tolerance: "accumulated",
});

/** Without the outputs that are reserved for the gradient, which libtensorflow leaves unwritten. */
function inference(op: string, data_format: string): ProgramCase {
  const { inputs, attrs } = batchNorm(op, [2, 3, 2, 5], { is_training: false, data_format });
  return {
    name: `${op} in inference, ${data_format}`,
    inputs: inputs.slice(0, 1) as Input[],
    constants: inputs.slice(1) as Input[],
    program: (tfn, ...operands) => tfn.executeOp(op, operands, attrs).slice(0, 3),
    tolerance: "accumulated",
  };
}

export const cases: (Case | ProgramCase)[] = [
  inference("FusedBatchNorm", "NHWC"),
  inference("FusedBatchNormV3", "NCHW"),
  {
    op: "CumulativeLogsumexp",
    inputs: [{ values: [-Infinity, -Infinity, 1000, -1000, Infinity] }, ints(0)],
    tolerance: "transcendental",
  },
  ...REDUCTIONS.flatMap((op) =>
    everyDType(op).flatMap((dtype) => [
      fold(op, [3, 2, 5], [0, -1], { keep_dims: true }, dtype),
      fold(op, [2, 0], [1], {}, dtype),
    ]),
  ),
  // Long enough to be folded in parts, and wide enough for several tiles.
  ...["Sum", "Max"].flatMap((op) =>
    [
      [20000, 1],
      [1100, 3],
      [9, 1100],
    ].map(
      (shape): Case => ({
        op,
        inputs: [{ shape: [2, ...shape] }, ints(1)],
        dtypes: ["float32", "float64", "int32", "uint8"],
        tolerance: "accumulated",
      }),
    ),
  ),
  { op: "Sum", inputs: [{ shape: [2, 3] }, ints([])] },
  { op: "Sum", inputs: [{ shape: [2, 3] }, ints([2])], dtypes: ["float32"], error: INVALID },
  { op: "Sum", inputs: [{ shape: [2, 3] }, ints([1, -1])], dtypes: ["float32"], error: INVALID },
  { op: "L2Loss", inputs: [{ shape: [3, 7] }], tolerance: "accumulated" },
  ...["NHWC", "NCHW"].map(
    (data_format): Case => ({
      op: "BiasAddGrad",
      inputs: [{ shape: [2, 3, 2, 5] }],
      attrs: { data_format },
      tolerance: "accumulated",
    }),
  ),
  ...["ArgMax", "ArgMin"].flatMap((op): Case[] => [
    { op, inputs: [{ shape: [9, 37], special: true }, ints(-1)] },
    { op, inputs: [{ shape: [19, 300], special: true }, ints(0)], attrs: { output_type: "int32" } },
    { op, inputs: [{ shape: [2, 0] }, ints(1)], dtypes: ["float32"], error: INVALID },
  ]),
  ...SCANS.flatMap((op) =>
    everyDType(op).flatMap((dtype) => [
      fold(op, [3, 11], -1, {}, dtype),
      fold(op, [11, 260], 0, { exclusive: true, reverse: true }, dtype),
    ]),
  ),
  ...["Softmax", "LogSoftmax"].flatMap((op): Case[] => [
    ...[
      [2, 3, 7],
      [0, 3],
      [3, 0],
      [1, 1025],
    ].map((shape): Case => ({ op, inputs: [{ shape }], tolerance: "transcendental" })),
    {
      op,
      inputs: [
        {
          values: [
            [-Infinity, 0, 1],
            [NaN, 0, 1],
            [Infinity, 0, 1],
            [-1e4, 1e4, 0],
          ],
        },
      ],
      tolerance: "transcendental",
    },
  ]),
  {
    op: "SoftmaxCrossEntropyWithLogits",
    inputs: [{ shape: [3, 7] }, { shape: [1, 7], range: [0, 1] }],
    tolerance: "accumulated",
  },
  sparseEntropy(3, 7, "int64"),
  { ...sparseEntropy(3, 7, "int32", 14), error: INVALID },
  { ...sparseEntropy(3, 7, "int32", 0), error: INVALID },
  ...BATCH_NORMS.flatMap((op) =>
    (op.includes("Grad") ? [true, false] : [true]).map((is_training) =>
      batchNorm(op, [2, 3, 2, 5], { is_training }),
    ),
  ),
  batchNorm("FusedBatchNormV3", [2, 3, 2, 2, 5], {
    data_format: "NCDHW",
    exponential_avg_factor: 0.1,
  }),
];

/** TensorFlow adds halves up in their own precision, so its long sums of them are far out. */
const shortened = (shape: number[], dtype: DType | undefined): number[] =>
  dtype && isHalf(dtype) ? shape.map((size, axis) => Math.min(size, axis < 2 ? 4 : 1)) : shape;

export const generators: Generator[] = [
  ...REDUCTIONS.map(
    (op): Generator =>
      (draw) => {
        const dtype = draw.pick(everyDType(op));
        const shape = shortened(draw.shape(), dtype);
        const axes = [...shape.keys()]
          .filter(draw.bool)
          .map((axis) => axis - (draw.bool() ? shape.length : 0));
        return fold(op, shape, axes, { keep_dims: draw.bool() }, dtype);
      },
  ),
  ...SCANS.map(
    (op): Generator =>
      (draw) => {
        const dtype = draw.pick(everyDType(op));
        const shape = shortened(draw.shape(1), dtype);
        return fold(
          op,
          shape,
          draw.int(-shape.length, shape.length - 1),
          { exclusive: draw.bool(), reverse: draw.bool() },
          dtype,
        );
      },
  ),
  ...["ArgMax", "ArgMin"].map(
    (op): Generator =>
      (draw) => {
        const shape = draw.shape(1);
        const inputs = [
          { shape, special: draw.bool() },
          ints(draw.int(-shape.length, shape.length - 1)),
        ];
        return { op, inputs, attrs: { output_type: draw.pick(["int32", "int64"]) } };
      },
  ),
  ...["Softmax", "LogSoftmax"].map(
    (op): Generator =>
      (draw) => ({
        op,
        inputs: [{ shape: draw.shape(1), special: draw.bool() }],
        dtypes: ["float32", "float64"],
        tolerance: "transcendental",
      }),
  ),
  (draw) => ({
    op: "L2Loss",
    inputs: [{ shape: draw.shape() }],
    dtypes: ["float32", "float64"],
    tolerance: "accumulated",
  }),
  (draw) => ({
    op: "BiasAddGrad",
    inputs: [{ shape: draw.shape(2, 5) }],
    attrs: { data_format: draw.pick(["NHWC", "NCHW"]) },
    dtypes: dtypesOf("BiasAddGrad", (dtype) => !isHalf(dtype)) as DType[],
    tolerance: "accumulated",
  }),
  (draw) => {
    const shape = draw.shape(2, 2);
    return {
      op: "SoftmaxCrossEntropyWithLogits",
      inputs: [{ shape }, { shape: narrowed(draw, shape), range: [0, 1] }],
      dtypes: ["float32", "float64"],
      tolerance: "accumulated",
    };
  },
  (draw) => ({
    ...sparseEntropy(draw.size(), draw.size(), draw.pick(["int32", "int64"])),
    dtypes: ["float32", "float64"],
  }),
  ...BATCH_NORMS.map(
    (op): Generator =>
      (draw) =>
        batchNorm(op, draw.shape(4, 4), {
          is_training: !op.includes("Grad") || draw.bool(),
          data_format: draw.pick(["NHWC", "NCHW"]),
          ...(op.includes("Grad") ? {} : { exponential_avg_factor: draw.pick([1, 0.25]) }),
        }),
  ),
];
