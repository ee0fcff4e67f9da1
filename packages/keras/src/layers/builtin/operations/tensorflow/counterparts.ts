/** TensorFlow's ops, as the keras.ops operations that mean the same. */

import type { Shape } from "@tfn/core";
import { type HostTensor, type IndexItem, normalizeAxis, unsupported } from "@tfn/core/internal";
import { inPairs, range, repeated } from "../../../math.ts";
import type { Schema } from "../../../options.ts";
import type { SymbolicTensor } from "../../../symbolic-tensor.ts";

export type Operand = Expression | SymbolicTensor | HostTensor;

/** One result of an operation that has yet to be applied. */
export class Expression {
  readonly className: string;
  readonly options: Schema;
  readonly operands: readonly unknown[];
  /** The operation's first result, which its others share. */
  call: Expression = this;
  port = 0;

  constructor(className: string, options: Schema, operands: readonly unknown[]) {
    this.className = className;
    this.options = options;
    this.operands = operands;
  }

  results(count: number): Expression[] {
    const { className, options, operands, call } = this;
    return range(0, count).map((port) =>
      Object.assign(new Expression(className, options, operands), { call, port }),
    );
  }
}

/** One op of a trace. Asking for what varies with the input's shape refuses the whole call. */
export interface Use {
  readonly op: string;
  readonly attrs: Readonly<Record<string, never>>;
  /** Of its inputs. */
  readonly count: number;
  operand(at: number): Operand;
  operands(): Operand[];
  /** A constant input's elements. A negative `at` counts from the end. */
  numbers(at: number): number[];
  /** A size that varies is -1. */
  shapeOf(at: number): Shape;
  resultShape(): Shape;
}

type Counterpart = (use: Use) => Operand | Operand[];

const call = (className: string, options: Schema, ...operands: unknown[]): Expression =>
  new Expression(className, options, operands);

/** Reads "Op:KerasName", or one name that is both. */
const each = (
  entries: string,
  make: (className: string) => Counterpart,
): Record<string, Counterpart> =>
  Object.fromEntries(
    entries.split(/\s+/).map((entry) => {
      const [op, className = op] = entry.split(":");
      return [op, make(className)];
    }),
  );

const refuse = ({ op }: Use, what: string): never =>
  unsupported(`keras.ops has nothing like its op ${op} with ${what}`);

const along = (use: Use, axis: number, item: IndexItem): IndexItem[] => [
  ...repeated(normalizeAxis(axis, use.shapeOf(0).length), {}),
  item,
];

function stridedSlice(use: Use): Expression {
  const [starts, stops, steps] = [1, 2, 3].map((at) => use.numbers(at));
  const items = starts.map((start, at): IndexItem => {
    const isSet = (mask: string): boolean => Boolean((use.attrs[mask] >> at) & 1);
    if (isSet("ellipsis_mask")) return "...";
    if (isSet("new_axis_mask")) return null;
    if (isSet("shrink_axis_mask")) return start;
    return {
      start: isSet("begin_mask") ? null : start,
      stop: isSet("end_mask") ? null : stops[at],
      step: steps[at],
    };
  });
  return call("GetItem", {}, use.operand(0), items);
}

const scan =
  (className: string): Counterpart =>
  (use) => {
    const [axis] = use.numbers(1);
    const turned = (x: Operand): Operand => (use.attrs.reverse ? call("Flip", { axis }, x) : x);
    const y = call(className, { axis }, turned(use.operand(0)));
    if (!use.attrs.exclusive) return turned(y);
    const padWidth = use
      .shapeOf(0)
      .map(() => [0, 0])
      .with(axis, [1, 0]);
    const shifted = call("Pad", { padWidth }, y, className === "Cumprod" ? 1 : 0);
    return turned(call("GetItem", {}, shifted, along(use, axis, { stop: -1 })));
  };

function product(use: Use): Expression {
  const { adj_x, adj_y, transpose_a, transpose_b, T } = use.attrs;
  if (String(T).startsWith("complex")) refuse(use, "complex numbers");
  const factors = [adj_x || transpose_a, adj_y || transpose_b].map((isTransposed, at) =>
    isTransposed ? call("Swapaxes", { axis1: -1, axis2: -2 }, use.operand(at)) : use.operand(at),
  );
  return call("Matmul", {}, ...factors);
}

function gather(use: Use): Expression {
  const [axis, batchDims] = [use.numbers(2)[0], use.attrs.batch_dims];
  const [x, indices] = [use.operand(0), use.operand(1)];
  if (batchDims === 0) return call("Take", { axis }, x, indices);
  const [{ length: rank }, { length: indexRank }] = [use.shapeOf(0), use.shapeOf(1)];
  if (normalizeAxis(axis, rank) !== batchDims || indexRank !== batchDims + 1)
    refuse(use, "these batch_dims");
  const spread =
    rank > indexRank ? call("ExpandDims", { axis: range(indexRank, rank) }, indices) : indices;
  return call("TakeAlongAxis", { axis }, x, spread);
}

