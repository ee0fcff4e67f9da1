/** Copies, gathers, scatters and searches. `width` is an element's bytes; the rest count elements. */
import { defineCommand } from "./schema.ts";

/**
 * The strided copy, of items of `itemBytes` (1, 2, 4, 8 or 16). `axes` holds a size, a stride in x
 * and a stride in y for each of two or more axes. With no x it writes zeros.
 */
export const COPY = defineCommand("Copy", {
  x: "in?",
  y: "out",
  xOffset: "i32",
  yOffset: "i32",
  width: "i32",
  itemBytes: "i32",
  axes: "i32[]",
});

/** Keeps diagonals `low` to `high` of each matrix, and zeroes the rest. */
export const BAND = defineCommand("Band", {
  x: "in",
  y: "out",
  width: "i32",
  matrices: "i32",
  rows: "i32",
  columns: "i32",
  low: "i32",
  high: "i32",
});

/** y[i] = start + i * step, in float32, float64, int32 or int64. */
export const RAMP = defineCommand("Ramp", {
  start: "in",
  step: "in",
  y: "out",
  dtype: "dtype",
  count: "i32",
});

/**
 * Checks `count` tuples of indices against `limits`, and writes each one's row-major place as an
 * int32, or -1 where it is skipped. The kernels below pass over any place that is out of range.
 */
export const LOCATE = defineCommand("Locate", {
  indices: "in",
  places: "out",
  dtype: "dtype",
  count: "i32",
  limits: "i32[]",
  skipsNegative: "i32",
  skipsLarge: "i32",
  sorted: "i32",
});

/** Locate's checks for single int32 indices, which are their own places. */
export const CHECK_INDICES = defineCommand("CheckIndices", {
  indices: "in",
  count: "i32",
  limit: "u32",
});

/** y[batch, outer, i] = x[batch, outer, places[batch, i]], or zeros for a skipped place. */
export const GATHER = defineCommand("Gather", {
  x: "in",
  places: "in",
  y: "out",
  width: "i32",
  batches: "i32",
  outer: "i32",
  limit: "i32",
  count: "i32",
  slice: "i32",
});

export const COMBINERS = ["assign", "add", "subtract", "multiply", "min", "max"] as const;

/**
 * Combines slices of x, in order, into y at `batch * yBatchStride + places[batch, i] * yStride +
 * i * yStep`. Slice n of x starts at `n * xStride`, or at `sources[n] * slice` if no place is
 * skipped. Where min or max meets a NaN, y stays as it is unless `prefersX`.
 */
export const SCATTER = defineCommand("Scatter", {
  x: "in",
  sources: "in?",
  places: "in",
  y: "out",
  dtype: "dtype",
  combiner: COMBINERS,
  prefersX: "i32",
  limit: "i32",
  batches: "i32",
  count: "i32",
  slice: "i32",
  xStride: "i32",
  yBatchStride: "i32",
  yStride: "i32",
  yStep: "i32",
});

/** Strides count slices. `lengths` comes from Locate. */
export const REVERSE_SEQUENCE = defineCommand("ReverseSequence", {
  x: "in",
  lengths: "in",
  y: "out",
  width: "i32",
  slices: "i32",
  slice: "i32",
  batches: "i32",
  batchStride: "i32",
  steps: "i32",
  stepStride: "i32",
});

/** Up to this k, TopK keeps its candidates sorted, and its `capacity` is k. */
export const TOP_K_MOST_INSERTED = 64;
/** The most candidates that TopK keeps on a thread's stack. */
export const TOP_K_STACK_CANDIDATES = 8192;

/**
 * The k largest of each row, largest first; ties go to the lower index, and NaN is the largest.
 * It sorts up to `capacity` candidates at a time. Past the stack's limit, `scratch` has 32 bytes
 * for each.
 */
export const TOP_K = defineCommand("TopK", {
  x: "in",
  values: "out",
  indices: "out",
  scratch: "out",
  dtype: "dtype",
  indexWidth: "i32",
  rows: "i32",
  length: "i32",
  k: "i32",
  capacity: "i32",
});

/** Where each of a row's `count` values would go among its `length` sorted ones, of 32 bits or 64. */
export const SEARCH_SORTED = defineCommand("SearchSorted", {
  sorted: "in",
  values: "in",
  y: "out",
  dtype: "dtype",
  indexWidth: "i32",
  rows: "i32",
  length: "i32",
  count: "i32",
  afterEqual: "i32",
});

/** `targets` comes from Locate, and `k` is an int32 or an int64. */
export const IN_TOP_K = defineCommand("InTopK", {
  predictions: "in",
  targets: "in",
  k: "in",
  y: "out",
  kType: "dtype",
  rows: "i32",
  length: "i32",
});
