/** What targets and backends build on. */

export { Compiler } from "./compiler.ts";
export { FILTER_GRADIENT } from "./fused/convolution.ts";
export { fromChannelsLast, inputImage, outputImageOf, toChannelsLast } from "./fused/images.ts";
export {
  attach,
  buildLinear,
  convolutionOf,
  type Detached,
  detach,
  type Filtering,
  isDepthwise,
  LINEAR,
  LINEAR_CURVES,
  type Linear,
  type Product,
} from "./fused/linear.ts";
export { builtBy, isNotHalf, linearLowerings } from "./fused/linear-ops.ts";
export { LOOP, type Loop } from "./fused/loop.ts";
export {
  ACTIVATION,
  ATTEND,
  type Attention,
  CHAIN,
  type Chain,
  FLOAT_POOL,
  NORMALIZE,
} from "./fused/ops.ts";
export {
  type BufferType,
  type Builder,
  type FusedOp,
  fusedOp,
  hasSoleUser,
  type Instruction,
  isConstant,
  producerOf,
  type Value,
} from "./ir/ir.ts";
export type {
  Address,
  Emitter,
  Encoder,
  Explain,
  FusedLowering,
  Kernel,
  Lower,
  Lowering,
  Lowerings,
  Rewriter,
  Target,
} from "./ir/target.ts";
export {
  broadcast,
  cast,
  filled,
  integers,
  numberOf,
  reshape,
  scalar,
  transpose,
} from "./ir/values.ts";
export {
  type CommandList,
  type Commands,
  type Device,
  type Fault,
  NO_BUFFER,
  PAUSED,
  type Progress,
  type Replay,
} from "./plan/device.ts";
export { profileKernels } from "./plan/profile.ts";
export type { Route } from "./plan/routes.ts";
export { type Crossing, crossingsOf } from "./run/crossings.ts";
export type { Fallback } from "./run/fallback.ts";