/** The strides and padding of an op whose channels come last. */
function windowOf(use: Use): Schema {
  const { strides, padding, data_format } = use.attrs;
  if (padding === "EXPLICIT" || String(data_format).startsWith("NC"))
    refuse(use, "this padding or data_format");
  return {
    strides: spatial(strides),
    padding: String(padding).toLowerCase(),
    dataFormat: "channels_last",
  };
}

/** One number where they are all equal: Keras's depthwise convolution cannot read a list back. */
function spatial(perAxis: readonly number[]): number | number[] {
  const list = perAxis.slice(1, -1);
  return new Set(list).size === 1 ? list[0] : list;
}

const resizing =
  (interpolation: string): Counterpart =>
  (use) => {
    if (!use.attrs.half_pixel_centers) refuse(use, "TensorFlow 1's sampling");
    const x =
      interpolation === "nearest"
        ? use.operand(0)
        : call("Cast", { dtype: "float32" }, use.operand(0));
    return call("Resize", { size: use.numbers(1), interpolation, dataFormat: "channels_last" }, x);
  };

export function reshaped(x: Operand, newshape: Shape): Expression {
  if (newshape.filter((size) => size < 0).length > 1)
    unsupported("keras.ops cannot reshape to more than one size that may vary");
  return call("Reshape", { newshape }, x);
}

const splitAt = (x: Operand, axis: number, cuts: number | number[]): Expression[] =>
  call("Split", { indicesOrSections: cuts, axis }, x).results(
    Array.isArray(cuts) ? cuts.length + 1 : cuts,
  );

