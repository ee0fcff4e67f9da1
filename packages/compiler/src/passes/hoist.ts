/** A recurrent layer that was exported unrolled multiplies each step's input by the same weights. One product does. */

import { type Instruction, isConstant } from "../ir/ir.ts";
import type { Rewriter } from "../ir/target.ts";

export function hoistProducts(
  { op, inputs, outputs, attrs }: Instruction,
  build: Rewriter,
): undefined {
  const [sequence] = inputs;
  const isOfSteps = op === "Unpack" && sequence.shape.length === 3 && sequence.size !== 0;
  if (!isOfSteps || outputs.length < 2 || attrs.axis === 2 || attrs.axis === -1) return;
  if (!build.target.lowerings.has("BatchMatMulV2")) return;
  for (const first of outputs[0].users) {
    const weights = first.inputs[1];
    if (first.op !== "MatMul" || !isConstant(weights) || weights.dtype !== "float32") continue;
    const flips = first.attrs.transpose_b;
    const isAlike = (user: Instruction): boolean =>
      user.op === "MatMul" &&
      user.inputs[1].constantKey === weights.constantKey &&
      !user.attrs.transpose_a &&
      user.attrs.transpose_b === flips;
    const products = outputs.flatMap((step) => step.users.find(isAlike) ?? []);
    if (products.length < outputs.length) continue;
    const whole = build.op("BatchMatMulV2", [sequence, weights], { adj_y: flips });
    for (const [step, part] of build.op(op, whole, attrs).entries()) {
      build.replace(products[step].outputs[0], part);
    }
  }
}
