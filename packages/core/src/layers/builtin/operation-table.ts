/** The keras.ops functions that can be nodes of a model, by their class names. */
import { tensor, type Values } from "../../create.ts";
import { type DType, isFloat } from "../../dtype.ts";
import { executeOp, op } from "../../execute-op.ts";
import { normalizeAxis } from "../../shape.ts";
import { Tensor } from "../../tensor.ts";
import { ACTIVATIONS, elu, gelu, type ReluOptions, rectify } from "../activations.ts";
import * as math from "../math.ts";
import { camelCase } from "../options.ts";
import { promote } from "../promote.ts";
import {
  broadcastTo,
  fill,
  positions,
  product,
  repeatAlong,
  reshape,
  sizesOf,
  withSizes,
} from "../sizes.ts";
import { COMPOSITE_OPERATIONS } from "./composite-operations.ts";
import { pool } from "./pooling.ts";
import { type Interpolation, resize } from "./resize.ts";

const { cast, expandDims, reduce } = math;

/** Takes the node's options, then its operands: tensors, lists of them, or plain values. */
export type Operation = (options: never, ...operands: never[]) => Tensor | Tensor[];
type Operand = Tensor | Values;
type Table = Record<string, Operation>;

/** Reads "KerasName:OpName", or one name that is both. */
const table = (names: string, make: (name: string) => Operation): Table =>
  Object.fromEntries(
    names.split(/\s+/).map((entry) => {
      const [className, name = className] = entry.split(":");
      return [className, make(name)];
    }),
  );

const asFloat = (x: Tensor): Tensor => (isFloat(x.dtype) ? x : cast(x, "float32"));
const asTensor = (x: Operand): Tensor => promote([x])[0];
const asIndices = (x: Operand): Tensor =>
  x instanceof Tensor && x.dtype === "int64" ? x : cast(asTensor(x), "int32");
const asCountable = (x: Tensor): Tensor => (x.dtype === "bool" ? cast(x, "int32") : x);
const same = (x: Tensor): Tensor => x;

const mapping =
  (prepare: (x: Tensor) => Tensor) =>
  (name: string): Operation =>
  (_: unknown, ...operands: Operand[]) =>
    op(name, promote(operands).map(prepare));

interface Along {
  readonly axis?: math.Axes | null;
  readonly keepdims?: boolean;
}
type Axis = { readonly axis?: number | null };

const axesOf = (x: Tensor, { axis }: Along): math.Axes => axis ?? math.range(0, x.rank);

const reducing =
  (prepare: (x: Tensor) => Tensor) =>
  (name: string): Operation =>
  (options: Along, x: Tensor) =>
    reduce(name, prepare(x), axesOf(x, options), options.keepdims);

/** With no axis, NumPy works on the flattened array. */
const alongOne = (x: Tensor, axis: number | null | undefined): [Tensor, number] =>
  axis == null ? [reshape(x, [-1]), 0] : [x, normalizeAxis(axis, x.rank)];

const variance = (options: Along, x: Tensor): Tensor => {
  const axes = axesOf(x, options);
  return reduce("Sum", math.moments(asFloat(x), axes)[1], axes, options.keepdims);
};

const like =
  (value: number): Operation =>
  ({ dtype }: { dtype?: DType }, x: Tensor) =>
    fill(sizesOf(x), value, dtype ?? x.dtype);

function wrapped(indices: Operand, x: Tensor, axis: number): Tensor {
  const given = asIndices(indices);
  const size = cast(math.gather(op("Shape", [x]), axis), given.dtype);
  return math.select(op("Less", [given, 0]), math.add(given, size), given);
}

function getItem(_: unknown, x: Tensor, key: unknown): Tensor {
  const items = [key].flat() as (math.IndexItem | Tensor)[];
  const axis = items.findIndex((item) => item instanceof Tensor);
  if (axis < 0) return math.slice(x, items as math.IndexItem[]);
  const rest = math.slice(x, items.with(axis, {}) as math.IndexItem[]);
  const at = items.slice(0, axis).includes("...")
    ? rest.rank - items.slice(axis).filter((item) => typeof item !== "number").length
    : items.slice(0, axis).filter((item) => typeof item !== "number").length;
  return math.gather(rest, wrapped(items[axis] as Tensor, rest, at), at);
}

