import { LOOP } from "@tfn/compiler";
import { TfnError } from "@tfn/core";
import { formatShape, isLess } from "@tfn/core/internal";
import { canLink, copyInto } from "@tfn/cpu";
import { FUSED_LOWERINGS, GPU_DECOMPOSITIONS, GPU_LOWERINGS } from "../lowerings/index.ts";
import { type Gpu, lowers } from "../lowerings/lowering.ts";
import { NARROW_PASSES } from "../lowerings/narrow.ts";
import { DispatchEncoder, LOOP_KERNEL } from "./encoder.ts";

/** Shaders count in 32 bits, and need room to round a count up to whole tiles. */
const MOST_BYTES = 2 ** 31 - 2 ** 20;
/** Their numbers have to fit among a dispatch's. */
const MOST_CHAIN_OPERANDS = 48;

// The first input is the body's arena, of which it has no need here.
const lowerLoop = lowers(LOOP, ({ geometry, inputs }, emit) =>
  emit.command(LOOP_KERNEL, { ...geometry, buffers: inputs.slice(1) }),
);

/** The compiler's target for WebGPU. */
export const gpuTarget = (pageBytes: number): Gpu => ({
  pageBytes,
  lowerings: GPU_LOWERINGS,
  decompositions: GPU_DECOMPOSITIONS,
  fusedLowerings: new Map([...FUSED_LOWERINGS, lowerLoop]),
  ...NARROW_PASSES,
  chains: { mostOperands: MOST_CHAIN_OPERANDS, canLink },
  alignment: 16,
  checkSize({ dtype, shape, byteLength }) {
    if (!isLess(MOST_BYTES, byteLength)) return;
    const message = `${dtype} ${formatShape(shape)} is over the limit of 2,047 MiB on WebGPU. Work on smaller parts.`;
    throw new TfnError("RESOURCE_EXHAUSTED", message);
  },
  copy: (emit, from, to) => copyInto(emit as never, from, to),
  newEncoder: () => new DispatchEncoder(),
});
