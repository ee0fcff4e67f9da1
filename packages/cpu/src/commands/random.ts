/** TensorFlow's Philox streams. Keys and counters are data, so one plan serves every seed. */
import { defineCommand } from "./schema.ts";

/** `algorithm` is the int32 that the V2 ops take. It fails with that number unless it is Philox. */
export const STREAM = { key: "in", counter: "in", algorithm: "in?" } as const;

/** Scrambles two integers into a key and a counter. */
export const PHILOX_SEED = defineCommand("PhiloxSeed", {
  seed: "in",
  dtype: "dtype",
  key: "out",
  counter: "out",
});

/**
 * Elements are 8 bytes if `isWide`, and otherwise 4. A narrow uniform keeps `mantissaBits` of each
 * word. `range` fails with position 1 unless low < high.
 */
export const RANDOM_FILL = defineCommand("RandomFill", {
  ...STREAM,
  y: "out",
  count: "i32",
  distribution: ["bits", "range", "uniform", "normal", "truncatedNormal"],
  isWide: "i32",
  mantissaBits: "i32",
  low: "in?",
  high: "in?",
});

export const RANDOM_PERMUTATION = defineCommand("RandomPermutation", {
  ...STREAM,
  y: "out",
  count: "i32",
});

/** float64 logits to int32 classes. `totals` is room for as many doubles as `logits`. */
export const RANDOM_CLASSES = defineCommand("RandomClasses", {
  ...STREAM,
  logits: "in",
  totals: "out",
  y: "out",
  rows: "i32",
  classes: "i32",
  samples: "i32",
});
