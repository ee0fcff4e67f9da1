/** Gathers, scatters and segments. An index out of range is an error. */

import type { TensorLike } from "../dispatch/create.ts";
import type { Like, Operand } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { supplyUncommon } from "../host/uncommon.ts";
import { unary } from "../ops/apply.ts";
import { invalid } from "../support/errors.ts";
import { formatShape, normalizeAxis, type Shape, sameShape, sizeOf } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { asTensor, compose } from "./operands.ts";

supplyUncommon();

/**
 * Picks slices along `axis`. The first `batchDims` axes of `x` and `indices` are matched up.
 *
 * @example
 * tfn.gather([10, 20, 30], [2, 0]); // [30, 10]
 */
export const gather = <X extends Operand>(
  x: X,
  indices: TensorLike,
  axis = 0,
  batchDims = 0,
): Like<X> => op("GatherV2", [x, indices, axis], { batch_dims: batchDims });

/**
 * Picks elements or slices. The last axis of `indices` holds coordinates in `x`.
 *
 * @example
 * tfn.gatherND([[1, 2], [3, 4]], [[1, 0], [0, 1]]); // [3, 2]
 */
export const gatherND = <X extends Operand>(x: X, indices: TensorLike): Like<X> =>
  op("GatherNd", [x, indices]);

/**
 * Zeros, with `updates` added at the coordinates in `indices`.
 *
 * @example
 * tfn.scatterND([[2], [0]], [5, 6], [3]); // [6, 0, 5]
 */
export const scatterND = (indices: TensorLike, updates: TensorLike, shape: Shape): Tensor =>
  op("ScatterNd", [indices, updates, shape]);

/**
 * A copy of `x`, with `updates` written at the coordinates in `indices`.
 *
 * @example
 * tfn.tensorScatterUpdate([1, 2, 3], [[1]], [9]); // [1, 9, 3]
 */
export const tensorScatterUpdate = (
  x: TensorLike,
  indices: TensorLike,
  updates: TensorLike,
): Tensor => op("TensorScatterUpdate", [x, indices, updates]);

/**
 * A copy of `x`, with `updates` added at the coordinates in `indices`.
 *
 * @example
 * tfn.tensorScatterAdd([1, 2, 3], [[1], [1]], [4, 5]); // [1, 11, 3]
 */
export const tensorScatterAdd = (x: TensorLike, indices: TensorLike, updates: TensorLike): Tensor =>
  op("TensorScatterAdd", [x, indices, updates]);

/**
 * A tensor of `defaultValue`, with `values` at the coordinates in `indices`.
 *
 * @example
 * tfn.sparseToDense([[0, 1]], [5], [2, 2]); // [[0, 5], [0, 0]]
 */
export const sparseToDense = (
  indices: TensorLike,
  values: TensorLike,
  shape: Shape,
  defaultValue: TensorLike = 0,
): Tensor =>
  op("SparseToDense", [indices, shape, values, defaultValue], { validate_indices: false });

/**
 * The coordinates of the true or nonzero elements, as int64 of shape [count, rank].
 *
 * @example
 * tfn.argWhere([false, true, true]); // [[1], [2]]
 */
export const argWhere = (condition: TensorLike): Tensor => unary("Where", condition);

/**
 * The slices of `x` where `mask` is true. The mask has the shape of the axes from `axis` on that it
 * covers.
 *
 * @example
 * tfn.booleanMask([1, 2, 3], [true, false, true]); // [1, 3]
 */
export const booleanMask = <X extends Operand>(x: X, mask: TensorLike, axis = 0): Like<X> =>
  compose("booleanMask", [x], (value) => {
    const keeps = asTensor(mask, "bool");
    const first = normalizeAxis(axis, value.rank);
    const covered = value.shape.slice(first, first + keeps.rank);
    if (keeps.dtype !== "bool" || keeps.rank === 0 || !sameShape(covered, keeps.shape)) {
      invalid(
        `the mask is ${keeps.dtype} ${formatShape(keeps.shape)}, but must be bool, and match ${formatShape(value.shape)} from axis ${first}.`,
      );
    }
    const flat = op("Reshape", [value, value.shape.toSpliced(first, keeps.rank, sizeOf(covered))]);
    return gather(flat, op("Reshape", [argWhere(op("Reshape", [keeps, [-1]])), [-1]]), first);
  });

/**
 * Sums the rows that share a segment id. Rows with a negative id are dropped.
 *
 * @example
 * tfn.unsortedSegmentSum([1, 2, 3], [1, 0, 1], 2); // [2, 4]
 */
export const unsortedSegmentSum = (x: TensorLike, segmentIds: TensorLike, count: number): Tensor =>
  op("UnsortedSegmentSum", [x, segmentIds, count]);

/**
 * Multiplies the rows that share a segment id.
 *
 * @example
 * tfn.unsortedSegmentProd([2, 5, 3], [1, 0, 1], 2); // [5, 6]
 */
export const unsortedSegmentProd = (x: TensorLike, segmentIds: TensorLike, count: number): Tensor =>
  op("UnsortedSegmentProd", [x, segmentIds, count]);

/**
 * The largest of the rows that share a segment id. An empty segment gives the dtype's lowest value.
 *
 * @example
 * tfn.unsortedSegmentMax([1, 2, 3], [1, 0, 1], 2); // [2, 3]
 */
export const unsortedSegmentMax = (x: TensorLike, segmentIds: TensorLike, count: number): Tensor =>
  op("UnsortedSegmentMax", [x, segmentIds, count]);

/**
 * The smallest of the rows that share a segment id. An empty segment gives the dtype's highest
 * value.
 *
 * @example
 * tfn.unsortedSegmentMin([1, 2, 3], [1, 0, 1], 2); // [2, 1]
 */
export const unsortedSegmentMin = (x: TensorLike, segmentIds: TensorLike, count: number): Tensor =>
  op("UnsortedSegmentMin", [x, segmentIds, count]);

/**
 * The mean of the rows that share a segment id. An empty segment gives 0.
 *
 * @example
 * tfn.unsortedSegmentMean([1, 5, 3], [1, 0, 1], 3); // [5, 2, 0]
 */
export const unsortedSegmentMean = (x: TensorLike, segmentIds: TensorLike, count: number): Tensor =>
  compose("unsortedSegmentMean", [x], (value) =>
    op("DivNoNan", [
      unsortedSegmentSum(value, segmentIds, count),
      unsortedSegmentSum(unary("OnesLike", value), segmentIds, count),
    ]),
  );
