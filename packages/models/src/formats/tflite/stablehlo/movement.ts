/** Ops that only move data. */

import type { Value } from "../../tensorflow/emitter.ts";
import { itemOf } from "../file/file.ts";
import { fittedStart, updateSlice } from "../ops/indexing.ts";
import type { Operation, Translations } from "../ops/operation.ts";
import type { List } from "./axes.ts";

/** `axes` are those of the output that the axes of `x` become. */
function broadcast(op: Operation, x: Value, sizes: List, axes: List): Value {
  const { to } = op;
  const { shape } = op.output();
  const order = axes.toSorted((a, b) => a - b).map((axis) => axes.indexOf(axis));
  const spread = shape.map((_, axis) => sizes[axes.indexOf(axis)] ?? 1);
  return to.one("BroadcastTo", [to.reshape(to.transpose(x, order), spread), to.ints(shape)]);
}

/** The last inputs are a scalar for each axis. */
const startOf = (op: Operation, first: number): Value =>
  op.to.vector(op.ports.slice(first).map((port) => op.to.cast(op.scalar(port), "int32")));

export const MOVEMENT: Translations = {
  STABLEHLO_RESHAPE: (op) => op.to.reshape(op.stored(0), op.output().shape),
  STABLEHLO_TRANSPOSE: (op) =>
    op.to.transpose(op.stored(0), op.options("StablehloTranspose").order),
  STABLEHLO_CONCATENATE: (op) =>
    op.to.concat(
      op.ports.map((port) => op.stored(port)),
      op.options("StablehloConcatenate").axis,
    ),
  STABLEHLO_BROADCAST_IN_DIM: (op) =>
    broadcast(op, op.stored(0), op.input(0).shape, op.options("StablehloBroadcastInDim").axes),
  STABLEHLO_IOTA(op) {
    const { axis } = op.options("StablehloIota");
    const { dtype, shape } = op.output();
    const length = itemOf(shape, axis, "axis");
    return broadcast(op, op.to.cast(op.to.range(length), dtype), [length], [axis]);
  },
  STABLEHLO_SLICE(op) {
    const { begin, end, strides } = op.options("StablehloSlice");
    const bounds = [begin, end, strides].map((each) => op.to.ints(each));
    return op.to.one("StridedSlice", [op.stored(0), ...bounds]);
  },
  STABLEHLO_DYNAMIC_SLICE(op) {
    const { to } = op;
    const [x, sizes] = [op.stored(0), to.ints(op.options("StablehloDynamicSlice").sizes)];
    return to.one("Slice", [x, fittedStart(to, x, startOf(op, 1), sizes), sizes]);
  },
  STABLEHLO_DYNAMIC_UPDATE_SLICE: (op) => updateSlice(op, startOf(op, 2)),
};