function matmul(_: unknown, ...operands: Operand[]): Tensor {
  const [a, b] = promote(operands);
  const y = op("BatchMatMulV2", [math.expandToRank(a, 2, 0), math.expandToRank(b, 2, -1)]);
  const added = [...(a.rank === 1 ? [-2] : []), ...(b.rank === 1 ? [-1] : [])];
  return added.length > 0 ? math.squeeze(y, added) : y;
}

function split(
  { indicesOrSections: cuts, axis = 0 }: { indicesOrSections: number | number[]; axis?: number },
  x: Tensor,
): Tensor[] {
  if (typeof cuts === "number") return math.split(x, cuts, axis);
  return [0, ...cuts].map((start, at) => math.sliceAlong(x, axis, { start, stop: cuts[at] }));
}

function tensordot(axes: number | math.Axes[], operands: Operand[]): Tensor {
  const [a, b] = promote(operands);
  const given = typeof axes === "number" ? [math.range(-axes, 0), math.range(0, axes)] : axes;
  const [left, right] = [a, b].map((x, side) => {
    const summed = [given[side]].flat().map((axis) => normalizeAxis(axis, x.rank));
    const kept = math.axesOtherThan(summed, x.rank);
    const sizes = sizesOf(x);
    const [free, bound] = [kept, summed].map((list) => list.map((axis) => sizes[axis]));
    return {
      free,
      rows: reshape(math.transpose(x, [...kept, ...summed]), [product(free), product(bound)]),
    };
  });
  return reshape(op("MatMul", [left.rows, right.rows], { transpose_b: true }), [
    ...left.free,
    ...right.free,
  ]);
}

type Pairs = number | number[] | number[][];

function pad(
  {
    padWidth,
    mode = "constant",
    constantValues,
  }: { padWidth: Pairs; mode?: string; constantValues?: number },
  x: Tensor,
  value?: number,
): Tensor {
  const given = (
    typeof padWidth === "number"
      ? [[padWidth]]
      : typeof padWidth[0] === "number"
        ? [padWidth]
        : padWidth
  ) as number[][];
  const pairs = x.shape
    .map((_, axis) => given[axis % given.length])
    .map(([before, after = before]) => [before, after]);
  if (mode === "constant") return op("PadV2", [x, pairs, value ?? constantValues ?? 0]);
  return op("MirrorPad", [x, pairs], { mode: mode.toUpperCase() });
}

const triangle =
  (test: string): Operation =>
  ({ k = 0 }: { k?: number }, x: Tensor) => {
    const [rows, columns] = sizesOf(x).slice(-2).map(positions);
    return math.select(op(test, [math.sub(columns, expandDims(rows, 1)), k]), x, 0);
  };

const pooling =
  (name: string): Operation =>
  (
    options: {
      poolSize: math.Axes;
      strides?: math.Axes;
      padding: string;
      dataFormat?: math.DataFormat;
    },
    input: Tensor,
  ) => {
    const [sizes, strides] = [options.poolSize, options.strides ?? options.poolSize].map((given) =>
      typeof given === "number" ? math.repeated(input.rank - 2, given) : given,
    );
    return math.withChannelsLast(options.dataFormat ?? "channels_last", input, (x) =>
      pool(name, x, sizes, strides, options.padding),
    );
  };

const activations = Object.entries(ACTIVATIONS).map(([name, activate]): [string, Operation] => [
  name[0].toUpperCase() + camelCase(name).slice(1),
  (_: unknown, x: Tensor) => activate(asFloat(x)),
]);

