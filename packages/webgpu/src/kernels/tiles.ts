/**
 * The tiled matrix product that products, convolutions and their gradients share. They differ only in
 * where the elements of the two matrices lie.
 *
 * A group loads a tile of each operand into workgroup memory, a vector for each thread, and fetches
 * the next while it multiplies. Each thread sums 4 × 4 results in registers, or 8 × 8 in the large form.
 * Where tiles of 64 × 64 would leave the GPU idle, as at batch 1, they shrink to 32 or 16, and the
 * threads that this frees take other stretches of the sum.
 */

import type { DType } from "@tfn/core";
import { sizeOf } from "@tfn/core/internal";
import {
  GROUP_THREADS,
  type Launch,
  launch,
  type Operand,
  type Shader,
  variants,
} from "../shader/shader.ts";
import { IN_FLOATS, inBytes } from "./arithmetic.ts";
import { EPILOGUE_FLOATS, EPILOGUE_INTEGERS, EPILOGUE_READS, FINISH, FOLDED } from "./epilogue.ts";
import { THIN_COLUMNS, THIN_LANES, thinCode } from "./thin.ts";
import { walk } from "./walk.ts";

/**
 * `code` defines a type `Row`; `row_of(row)`; `x_at(row, k)`, which is negative where the matrix holds a zero
 * that memory does not; and `weights_at(k)`, the place of a row's first weight. To take x as levels, it
 * defines `x_within(row)` too, the place of any element that is on the row's grid.
 */
export interface Operands {
  readonly name: string;
  readonly integers: readonly string[];
  readonly code: string;
}

const times = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

const findStarts = (product: string): string => /* wgsl */ `
  ${walk(product, ["xStart", "weightsStart", "yStart", "firstColumn", "start"])}
  let end = min(start + p.part, p.k);`;

/** Neighbouring threads load along whichever axis lies together in memory. */
const assignLoads = (load: number): string => /* wgsl */ `
  let own${load} = thread + ${load * GROUP_THREADS};
  let row${load} = select(over(own${load}, quads), within(own${load}, side), p.xRunsDown != 0);
  let quad${load} = select(within(own${load}, quads), over(own${load}, side), p.xRunsDown != 0);
  let line${load} = row_of(top + row${load});
  let k${load} = select(within(own${load}, 4 * quads), over(own${load}, side / 4), p.columnStride == 1);
  let column${load} = select(over(own${load}, 4 * quads), within(own${load}, side / 4), p.columnStride == 1);
  var nextX${load} = Vector();
  var nextWeights${load} = Vector();`;

const fetch = (load: number): string => /* wgsl */ `
    nextX${load} = load_x(line${load}, top + row${load} < p.m, xStart, k + 4 * quad${load}, end);
    nextWeights${load} = load_weights(weightsStart, k + k${load}, end, left + 4 * column${load});`;

const stash = (load: number): string => /* wgsl */ `
    xTile[row${load} * quads + quad${load}] = nextX${load};
    weightsTile[k${load} * (side / 4) + column${load}] = nextWeights${load};`;

function multiply(span: number): string {
  const weights = (vector: number): string =>
    times(
      4,
      (k) =>
        `let w${vector}${k} = weightsTile[(4 * quad + ${k}) * (side / 4) + across + ${vector} * threads];
      total${vector} = add_weights(total${vector}, w${vector}${k});`,
    );
  const row = (index: number): string => `{
        let x = xTile[(down + ${index} * threads) * quads + quad];
        ${times(span, (vector) =>
          times(4, (k) => {
            const sum = `sum${index * span + vector}`;
            return `${sum} = add_products(${sum}, x[${k}], w${vector}${k});`;
          }),
        )}
      }`;
  return `${times(span, weights)}\n${times(4 * span, row)}`;
}

const ADD_STRETCHES = /* wgsl */ `
    workgroupBarrier();
    xTile[thread] = bitcast<Vector>(sum);
    workgroupBarrier();
    if (stretch == 0) {
      for (var other = thread + threads * threads; other < ${GROUP_THREADS}; other += threads * threads) {
        sum += bitcast<vec4f>(xTile[other]);
      }
    }`;

/** `span` is 1, or 2 for the large form. `threads` lie along each side of the tile. */
const codeOf = (span: number, threads: number): string => /* wgsl */ `
const threads = ${threads}i;
const side = ${4 * span} * threads;
// The vectors along the sum that a tile holds.
const quads = 64 / threads;
var<workgroup> xTile: array<Vector, ${span * GROUP_THREADS}>;
var<workgroup> weightsTile: array<Vector, ${span * GROUP_THREADS}>;
fn run(group: i32, thread: i32) {
  let across = within(thread, threads);
  let down = within(over(thread, threads), threads);
  let stretch = over(thread, threads * threads);

  let columns = over(p.n + side - 1, side);
  let rows = over(p.m + side - 1, side);
  let left = within(group, columns) * side;
  let top = within(over(group, columns), rows) * side;
  ${findStarts("over(group, columns * rows)")}
  ${times(span, assignLoads)}
  ${times(4 * span * span, (index) => `var sum${index} = Sums();`)}
  ${times(span, (index) => `var total${index} = Sums();`)}

  var k = start;
  ${times(span, fetch)}
  while (k < end) {
    ${times(span, stash)}
    workgroupBarrier();
    k += 4 * quads;
    ${times(span, fetch)}
    for (var step = 0; step < threads / 4; step++) {
      let quad = stretch * (threads / 4) + step;
      ${multiply(span)}
    }
    workgroupBarrier();
  }

  var sums = array(${Array.from({ length: 4 * span * span }, (_, index) => `sum${index}`)});
  var totals = array(${Array.from({ length: span }, (_, index) => `total${index}`)});
  for (var index = 0; index < ${4 * span * span}; index++) {
    let row = top + down + index / ${span} * threads;
    var sum = settle(sums[index], totals[index % ${span}], row, xStart);
    ${threads < 16 ? ADD_STRETCHES : ""}
    let column = left + 4 * (across + index % ${span} * threads);
    if (stretch == 0 && row < p.m) {
      for (var lane = 0; lane < min(4, p.n - column); lane++) {
        finish(sum[lane], firstColumn + column + lane, yStart + row * p.yStride + column + lane);
      }
    }
  }
}`;

