/** The everyday part of keras.ops.numpy, by class names. */

import {
  add,
  broadcastTo,
  cast,
  concat,
  type DType,
  div,
  einsum,
  executeOp,
  expandDims,
  fill,
  gather,
  mul,
  reshape,
  split as splitOp,
  squeeze,
  sub,
  Tensor,
  where,
} from "@tfn/core";
import {
  clip,
  type IndexItem,
  normalizeAxis,
  op,
  reduce,
  sizeOf,
  subscript,
} from "@tfn/core/internal";
import * as math from "../../math.ts";
import { positions, repeatAlong } from "../../math.ts";
import { promote } from "../../promote.ts";
import {
  type Along,
  type Axis,
  alongOne,
  asCountable,
  asFloat,
  asTensor,
  axesOf,
  mapping,
  type Operand,
  type Operation,
  reducing,
  same,
  type Table,
  table,
  wrapped,
} from "./operands.ts";
import { nonzero } from "./searching.ts";

export const variance = (options: Along, x: Tensor): Tensor => {
  const axes = axesOf(x, options);
  return reduce("Sum", math.keptMoments(asFloat(x), axes)[1], axes, options.keepdims);
};

export function logSumExp(options: Along, x: Tensor): Tensor {
  const axes = axesOf(x, options);
  const greatest = op("StopGradient", [reduce("Max", x, axes, true)]);
  // Taking an infinity from itself would give NaN.
  const top = where(op("IsFinite", [greatest]), greatest, 0);
  const logarithm = op("Log", [reduce("Sum", op("Exp", [sub(x, top)]), axes, true)]);
  return reduce("Sum", add(logarithm, top), axes, options.keepdims);
}

export function repeat({ repeats, axis }: Axis & { repeats: math.Axes }, given: Tensor): Tensor {
  const [[x, at], counts] = [alongOne(given, axis), [repeats].flat()];
  if (counts.length === 1) return repeatAlong(x, at, counts[0]);
  const sources = counts.flatMap((count, index) => math.repeated(count, index));
  return gather(x, sources, at);
}

export const scanning =
  (name: string) =>
  ({ axis, dtype }: Axis & { dtype?: DType | null }, x: Tensor): Tensor =>
    op(name, alongOne(dtype ? cast(x, dtype) : asCountable(x), axis));

export const locating =
  (name: string) =>
  ({ axis, keepdims }: Axis & Along, x: Tensor): Tensor => {
    const found = op(name, alongOne(x, axis), { output_type: "int32" });
    return keepdims ? math.expandToRank(found, x.rank, axis ?? 0) : found;
  };

const like =
  (value: number): Operation =>
  ({ dtype }: { dtype?: DType }, x: Tensor) =>
    fill(x.shape, value, dtype ?? x.dtype);

function getItem(_: unknown, x: Tensor, key: unknown): Tensor {
  const items = [key].flat() as (IndexItem | Tensor)[];
  const axis = items.findIndex((item) => item instanceof Tensor);
  if (axis < 0) return subscript(x, items as IndexItem[]);
  const rest = subscript(x, items.with(axis, {}) as IndexItem[]);
  const at = items.slice(0, axis).includes("...")
    ? rest.rank - items.slice(axis).filter((item) => typeof item !== "number").length
    : items.slice(0, axis).filter((item) => typeof item !== "number").length;
  return gather(rest, wrapped(items[axis] as Tensor, rest, at), at);
}

function matmul(_: unknown, ...operands: Operand[]): Tensor {
  const [a, b] = promote(operands);
  const y = op("BatchMatMulV2", [math.expandToRank(a, 2, 0), math.expandToRank(b, 2, -1)]);
  const added = [...(a.rank === 1 ? [-2] : []), ...(b.rank === 1 ? [-1] : [])];
  return added.length > 0 ? squeeze(y, added) : y;
}

export function split(
  { indicesOrSections: cuts, axis = 0 }: { indicesOrSections: number | number[]; axis?: number },
  x: Tensor,
): Tensor[] {
  if (typeof cuts === "number") return splitOp(x, cuts, axis);
  return [0, ...cuts].map((start, at) => math.sliceAlong(x, axis, { start, stop: cuts[at] }));
}

export function tensordot(axes: number | math.Axes[], operands: Operand[]): Tensor {
  const [a, b] = promote(operands);
  const given = typeof axes === "number" ? [math.range(-axes, 0), math.range(0, axes)] : axes;
  const [left, right] = [a, b].map((x, side) => {
    const summed = [given[side]].flat().map((axis) => normalizeAxis(axis, x.rank));
    const kept = math.axesOtherThan(summed, x.rank);
    const sizes = x.shape;
    const [free, bound] = [kept, summed].map((list) => list.map((axis) => sizes[axis]));
    return {
      free,
      rows: reshape(math.inAxisOrder(x, [...kept, ...summed]), [sizeOf(free), sizeOf(bound)]),
    };
  });
  return reshape(op("MatMul", [left.rows, right.rows], { transpose_b: true }), [
    ...left.free,
    ...right.free,
  ]);
}

