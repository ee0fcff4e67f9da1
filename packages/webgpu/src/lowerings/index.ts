import type { FusedLowering, Instruction, Lowering } from "@tfn/compiler";
import { DECOMPOSITIONS, type Implementation, isHalf, opTable } from "@tfn/core/internal";
import { fusedPoolLowerings, lowerResizeTaps } from "@tfn/cpu";
import { TOP_K } from "../kernels/searching.ts";
import { borrowedLowerings } from "./borrowed.ts";
import { elementwiseLowerings, fusedElementwiseLowerings } from "./elementwise.ts";
import { fusedLinearLowerings } from "./linear.ts";
import { isFloat32, isOrdered, lowerings, takes } from "./lowering.ts";
import { narrowLowerings } from "./narrow.ts";
import { lowerLayerNorm, reductionLowerings } from "./reductions.ts";
import { samplingLowerings } from "./sampling.ts";
import { spectralLowerings } from "./spectral.ts";

const topK = lowerings("TopKV2", isOrdered, ({ inputs: [x], outputs }: Instruction, emit) => {
  const [values, indices] = outputs;
  const [order, spare] = [0, 1].map(() => emit.temporary("int32", x.shape));
  const [length, k] = [x, values].map(({ shape }) => shape[shape.length - 1]);
  emit.command(TOP_K, { x, values, indices, order, spare, length, k });
});

export const GPU_LOWERINGS: ReadonlyMap<string, Lowering> = opTable<Lowering>(
  borrowedLowerings,
  elementwiseLowerings,
  reductionLowerings,
  samplingLowerings,
  spectralLowerings,
  topK,
);

export const FUSED_LOWERINGS: readonly [string, FusedLowering][] = [
  ...fusedElementwiseLowerings,
  ...fusedLinearLowerings,
  ...fusedPoolLowerings,
  ...narrowLowerings,
  lowerLayerNorm,
  lowerResizeTaps,
];

/** Those on floats call only ops that have lowerings here. */
export const GPU_DECOMPOSITIONS: ReadonlyMap<string, Implementation> = new Map(
  [...DECOMPOSITIONS].map(([op, implementation]) => {
    const isOnFloats = takes(op, (dtype) => isFloat32(dtype) || isHalf(dtype));
    const supports: Implementation["supports"] = (attrs) =>
      isOnFloats(attrs) && (implementation.supports?.(attrs) ?? true);
    return [op, { ...implementation, supports }];
  }),
);
