/** NumPy's subscripts, as one StridedSlice. */

import { op } from "../dispatch/execute-op.ts";
import { plus } from "../sizes/arithmetic.ts";
import { isFree } from "../sizes/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";

export interface Span {
  readonly start?: number | null;
  readonly stop?: number | null;
  readonly step?: number | null;
}
/** One item of a NumPy index: a position, a span, "...", or null for a new axis. */
export type IndexItem = number | Span | "..." | null;

const isIndex = (item: IndexItem): item is number => typeof item === "number" || isFree(item);

function spanOf(item: IndexItem): Span {
  if (isIndex(item)) return { start: item, stop: plus(item, 1) };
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
    shrink_axis_mask: bits((item) => isIndex(item)),
  };
}

export function subscript(x: Tensor, items: readonly IndexItem[]): Tensor {
  const bounds = (key: keyof Span, absent: number): number[] =>
    items.map((item) => spanOf(item)[key] ?? absent);
  const inputs = [x, bounds("start", 0), bounds("stop", 0), bounds("step", 1)];
  return op("StridedSlice", inputs, sliceMasks(items));
}
