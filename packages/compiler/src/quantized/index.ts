/** The passes for narrow numbers, and their fused ops. They load only for a graph that has any. */

import { fusedProducerOf, type Instruction, type Value } from "../ir/ir.ts";
import type { Pass, Rewriter } from "../ir/target.ts";
import { strideMover } from "../passes/subsample.ts";
import { asCombination, asLookUp } from "./elementwise.ts";
import { asDequantized, asQuantized, isBytes } from "./form.ts";
import { gatherLevels } from "./gather.ts";
import { narrowLinear } from "./linear.ts";
import { sinkFlip } from "./moves.ts";
import { QUANTIZE } from "./ops.ts";
import { asAverage, asMaxPool } from "./pools.ts";
import { pickFromLevels } from "./subsample.ts";

export { isUnpadded } from "../passes/layout.ts";
export * from "./ops.ts";
export { gatherLevels, narrowLinear };

type Rewrite = (instruction: Instruction, build: Rewriter) => Value | undefined;

const FORMS = new Map<string, Rewrite>([
  ["Mul", asDequantized],
  ["Cast", asQuantized],
  ["GatherV2", gatherLevels],
  ["MaxPool", (pool, build) => (isBytes(pool.outputs[0]) ? asMaxPool(pool, build) : undefined)],
]);

function findLevels(instruction: Instruction, build: Rewriter): readonly Value[] | undefined {
  if (!instruction.outputs[0] || instruction.outputs.some(({ size }) => size === 0))
    return undefined;
  const y = FORMS.get(instruction.op)?.(instruction, build);
  return y ? [y] : sinkFlip(instruction, build);
}

function stayOnLevels({ outputs }: Instruction, build: Rewriter): Value[] | undefined {
  const quantized = outputs[0] && fusedProducerOf(outputs[0], QUANTIZE);
  if (!quantized) return undefined;
  const use = [quantized.inputs[0], quantized.geometry, build] as const;
  const y = asLookUp(...use) ?? asCombination(...use) ?? asAverage(...use);
  return y && [y];
}

/** These go before the shared passes, which would take the form apart. */
export const LEVEL_PASSES: readonly Pass[] = [
  { direction: "forward", rewrite: findLevels },
  { direction: "forward", rewrite: stayOnLevels },
];

/** These go after them, once each Linear has its epilogue. */
export const NARROW_LINEAR_PASSES: readonly Pass[] = [
  { direction: "backward", rewrite: strideMover(pickFromLevels) },
  { direction: "backward", rewrite: narrowLinear },
];
