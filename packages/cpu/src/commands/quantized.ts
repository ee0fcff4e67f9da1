/**
 * Arithmetic on 8-bit levels. Activations are unsigned bytes, and a level stands for
 * (level - zero) * scale. Weights are signed once they are packed.
 */
import { EPILOGUE, WINDOW } from "./dense.ts";
import { defineCommand } from "./schema.ts";

/** A product takes this many levels at a time, which fill a 32-bit lane. */
export const QUAD = 4;

/** A matrix has `runs` runs of `length` rows. `inQuads`, each is padded to whole quads. */
export const LEVEL_MATRICES = { runs: "i32", length: "i32", n: "i32", inQuads: "i32" } as const;

/** `batch` holds a size and a stride for each axis. In quads, uint8 levels are lowered by 128. */
export const PACK_LEVELS = defineCommand("PackLevels", {
  ...LEVEL_MATRICES,
  levels: "in",
  packed: "out",
  dtype: "dtype",
  strideRun: "i32",
  strideK: "i32",
  strideN: "i32",
  batch: "i32[]",
});

/** How many numbers PrepareColumns writes for each column. */
export const COLUMN_NUMBERS = 5;

/**
 * Gathers all that turns a column's sums into results. A weight is (packed level - weightZero -
 * weightZeros) * weightScales. Those have one number or, if `byColumn`, one for each column of each of `count`
 * matrices. The epilogue's have one for each column, and move on by `epilogueStride` a matrix.
 */
export const PREPARE_COLUMNS = defineCommand("PrepareColumns", {
  ...LEVEL_MATRICES,
  packed: "in",
  columns: "out",
  count: "i32",
  weightScales: "in",
  weightZeros: "in?",
  byColumn: "i32",
  weightZero: "f32",
  bias: "in?",
  scales: "in?",
  shifts: "in?",
  offsets: "in?",
  epilogueStride: "i32",
  xScale: "f32",
  xZero: "i32",
  yScale: "f32",
  yShift: "f32",
});

/** If `yIsLevels`, the bounds are levels too, and there is neither a residual nor a curve. */
export const SUMMING = {
  x: "in",
  weights: "in",
  columns: "in",
  y: "out",
  yIsLevels: "i32",
  low: "f32",
  high: "f32",
} as const;

/** The most rows that a product works on at a time. */
export const MOST_BLOCK_ROWS = 240;
/** A matrix unit takes a product's depth in steps of this many, and so reads past a panel's end. */
export const MATRIX_DEPTH = 64;

/**
 * A product or convolution. `rows` holds, for each axis of the rows, its size and its strides in x
 * and in `ranges`. A row is a run of `length` elements at each of the offsets `runs`. `batch` holds,
 * for each axis, its size and the strides of x, ranges, the matrices, y and the slopes. `rowSums`
 * has the sum of each row's real numbers, for weights with offsets.
 */
export const NARROW_PRODUCT = defineCommand("NarrowProduct", {
  ...SUMMING,
  xIsLevels: "i32",
  dtype: "dtype",
  ranges: "in?",
  rowSums: "in?",
  residual: "in?",
  curve: EPILOGUE.curve,
  slopes: "in?",
  n: "i32",
  length: "i32",
  yStride: "i32",
  blockRows: "i32",
  rows: "i32[]",
  runs: "i32[]",
  batch: "i32[]",
});

/** The most pixels, times the quads of a column of the window, that lie under one window. */
export const MOST_WINDOW_QUADS = 512;

/**
 * The filter is packed with a run for each column of the window. With `parts` 2 those runs are
 * followed by as many again, and each weight is the sum of two levels.
 */
export const INTEGER_DEPTHWISE = defineCommand("IntegerDepthwise", {
  ...WINDOW,
  ...SUMMING,
  xZero: "i32",
  parts: "i32",
});

/** Surrounds images of bytes with their zero: `zero`, or else each one's from `ranges`. y has the `out` size. */
export const PAD_IMAGES = defineCommand("PadImages", {
  ...WINDOW,
  x: "in",
  y: "out",
  ranges: "in?",
  zero: "i32",
});

/**
 * The largest level of each window, or with `average`, (mean - zero) * scale + yZero. Padding is
 * left out, unless `padsWithZero`.
 */
export const POOL_LEVELS = defineCommand("PoolLevels", {
  ...WINDOW,
  x: "in",
  y: "out",
  average: "i32",
  padsWithZero: "i32",
  zero: "i32",
  scale: "f32",
  yZero: "i32",
});

const MAP = { x: "in", y: "out", count: "i32" } as const;

export const QUANTIZE = defineCommand("Quantize", { ...MAP, scale: "f32", zero: "i32" });
export const DEQUANTIZE = defineCommand("Dequantize", {
  ...MAP,
  dtype: "dtype",
  scale: "f32",
  zero: "i32",
});

/** Without a table, it flips the top bit, which turns signed levels into unsigned ones and back. */
export const LOOK_UP = defineCommand("LookUp", { ...MAP, table: "in?" });

/**
 * Gives each of `count` rows the grid that just holds it and 0, and writes that to `ranges` as a
 * scale and a zero. The scale of a row that is not finite is NaN.
 */
export const QUANTIZE_ROWS = defineCommand("QuantizeRows", {
  ...MAP,
  ranges: "out",
  length: "i32",
});

/**
 * y = clamp(floor(v + constant), low, high), in rows of `length`. v is ofA * a + ofB * b or, if it
 * `multiplies`, ofA * (a - aZero) * ofB * (b - bZero).
 * `rows` holds, for each axis, its size and its stride in b. With `bStep` 0, b has one level a row.
 */
export const COMBINE_LEVELS = defineCommand("CombineLevels", {
  a: "in",
  b: "in",
  y: "out",
  length: "i32",
  bStep: "i32",
  aZero: "i32",
  bZero: "i32",
  multiplies: "i32",
  ofA: "f32",
  ofB: "f32",
  constant: "f32",
  low: "f32",
  high: "f32",
  rows: "i32[]",
});
