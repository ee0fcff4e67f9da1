/** Products with float16 weights that are mostly zeros, of which only the others are kept. */
import { EPILOGUE } from "./dense.ts";
import { defineCommand } from "./schema.ts";

/** A column is listed in pieces of so many rows, so that a byte can say where a weight is. */
export const PRUNED_PIECE = 256;
/** The most vectors of pixels that a product works on at a time. */
export const PRUNED_VECTORS = 8;

export const PRUNED_MATRIX = { k: "i32", n: "i32" } as const;

/**
 * Lists the weights that are not zero, by piece and then by column. `starts` says where each list
 * starts, and where the last one ends. The weights are float32s that were halves, so their low bits
 * are free: an entry holds its place there.
 */
export const PACK_PRUNED = defineCommand("PackPruned", {
  ...PRUNED_MATRIX,
  weights: "in",
  starts: "out",
  entries: "out",
});

export const PRUNED_PRODUCT = defineCommand("PrunedProduct", {
  ...EPILOGUE,
  ...PRUNED_MATRIX,
  x: "in",
  starts: "in",
  entries: "in",
  y: "out",
  m: "i32",
});
