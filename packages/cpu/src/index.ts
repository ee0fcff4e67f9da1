// For another target: the lowerings and formulas that hold on any processor, and their commands.
export { POOL, POOL_GRAD, WINDOW } from "./commands/dense.ts";
export {
  CROP_AND_RESIZE,
  RESAMPLE,
  RESIZE_BILINEAR,
  RESIZE_GRADIENT,
  RESIZE_NEAREST,
  RESIZE_TAPS,
} from "./commands/image.ts";
export {
  BAND,
  CHECK_INDICES,
  COPY,
  GATHER,
  IN_TOP_K,
  LOCATE,
  RAMP,
  REVERSE_SEQUENCE,
  SCATTER,
  SEARCH_SORTED,
} from "./commands/movement.ts";
export { PHILOX_SEED, RANDOM_FILL } from "./commands/random.ts";
export { windowFields } from "./dense/window.ts";
export { ELEMENTWISE_OPS, faultOf, termOf } from "./elementwise/formulas.ts";
export { convert, read, steps, type Term, widened } from "./elementwise/term.ts";
export type { Cpu, Processor } from "./lowering.ts";
export { canLink, termsOfChain } from "./lowerings/elementwise.ts";
export { LOWERINGS } from "./lowerings/index.ts";
export { fusedPoolLowerings } from "./lowerings/pool.ts";
export { around } from "./lowerings/reductions.ts";
export { lowerResizeTaps } from "./lowerings/resize.ts";
export { spectralLoweringsBy } from "./lowerings/spectral.ts";
export { copyInto } from "./movement/copy.ts";
export { cpuTarget } from "./target.ts";
