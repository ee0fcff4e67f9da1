import type { Product, Value } from "@tfn/compiler";
import { defineKernel, forEachItem, type GpuKernel, launchItems } from "../shader/shader.ts";
import { type Epilogue, epilogueFields } from "./epilogue.ts";
import { type Tiled, tiled } from "./tiles.ts";
import { walk } from "./walk.ts";

/** The operands of a Linear. Its weights may be halves, or levels that stand for `(level - zero) * factor`. */
export interface LinearFields extends Epilogue {
  readonly x: Value;
  readonly weights: Value;
  readonly y: Value;
  readonly zero?: number;
  readonly factor?: number;
  /** If x is levels too: a scale and a zero for each run of `runLength`. */
  readonly grids?: Value | undefined;
  readonly runLength?: number;
}

export const PRODUCT_TILES: Tiled = tiled({
  name: "Product",
  integers: ["xStrideM", "xStrideK", "weightsStrideK"],
  code: /* wgsl */ `
alias Row = i32;
fn row_of(row: i32) -> Row { return row * p.xStrideM; }
fn x_at(row: Row, k: i32) -> i32 { return row + k * p.xStrideK; }
fn x_within(row: Row) -> i32 { return row; }
fn weights_at(k: i32) -> i32 { return k * p.weightsStrideK; }`,
});

export const PRODUCT: GpuKernel<LinearFields & { readonly operation: Product }> = defineKernel(
  "Product",
  (fields) => {
    const { m, n, k, batch } = fields.operation;
    const strides = { xStrideM: m.a, xStrideK: k.a, weightsStrideK: k.b };
    return PRODUCT_TILES.launch(
      { ...fields, ...epilogueFields(fields), ...strides },
      {
        m: m.size,
        n: n.size,
        k: k.size,
        xRuns: k.a === 1,
        xRunsDown: k.a !== 1 && m.a === 1,
        columnStride: n.b,
        yStride: m.y,
        batch: batch.map(({ size, a, b, y }) => ({ size, x: a, weights: b, y })),
      },
    );
  },
);

const INTEGER_SHADER = forEachItem(
  {
    name: "IntegerProduct",
    reads: { x: "int32", weights: "int32" },
    writes: { y: "int32" },
    integers: ["rank", "k", "xStride", "weightsStride"],
  },
  `${walk("i", ["xStart", "weightsStart", "place"])}
  var sum = 0;
  for (var k = 0; k < p.k; k++) {
    sum += get_x(xStart + k * p.xStride) * get_weights(weightsStart + k * p.weightsStride);
  }
  set_y(place, sum);`,
);

/** Such products count things, and are small, so a thread takes one result. */
export const INTEGER_PRODUCT: typeof PRODUCT = defineKernel("IntegerProduct", (fields) => {
  const { m, n, k, batch } = fields.operation;
  const axes = [n, m, ...batch].map(({ size, a, b, y }) => [size, a, b, y]);
  const numbers = { ...fields, rank: axes.length, k: k.size, xStride: k.a, weightsStride: k.b };
  return launchItems(INTEGER_SHADER, numbers, fields.y.size, axes.flat());
});
