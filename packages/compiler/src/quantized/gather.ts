/** Gathers the levels of a table, and widens only those. */

import { type Builder, type Instruction, isConstant, type Value } from "../ir/ir.ts";
import { numberOf } from "../ir/values.ts";
import { moveAgain } from "./moves.ts";
import { DEQUANTIZE } from "./ops.ts";
import { channelAxis, narrowWeightsOf, STEPS } from "./weights.ts";

export function gatherLevels(gather: Instruction, build: Builder): Value | undefined {
  const [table, indices, axis] = gather.inputs;
  const weights = narrowWeightsOf(table);
  if (!weights || isConstant(indices) || gather.attrs.batch_dims !== 0) return undefined;
  const channel = channelAxis(table, weights);
  if (weights.count > 1 && channel < 0) return undefined;
  const rank = table.shape.length;
  const gathered = (numberOf(axis) + rank) % rank;
  const take = (from: Value): Value => moveAgain(build, gather, [from, indices, axis])[0];

  const spread = (data: Float32Array): Value => {
    const sizes = table.shape.map((_, own) => (own === channel ? data.length : 1));
    if (data.length > 1 && channel === gathered)
      return take(build.literal({ dtype: "float32", shape: sizes, data }));
    sizes.splice(gathered, 1, ...indices.shape.map(() => 1));
    return build.literal({ dtype: "float32", shape: sizes, data });
  };
  const levels = take(weights.levels(build));
  let [y] = build.fused(DEQUANTIZE, [levels], { scale: 1, zero: 0 }, gather.outputs);
  for (const [step, { op, neutral }] of STEPS.entries()) {
    const data = weights.numbers[step];
    if (data.length > 1 || data[0] !== neutral) [y] = build.op(op, [y, spread(data)]);
  }
  return y;
}
