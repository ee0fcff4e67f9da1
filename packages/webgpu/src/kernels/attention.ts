/**
 * Attention in one pass, whose memory is linear in the length. A group takes 16 queries and 64 columns
 * of the values. It meets the keys 32 at a time, and rescales its sums whenever a larger score turns up.
 */

import type { Attention, Value } from "@tfn/compiler";
import { sizeOf } from "@tfn/core/internal";
import { defineKernel, type GpuKernel, launch, type Shader } from "../shader/shader.ts";
import { walk } from "./walk.ts";

const [ROWS, KEYS, COLUMNS] = [16, 32, 64];
/** One more than a line's vectors, so that neighbouring lines start in different banks. */
const TILE_STRIDE = COLUMNS / 4 + 1;

const loader = (name: string): string => /* wgsl */ `
fn load_${name}(start: i32, isReal: bool, first: i32, end: i32, step: i32) -> vec4f {
  if (isReal && step == 1 && first + 4 <= end) { return get4_${name}(start + first); }
  var four = vec4f();
  for (var lane = 0; lane < select(0, min(4, end - first), isReal); lane++) {
    four[lane] = get_${name}(start + (first + lane) * step);
  }
  return four;
}`;

const SHADER: Shader = {
  name: "Attention",
  reads: { queries: "float32", keys: "float32", values: "float32", mask: "float32" },
  writes: { y: "float32" },
  vectors: ["queries", "keys", "values"],
  integers: `rows length depth width rank adds selects
    queryStride queryStep keyStride keyStep valueStride valueStep maskStride yStride`.split(/\s+/),
  floats: ["scale", "filler"],
  code: /* wgsl */ `
var<workgroup> queryTile: array<vec4f, ${ROWS * 16}>;
var<workgroup> tile: array<vec4f, ${KEYS * TILE_STRIDE}>;
var<workgroup> scores: array<f32, ${ROWS * KEYS}>;
${["queries", "keys", "values"].map(loader).join("\n")}
fn masked(product: f32, key: i32, maskStart: i32) -> f32 {
  var score = product * p.scale;
  if (p.adds != 0) { score += get_mask(maskStart + key); }
  if (p.selects != 0) { score = f32_select(get_mask(maskStart + key), score, p.filler); }
  return either(key < p.length, score, -infinity());
}
fn run(group: i32, thread: i32) {
  let line = thread / 16;
  let lane = thread % 16;
  let blocks = vec2i(p.width + ${COLUMNS - 1}, p.rows + ${ROWS - 1}) / vec2i(${COLUMNS}, ${ROWS});
  let column = within(group, blocks.x) * ${COLUMNS} + 4 * lane;
  let row = within(over(group, blocks.x), blocks.y) * ${ROWS} + line;
  ${walk("over(group, blocks.x * blocks.y)", ["queryStart", "keyStart", "valueStart", "maskStart", "yStart"])}

  // Finite, so that keys which are all masked so far weigh nothing.
  var largest = -0x1.fffffep127f;
  var total = 0.0;
  var sum = vec4f();
  for (var first = 0; first < p.length; first += ${KEYS}) {
    var products = vec2f();
    for (var done = 0; done < p.depth; done += 64) {
      workgroupBarrier();
      queryTile[thread] = load_queries(queryStart + row * p.queryStride, row < p.rows, done + 4 * lane, p.depth, p.queryStep);
      for (var key = line; key < ${KEYS}; key += 16) {
        let start = keyStart + (first + key) * p.keyStride;
        tile[key * ${TILE_STRIDE} + lane] = load_keys(start, first + key < p.length, done + 4 * lane, p.depth, p.keyStep);
      }
      workgroupBarrier();
      for (var quad = 0; quad < min(16, (p.depth - done + 3) / 4); quad++) {
        let query = queryTile[line * 16 + quad];
        products += vec2f(dot(query, tile[lane * ${TILE_STRIDE} + quad]), dot(query, tile[(lane + 16) * ${TILE_STRIDE} + quad]));
      }
    }
    let own = vec2f(
      masked(products.x, first + lane, maskStart + row * p.maskStride),
      masked(products.y, first + lane + 16, maskStart + row * p.maskStride));
    scores[line * ${KEYS} + lane] = own.x;
    scores[line * ${KEYS} + lane + 16] = own.y;
    workgroupBarrier();

    let before = largest;
    for (var key = 0; key < ${KEYS}; key++) { largest = max(largest, scores[line * ${KEYS} + key]); }
    for (var key = line; key < ${KEYS}; key += 16) {
      let start = valueStart + (first + key) * p.valueStride;
      tile[key * ${TILE_STRIDE} + lane] = load_values(start, first + key < p.length, column, p.width, p.valueStep);
    }
    workgroupBarrier();
    scores[line * ${KEYS} + lane] = f32_exp(own.x - largest);
    scores[line * ${KEYS} + lane + 16] = f32_exp(own.y - largest);
    workgroupBarrier();

    let shrink = f32_exp(before - largest);
    total *= shrink;
    sum *= shrink;
    for (var key = 0; key < ${KEYS}; key++) {
      let weight = scores[line * ${KEYS} + key];
      total += weight;
      sum = fma(vec4f(weight), tile[key * ${TILE_STRIDE} + lane], sum);
    }
  }
  for (var at = 0; at < select(0, min(4, p.width - column), row < p.rows); at++) {
    set_y(yStart + row * p.yStride + column + at, sum[at] / total);
  }
}`,
};

interface Fields extends Attention, Record<"queries" | "keys" | "values" | "y", Value> {
  readonly mask: Value | undefined;
}

export const ATTENTION: GpuKernel<Fields> = defineKernel("Attention", (fields) => {
  const { first, second, maskStrides, mask, filler } = fields;
  const [rows, width] = [first.m.size, second.n.size];
  const axes = first.batch.map(({ size, a, b }, axis) => {
    const twin = second.batch[axis];
    return [size, a, b, twin.b, maskStrides[axis + 1], twin.y];
  });
  const numbers = {
    ...fields,
    rows,
    width,
    length: first.n.size,
    depth: first.k.size,
    rank: axes.length,
    adds: mask !== undefined && filler === undefined,
    selects: filler !== undefined,
    queryStride: first.m.a,
    queryStep: first.k.a,
    keyStride: first.n.b,
    keyStep: first.k.b,
    valueStride: second.k.b,
    valueStep: second.n.b,
    maskStride: maskStrides[0],
    yStride: second.m.y,
  };
  const blocks = Math.ceil(rows / ROWS) * Math.ceil(width / COLUMNS);
  return launch(SHADER, numbers, blocks * sizeOf(axes.map(([size]) => size)), axes.flat());
});