export const COUNTERPARTS: Readonly<Record<string, Counterpart>> = {
  ...each(
    `AddV2:Add Add Sub:Subtract Mul:Multiply RealDiv:Divide DivNoNan:DivideNoNan Pow:Power FloorMod:Mod
    FloorDiv:FloorDivide Maximum Minimum Atan2:Arctan2 Equal NotEqual Greater GreaterEqual Less LessEqual
    LogicalAnd LogicalOr LogicalNot BitwiseAnd BitwiseOr BitwiseXor Invert:BitwiseInvert LeftShift
    RightShift Abs:Absolute Neg:Negative Square Sign Exp Expm1 Log Log1p Sqrt Rsqrt Reciprocal Sin Cos
    Tan Sinh Cosh Tanh Asin:Arcsin Acos:Arccos Atan:Arctan Asinh:Arcsinh Acosh:Arccosh Atanh:Arctanh Erf
    Erfc Erfinv Floor Ceil Round Rint:Round IsNan:Isnan IsInf:Isinf IsFinite:Isfinite Relu Relu6 Elu Selu
    Sigmoid Softplus Softsign Softmax LogSoftmax StopGradient ZerosLike OnesLike SelectV2:Where
    MatrixInverse:Inv MatrixDeterminant:Det Cholesky RGBToHSV HSVToRGB`,
    (className) => (use) => {
      if (use.attrs.adjoint || /string|complex/.test(use.attrs.T)) refuse(use, "these operands");
      return call(className, {}, ...use.operands());
    },
  ),
  ClipByValue: (use) =>
    call("Maximum", {}, call("Minimum", {}, use.operand(0), use.operand(2)), use.operand(1)),
  Cast: (use) => use.operand(0),
  SquaredDifference: (use) => call("Square", {}, call("Subtract", {}, ...use.operands())),
  AddN: (use) => use.operands().reduce((total, x) => call("Add", {}, total, x)),
  LeakyRelu: (use) => call("LeakyRelu", { negativeSlope: use.attrs.alpha }, use.operand(0)),
  BiasAdd(use) {
    const trailing = use.attrs.data_format === "NCHW" ? use.shapeOf(0).length - 2 : 0;
    const bias = trailing
      ? call("ExpandDims", { axis: range(1, trailing + 1) }, use.operand(1))
      : use.operand(1);
    return call("Add", {}, use.operand(0), bias);
  },
  ...each("Sum Prod Mean Max Min All Any", (className) => (use) => {
    const axis = use.numbers(1);
    return axis.length > 0
      ? call(className, { axis, keepdims: use.attrs.keep_dims }, use.operand(0))
      : use.operand(0);
  }),
  ...each(
    "ArgMax:Argmax ArgMin:Argmin",
    (className) => (use) => call(className, { axis: use.numbers(1)[0] }, use.operand(0)),
  ),
  ...each("Cumsum Cumprod", scan),
  TopKV2: (use) =>
    call("TopK", { k: use.numbers(1)[0], sorted: use.attrs.sorted }, use.operand(0)).results(2),
  OneHot(use) {
    const flags = call(
      "OneHot",
      { numClasses: use.numbers(1)[0], axis: use.attrs.axis, dtype: "float32" },
      use.operand(0),
    );
    return call("Where", {}, flags, use.operand(2), use.operand(3));
  },

  ...each("MatMul BatchMatMul BatchMatMulV2", () => product),
  Einsum: (use) => call("Einsum", { subscripts: use.attrs.equation }, ...use.operands()),
  MatrixBandPart(use) {
    const [[below], [above]] = [use.numbers(1), use.numbers(2)];
    const upper = below < 0 ? use.operand(0) : call("Triu", { k: -below }, use.operand(0));
    return above < 0 ? upper : call("Tril", { k: above }, upper);
  },

  Reshape: (use) => reshaped(use.operand(0), use.resultShape()),
  BroadcastTo: (use) => call("BroadcastTo", { shape: use.numbers(1) }, use.operand(0)),
  ExpandDims: (use) => call("ExpandDims", { axis: use.numbers(1)[0] }, use.operand(0)),
  Squeeze(use) {
    const axis: number[] = use.attrs.squeeze_dims;
    return call("Squeeze", { axis: axis.length > 0 ? axis : null }, use.operand(0));
  },
  Transpose: (use) => call("Transpose", { axes: use.numbers(1) }, use.operand(0)),
  ReverseV2: (use) => call("Flip", { axis: use.numbers(1) }, use.operand(0)),
  Roll: (use) => call("Roll", { shift: use.numbers(1), axis: use.numbers(2) }, use.operand(0)),
  Tile: (use) => call("Tile", { repeats: use.numbers(1) }, use.operand(0)),
  ...each("Pad PadV2 MirrorPad", () => (use) => {
    const options = {
      padWidth: inPairs(use.numbers(1)),
      mode: String(use.attrs.mode ?? "constant").toLowerCase(),
    };
    return call("Pad", options, use.operand(0), ...(use.count > 2 ? use.numbers(2) : []));
  }),
  ConcatV2: (use) => call("Concatenate", { axis: use.numbers(-1)[0] }, use.operands().slice(0, -1)),
  Pack: (use) => call("Stack", { axis: use.attrs.axis }, use.operands()),
  Unpack: (use) =>
    call("Unstack", { num: use.attrs.num, axis: use.attrs.axis }, use.operand(0)).results(
      use.attrs.num,
    ),
  Split: (use) => splitAt(use.operand(1), use.numbers(0)[0], use.attrs.num_split),
  SplitV(use) {
    const [sizes, [axis]] = [use.numbers(1), use.numbers(2)];
    const sum = (list: number[]): number => list.reduce((total, size) => total + size, 0);
    // Past the size that is left to work out, the cuts count from the end.
    const cuts = range(1, sizes.length).map((at) =>
      sizes.slice(0, at).includes(-1) ? -sum(sizes.slice(at)) : sum(sizes.slice(0, at)),
    );
    return [0, ...cuts].map((start, at) =>
      call("GetItem", {}, use.operand(0), along(use, axis, { start, stop: cuts[at] ?? null })),
    );
  },
  StridedSlice: stridedSlice,
  Slice(use) {
    const sizes = use.numbers(2);
    const spans = use
      .numbers(1)
      .map((start, axis) => ({ start, stop: sizes[axis] < 0 ? null : start + sizes[axis] }));
    return call("GetItem", {}, use.operand(0), spans);
  },
  GatherV2: gather,

  ...each(
    "Conv2D:Conv Conv3D:Conv DepthwiseConv2dNative:DepthwiseConv",
    (className) => (use) =>
      call(
        className,
        { ...windowOf(use), dilationRate: spatial(use.attrs.dilations) },
        ...use.operands(),
      ),
  ),
  ...each(
    "MaxPool MaxPool3D:MaxPool AvgPool:AveragePool AvgPool3D:AveragePool",
    (className) => (use) =>
      call(className, { ...windowOf(use), poolSize: spatial(use.attrs.ksize) }, use.operand(0)),
  ),
  ExtractImagePatches(use) {
    const options = { size: spatial(use.attrs.ksizes), dilationRate: spatial(use.attrs.rates) };
    return call("ExtractPatches", { ...windowOf(use), ...options }, use.operand(0));
  },
  ...each("DepthToSpace SpaceToDepth", (className) => (use) => {
    if (use.attrs.data_format !== "NHWC") refuse(use, "this data_format");
    return call(className, { blockSize: use.attrs.block_size }, use.operand(0));
  }),
  ...each("ResizeBilinear:bilinear ResizeBicubic:bicubic ResizeNearestNeighbor:nearest", resizing),
};
