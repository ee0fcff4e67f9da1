import type { Fusion } from "../fusion.ts";
import { denseFusions } from "./dense.ts";
import { elementwiseFusions } from "./elementwise.ts";
import { movementFusions } from "./movement.ts";

/**
 * | Stage | Work                                                                        |
 * | ----- | --------------------------------------------------------------------------- |
 * | 5     | Hoisting an unrolled loop's products by fixed weights                       |
 * | 10    | Dropping no-ops, and merging reshapes and transposes                        |
 * | 20    | Recognising what exports leave in pieces: GELU, swish, layer norm, softmax  |
 * | 30    | Folding neighbours into matrix products, convolutions and pools             |
 * | 40    | Joining those with each other: attention, bottleneck blocks                 |
 * | 45    | Cutting a large batch into slices that stay in cache                        |
 * | 50    | Chaining the elementwise ops that are left                                  |
 */
export const FUSIONS: readonly Fusion[] = [
  ...elementwiseFusions,
  ...movementFusions,
  ...denseFusions,
].sort((a, b) => a.stage - b.stage);
