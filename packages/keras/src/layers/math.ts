/** What layers need beyond the API's functions. It all runs inside the layer's `tidy`. */
import {
  cast,
  type DType,
  div,
  exp,
  expandDims,
  l2Normalize,
  log,
  max,
  mean,
  reshape,
  type Shape,
  square,
  squaredDifference,
  stopGradient,
  sub,
  sum,
  type Tensor,
  transpose,
} from "@tfn/core";
import {
  type IndexItem,
  normalizeAxis,
  op,
  sizeOf,
  specOf,
  subscript,
  times,
  unary,
  viewOf,
} from "@tfn/core/internal";

/** For tables of ops. */
export const unaryOp =
  (name: string) =>
  (x: Tensor): Tensor =>
    unary(name, x);

/** Unlike `cast`, it gives `x` itself if it can, and so keeps its mask as Keras does. */
export const inDtype = (x: Tensor, dtype: DType): Tensor =>
  x.dtype === dtype ? x : cast(x, dtype);

export type Axes = number | readonly number[];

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

/** Inserts axes of size 1 at `axis` until `x` has the rank. */
export const expandToRank = (x: Tensor, rank: number, axis: number): Tensor =>
  x.rank < rank ? expandToRank(expandDims(x, axis), rank, axis) : x;

/** Transposes, unless the axes are in that order already. */
export const inAxisOrder = (x: Tensor, order: readonly number[]): Tensor =>
  order.every((axis, index) => axis === index) ? x : transpose(x, order);

export function moveAxis(x: Tensor, from: number, to: number): Tensor {
  const moved = normalizeAxis(from, x.rank);
  const order = axesOtherThan([moved], x.rank);
  return inAxisOrder(x, order.toSpliced(normalizeAxis(to, x.rank), 0, moved));
}

export const sliceAlong = (x: Tensor, axis: number, item: IndexItem): Tensor =>
  subscript(x, [...repeated(normalizeAxis(axis, x.rank), {}), item]);

/** Keras's softmax, which may take several axes together. */
export function softmaxOver(x: Tensor, axes: Axes = -1, name = "Softmax"): Tensor {
  const all = sortedAxes(axes, x.rank);
  if (all.length === 1) return moveAxis(unary(name, moveAxis(x, all[0], -1)), -1, all[0]);
  const shifted = sub(x, stopGradient(max(x, all, true)));
  const powers = exp(shifted);
  const total = sum(powers, all, true);
  return name === "Softmax" ? div(powers, total) : sub(shifted, log(total));
}

export const sumOfSquares = (x: Tensor, axes: Axes): Tensor => sum(square(x), axes, true);

/** Scales to unit length, where the length is at least `epsilon`. */
export const unitLength = (x: Tensor, axes: Axes, epsilon: number): Tensor =>
  l2Normalize(x, axes, epsilon ** 2);

/** The mean and the variance, with the axes kept. Their gradient costs less than that of `moments`. */
export function keptMoments(x: Tensor, axes: Axes): [Tensor, Tensor] {
  const centre = mean(x, axes, true);
  // The variance's gradient through the mean is zero.
  return [centre, mean(squaredDifference(x, stopGradient(centre)), axes, true)];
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

/** 0 to size - 1. */
export const positions = (size: number): Tensor => op("Range", [0, size, 1], { Tidx: "int32" });

/** Before and after amounts, as the matrix that padding ops take. */
export const inPairs = (amounts: readonly number[]): number[][] =>
  range(0, amounts.length / 2).map((axis) => amounts.slice(2 * axis, 2 * axis + 2));

/** Tells a trace the shape of a result that it could not work out. */
export const assumeShape = (x: Tensor, shape: Shape): Tensor =>
  x.size === -1 ? viewOf(x, specOf(x.dtype, shape)) : x;

/** Repeats each element along an axis. */
export function repeatAlong(x: Tensor, axis: number, count: number): Tensor {
  if (count === 1) return x;
  const sizes = x.shape;
  const tiled = op("Tile", [
    expandDims(x, axis + 1),
    repeated(x.rank + 1, 1).with(axis + 1, count),
  ]);
  return reshape(tiled, sizes.with(axis, times(sizes[axis], count)));
}

/** Runs `body` with the first `count` axes merged into one. */
export function withMergedAxes(x: Tensor, count: number, body: (x: Tensor) => Tensor): Tensor {
  if (count === 1) return body(x);
  const sizes = x.shape;
  const leading = sizes.slice(0, count);
  const y = body(reshape(x, [sizeOf(leading), ...sizes.slice(count)]));
  return reshape(y, [...leading, ...y.shape.slice(1)]);
}
