/**
 * The product of a few rows, as in a decoder's step. No weight is used twice, so there is no tile:
 * a group takes 16 columns of one row, and its threads share the sum.
 */

import { GROUP_THREADS } from "../shader/shader.ts";
import { acrossLanes } from "./lanes.ts";

export const THIN_COLUMNS = 16;
const VECTORS = THIN_COLUMNS / 4;
export const THIN_LANES: number = GROUP_THREADS / VECTORS;

/** `findStarts` declares where the group's matrices and its part of the sum start. */
export const thinCode = (findStarts: (product: string) => string): string => /* wgsl */ `
fn add_vectors(a: vec4f, b: vec4f) -> vec4f { return a + b; }
${acrossLanes("sum_of", "vec4f", "add_vectors")}
fn run(group: i32, thread: i32) {
  // Neighbouring threads read neighbouring weights.
  let isAcross = p.columnStride == 1;
  let lane = select(thread % ${THIN_LANES}, thread / ${VECTORS}, isAcross);
  let across = select(thread / ${THIN_LANES}, thread % ${VECTORS}, isAcross);
  let columns = over(p.n + ${THIN_COLUMNS - 1}, ${THIN_COLUMNS});
  let column = within(over(group, p.m), columns) * ${THIN_COLUMNS} + 4 * across;
  let row = within(group, p.m);
  ${findStarts("over(group, columns * p.m)")}
  let line = row_of(row);
  var sums = Sums();
  var totals = Sums();
  for (var k = start + 4 * lane; k < end; k += ${4 * THIN_LANES}) {
    let x = load_x(line, true, xStart, k, end);
    for (var step = 0; step < 4; step++) {
      let weights = load_weights(weightsStart, k + step, end, column);
      sums = add_products(sums, x[step], weights);
      totals = add_weights(totals, weights);
    }
  }
  let sum = sum_of(settle(sums, totals, row, xStart), thread, lane, select(1, ${VECTORS}, isAcross));
  if (lane < min(4, p.n - column)) {
    finish(sum[lane], firstColumn + column + lane, yStart + row * p.yStride + column + lane);
  }
}`;
