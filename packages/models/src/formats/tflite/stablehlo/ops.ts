/** StableHLO's ops, which come from JAX, PyTorch and XLA. Their shapes are fixed. */

import type { Translations } from "../ops/operation.ts";
import { ELEMENTWISE } from "./elementwise.ts";
import { gather, scatter } from "./indexing.ts";
import { MOVEMENT } from "./movement.ts";
import { convolution, dotGeneral } from "./products.ts";
import { randomBits } from "./random.ts";
import { reduce, sort } from "./reductions.ts";
import { WINDOWS } from "./windows.ts";

export const STABLEHLO: Translations = {
  ...ELEMENTWISE,
  ...MOVEMENT,
  ...WINDOWS,
  STABLEHLO_CONVOLUTION: convolution,
  STABLEHLO_DOT_GENERAL: dotGeneral,
  STABLEHLO_GATHER: gather,
  STABLEHLO_REDUCE: reduce,
  STABLEHLO_RNG_BIT_GENERATOR: randomBits,
  STABLEHLO_SCATTER: scatter,
  STABLEHLO_SORT: sort,
};
