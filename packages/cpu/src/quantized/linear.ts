/** Lowers products and convolutions with narrow weights, and says which are worth it. */

import { type Filtering, filled, integers, isDepthwise, reshape, type Value } from "@tfn/compiler";
import {
  attachNarrow,
  middleOf,
  multipliesLevels,
  NARROW_LINEAR,
  type NarrowGeometry,
  type NarrowLinear,
} from "@tfn/compiler/quantized";
import { derive, sizeOf, stridesOf, times } from "@tfn/core/internal";
import {
  INTEGER_DEPTHWISE,
  MOST_BLOCK_ROWS,
  MOST_WINDOW_QUADS,
  NARROW_PRODUCT,
  QUAD,
} from "../commands/quantized.ts";
import { epilogueFields } from "../dense/product.ts";
import { windowFields } from "../dense/window.ts";
import { type Emitter, lowers } from "../lowering.ts";
import { levelBounds } from "./elementwise.ts";
import { convolutionLayout, type Layout, productLayout } from "./layout.ts";
import { packOnes, packWeights } from "./packing.ts";

/**
 * For products in float32, fewer weights than these are widened once: they take little memory, and
 * the float32 kernels can then join neighbouring convolutions, or use Winograd's method.
 */
const LEAST_NARROW_MATRIX = 2 ** 14;
const LEAST_NARROW_POINTWISE = 2 ** 16;
const LEAST_NARROW_FILTER = 2 ** 20;
/** Whole tiles of any height fit in a block of so many rows. */
const BLOCK_UNIT = 12;
/** Weights of this size stay in the first cache, and then a few rows should stay there with them. */
const SMALL_WEIGHT_BYTES = 32 * 1024;
const FEW_ROWS = 120;

function blockRowsOf({ rows, n, depth, threads, lanes }: Record<string, number>): number {
  const most = n * depth <= SMALL_WEIGHT_BYTES ? FEW_ROWS : MOST_BLOCK_ROWS;
  const panels = Math.ceil(n / (QUAD * lanes));
  // Where the panels cannot be shared out evenly, the rows are.
  const parts = panels % threads === 0 || panels >= 4 * threads ? 1 : threads;
  const least = Math.ceil(rows / most);
  const blocks = least > 1 || parts > 1 ? Math.ceil(least / threads) * threads : 1;
  return Math.min(Math.ceil(rows / blocks / BLOCK_UNIT) * BLOCK_UNIT, most);
}

function resultFields({ linear, y: grid }: NarrowLinear, y: Value) {
  const epilogue = epilogueFields(linear);
  const bounds = grid && levelBounds(grid, epilogue.low, epilogue.high);
  return { ...epilogue, ...bounds, y, yIsLevels: grid !== undefined };
}

function emitProduct(emit: Emitter, narrow: NarrowLinear, layout: Layout, y: Value): void {
  const { matrices, batch } = layout;
  const rows = sizeOf(layout.rows.map(({ size }) => size));
  const { threads, lanes } = emit.target;
  const depth = times(matrices.runs, matrices.length);
  const fields = {
    ...layout,
    xIsLevels: narrow.x !== undefined,
    dtype: narrow.weights.dtype,
    ranges: narrow.ranges,
    rowSums: undefined,
    n: matrices.n,
    length: matrices.length,
    blockRows: derive({ rows, n: matrices.n, depth, threads, lanes }, blockRowsOf),
    rows: layout.rows.flatMap(({ size, x, ranges }) => [size, x, ranges]),
  };
  let rowSums: Value | undefined;
  if (narrow.x && narrow.weights.zero !== middleOf(narrow.weights.dtype)) {
    rowSums = emit.temporary("float32", [...batch.map(({ size }) => size), rows]);
    const strides = stridesOf(rowSums.shape);
    emit.command(NARROW_PRODUCT, {
      ...fields,
      ...epilogueFields({}),
      ...packOnes(emit, narrow, matrices),
      y: rowSums,
      yIsLevels: false,
      n: 1,
      yStride: 1,
      batch: batch.flatMap(({ size, x, ranges }, axis) => [size, x, ranges, 0, strides[axis], 0]),
    });
  }
  emit.command(NARROW_PRODUCT, {
    ...fields,
    ...resultFields(narrow, y),
    ...packWeights(emit, narrow, matrices),
    rowSums,
    batch: batch.flatMap((own) => [own.size, own.x, own.ranges, own.matrices, own.y, own.slopes]),
  });
}

function emitDepthwise(emit: Emitter, narrow: NarrowLinear, { window }: Filtering, y: Value): void {
  const { linear, weights: format } = narrow;
  const [height, width] = window.size;
  const n = window.channels;
  const middle = middleOf(format.dtype);
  const parts = format.zero === middle ? 1 : 2;
  let weights = reshape(emit, linear.weights, [height, width, n]);
  if (parts > 1) {
    // A second filter takes the zero away.
    const zeros = filled(emit, 2 * middle - format.zero, weights.shape, format.dtype);
    [weights] = emit.op("ConcatV2", [weights, zeros, integers(emit, [1], [])], { N: parts });
  }
  const runs = parts * width;
  const strides = { strideRun: n, strideK: runs * n, strideN: 1, epilogueStride: 0 };
  const matrices = { runs, length: height, n, batch: [], ...strides };
  emit.command(INTEGER_DEPTHWISE, {
    ...windowFields(window),
    ...resultFields(narrow, y),
    ...packWeights(emit, { ...narrow, linear: { ...linear, weights } }, matrices),
    x: linear.x,
    xZero: narrow.x && "zero" in narrow.x ? narrow.x.zero : 0,
    parts,
  });
}

function suitsDepthwise({ linear, weights, x }: NarrowGeometry, { window }: Filtering): boolean {
  const [height, width] = window.size;
  const groups = Math.ceil(height / QUAD);
  const span = (width - 1) * window.dilations[1] + 1;
  const opposite = middleOf(weights.dtype) - weights.zero;
  const isLevel = Number.isInteger(opposite) && opposite >= -128 && opposite <= 127;
  const fits = groups * Math.max(span, QUAD) <= MOST_WINDOW_QUADS;
  return x !== undefined && "scale" in x && isLevel && fits && !linear.curve;
}

function isWorthKeeping({ linear: { operation }, weights }: NarrowGeometry): boolean {
  if (operation.kind === "product")
    return operation.k.a === 1 && weights.size >= LEAST_NARROW_MATRIX;
  const least = sizeOf(operation.window.size) > 1 ? LEAST_NARROW_FILTER : LEAST_NARROW_POINTWISE;
  return !isDepthwise(operation) && weights.size >= least;
}

function accepts(geometry: NarrowGeometry): boolean {
  const { linear, x, y } = geometry;
  const { operation } = linear;
  if (!x) return !y && isWorthKeeping(geometry);
  if (y && ("length" in x || linear.curve || linear.roles.includes("residual"))) return false;
  if (!multipliesLevels(geometry)) return false;
  return (
    operation.kind === "product" || !isDepthwise(operation) || suitsDepthwise(geometry, operation)
  );
}

export const lowerNarrowLinear = lowers(
  NARROW_LINEAR,
  (instruction, emit) => {
    const narrow = attachNarrow(instruction);
    const { operation, x } = narrow.linear;
    const [y] = instruction.outputs;
    if (operation.kind === "product") emitProduct(emit, narrow, productLayout(x, operation), y);
    else if (isDepthwise(operation)) emitDepthwise(emit, narrow, operation, y);
    else emitProduct(emit, narrow, convolutionLayout(emit, narrow, operation), y);
  },
  accepts,
);
