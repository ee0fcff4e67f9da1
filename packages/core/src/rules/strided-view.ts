/** Most ops that move elements are a strided view of an input, or of the output. */

import { isAlwaysSame, isAtMost, plus, times } from "../sizes/arithmetic.ts";
import { broadcastStrides, type Shape, stridesOf } from "../tensor/shape.ts";
import type { Inferred } from "./rule.ts";

/** Element `[i, j, ...]` lies at `offset + i * strides[0] + j * strides[1] + ...`, in elements. */
export interface StridedView {
  readonly offset: number;
  readonly shape: Shape;
  readonly strides: readonly number[];
}

/** For an op that takes parts out, one view for each output; for one that joins, for each part. */
export interface Viewed extends Inferred {
  readonly views: readonly StridedView[];
}

export const wholeView = (shape: Shape): StridedView => ({
  offset: 0,
  shape,
  strides: stridesOf(shape),
});

export const broadcastView = (shape: Shape, target: Shape): StridedView => ({
  offset: 0,
  shape: target,
  strides: broadcastStrides(shape, target),
});

/** Whether its elements lie one after another, in order, at every size. */
export function isContiguous({ shape, strides }: StridedView): boolean {
  const inOrder = stridesOf(shape);
  return shape.every(
    (size, axis) => isAtMost(size, 1) || isAlwaysSame(strides[axis], inOrder[axis]),
  );
}

/** A copy of `items` with `item` at `index`. */
export const withItem = (items: readonly number[], index: number, item: number): number[] =>
  items.map((old, place) => (place === index ? item : old));

export const withoutItem = (items: readonly number[], index: number): number[] =>
  items.filter((_, place) => place !== index);

export const narrowView = (
  { offset, shape, strides }: StridedView,
  axis: number,
  start: number,
  size: number,
  step = 1,
): StridedView => ({
  offset: plus(offset, times(start, strides[axis])),
  shape: withItem(shape, axis, size),
  strides: withItem(strides, axis, times(strides[axis], step)),
});

/** The block of `sizes` at `starts` in a row-major `shape`. */
export const blockView = (shape: Shape, starts: readonly number[], sizes: Shape): StridedView =>
  sizes.reduce((view, size, axis) => narrowView(view, axis, starts[axis], size), wholeView(shape));

export const permuteView = (view: StridedView, perm: readonly number[]): StridedView => ({
  offset: view.offset,
  shape: perm.map((axis) => view.shape[axis]),
  strides: perm.map((axis) => view.strides[axis]),
});

/** The geometry of an op whose one output, of `shape`, holds the elements of `view`. */
export const viewed = (view: StridedView, shape: Shape = view.shape): Viewed => ({
  shapes: [shape],
  views: [view],
});
