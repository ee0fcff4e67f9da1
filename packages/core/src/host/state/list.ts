/**
 * What TensorLists and TensorArrays share. Elements are only routed through other ops, and never
 * read, so that they can be traced or taped tensors.
 */

import { executeOp, op } from "../../dispatch/execute-op.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import type { HostObject } from "../../tensor/host-tensor.ts";
import {
  compatibleShapes,
  formatShape,
  type PartialShape,
  type Shape,
} from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { blank, integers, misshapen, tensorOf } from "../elements.ts";
import { handleOf, objectIn, objectsIn } from "./handle.ts";
import { Slots } from "./slots.ts";

export const partialShapeOf = ({ spec }: Tensor): PartialShape => (spec.ranked ? spec.shape : null);
export const tailOf = (shape: PartialShape): PartialShape => shape?.slice(1) ?? null;
export const isKnown = (shape: PartialShape): shape is Shape => !!shape && !shape.includes(-1);

export function mergeShapes(wanted: PartialShape, shape: PartialShape): PartialShape {
  if (!compatibleShapes(wanted, shape)) misshapen("an element", shape, wanted);
  return wanted && shape
    ? wanted.map((size, axis) => Math.max(size, shape[axis]))
    : (wanted ?? shape);
}

export const commonShape = (shape: PartialShape, items: readonly (Tensor | undefined)[]) =>
  items.reduce(
    (merged, item) => (item ? mergeShapes(merged, partialShapeOf(item)) : merged),
    shape,
  );

export function zeros(dtype: DType, shape: PartialShape): Tensor {
  if (!isKnown(shape)) {
    invalid(`an unset element or an empty list needs a full shape, not ${formatShape(shape)}.`);
  }
  if (dtype === "variant") invalid("a list of lists has an unset element.");
  return op("Fill", [integers(shape, "int32"), tensorOf(dtype, [], blank(dtype, []))]);
}

export class List implements HostObject {
  static readonly noun = "a TensorList";
  readonly dtype: DType;
  readonly elementShape: PartialShape;
  /** -1 for no limit. */
  readonly capacity: number;
  length: number;
  slots: Slots;

  constructor(dtype: DType, shape: PartialShape, length = 0, capacity = -1, slots = new Slots()) {
    this.dtype = dtype;
    this.elementShape = shape;
    this.length = length;
    this.capacity = capacity;
    this.slots = slots;
  }

  /** A list is changed only between `copy` and the end of the op that made the copy. */
  copy(length: number = this.length): List {
    const slots = length < this.length ? this.slots.truncated(length) : this.slots.retain();
    return new List(this.dtype, this.elementShape, length, this.capacity, slots);
  }

  set(index: number, item: Tensor): this {
    const before = this.slots;
    this.slots = before.with(index, item);
    before.release();
    this.length = Math.max(this.length, index + 1);
    return this;
  }

  dispose(): void {
    this.slots.release();
  }
}

/** Unset elements become zeros. */
export function stack(dtype: DType, shape: PartialShape, items: (Tensor | undefined)[]): Tensor {
  const merged = commonShape(shape, items);
  if (!items.some(Boolean)) return zeros(dtype, merged && [items.length, ...merged]);
  const zero = items.includes(undefined) ? zeros(dtype, merged) : undefined;
  const complete = items.map((item) => (item ?? zero) as Tensor);
  if (dtype !== "variant") return op("Pack", [complete]);
  const lists = complete.map((item) => objectIn(item, List));
  return tensorOf(
    dtype,
    [lists.length],
    lists.map((list) => list.copy()),
  );
}

export function unstack(tensor: Tensor): Tensor[] {
  const [num] = tensor.shape;
  if (tensor.dtype !== "variant") return num ? executeOp("Unpack", [tensor], { num }) : [];
  return objectsIn(tensor, List).map((list) => handleOf("variant", list.copy()));
}

export function split(tensor: Tensor, lengths: readonly number[]): Tensor[] {
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (total !== tensor.shape[0] || lengths.some((length) => length < 0)) {
    invalid(`lengths [${lengths.slice(0, 16)}] cannot split ${tensor.shape[0]} rows.`);
  }
  const num_split = lengths.length;
  return num_split ? executeOp("SplitV", [tensor, integers(lengths), 0], { num_split }) : [];
}

/** Gives the joined tensor and each item's length. `lengthOf` sizes an unset item. */
export function concat(
  dtype: DType,
  rowShape: PartialShape,
  items: (Tensor | undefined)[],
  lengthOf: (index: number) => number,
): Tensor[] {
  const tail = items.reduce((shape, item) => {
    if (item?.rank === 0) invalid("scalars cannot be concatenated. Stack them instead.");
    return item ? mergeShapes(shape, item.shape.slice(1)) : shape;
  }, rowShape);
  const rows = (length: number): Tensor => zeros(dtype, tail && [length, ...tail]);
  const parts = items.map((item, index) => item ?? rows(lengthOf(index)));
  const joined = parts.length > 1 ? op("ConcatV2", [parts, 0]) : (parts[0] ?? rows(0));
  return [joined, integers(parts.map(({ shape }) => shape[0]))];
}
