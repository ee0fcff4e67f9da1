/** The keras.ops functions that sort, count or measure. */
import { isFloat } from "../../../dtype.ts";
import { unsupported } from "../../../errors.ts";
import { executeOp, op } from "../../../execute-op.ts";
import type { Tensor } from "../../../tensor.ts";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";
import { assumeShape, product, reshape, scalarOf, sizesOf } from "../../sizes.ts";
import {
  type Along,
  type Axis,
  alongOne,
  asFloat,
  asIndices,
  axesOf,
  type Operand,
  type Operation,
  type Table,
  table,
} from "./operands.ts";

const { add, cast, div, moveAxis, mul, reduce, select, sub } = math;

/** Along the last axis: the values, and where they were. */
function ascending(x: Tensor): Tensor[] {
  // TopKV2 keeps ties in order, so the values are turned round and not its result.
  const turn = (values: Tensor): Tensor => op(isFloat(x.dtype) ? "Neg" : "Invert", [values]);
  const count = sizesOf(x)[x.rank - 1];
  const [values, places] = executeOp("TopKV2", [turn(x), scalarOf(count)]);
  return [turn(values), places].map((result) => assumeShape(result, x.shape));
}

const sorting =
  (port: number): Operation =>
  ({ axis = -1 }: Axis, given: Tensor) => {
    const [x, at] = alongOne(given, axis);
    return moveAxis(ascending(moveAxis(x, at, -1))[port], -1, at);
  };

function quantile(options: Along, given: Tensor, shares: number | number[]): Tensor {
  const { keepdims } = options;
  const x = asFloat(given);
  const axes = math.sortedAxes(axesOf(x, options), x.rank);
  const [kept, sizes] = [math.axesOtherThan(axes, x.rank), sizesOf(x)];
  const count = product(axes.map((axis) => sizes[axis]));
  const rows = reshape(math.transpose(x, [...kept, ...axes]), [
    ...kept.map((axis) => sizes[axis]),
    count,
  ]);
  const place = mul(sub(cast(scalarOf(count), "float64"), 1), shares);
  const [sorted] = ascending(rows);
  const at = (rounding: string): Tensor =>
    math.gather(sorted, cast(op(rounding, [place]), "int32"), kept.length);
  const [below, above] = [at("Floor"), at("Ceil")];
  const found = add(below, mul(sub(above, below), cast(sub(place, op("Floor", [place])), x.dtype)));
  const hasNaN = reduce("Any", op("IsNan", [rows]), -1, place.rank > 0);
  const result = select(hasNaN, Number.NaN, found);
  const full = keepdims ? axes.reduce((y, axis) => math.expandDims(y, axis), result) : result;
  return place.rank > 0 ? moveAxis(full, -1, 0) : full;
}

export function vectorNorm(x: Tensor, order: number, axes: math.Axes, keepDims = false): Tensor {
  if (order === 2) return op("Sqrt", [reduce("Sum", op("Square", [x]), axes, keepDims)]);
  if (order === 0) return reduce("Sum", cast(op("NotEqual", [x, 0]), x.dtype), axes, keepDims);
  const sizes = op("Abs", [x]);
  if (!Number.isFinite(order)) return reduce(order > 0 ? "Max" : "Min", sizes, axes, keepDims);
  return op("Pow", [reduce("Sum", op("Pow", [sizes, order]), axes, keepDims), 1 / order]);
}

function norm(options: Along & { ord?: number | string | null }, given: Tensor): Tensor {
  const { ord, keepdims } = options;
  const x = asFloat(given);
  const axes = [axesOf(x, options)].flat();
  if (ord == null || ord === "fro") return vectorNorm(x, 2, axes, keepdims);
  if (axes.length === 1) return vectorNorm(x, Number(ord), axes, keepdims);
  const size = Math.abs(Number(ord));
  if (size !== 1 && size !== Infinity)
    unsupported(`a matrix's norm of order ${ord} is not supported.`);
  const sums = vectorNorm(x, 1, axes[size === 1 ? 0 : 1], true);
  return reduce(Number(ord) > 0 ? "Max" : "Min", sums, axes, keepdims);
}

const withoutNaN = (x: Tensor, stand: number): Tensor =>
  isFloat(x.dtype) ? select(op("IsNan", [x]), stand, x) : x;

const along = (name: string, options: Along, x: Tensor): Tensor =>
  reduce(name, x, axesOf(x, options), options.keepdims);

const nanMean = (options: Along, x: Tensor): Tensor =>
  div(
    along("Sum", options, withoutNaN(x, 0)),
    along("Sum", options, cast(op("Equal", [x, x]), x.dtype)),
  );

const nanExtreme =
  (name: string): Operation =>
  (options: Along, x: Tensor) => {
    const extreme = along(name, options, withoutNaN(x, name === "Max" ? -Infinity : Infinity));
    return select(along("All", options, op("IsNan", [x])), Number.NaN, extreme);
  };

const segmenting =
  (name: string): Operation =>
  ({ numSegments }: { numSegments?: number | null }, data: Tensor, ids: Operand) =>
    op(`Unsorted${name}`, [
      data,
      asIndices(ids),
      numSegments ?? unsupported(`${name} needs num_segments.`),
    ]);

export const STATISTICS_OPERATIONS: Readonly<Table> = {
  Sort: sorting(0),
  Argsort: sorting(1),
  TopK: ({ k }: { k: number }, x: Tensor) => executeOp("TopKV2", [x, k]),
  Median: (options: Along, x: Tensor) => quantile(options, x, 0.5),
  ...table("Quantile:1 Percentile:100", (whole) => (options: Along, x: Tensor, given: Operand) => {
    const [shares] = promote([given]);
    const values = [typeof given === "number" || Array.isArray(given) ? given : shares.arraySync()];
    const scaled = (values.flat() as number[]).map((share) => share / Number(whole));
    return quantile(options, x, shares.rank > 0 ? scaled : scaled[0]);
  }),
  Norm: norm,
  Ptp: (options: Along, x: Tensor) => sub(along("Max", options, x), along("Min", options, x)),
  CountNonzero: (options: Along, x: Tensor) =>
    along("Sum", options, cast(cast(x, "bool"), "int32")),
  Average({ axis }: Along, given: Tensor, weights?: Operand | null): Tensor {
    if (weights == null) return along("Mean", { axis: axis ?? null }, asFloat(given));
    const [x, shares] = promote([asFloat(given), weights]);
    const isAlike = shares.rank === x.rank;
    const [values, axes] = isAlike
      ? [x, axesOf(x, { axis: axis ?? null })]
      : [moveAxis(x, axis as number, -1), -1];
    return div(reduce("Sum", mul(values, shares), axes), reduce("Sum", shares, axes));
  },
  Nansum: (options: Along, x: Tensor) => along("Sum", options, withoutNaN(x, 0)),
  Nanprod: (options: Along, x: Tensor) => along("Prod", options, withoutNaN(x, 1)),
  Nanmean: (options: Along, x: Tensor) => nanMean(options, asFloat(x)),
  ...table("Nanmax:Max Nanmin:Min", nanExtreme),
  ...table("SegmentSum SegmentMax SegmentMin SegmentProd", segmenting),
  Digitize(_: unknown, x: Tensor, bins: Operand): Tensor {
    const boundaries = Array.from(promote([bins])[0].dataSync() as Float32Array, Number);
    return op("Bucketize", [x], { boundaries });
  },
  CDist(_: unknown, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands);
    return vectorNorm(sub(math.expandDims(a, -2), math.expandDims(b, -3)), 2, -1);
  },
};