/** One axis of a batch of products: its size, and what a step along it adds to each start. */
export interface BatchAxis {
  readonly size: number;
  readonly x?: number;
  readonly weights?: number;
  readonly y?: number;
  /** The epilogue's. */
  readonly column?: number;
  readonly k?: number;
}

export interface Matrices extends Record<"m" | "n" | "k" | "columnStride" | "yStride", number> {
  /** Whether every four elements along the sum, from a multiple of four on, lie together. */
  readonly xRuns: boolean;
  /** Whether neighbouring rows do. */
  readonly xRunsDown: boolean;
  /** How much of the sum one product of the batch takes. By default, all. */
  readonly part?: number;
  readonly batch: readonly BatchAxis[];
}

/** The sides of tiles, each with the fewest groups for which it beats the next, which wastes more loads. */
const SIDES = [
  { side: 128, leastGroups: 128 },
  { side: 64, leastGroups: 64 },
  { side: 32, leastGroups: 24 },
  { side: 16, leastGroups: 0 },
];
/** With fewer columns or a shorter sum, the large form never pays. */
const LEAST_LARGE_SIZE = 512;

/** In place of a side, for the form that has no tile. */
const THIN = 0;
const MOST_THIN_ROWS = 4;

const formOf = (side: number): string =>
  side === THIN ? thinCode(findStarts) : side > 64 ? codeOf(2, side / 8) : codeOf(1, side / 4);

interface Inputs {
  readonly weights: Operand;
  /** Present if x is levels. */
  readonly grids?: Operand | undefined;
  readonly [name: string]: unknown;
}

export interface Tiled {
  /** For every size of tile but the largest. */
  usualShaders(): Shader[];
  launch(fields: Inputs, matrices: Matrices): Launch;
}

export function tiled({ name, integers, code }: Operands): Tiled {
  const shaderFor = variants(
    (weights: DType, isInBytes: boolean, side: number): Shader => ({
      name,
      reads: isInBytes
        ? { x: "uint8", weights, grids: "float32", ...FOLDED.reads }
        : { x: "float32", weights, ...EPILOGUE_READS },
      writes: { y: "float32" },
      vectors: isInBytes ? [] : ["x", "weights"],
      integers: [
        ..."m n k part rank xRuns xRunsDown columnStride yStride terms runLength lanes".split(" "),
        ...EPILOGUE_INTEGERS,
        ...integers,
      ],
      floats: ["zero", ...EPILOGUE_FLOATS],
      code:
        code + (isInBytes ? inBytes(weights) + FOLDED.finish : IN_FLOATS + FINISH) + formOf(side),
    }),
  );

  function launchTiles(fields: Inputs, matrices: Matrices): Launch {
    const { m, n, k: terms, batch } = matrices;
    const isInBytes = fields.grids !== undefined;
    const k = isInBytes ? Math.ceil(terms / 4) : terms;
    const { part = k } = matrices;
    const products = sizeOf(batch.map(({ size }) => size));
    const groupsOf = (side: number): number =>
      side === THIN
        ? m * Math.ceil(n / THIN_COLUMNS) * products
        : Math.ceil(m / side) * Math.ceil(n / side) * products;
    const choices = SIDES.slice(Math.min(n, k) >= LEAST_LARGE_SIZE ? 0 : 1);
    // A tile takes 1024 / side of the sum at a time, so a short one leaves a small tile's threads idle.
    const tile = choices.find(({ side, leastGroups }) => {
      const isFilled = groupsOf(side) >= leastGroups && 2 * Math.min(m, n) > side;
      return isFilled || (side <= 64 && part <= 1024 / side) || leastGroups === 0;
    }) as (typeof SIDES)[number];
    const side = m <= MOST_THIN_ROWS ? THIN : tile.side;
    const axes = batch
      .toReversed()
      .flatMap(({ size, x = 0, weights = 0, y = 0, column = 0, k = 0 }) => [
        size,
        x,
        weights,
        y,
        column,
        k,
      ]);
    const numbers = {
      ...fields,
      ...matrices,
      k,
      terms,
      part,
      rank: batch.length,
      lanes: THIN_LANES,
    };
    const shaderOf = (own: number): Shader => shaderFor(fields.weights.dtype, isInBytes, own);
    const siblings = [THIN, ...choices.map((each) => each.side)].map(shaderOf);
    return { ...launch(shaderOf(side), numbers, groupsOf(side), axes), siblings };
  }
  const usualShaders = (): Shader[] =>
    [THIN, ...SIDES.slice(1).map(({ side }) => side)].map((side) =>
      shaderFor("float32", false, side),
    );
  return { usualShaders, launch: launchTiles };
}
