/**
 * How a product loads its operands and multiplies them: in float32, or as bytes, four to a word.
 * In the second case the sum is counted in words, so the tiles need not know the difference.
 *
 * Each defines `Vector`, four neighbours along a row of either matrix; `Sums`, four results in the making;
 * `load_x`; `load_weights`; `add_products`; `add_weights`, which totals each column; and `settle`.
 */

import type { DType } from "@tfn/core";

const lanes = (each: (lane: number) => string): string => [0, 1, 2, 3].map(each).join();

export const IN_FLOATS = /* wgsl */ `
alias Vector = vec4f;
alias Sums = vec4f;
fn load_x(row: Row, isReal: bool, start: i32, k: i32, end: i32) -> Vector {
  var values = vec4f();
  if (!isReal || k >= end) { return values; }
  if (p.xRuns != 0 && k + 4 <= end) {
    let at = x_at(row, k);
    if (at >= 0) { values = get4_x(start + at); }
    return values;
  }
  for (var lane = 0; lane < min(4, end - k); lane++) {
    let at = x_at(row, k + lane);
    if (at >= 0) { values[lane] = get_x(start + at); }
  }
  return values;
}
// Columns past the last get whatever lies there, and are never stored.
fn load_weights(start: i32, k: i32, end: i32, column: i32) -> Vector {
  if (k >= end || column >= p.n) { return vec4f(); }
  let at = start + weights_at(k) + column * p.columnStride;
  if (p.columnStride == 1) { return get4_weights(at) - p.zero; }
  return vec4f(${lanes((lane) => `f32(get_weights(at + ${lane} * p.columnStride))`)}) - p.zero;
}
fn add_products(sums: Sums, x: f32, weights: Vector) -> Sums { return fma(vec4f(x), weights, sums); }
fn add_weights(totals: Sums, weights: Vector) -> Sums { return totals; }
fn settle(sums: Sums, totals: Sums, row: i32, start: i32) -> vec4f { return sums; }`;

/** Four neighbouring bytes, in one load where they are aligned. */
const bytesOf = (name: string): string => /* wgsl */ `
fn bytes_of_${name}(i: i32) -> u32 {
  let at = u32(i + p.${name}_at);
  let low = word_${name}(at / 4);
  if (at % 4 == 0) { return low; }
  return (low >> (at % 4 * 8)) | (word_${name}(at / 4 + 1) << (32 - at % 4 * 8));
}`;

const SIGNS = "0x80808080u";

/**
 * x has uint8 levels, with a scale and a zero in `grids` for each run of `p.runLength`. Both operands
 * are made signed. Past the last of the `p.terms`, weights are 0, so x may be anything.
 */
export const inBytes = (weights: DType): string => /* wgsl */ `
alias Vector = vec4u;
alias Sums = vec4i;
${bytesOf("x")}
${bytesOf("weights")}
fn grid_at(row: Row, start: i32) -> i32 { return 2 * over(start + x_within(row), p.runLength); }
fn load_word(row: Row, start: i32, term: i32) -> u32 {
  var word = 0u;
  for (var lane = 0; lane < min(4, p.terms - term); lane++) {
    let at = x_at(row, term + lane);
    if (at >= 0 && p.xRuns != 0) { return bytes_of_x(start + at); }
    var level = 0;
    if (at >= 0) { level = get_x(start + at); } else { level = i32(get_grids(grid_at(row, start) + 1)); }
    word |= u32(level) << u32(8 * lane);
  }
  return word;
}
fn load_x(row: Row, isReal: bool, start: i32, k: i32, end: i32) -> Vector {
  if (!isReal || k >= end) { return vec4u(); }
  return vec4u(${lanes((lane) => `load_word(row, start, 4 * (k + ${lane}))`)}) ^ vec4u(${SIGNS});
}
fn load_weights(start: i32, k: i32, end: i32, column: i32) -> Vector {
  var words = vec4u();
  if (k >= end || column >= p.n) { return words; }
  for (var lane = 0; lane < min(4, p.terms - 4 * k); lane++) {
    let at = start + weights_at(4 * k + lane) + column * p.columnStride;
    var bytes = vec4u(bytes_of_weights(at)) >> vec4u(0, 8, 16, 24);
    if (p.columnStride != 1) { bytes = vec4u(${lanes((lane) => `u32(get_weights(at + ${lane} * p.columnStride))`)}); }
    words |= ((bytes ^ vec4u(${weights === "uint8" ? 128 : 0})) & vec4u(255)) << vec4u(u32(8 * lane));
  }
  return words;
}
fn add_products(sums: Sums, x: u32, weights: Vector) -> Sums {
  return sums + vec4i(${lanes((lane) => `dot4I8Packed(x, weights[${lane}])`)});
}
fn add_weights(totals: Sums, weights: Vector) -> Sums { return add_products(totals, 0x01010101, weights); }
fn settle(sums: Sums, totals: Sums, row: i32, start: i32) -> vec4f {
  let at = grid_at(row_of(min(row, p.m - 1)), start);
  return vec4f(sums - (i32(get_grids(at + 1)) - 128) * totals) * get_grids(at);
}`;
