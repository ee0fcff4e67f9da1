/** Shorthands for the ops that layers use most. They run inside the layer's `tidy`. */

import type { TensorLike } from "../create.ts";
import { add, binary, div, mul, sub } from "../decompositions/arithmetic.ts";
import type { DType } from "../dtype.ts";
import { executeOp, op } from "../execute-op.ts";
import { normalizeAxis } from "../shape.ts";
import type { Tensor } from "../tensor.ts";

export const unary =
  (name: string) =>
  (x: Tensor): Tensor =>
    op(name, [x]);

export { add, div, mul, sub };
export const maximum = binary("Maximum");
export const minimum = binary("Minimum");
export const greater = binary("Greater");
export const matMul = binary("MatMul");

export const clip = (x: Tensor, low: TensorLike, high: TensorLike): Tensor =>
  maximum(minimum(x, high), low);

export const select = (condition: Tensor, a: TensorLike, b: TensorLike): Tensor =>
  op("SelectV2", [condition, a, b]);

export const cast = (x: Tensor, dtype: DType): Tensor =>
  x.dtype === dtype ? x : op("Cast", [x], { DstT: dtype });

export type Axes = number | readonly number[];

export const reduce = (name: string, x: Tensor, axes: Axes, keepDims = false): Tensor =>
  op(name, [x, axes], { keep_dims: keepDims });

export const range = (start: number, end: number): number[] =>
  Array.from({ length: Math.max(end - start, 0) }, (_, index) => start + index);

export const repeated = <T>(count: number, value: T): T[] => new Array<T>(count).fill(value);

export const sortedAxes = (axes: Axes, rank: number): number[] =>
  [axes]
    .flat()
    .map((axis) => normalizeAxis(axis, rank))
    .sort((a, b) => a - b);

export const axesOtherThan = (axes: readonly number[], rank: number): number[] =>
  range(0, rank).filter((axis) => !axes.includes(axis));

export const expandDims = (x: Tensor, axis: number): Tensor => op("ExpandDims", [x, axis]);

export const squeeze = (x: Tensor, axes: Axes): Tensor =>
  op("Squeeze", [x], { squeeze_dims: [axes].flat() });

/** Inserts axes of size 1 at `axis` until `x` has the rank. */
export const expandToRank = (x: Tensor, rank: number, axis: number): Tensor =>
  x.rank < rank ? expandToRank(expandDims(x, axis), rank, axis) : x;

export const transpose = (x: Tensor, order: readonly number[]): Tensor =>
  order.every((axis, index) => axis === index) ? x : op("Transpose", [x, order]);

export function moveAxis(x: Tensor, from: number, to: number): Tensor {
  const moved = normalizeAxis(from, x.rank);
  const order = axesOtherThan([moved], x.rank);
  return transpose(x, order.toSpliced(normalizeAxis(to, x.rank), 0, moved));
}

export const concat = (parts: readonly Tensor[], axis: number): Tensor =>
  parts.length === 1 ? parts[0] : op("ConcatV2", [parts, axis]);

export const split = (x: Tensor, count: number, axis: number): Tensor[] =>
  executeOp("Split", [axis, x], { num_split: count });

export const gather = (x: TensorLike, indices: TensorLike, axis = 0): Tensor =>
  op("GatherV2", [x, indices, axis]);

export interface Span {
  readonly start?: number | null;
  readonly stop?: number | null;
  readonly step?: number | null;
}
/** One item of a NumPy index: a position, a span, "...", or null for a new axis. */
export type IndexItem = number | Span | "..." | null;

function spanOf(item: IndexItem): Span {
  if (typeof item === "number") return { start: item, stop: item + 1 };
  return item && item !== "..." ? item : {};
}

/** The attributes of the StridedSlice that takes these items. */
export function sliceMasks(items: readonly IndexItem[]): Record<string, number> {
  const bits = (test: (item: IndexItem) => boolean): number =>
    items.reduce<number>((mask, item, at) => mask | (Number(test(item)) << at), 0);
  return {
    begin_mask: bits((item) => spanOf(item).start == null),
    end_mask: bits((item) => spanOf(item).stop == null),
    ellipsis_mask: bits((item) => item === "..."),
    new_axis_mask: bits((item) => item === null),
    shrink_axis_mask: bits((item) => typeof item === "number"),
  };
}

export function slice(x: Tensor, items: readonly IndexItem[]): Tensor {
  const bounds = (key: keyof Span, absent: number): number[] =>
    items.map((item) => spanOf(item)[key] ?? absent);
  const inputs = [x, bounds("start", 0), bounds("stop", 0), bounds("step", 1)];
  return op("StridedSlice", inputs, sliceMasks(items));
}

export const sliceAlong = (x: Tensor, axis: number, item: IndexItem): Tensor =>
  slice(x, [...repeated(normalizeAxis(axis, x.rank), {}), item]);

export function softmax(x: Tensor, axes: Axes = -1, name = "Softmax"): Tensor {
  const all = sortedAxes(axes, x.rank);
  if (all.length === 1) return moveAxis(op(name, [moveAxis(x, all[0], -1)]), -1, all[0]);
  const shifted = sub(x, op("StopGradient", [reduce("Max", x, all, true)]));
  const powers = op("Exp", [shifted]);
  const total = reduce("Sum", powers, all, true);
  return name === "Softmax" ? div(powers, total) : sub(shifted, op("Log", [total]));
}

export const sumOfSquares = (x: Tensor, axes: Axes): Tensor =>
  reduce("Sum", op("Square", [x]), axes, true);

/** Scales to unit length, where the length is at least `epsilon`. */
export const unitLength = (x: Tensor, axes: Axes, epsilon: number): Tensor =>
  mul(x, op("Rsqrt", [maximum(sumOfSquares(x, axes), epsilon ** 2)]));

/** The mean and the variance, with the axes kept. */
export function moments(x: Tensor, axes: Axes): [Tensor, Tensor] {
  const mean = reduce("Mean", x, axes, true);
  // The variance's gradient through the mean is zero.
  const squares = op("SquaredDifference", [x, op("StopGradient", [mean])]);
  return [mean, reduce("Mean", squares, axes, true)];
}

export type DataFormat = "channels_last" | "channels_first";

/** The kernels take channels last, so other data is transposed there and back. */
export const withChannelsLast = (
  format: DataFormat,
  x: Tensor,
  body: (x: Tensor) => Tensor,
  channelAxis = 1,
): Tensor =>
  format === "channels_last"
    ? body(x)
    : moveAxis(body(moveAxis(x, channelAxis, -1)), -1, channelAxis);