export const OPERATIONS: Readonly<Table> = {
  ...Object.fromEntries(activations),
  ...COMPOSITE_OPERATIONS,
  ...table(
    `Add:AddV2 Subtract:Sub Multiply:Mul Power:Pow Mod:FloorMod FloorDivide:FloorDiv Maximum Minimum
    Equal NotEqual Greater GreaterEqual Less LessEqual SquaredDifference Abs Absolute:Abs Negative:Neg
    Square Sign Copy:Identity Identity StopGradient BitwiseAnd BitwiseOr BitwiseXor`,
    mapping(same),
  ),
  ...table(
    `Divide:RealDiv TrueDivide:RealDiv DivideNoNan:DivNoNan Arctan2:Atan2 Exp Expm1 Log Log1p Sqrt Rsqrt
    Reciprocal Sin Cos Tan Sinh Cosh Arcsin:Asin Arccos:Acos Arctan:Atan Arcsinh:Asinh Arccosh:Acosh
    Arctanh:Atanh Erf Erfc Floor Ceil Isnan:IsNan Isinf:IsInf Isfinite:IsFinite`,
    mapping(asFloat),
  ),
  ...table(
    "LogicalAnd LogicalOr LogicalNot LogicalXor:NotEqual",
    mapping((x) => cast(x, "bool")),
  ),
  ...table("Sum Prod", reducing(asCountable)),
  ...table("Max Min Amax:Max Amin:Min", reducing(same)),
  ...table("Mean", reducing(asFloat)),
  ...table(
    "Any All",
    reducing((x) => cast(x, "bool")),
  ),
  ...table(
    "Cumsum Cumprod",
    (name) =>
      ({ axis, dtype }: Axis & { dtype?: DType }, x: Tensor) =>
        op(name, alongOne(dtype ? cast(x, dtype) : asCountable(x), axis)),
  ),
  ...table(
    "Argmax:ArgMax Argmin:ArgMin",
    (name) =>
      ({ axis, keepdims }: Axis & Along, x: Tensor) => {
        const found = op(name, alongOne(x, axis), { output_type: "int32" });
        return keepdims ? math.expandToRank(found, x.rank, axis ?? 0) : found;
      },
  ),
  ...table(
    "Softmax LogSoftmax",
    (name) =>
      ({ axis = -1 }: Along, x: Tensor) =>
        math.softmax(x, axesOf(x, { axis }), name),
  ),
  ...table("MaxPool AveragePool:AvgPool", pooling),
  ...table("Tril:LessEqual Triu:GreaterEqual", triangle),
  Var: variance,
  Moments: ({ axes, keepdims }: { axes: math.Axes; keepdims?: boolean }, x: Tensor) =>
    math.moments(x, axes).map((moment) => (keepdims ? moment : math.squeeze(moment, axes))),
  Tensordot: ({ axes = 2 }: { axes?: number | math.Axes[] }, ...operands: Operand[]) =>
    tensordot(axes, operands),
  Dot: (_: unknown, a: Tensor, b: Operand) =>
    tensordot([-1, asTensor(b).rank > 1 ? -2 : -1], [a, b]),
  Hstack: (_: unknown, parts: Tensor[]) =>
    math.concat(promote(parts), Math.min(parts[0].rank - 1, 1)),
  TakeAlongAxis: ({ axis }: Axis, x: Tensor, indices: Tensor) => {
    const at = normalizeAxis(axis ?? 0, x.rank);
    const [from, wanted] = [x, wrapped(indices, x, at)].map((part) => math.moveAxis(part, at, -1));
    const places = broadcastTo(wanted, [
      ...sizesOf(from).slice(0, -1),
      sizesOf(wanted)[x.rank - 1],
    ]);
    return math.moveAxis(
      op("GatherV2", [from, places, x.rank - 1], { batch_dims: x.rank - 1 }),
      -1,
      at,
    );
  },
  ExtractPatches: (
    options: { size: math.Axes; strides?: math.Axes; dilationRate?: math.Axes; padding: string },
    x: Tensor,
  ) => {
    const [ksizes, strides, rates] = [
      options.size,
      options.strides ?? options.size,
      options.dilationRate ?? 1,
    ].map((given) => [1, ...(typeof given === "number" ? [given, given] : given), 1]);
    return op("ExtractImagePatches", [x], {
      ksizes,
      strides,
      rates,
      padding: options.padding.toUpperCase(),
    });
  },
  Std: (options: Along, x: Tensor) => op("Sqrt", [variance(options, x)]),
  Norm: (options: Along, x: Tensor) =>
    op("Sqrt", [reduce("Sum", op("Square", [x]), axesOf(x, options), options.keepdims)]),
  Normalize: ({ axis = -1, epsilon }: { axis?: math.Axes; epsilon?: number }, x: Tensor) =>
    math.unitLength(x, axis, epsilon ?? 1e-7),
  Logsumexp: (options: Along, x: Tensor) => {
    const axes = axesOf(x, options);
    const top = op("StopGradient", [reduce("Max", x, axes, true)]);
    const logarithm = op("Log", [reduce("Sum", op("Exp", [math.sub(x, top)]), axes, true)]);
    return reduce("Sum", math.add(logarithm, top), axes, options.keepdims);
  },
  Log2: (_: unknown, x: Tensor) => math.mul(op("Log", [asFloat(x)]), Math.LOG2E),
  Log10: (_: unknown, x: Tensor) => math.mul(op("Log", [asFloat(x)]), Math.LOG10E),
  Round: ({ decimals = 0 }: { decimals?: number }, x: Tensor) =>
    decimals
      ? math.div(op("Round", [math.mul(x, 10 ** decimals)]), 10 ** decimals)
      : op("Round", [x]),
  Clip: ({ xMin, xMax }: { xMin: number; xMax: number }, x: Tensor) =>
    math.clip(promote([x, xMin, xMax])[0], xMin, xMax),
  Where: (_: unknown, condition: Operand, ...branches: Operand[]) =>
    op("SelectV2", [cast(asTensor(condition), "bool"), ...promote(branches)]),
  ReLU: (options: ReluOptions, x: Tensor) => rectify(x, options),
  LeakyRelu: ({ negativeSlope = 0.2 }: ReluOptions, x: Tensor) => rectify(x, { negativeSlope }),
  Elu: ({ alpha }: { alpha?: number }, x: Tensor) => elu(x, alpha),
  Gelu: ({ approximate }: { approximate?: boolean }, x: Tensor) => gelu(x, approximate),
  Cast: ({ dtype }: { dtype: DType }, x: Tensor) => cast(x, dtype),
  ConvertToTensor: ({ dtype }: { dtype?: DType }, x: Tensor) => cast(x, dtype ?? x.dtype),
  OnesLike: like(1),
  ZerosLike: like(0),
  FullLike: ({ dtype }: { dtype?: DType }, x: Tensor, value: number) =>
    fill(sizesOf(x), value, dtype ?? x.dtype),
  OneHot: (
    { numClasses, axis = -1, dtype }: { numClasses: number; axis?: number; dtype?: DType },
    x: Tensor,
  ) => op("OneHot", [asIndices(x), numClasses, 1, 0], { axis, T: dtype ?? "float32" }),
  Matmul: matmul,
  Einsum: ({ subscripts }: { subscripts: string }, ...operands: Operand[]) =>
    op("Einsum", [promote(operands)], { equation: subscripts.replaceAll(" ", "") }),
  GetItem: getItem,
  Take: ({ axis }: Axis, x: Operand, indices: Operand) => {
    const [from, at] = alongOne(asTensor(x), axis);
    return math.gather(from, wrapped(indices, from, at), at);
  },
  Reshape: ({ newshape }: { newshape: math.Axes }, x: Tensor) => reshape(x, [newshape].flat()),
  Ravel: (_: unknown, x: Tensor) => reshape(x, [product(sizesOf(x))]),
  ExpandDims: ({ axis }: { axis: math.Axes }, x: Tensor) =>
    math.sortedAxes(axis, x.rank + [axis].flat().length).reduce((y, at) => expandDims(y, at), x),
  Squeeze: ({ axis }: Along, x: Tensor) => math.squeeze(x, axis ?? []),
  Transpose: ({ axes }: { axes?: number[] }, x: Tensor) =>
    math.transpose(
      x,
      axes?.map((axis) => normalizeAxis(axis, x.rank)) ?? math.range(0, x.rank).reverse(),
    ),
  Swapaxes: ({ axis1, axis2 }: { axis1: number; axis2: number }, x: Tensor) => {
    const [a, b] = math.sortedAxes([axis1, axis2], x.rank);
    return math.transpose(x, math.range(0, x.rank).with(a, b).with(b, a));
  },
  Moveaxis: ({ source, destination }: Record<string, math.Axes>, x: Tensor) => {
    const [from, to] = [source, destination].map((axes) =>
      [axes].flat().map((axis) => normalizeAxis(axis, x.rank)),
    );
    const others = math.axesOtherThan(from, x.rank);
    return math.transpose(
      x,
      math.range(0, x.rank).map((axis) => from[to.indexOf(axis)] ?? others.shift()),
    );
  },
  Concatenate: ({ axis }: Axis, parts: Operand[]) => math.concat(promote(parts), axis ?? 0),
  Stack: ({ axis }: Axis, parts: Operand[]) => op("Pack", [promote(parts)], { axis: axis ?? 0 }),
  Unstack: ({ axis }: Axis, x: Tensor) =>
    executeOp("Unpack", [x], { axis: axis ?? 0, num: x.shape.at(axis ?? 0) }),
  Split: split,
  Pad: pad,
  Flip: (options: Along, x: Tensor) => op("ReverseV2", [x, [axesOf(x, options)].flat()]),
  Roll: ({ shift, axis }: { shift: math.Axes; axis: math.Axes }, x: Tensor) =>
    op("Roll", [x, shift, axis]),
  Tile: ({ repeats }: { repeats: math.Axes }, x: Tensor) => {
    const counts = [repeats].flat();
    const y = math.expandToRank(x, counts.length, 0);
    return op("Tile", [y, [...math.repeated(y.rank - counts.length, 1), ...counts]]);
  },
  Repeat: ({ repeats, axis }: Axis & { repeats: number }, x: Tensor) =>
    repeatAlong(...alongOne(x, axis), repeats),
  BroadcastTo: ({ shape }: { shape: number[] }, x: Tensor) => broadcastTo(x, shape),
  Slice: ({ shape }: { shape: number[] }, x: Tensor, start: number[]) =>
    withSizes(shape, (sizes) => op("Slice", [x, tensor(start, null, "int32"), sizes])),
  TopK: ({ k }: { k: number }, x: Tensor) => executeOp("TopKV2", [x, k]),
  Sort: ({ axis }: Axis, x: Tensor) => {
    const last = math.moveAxis(x, axis ?? -1, -1);
    return math.moveAxis(
      op("ReverseV2", [op("TopKV2", [last, last.shape[x.rank - 1]]), [-1]]),
      -1,
      axis ?? -1,
    );
  },
  DepthToSpace: ({ blockSize }: { blockSize: number }, x: Tensor) =>
    op("DepthToSpace", [x], { block_size: blockSize }),
  SpaceToDepth: ({ blockSize }: { blockSize: number }, x: Tensor) =>
    op("SpaceToDepth", [x], { block_size: blockSize }),
  Resize: (
    options: { size: number[]; interpolation?: Interpolation; antialias?: boolean },
    x: Tensor,
  ) =>
    resize(
      x,
      options.size[0],
      options.size[1],
      options.interpolation ?? "bilinear",
      options.antialias,
    ),
};

/** Options that the table does not read, each with the one value that it is right for. */
export const ASSUMED_OPTIONS: Readonly<Record<string, Readonly<Record<string, unknown>>>> = {
  Celu: { alpha: 1 },
  Glu: { axis: -1 },
  Sparsemax: { axis: -1 },
  HardShrink: { threshold: 0.5 },
  SoftShrink: { threshold: 0.5 },
  Squareplus: { b: 4 },
  DotProductAttention: { attnLogitsSoftCap: null },
  LayerNorm: { rmsScaling: false },
  Normalize: { order: 2 },
  Norm: { ord: 2 },
  Cumsum: { exclusive: false, reverse: false },
  ExtractPatches: { dataFormat: "channels_last" },
  DepthToSpace: { dataFormat: "channels_last" },
  SpaceToDepth: { dataFormat: "channels_last" },
  Resize: { cropToAspectRatio: false, padToAspectRatio: false, dataFormat: "channels_last" },
};
