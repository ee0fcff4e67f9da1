/** Ops that pick or place elements by index. */

import { dequantize } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { onStored } from "./movement.ts";
import { type Operation, type Translation, type Translations, widen } from "./operation.ts";
import type { Writer } from "./writer.ts";

/** Picks from a table while it is narrow. The result is widened unless the op's own is narrow too. */
function lookUp(op: Operation, port: number, indices: Value, axis: number, batchAxes = 0): Value {
  const { to } = op;
  const origin = op.scope.originOf(op.input(port));
  const pick = (table: Value): Value =>
    to.one("GatherV2", [table, indices, to.ints(axis)], { batch_dims: batchAxes });
  const { dtype } = op.output();
  const { scaling, shape } = origin;
  const isByChannel = scaling !== undefined && scaling.scales.length > 1;
  if (origin.dtype === dtype || !isByChannel) {
    const picked = pick(op.scope.valueOf(origin));
    return origin.dtype === dtype ? picked : to.cast(widen(to, picked, origin), dtype);
  }
  if (axis !== 0 || scaling.axis !== 0) return pick(op.real(port));
  const byRow = (numbers: readonly number[]): Value =>
    numbers.length === 1
      ? to.numbers(numbers[0])
      : pick(
          to.reshape(
            to.numbers(numbers),
            shape.map((size, place) => (place === 0 ? size : 1)),
          ),
        );
  const levels = dequantize(to, pick(op.scope.valueOf(origin)));
  return to.times(to.minus(levels, byRow(scaling.zeroPoints)), byRow(scaling.scales));
}

/** A slice is moved back from the edges as far as it must be to fit. */
export const fittedStart = (to: Writer, x: Value, start: Value, sizes: Value): Value =>
  to.math("Minimum", to.math("Maximum", start, 0), to.minus(to.one("Shape", [x]), sizes));

export function updateSlice(op: Operation, start: Value): Value {
  const { to } = op;
  const [x, update] = [op.stored(0), op.stored(1)];
  const sizes = to.one("Shape", [update]);
  const begin = fittedStart(to, x, start, sizes);
  const strides = to.math("OnesLike", begin);
  return to.one("TensorStridedSliceUpdate", [x, begin, to.plus(begin, sizes), strides, update]);
}

const unsorted =
  (name: string): Translation =>
  (op) =>
    op.to.one(name, [op.real(0), op.stored(1), op.scalar(2)]);

const suppression =
  (name: string): Translation =>
  (op) => {
    const inputs = op.ports.map((port) => (port < 2 ? op.real(port) : op.scalar(port)));
    return op.to.emit(name, inputs, { pad_to_max_output_size: true });
  };

export const INDEXING: Translations = {
  GATHER(op) {
    const { axis, batchAxes } = op.options("Gather");
    return lookUp(op, 0, op.indices(1), axis, batchAxes);
  },
  EMBEDDING_LOOKUP: (op) => lookUp(op, 1, op.indices(0), 0),
  GATHER_ND: (op) => op.to.one("GatherNd", [op.stored(0), op.indices(1)]),
  SCATTER_ND: (op) => op.to.one("ScatterNd", [op.stored(0), op.real(1), op.stored(2)]),
  DYNAMIC_UPDATE_SLICE: (op) => updateSlice(op, op.to.cast(op.stored(2), "int32")),
  SPARSE_TO_DENSE(op) {
    const { to } = op;
    const indices = op.stored(0);
    const inputs = [indices, to.cast(op.stored(1), op.input(0).dtype), op.stored(2), op.scalar(3)];
    return to.one("SparseToDense", inputs, { validate_indices: false });
  },
  ONE_HOT: (op) =>
    op.to.one(
      "OneHot",
      [op.stored(0), op.scalar(1), op.scalar(2), op.scalar(3)],
      op.options("OneHot"),
    ),
  WHERE: onStored("Where"),
  UNIQUE: onStored("Unique", (op) => ({ out_idx: op.output(1).dtype })),
  TOPK_V2(op) {
    const { to } = op;
    const [values, indices] = to.emit("TopKV2", [op.stored(0), to.cast(op.scalar(1), "int32")]);
    return [values, to.cast(indices, op.output(1).dtype)];
  },
  SEGMENT_SUM: (op) => op.to.one("SegmentSum", [op.real(0), op.stored(1)]),
  UNSORTED_SEGMENT_SUM: unsorted("UnsortedSegmentSum"),
  UNSORTED_SEGMENT_PROD: unsorted("UnsortedSegmentProd"),
  UNSORTED_SEGMENT_MAX: unsorted("UnsortedSegmentMax"),
  UNSORTED_SEGMENT_MIN: unsorted("UnsortedSegmentMin"),
  NON_MAX_SUPPRESSION_V4: suppression("NonMaxSuppressionV4"),
  NON_MAX_SUPPRESSION_V5: suppression("NonMaxSuppressionV5"),
};
