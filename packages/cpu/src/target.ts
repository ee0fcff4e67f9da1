import type { FusedLowering } from "@tfn/compiler";
import { DECOMPOSITIONS } from "@tfn/core/internal";
import { COPY_BYTES } from "./commands/bytes.ts";
import { WordEncoder } from "./commands/encoder.ts";
import { checkBuffer } from "./commands/limits.ts";
import { lowerAttention } from "./dense/attention.ts";
import { joinBottleneck, lowerBottleneck } from "./dense/bottleneck.ts";
import { lowerFilterGradient } from "./dense/filter-gradient.ts";
import { lowerLinear } from "./dense/linear.ts";
import { lowerPack } from "./dense/product.ts";
import { lowerSliced, sliceBatch } from "./dense/slices.ts";
import { lowerWinogradFilter } from "./dense/winograd.ts";
import type { Cpu, Processor } from "./lowering.ts";
import { canLink, fusedElementwiseLowerings, MAX_OPERANDS } from "./lowerings/elementwise.ts";
import { LOWERINGS } from "./lowerings/index.ts";
import { lowerLoop } from "./lowerings/loop.ts";
import { fusedPoolLowerings } from "./lowerings/pool.ts";
import { lowerResizeTaps } from "./lowerings/resize.ts";
import { lowerFourierTable } from "./lowerings/spectral.ts";

const FUSED_LOWERINGS: ReadonlyMap<string, FusedLowering> = new Map([
  lowerLinear,
  lowerFilterGradient,
  lowerAttention,
  lowerBottleneck,
  lowerLoop,
  lowerSliced,
  lowerPack,
  lowerWinogradFilter,
  lowerResizeTaps,
  lowerFourierTable,
  ...fusedPoolLowerings,
  ...fusedElementwiseLowerings,
]);

const CACHE_LINE_BYTES = 64;

/** The compiler's target for kernels/, on WebAssembly and natively. */
export const cpuTarget = (processor: Processor): Cpu => ({
  ...processor,
  lowerings: LOWERINGS,
  decompositions: DECOMPOSITIONS,
  fusedLowerings: FUSED_LOWERINGS,
  passes: [
    { direction: "backward", rewrite: joinBottleneck },
    { direction: "backward", rewrite: sliceBatch },
  ],
  chains: { mostOperands: MAX_OPERANDS, canLink },
  alignment: CACHE_LINE_BYTES,
  checkSize: (buffer) => checkBuffer(buffer, processor),
  copy: (emit, from, to) => emit.command(COPY_BYTES, { from, to, byteCount: to.byteLength }),
  newEncoder: () => new WordEncoder(),
});
