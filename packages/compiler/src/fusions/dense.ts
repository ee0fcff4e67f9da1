import { isChannelsFirst, type Pooling, sameShape } from "@tfn/core/internal";
import { joinAttention } from "../dense/attention.ts";
import { joinBottleneck } from "../dense/bottleneck.ts";
import { FOLDS } from "../dense/epilogue.ts";
import { hoistProducts } from "../dense/hoist.ts";
import { asDilated, asTransposed, isUnpadded, RESHAPES, withoutPad } from "../dense/layout.ts";
import { buildLinear, convolutionOf, type Linear, linearOf } from "../dense/linear.ts";
import { sliceBatch } from "../dense/slices.ts";
import { moveStride } from "../dense/subsample.ts";
import type { Fusion } from "../fusion.ts";
import { type Builder, hasSoleUser, type Instruction, type Value } from "../ir.ts";
import { LINEAR_OPS } from "../lowerings/dense.ts";
import { FLOAT_POOL } from "../lowerings/pool.ts";

const isFloat32 = ({ outputs }: Instruction): boolean =>
  outputs.length === 1 && outputs[0].dtype === "float32" && outputs[0].size > 0;

/** What changes in `linear`, the instruction's input `port`, if it does the instruction's work too. */
function absorb(
  linear: Linear,
  instruction: Instruction,
  port: number,
  build: Builder,
): Partial<Linear> | undefined {
  const { op, inputs, outputs } = instruction;
  if (RESHAPES.includes(op)) return {};
  if (op === "Transpose") return asTransposed(linear, instruction);
  if (op === "BatchToSpaceND") return asDilated(linear, instruction);
  const others = inputs.filter((input) => input !== inputs[port]);
  const isPlain = others.length === inputs.length - 1 && sameShape(linear.shape, outputs[0].shape);
  return isPlain && !linear.curve
    ? FOLDS.get(op)?.(linear, { instruction, port, others }, build)
    : undefined;
}

function growLinear(instruction: Instruction, build: Builder): Value[] | undefined {
  if (!isFloat32(instruction)) return undefined;
  const start = LINEAR_OPS.get(instruction.op);
  if (start) return [start(instruction as Instruction<never, never>, build)];
  for (const [port, input] of instruction.inputs.entries()) {
    const linear = hasSoleUser(input) ? linearOf(input) : undefined;
    const changes = linear && absorb(linear, instruction, port, build);
    if (!changes) continue;
    return [buildLinear(build, { ...linear, ...changes, shape: instruction.outputs[0].shape })];
  }
  return undefined;
}

function foldPad(instruction: Instruction, build: Builder): readonly Value[] | undefined {
  if (!isFloat32(instruction)) return undefined;
  const { op, inputs, outputs, attrs } = instruction;
  const linear = convolutionOf(outputs[0]);
  if (linear) {
    const folded = withoutPad(linear.x, linear.operation.window);
    if (!folded) return undefined;
    const operation = { ...linear.operation, window: folded.window };
    return [buildLinear(build, { ...linear, x: folded.x, operation })];
  }
  if (!/^(Max|Avg)Pool(V2|3D)?$/.test(op) || isChannelsFirst(attrs as never)) return undefined;
  const { window } = instruction.geometry as Pooling;
  const folded = isUnpadded(window) ? withoutPad(inputs[0], window) : undefined;
  const geometry = { average: op.startsWith("Avg"), padsWithZero: true };
  return (
    folded && build.fused(FLOAT_POOL, [folded.x], { ...geometry, window: folded.window }, outputs)
  );
}

export const denseFusions: readonly Fusion[] = [
  // Before stage 10 cancels the Unpack against the Pack of a layer below.
  { stage: 5, direction: "forward", rewrite: hoistProducts },
  { stage: 30, direction: "forward", rewrite: growLinear },
  { stage: 31, direction: "forward", rewrite: foldPad },
  { stage: 32, direction: "backward", rewrite: moveStride },
  { stage: 40, direction: "backward", rewrite: joinBottleneck },
  { stage: 40, direction: "forward", rewrite: joinAttention },
  { stage: 45, direction: "backward", rewrite: sliceBatch },
];
