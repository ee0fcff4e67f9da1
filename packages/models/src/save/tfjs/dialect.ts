/**
 * The ops that TF.js 4.22 runs as TensorFlow does, and how to write others with those. It passes
 * over some attributes in silence, so an op that sets one is respelled or refused.
 */

import { forOps, isFloat, type NumberArray } from "@tfn/core/internal";
import type { Value } from "../../formats/tensorflow/emitter.ts";
import { einsum } from "./einsum.ts";
import type { Respelling, Spelling } from "./spelling.ts";

const AS_THEY_ARE = `Abs Acos Acosh Add AddN AddV2 All Any ArgMax ArgMin Asin Asinh Atan Atan2 Atanh
  BatchMatMul BatchMatMulV2 BatchToSpaceND BitwiseAnd BroadcastArgs BroadcastTo Cast Ceil Complex
  ComplexAbs ConcatV2 Const Cos Cosh CropAndResize Cumprod Cumsum Dilation2D DivNoNan Elu
  EmptyTensorList Equal Erf EuclideanNorm Exp ExpandDims Expm1 Fill Floor FloorMod Gather GatherNd
  GatherV2 Greater GreaterEqual If Imag ImageProjectiveTransformV3 IsFinite IsInf IsNan LRN LeakyRelu
  Less LessEqual LinSpace ListDiff Log Log1p LogSoftmax LogicalAnd LogicalNot LogicalOr
  LookupTableSizeV2 LowerBound MatMul MatrixBandPart Max Maximum Min Minimum MirrorPad Mul Neg
  NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NotEqual OnesLike Pack Pad PadV2 Pow Prod
  RandomStandardNormal RandomUniform Range Rank Real RealDiv Reciprocal Relu Relu6 Reshape
  ResizeBilinear ResizeNearestNeighbor ReverseV2 Round Rsqrt ScatterNd SelectV2 Selu Shape Sigmoid Sign
  Sin Sinh Size Slice Softmax Softplus SpaceToBatchND SparseFillEmptyRows SparseReshape
  SparseSegmentMean SparseSegmentSum SparseToDense Split SplitV Sqrt Square SquaredDifference Squeeze
  StatelessIf StatelessWhile StringToHashBucketFast Sub Sum Tan Tanh
  TensorArrayCloseV3 TensorArrayGatherV3 TensorArrayReadV3 TensorArrayScatterV3 TensorArraySizeV3
  TensorArrayV3 TensorArrayWriteV3 TensorListFromTensor TensorListGather TensorListGetItem
  TensorListLength TensorListPushBack TensorListReserve TensorListResize
  TensorListScatter TensorListScatterV2 TensorListSetItem TensorListStack TensorScatterUpdate Tile
  TopKV2 Transpose TruncatedNormal Unique Unpack UpperBound Where While ZerosLike`;

/** For ops of which TF.js gives only the first few outputs. */
export const OUTPUT_COUNTS: Readonly<Record<string, number>> = {
  ...forOps("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", 1),
  NonMaxSuppressionV5: 2,
};

const exceedsOne = (sizes: unknown): boolean =>
  ((sizes ?? []) as number[]).some((size) => size > 1);

/** What TF.js lacks of the window of a convolution or a pool. */
function windowProblem({ attrs }: Spelling): string | undefined {
  const { data_format, strides, dilations, ksize } = attrs;
  if (/^NC/.test(`${data_format}`)) return "with channels first";
  if (exceedsOne(strides) && exceedsOne(dilations)) return "with both strides and dilations";
  const ends = [strides, ksize].flatMap((sizes) =>
    Array.isArray(sizes) ? [sizes[0], sizes.at(-1)] : [],
  );
  return exceedsOne(ends) ? "across examples or channels" : undefined;
}

/** TF.js has no groups, so each is convolved by itself. */
const convolution: Respelling = (write, [x, filter]) => {
  const [channels, perGroup] = [write.exampleOf(0)?.at(-1), write.exampleOf(1)?.at(-2)];
  const num_split = channels && perGroup && channels > 0 ? channels / perGroup : 1;
  const problem = windowProblem(write);
  if (problem || num_split === 1) return problem;
  const [inputs, filters] = [x, filter].map((whole) =>
    write.to.emit("Split", [write.integer(-1), whole], { num_split }),
  );
  return write.concat(
    inputs.map((input, group) => write.same([input, filters[group]])[0]),
    -1,
  );
};

