/** Turns a pair of strided views into the Copy command that runs fastest. */

import type { Value } from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import {
  broadcastView,
  DTYPES,
  exampleOf,
  isContiguous,
  isFree,
  type StridedView,
  times,
  wholeView,
} from "@tfn/core/internal";
import { COPY } from "../commands/movement.ts";
import type { Emitter } from "../lowering.ts";

interface Axis {
  size: number;
  x: number;
  y: number;
}

export const widthOf = ({ dtype }: Value): number => DTYPES[dtype].bytes;

/** Any order of the axes copies the same, so the example's strides may choose it for all sizes. */
const reachOf = (stride: number): number => Math.abs(exampleOf(stride));

/** As few axes as can be, in the order that writes y from start to end. */
function mergedAxes(shape: Shape, from: StridedView, to: StridedView): Axis[] {
  const merged: Axis[] = [];
  const axes = shape
    .map((size, axis) => ({ size, x: from.strides[axis], y: to.strides[axis] }))
    .filter(({ size }) => size !== 1)
    .sort((a, b) => reachOf(b.y) - reachOf(a.y));
  for (const axis of axes) {
    const outer = merged[merged.length - 1];
    if (outer?.x === times(axis.x, axis.size) && outer.y === times(axis.y, axis.size)) {
      axis.size = times(axis.size, outer.size);
      merged.pop();
    }
    merged.push(axis);
  }
  return merged;
}

/** Writes the elements of `from` in x to `to` in y. The two views have one shape. */
export function copy(
  emit: Emitter,
  x: Value | undefined,
  from: StridedView,
  y: Value,
  to: StridedView = wholeView(from.shape),
): void {
  const { shape } = to;
  if (shape.includes(0)) return;
  const width = widthOf(y);
  const axes = mergedAxes(shape, from, to);
  let item = 1;
  const run = axes[axes.length - 1];
  // A run that one load can move becomes one item.
  if (run?.x === 1 && run.y === 1 && !isFree(run.size) && 16 % (run.size * width) === 0) {
    item = run.size;
    axes.pop();
  }
  const columns = axes.pop() ?? { size: 1, x: item, y: item };
  // For a transpose, the plane pairs the axis that is contiguous in x with the one that is in y.
  const contiguous = reachOf(columns.x) > item ? axes.findIndex((axis) => axis.x === item) : -1;
  const [rows = { size: 1, x: 0, y: 0 }] = axes.splice(contiguous, 1);
  emit.command(COPY, {
    x,
    y,
    xOffset: from.offset,
    yOffset: to.offset,
    width,
    itemBytes: item * width,
    axes: [...axes, rows, columns].flatMap((axis) => [axis.size, axis.x, axis.y]),
  });
}

/** Writes all of x, in order, to `to`. */
export const copyInto = (emit: Emitter, x: Value, y: Value, to = wholeView(y.shape)): void =>
  copy(emit, x, wholeView(to.shape), y, to);

/** Writes a scalar, or else zero, all over `to`. */
export const fill = (
  emit: Emitter,
  scalar: Value | undefined,
  y: Value,
  to = wholeView(y.shape),
): void => copy(emit, scalar, broadcastView([], to.shape), y, to);

/** Gives `output` the elements of `view`, without a copy if they already lie in order. */
export function extract(emit: Emitter, x: Value, view: StridedView, output: Value): void {
  if (output.size === 0) return;
  if (!isContiguous(view)) copy(emit, x, view, output);
  else emit.alias(output, emit.view(x, output.dtype, output.shape, times(view.offset, widthOf(x))));
}
