/** The keras.ops functions that summarise: quantiles, averages, and reductions that skip NaN. */

import {
  add,
  cast,
  div,
  expandDims,
  maximum,
  mul,
  reshape,
  squeeze,
  sub,
  type Tensor,
  where,
} from "@tfn/core";
import { clip, invalid, isFloat, op, reduce, sizeOf, subscript } from "@tfn/core/internal";
import * as math from "../../math.ts";
import { moveAxis } from "../../math.ts";
import { promote } from "../../promote.ts";
import { withoutNonFinite } from "./composite.ts";
import { partlyShaped } from "./computed-sizes.ts";
import { locating, scanning } from "./numpy.ts";
import {
  type Along,
  type Axis,
  asFloat,
  asIndices,
  asTensor,
  axesOf,
  type Operand,
  type Operation,
  type Table,
  table,
} from "./operands.ts";
import { sorted } from "./searching.ts";
import { frames } from "./signal.ts";

type Quantiles = Along & { readonly method?: string };

const ROUNDINGS: Readonly<Record<string, string>> = {
  lower: "Floor",
  higher: "Ceil",
  nearest: "Round",
};

function quantile(options: Quantiles, given: Tensor, shares: Tensor, skipsNaN: boolean): Tensor {
  const { keepdims, method = "linear" } = options;
  const x = asFloat(given);
  const axes = math.sortedAxes(axesOf(x, options), x.rank);
  const [kept, sizes] = [math.axesOtherThan(axes, x.rank), x.shape];
  const rows = reshape(math.inAxisOrder(x, [...kept, ...axes]), [
    ...kept.map((axis) => sizes[axis]),
    sizeOf(axes.map((axis) => sizes[axis])),
  ]);
  const isNumber = op("Equal", [rows, rows]);
  const counts = reduce("Sum", cast(isNumber, "float64"), -1, true);
  const place = mul(maximum(sub(counts, 1), 0), cast(shares, "float64"));
  const [ordered] = sorted(withoutNaN(rows, Infinity), -1, false);
  const at = (rounding: string): Tensor =>
    op("GatherV2", [ordered, cast(op(rounding, [place]), "int32"), kept.length], {
      batch_dims: kept.length,
    });
  const between = (share: Tensor | number): Tensor =>
    add(at("Floor"), mul(sub(at("Ceil"), at("Floor")), share));
  let found: Tensor;
  if (method === "linear") found = between(cast(sub(place, op("Floor", [place])), x.dtype));
  else if (method === "midpoint") found = between(0.5);
  else found = at(ROUNDINGS[method] ?? invalid(`there is no method ${method}.`));
  const result = where(reduce(skipsNaN ? "Any" : "All", isNumber, -1, true), found, Number.NaN);
  const full = keepdims ? axes.reduce((y, axis) => expandDims(y, axis), result) : result;
  return shares.rank > 0 ? moveAxis(full, -1, 0) : squeeze(full, -1);
}

const quantiles =
  (whole: number, skipsNaN: boolean) =>
  (options: Quantiles, x: Tensor, shares: Operand = 0.5): Tensor =>
    quantile(options, x, div(asFloat(asTensor(shares)), whole), skipsNaN);

const withoutNaN = (x: Tensor, stand: number): Tensor =>
  isFloat(x.dtype) ? where(op("IsNan", [x]), stand, x) : x;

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
    return where(along("All", options, op("IsNan", [x])), Number.NaN, extreme);
  };

function nanVariance(options: Along, given: Tensor): Tensor {
  const x = asFloat(given);
  const mean = nanMean({ ...options, keepdims: true }, x);
  const deviations = where(op("IsNan", [x]), 0, sub(withoutNaN(x, 0), mean));
  const count = along("Sum", options, cast(op("Equal", [x, x]), x.dtype));
  return div(along("Sum", options, op("Square", [deviations])), count);
}

/** Gives -1 where there is nothing but NaN. */
const nanLocating =
  (name: string): Operation =>
  (options: Axis & Along, x: Tensor) => {
    const found = locating(name)(options, withoutNaN(x, name === "ArgMax" ? -Infinity : Infinity));
    return where(along("Any", options, op("Equal", [x, x])), found, -1);
  };

/** Sorted segments are a case of unsorted ones. Without a count, the ids decide it. */
const segmenting =
  (name: string): Operation =>
  ({ numSegments }: { numSegments: number | null }, data: Tensor, given: Operand) => {
    const ids = asIndices(given);
    const count = numSegments ?? add(along("Max", {}, ids), 1);
    return partlyShaped(op(`Unsorted${name}`, [data, ids, count]), [
      -1,
      ...data.shape.slice(ids.rank),
    ]);
  };

function correlation(_: unknown, given: Tensor): Tensor {
  const x = asFloat(given);
  const rows = math.unitLength(sub(x, reduce("Mean", x, -1, true)), -1, 0);
  return clip(op("BatchMatMulV2", [rows, rows], { adj_y: true }), -1, 1);
}

function correlate({ mode }: { mode: string }, ...operands: Operand[]): Tensor {
  const [x, pattern] = promote(operands).map(asFloat);
  const [n, m] = [x.size, pattern.size];
  const padded = mode === "valid" ? x : op("Pad", [x, [[m - 1, m - 1]]]);
  const full = reduce("Sum", mul(frames(padded, m, 1, 0), pattern), -1);
  const start = (Math.min(n, m) - 1) >> 1;
  return mode === "same" ? subscript(full, [{ start, stop: start + Math.max(n, m) }]) : full;
}

export const STATISTICS_OPERATIONS: Readonly<Table> = {
  Median: quantiles(1, false),
  // In a model, Keras's own does not pass its method on.
  Quantile: ({ axis = null, keepdims = false }: Along, x: Tensor, shares: Operand) =>
    quantiles(1, false)({ axis, keepdims }, x, shares),
  ...table("Nanmedian Nanquantile", () => quantiles(1, true)),
  Percentile: quantiles(100, false),
  Nanpercentile: quantiles(100, true),
  Corrcoef: correlation,
  Correlate: correlate,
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
  Nanvar: nanVariance,
  Nanstd: (options: Along, x: Tensor) => op("Sqrt", [nanVariance(options, x)]),
  ...table("Nanargmax:ArgMax Nanargmin:ArgMin", nanLocating),
  Nancumsum: (options: Axis, x: Tensor) => scanning("Cumsum")(options, withoutNonFinite({}, x)),
  Nancumprod: (options: Axis, x: Tensor) =>
    scanning("Cumprod")(options, withoutNonFinite({ nan: 1 }, x)),
};