const spaceToDepth: Respelling = (write, [x]) => {
  const size = write.attrs.block_size as number;
  if (write.attrs.data_format !== "NHWC") return "with channels first";
  const part = (_: unknown, at: number): Value => {
    const begin = [0, Math.floor(at / size), at % size];
    return write.op("StridedSlice", [x, begin, [0, 0, 0], [1, size, size]], { end_mask: 0b111 });
  };
  return write.concat(Array.from({ length: size * size }, part), -1);
};

/** TF.js takes the wrong elements if a slice both has steps and drops an axis, so those are done in turn. */
const stridedSlice: Respelling = (write, [x, begin, end, strides]) => {
  const masks = write.attrs as Record<string, number>;
  const dropped = masks.shrink_axis_mask & ~masks.new_axis_mask;
  const steps = Array.from((write.to.constantOf(strides)?.data ?? []) as NumberArray, Number);
  if (!dropped || steps.every((step) => step === 1)) return undefined;
  const [from, to] = [begin, end].map((bounds) => write.cast(bounds, "int32"));
  const ownSteps = steps.map((step, at) => ((dropped >> at) & 1 ? 1 : step));
  const stepped = write.op("StridedSlice", [x, from, to, ownSteps], {
    ...write.attrs,
    begin_mask: masks.begin_mask | dropped,
    end_mask: masks.end_mask | dropped,
    shrink_axis_mask: 0,
  });
  const others = (2 ** steps.length - 1) & ~dropped;
  return write.op("StridedSlice", [stepped, from, to, steps.map(() => 1)], {
    begin_mask: others,
    end_mask: others,
    ellipsis_mask: masks.ellipsis_mask,
    shrink_axis_mask: dropped,
  });
};

/** Its condition may be a vector that picks whole rows, where TF.js would broadcast it along the last axis. */
const select: Respelling = (write, [condition, a, b]) => {
  const [least, most] = [condition, a].map((each) => write.op("Rank", [each]));
  const missing = write.op("Reshape", [write.op("Sub", [most, least]), [1]]);
  const shape = write.concat([write.op("Shape", [condition]), write.op("Fill", [missing, 1])]);
  return write.op("SelectV2", [write.op("Reshape", [condition, shape]), a, b]);
};

const oneHot: Respelling = (write, inputs) => {
  const [axis, rank] = [write.attrs.axis as number, write.exampleOf(0)?.length];
  if (axis === -1) return undefined;
  if (rank === undefined) return "along an axis other than the last";
  const order = [...Array(rank).keys()].toSpliced(axis, 0, rank);
  return write.op("Transpose", [write.op("OneHot", inputs), order]);
};

/** TF.js's `Div` rounds integers down, and not towards 0. */
const truncatingDivision: Respelling = (write, [a, b]) => {
  const magnitudes = [a, b].map((each) => write.op("Abs", [each]));
  const quotient = write.op("FloorDiv", magnitudes);
  const signsDiffer = write.op("NotEqual", [write.op("Less", [a, 0]), write.op("Less", [b, 0])]);
  return write.op("SelectV2", [signsDiffer, write.op("Neg", [quotient]), quotient]);
};

const holdsFloats = ({ dtype }: Value): boolean => dtype !== undefined && isFloat(dtype);

/** For an op that TF.js has only for floats, or that gives them whatever it takes. */
const inFloats: Respelling = (write, [x, ...rest]) =>
  holdsFloats(x)
    ? undefined
    : write.cast(write.same([write.cast(x, "float32"), ...rest])[0], x.dtype);

/** `x` times or over `y`, but 0 wherever `guard` is. */
const unlessZero = (write: Spelling, guard: Value, result: Value): Value =>
  write.op("SelectV2", [write.op("Equal", [guard, 0]), write.op("ZerosLike", [result]), result]);

