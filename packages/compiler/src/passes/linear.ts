/** Folds the neighbours of products, convolutions and pools into them. */

import { forOps, isChannelsFirst, opTable, type Pooling, sameShape } from "@tfn/core/internal";
import {
  buildLinear,
  convolutionOf,
  detach,
  LINEAR,
  type Linear,
  linearOf,
} from "../fused/linear.ts";
import { LINEAR_OPS } from "../fused/linear-ops.ts";
import { FLOAT_POOL } from "../fused/ops.ts";
import { type Builder, hasSoleUser, type Instruction, type Value } from "../ir/ir.ts";
import { canFuse, type Rewriter } from "../ir/target.ts";
import { FOLDS } from "./epilogue.ts";
import { asDilated, asTransposed, isUnpadded, RESHAPES, withoutPad } from "./layout.ts";

const isFloat32 = ({ outputs }: Instruction): boolean =>
  outputs.length === 1 && outputs[0].dtype === "float32" && outputs[0].size !== 0;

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

export function growLinear(instruction: Instruction, build: Rewriter): Value[] | undefined {
  if (!isFloat32(instruction) || !build.target.fusedLowerings.has(LINEAR.name)) return undefined;
  const start = LINEAR_OPS.get(instruction.op);
  if (start) return [start(instruction as Instruction<never, never>, build)];
  for (const [port, input] of instruction.inputs.entries()) {
    const linear = hasSoleUser(input) ? linearOf(input) : undefined;
    const changes = linear && absorb(linear, instruction, port, build);
    if (!changes) continue;
    const grown = { ...linear, ...changes, shape: instruction.outputs[0].shape };
    if (canFuse(build.target, LINEAR, detach(grown)[0])) return [buildLinear(build, grown)];
  }
  return undefined;
}

/** Whether each averages. */
const POOLS: ReadonlyMap<string, boolean> = opTable<boolean>(
  forOps("MaxPool MaxPoolV2 MaxPool3D", false),
  forOps("AvgPool AvgPool3D", true),
);

export function foldPad(instruction: Instruction, build: Rewriter): readonly Value[] | undefined {
  if (!isFloat32(instruction)) return undefined;
  const { op, inputs, outputs, attrs } = instruction;
  const linear = convolutionOf(outputs[0]);
  if (linear) {
    const folded = withoutPad(linear.x, linear.operation.window);
    if (!folded) return undefined;
    const operation = { ...linear.operation, window: folded.window };
    return [buildLinear(build, { ...linear, x: folded.x, operation })];
  }
  const average = POOLS.get(op);
  if (average === undefined || isChannelsFirst(attrs as never)) return undefined;
  const { window } = instruction.geometry as Pooling;
  const folded = withoutPad(inputs[0], window);
  if (!folded || !isUnpadded(window)) return undefined;
  const geometry = { window: folded.window, average, padsWithZero: true };
  if (!canFuse(build.target, FLOAT_POOL, geometry)) return undefined;
  return build.fused(FLOAT_POOL, [folded.x], geometry, outputs);
}