function concatenate({ axis = 0 }: Axis, parts: Operand[]): Tensor {
  return concat(
    promote(parts).map((part) => alongOne(part, axis)[0]),
    axis ?? 0,
  );
}

type Pairs = number | number[] | number[][];

function pad(
  { padWidth, mode }: { padWidth: Pairs; mode: string },
  x: Tensor,
  value: Operand | null,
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
  if (mode === "constant") return op("PadV2", [x, pairs, cast(asTensor(value ?? 0), x.dtype)]);
  return op("MirrorPad", [x, pairs], { mode: mode.toUpperCase() });
}

const triangle =
  (test: string): Operation =>
  ({ k = 0 }: { k?: number }, x: Tensor) => {
    const [rows, columns] = x.shape.slice(-2).map(positions);
    return where(op(test, [sub(columns, expandDims(rows, 1)), k]), x, 0);
  };

export const NUMPY_OPERATIONS: Readonly<Table> = {
  ...table(
    `Add:AddV2 Subtract:Sub Multiply:Mul Power:Pow Mod:FloorMod FloorDivide:FloorDiv Maximum Minimum
    Equal NotEqual Greater GreaterEqual Less LessEqual Abs Absolute:Abs Negative:Neg
    Square Sign Copy:Identity StopGradient BitwiseAnd BitwiseOr BitwiseXor
    BitwiseInvert:Invert BitwiseNot:Invert LeftShift RightShift BitwiseLeftShift:LeftShift
    BitwiseRightShift:RightShift Fmod:Mod`,
    mapping(same),
  ),
  ...table(
    `Divide:RealDiv TrueDivide:RealDiv DivideNoNan:DivNoNan Arctan2:Atan2 Exp Expm1 Log Log1p Sqrt Rsqrt
    Reciprocal Sin Cos Tan Sinh Cosh Arcsin:Asin Arccos:Acos Arctan:Atan Arcsinh:Asinh Arccosh:Acosh
    Arctanh:Atanh Erf Erfc Erfinv Fabs:Abs Floor Ceil I0:BesselI0 Nextafter:NextAfter Isnan:IsNan Isinf:IsInf Isfinite:IsFinite`,
    mapping(asFloat),
  ),
  ...table(
    "LogicalAnd LogicalOr LogicalNot LogicalXor:NotEqual",
    mapping((x) => cast(x, "bool")),
  ),
  ...table(
    "Sum Prod",
    (name) => (options: Along & { dtype?: DType }, x: Tensor) =>
      reduce(
        name,
        options.dtype ? cast(x, options.dtype) : asCountable(x),
        axesOf(x, options),
        options.keepdims,
      ),
  ),
  ...table(
    "Max Min Amax:Max Amin:Min",
    (name) => (options: Along & { initial?: number }, x: Tensor) => {
      const extreme = reduce(name, x, axesOf(x, options), options.keepdims);
      return options.initial == null ? extreme : op(`${name}imum`, [extreme, options.initial]);
    },
  ),
  ...table("Mean", reducing(asFloat)),
  ...table(
    "Any All",
    reducing((x) => cast(x, "bool")),
  ),
  ...table("Cumsum Cumprod", scanning),
  ...table("Argmax:ArgMax Argmin:ArgMin", locating),
  ...table("Tril:LessEqual Triu:GreaterEqual", triangle),
  Var: variance,
  Tensordot: ({ axes = 2 }: { axes?: number | math.Axes[] }, ...operands: Operand[]) =>
    tensordot(axes, operands),
  Dot: (_: unknown, a: Operand, b: Operand) =>
    tensordot([-1, asTensor(b).rank > 1 ? -2 : -1], [a, b]),
  Inner: (_: unknown, ...operands: Operand[]) => tensordot([-1, -1], operands),
  Hstack: (_: unknown, parts: Tensor[]) => concat(promote(parts), Math.min(parts[0].rank - 1, 1)),
  TakeAlongAxis: ({ axis }: Axis, given: Operand, indices: Operand) => {
    const [x, at] = alongOne(asTensor(given), axis);
    const [from, wanted] = [x, wrapped(indices, x, at)].map((part) => math.moveAxis(part, at, -1));
    const places = broadcastTo(wanted, [...from.shape.slice(0, -1), wanted.shape[x.rank - 1]]);
    return math.moveAxis(
      op("GatherV2", [from, places, x.rank - 1], { batch_dims: x.rank - 1 }),
      -1,
      at,
    );
  },
  Std: (options: Along, x: Tensor) => op("Sqrt", [variance(options, x)]),
  Logsumexp: logSumExp,
  Log2: (_: unknown, x: Tensor) => mul(op("Log", [asFloat(x)]), Math.LOG2E),
  Log10: (_: unknown, x: Tensor) => mul(op("Log", [asFloat(x)]), Math.LOG10E),
  Round({ decimals }: { decimals: number }, x: Tensor): Tensor {
    if (decimals === 0) return op("Round", [x]);
    const scale = 10 ** decimals;
    return cast(div(op("Round", [mul(asFloat(x), scale)]), scale), x.dtype);
  },
  Clip: ({ xMin, xMax }: Record<string, number | number[]>, x: Tensor) =>
    clip(promote([x, xMin, xMax])[0], xMin, xMax),
  Where: (_: unknown, condition: Operand, a: Operand | null, b: Operand | null) =>
    a === null || b === null
      ? nonzero(asTensor(condition))
      : op("SelectV2", [cast(asTensor(condition), "bool"), ...promote([a, b])]),
  Cast: ({ dtype }: { dtype: DType }, x: Tensor) => math.inDtype(x, dtype),
  ...table(
    "ConvertToTensor Array",
    () =>
      ({ dtype }: { dtype?: DType }, x: Tensor) =>
        math.inDtype(x, dtype ?? x.dtype),
  ),
  OnesLike: like(1),
  ZerosLike: like(0),
  EmptyLike: like(0),
  FullLike: ({ dtype }: { dtype?: DType }, x: Tensor, value: Operand) =>
    broadcastTo(cast(asTensor(value), dtype ?? x.dtype), x.shape),
  Matmul: matmul,
  Einsum: ({ subscripts }: { subscripts: string }, ...operands: Operand[]) =>
    einsum(subscripts, ...promote(operands)),
  GetItem: getItem,
  Take: ({ axis }: Axis, x: Operand, indices: Operand) => {
    const [from, at] = alongOne(asTensor(x), axis);
    return gather(from, wrapped(indices, from, at), at);
  },
  Reshape: ({ newshape }: { newshape: math.Axes }, x: Tensor) => reshape(x, [newshape].flat()),
  Ravel: (_: unknown, x: Tensor) => reshape(x, [sizeOf(x.shape)]),
  ExpandDims: ({ axis }: { axis: math.Axes }, x: Tensor) =>
    math.sortedAxes(axis, x.rank + [axis].flat().length).reduce((y, at) => expandDims(y, at), x),
  Squeeze: ({ axis }: Along, x: Tensor) => squeeze(x, axis ?? []),
  Transpose: ({ axes }: { axes?: number[] }, x: Tensor) =>
    math.inAxisOrder(
      x,
      axes?.map((axis) => normalizeAxis(axis, x.rank)) ?? math.range(0, x.rank).reverse(),
    ),
  Swapaxes: ({ axis1, axis2 }: { axis1: number; axis2: number }, x: Tensor) => {
    const [a, b] = math.sortedAxes([axis1, axis2], x.rank);
    return math.inAxisOrder(x, math.range(0, x.rank).with(a, b).with(b, a));
  },
  Moveaxis: ({ source, destination }: Record<string, math.Axes>, x: Tensor) => {
    const [from, to] = [source, destination].map((axes) =>
      [axes].flat().map((axis) => normalizeAxis(axis, x.rank)),
    );
    const others = math.axesOtherThan(from, x.rank);
    return math.inAxisOrder(
      x,
      math.range(0, x.rank).map((axis) => from[to.indexOf(axis)] ?? others.shift()),
    );
  },
  Concatenate: concatenate,
  Append: ({ axis = null }: Axis, ...parts: Operand[]) => concatenate({ axis }, parts),
  Stack: ({ axis }: Axis, parts: Operand[]) => op("Pack", [promote(parts)], { axis: axis ?? 0 }),
  Unstack: ({ axis, num }: { axis: number; num: number | null }, x: Tensor) =>
    executeOp("Unpack", [x], { axis, num: num ?? x.shape.at(axis) }),
  Split: split,
  Pad: pad,
  Flip: (options: Along, x: Tensor) => op("ReverseV2", [x, [axesOf(x, options)].flat()]),
  Roll: ({ shift, axis }: { shift: math.Axes; axis?: math.Axes | null }, x: Tensor) => {
    if (axis == null) return reshape(op("Roll", [reshape(x, [-1]), shift, 0]), x.shape);
    const count = Math.max([shift].flat().length, [axis].flat().length);
    const [shifts, axes] = [shift, axis].map((given) => [given].flat());
    const spread = (list: number[]): number[] =>
      list.length > 1 ? list : math.repeated(count, list[0]);
    return op("Roll", [x, spread(shifts), spread(axes)]);
  },
  Tile: ({ repeats }: { repeats: math.Axes }, x: Tensor) => {
    const counts = [repeats].flat();
    const y = math.expandToRank(x, counts.length, 0);
    return op("Tile", [y, [...math.repeated(y.rank - counts.length, 1), ...counts]]);
  },
  Repeat: repeat,
  BroadcastTo: ({ shape }: { shape: number[] }, x: Tensor) => broadcastTo(x, shape),
  Slice: ({ shape }: { shape: number[] }, x: Tensor, start: Operand) =>
    op("Slice", [x, cast(asTensor(start), "int32"), shape]),
};