export const DIALECT: Readonly<Record<string, Respelling>> = {
  ...forOps<Respelling>(AS_THEY_ARE, () => undefined),
  // TF.js has no way to check anything.
  ...forOps<Respelling>("Assert PrintV2 NoOp", () => []),
  ...forOps<Respelling>(
    "StopGradient PreventGradient CheckNumerics CheckNumericsV2 EnsureShape",
    (_, [x]) => x,
  ),

  ...forOps("Conv2D Conv3D", convolution),
  ...forOps<Respelling>("DepthwiseConv2dNative BiasAdd", windowProblem),
  DepthToSpace: (write, inputs) => windowProblem(write) ?? inFloats(write, inputs),
  ...forOps<Respelling>("AvgPool AvgPool3D MaxPool MaxPool3D", (write) =>
    write.attrs.padding === "EXPLICIT" ? "with explicit padding" : windowProblem(write),
  ),
  Conv2DBackpropInput: (write) =>
    exceedsOne(write.attrs.dilations) ? "with dilations" : windowProblem(write),
  ...forOps<Respelling>("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", (write) =>
    write.attrs.is_training ? "in training" : windowProblem(write),
  ),
  NonMaxSuppressionV5: ({ attrs }) => (attrs.pad_to_max_output_size ? "with padding" : undefined),
  // TF.js puts the text of every attribute in lower case.
  StringNGrams: ({ attrs: { separator, left_pad, right_pad } }) =>
    /[^ -@[-~]/.test(`${separator}${left_pad}${right_pad}`)
      ? "with capitals or accents"
      : undefined,
  // TF.js decodes strings whenever it moves them, which spoils a part of a character.
  StringSplit: (write, [, delimiter]) =>
    (write.to.constantOf(delimiter)?.data as Uint8Array[] | undefined)?.[0].length === 0
      ? "into bytes"
      : undefined,
  RFFT: (write, [, length]) => {
    const wanted = (write.to.constantOf(length)?.data as NumberArray | undefined)?.[0];
    return wanted && wanted === write.exampleOf(0)?.at(-1) ? undefined : "that pads or crops";
  },

  Einsum: einsum,
  SpaceToDepth: spaceToDepth,
  StridedSlice: stridedSlice,
  Select: select,
  OneHot: oneHot,
  BatchMatMulV3: (write, inputs) => write.op("BatchMatMulV2", inputs, write.attrs),
  Bincount: (write, [values, size, weights]) =>
    write.same([write.op("Reshape", [values, [-1]]), size, write.op("Reshape", [weights, [-1]])]),
  Concat: (write, [axis, ...parts]) => write.op("ConcatV2", [...parts, axis]),
  ShapeN: (write, inputs) => inputs.map((x) => write.op("Shape", [x], write.attrs)),
  // TF.js gives a flat list.
  LookupTableFindV2: (write, inputs) =>
    write.op("Reshape", [write.same(inputs)[0], write.op("Shape", [inputs[1]])]),

  Div: (write, inputs) =>
    holdsFloats(inputs[0]) ? write.op("RealDiv", inputs) : truncatingDivision(write, inputs),
  TruncateDiv: (write, inputs) =>
    holdsFloats(inputs[0]) ? "of floats" : truncatingDivision(write, inputs),
  // TF.js gives integers, whatever it is given.
  FloorDiv: (write, inputs) =>
    holdsFloats(inputs[0]) ? write.op("Floor", [write.op("RealDiv", inputs)]) : undefined,
  Mean: inFloats,
  ClipByValue: (write, [x, low, high]) =>
    write.op("Maximum", [write.op("Minimum", [x, high]), low]),
  Rint: (write, inputs) => write.op("Round", inputs),
  Erfc: (write, inputs) => write.op("Sub", [1, write.op("Erf", inputs)]),
  Softsign: (write, [x]) => write.op("RealDiv", [x, write.op("AddV2", [write.op("Abs", [x]), 1])]),
  L2Loss: (write, [x]) => {
    const squares = write.op("Reshape", [write.op("Square", [x]), [-1]]);
    return write.op("Mul", [write.op("Sum", [squares, [0]]), 0.5]);
  },
  MulNoNan: (write, [x, y]) => unlessZero(write, y, write.op("Mul", [x, y])),
  Xdivy: (write, [x, y]) => unlessZero(write, x, write.op("RealDiv", [x, y])),
  Xlogy: (write, [x, y]) => unlessZero(write, x, write.op("Mul", [x, write.op("Log", [y])])),
};
