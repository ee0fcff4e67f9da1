/** Narrow weights stay so on the GPU. They are widened as they are loaded, and summed in float32. */

import { cast, isDepthwise, numberOf, type Target } from "@tfn/compiler";
import {
  attachNarrow,
  DEQUANTIZE,
  gatherLevels,
  NARROW_LINEAR,
  type NarrowGeometry,
  narrowLinear,
} from "@tfn/compiler/quantized";
import { emitLinear } from "./linear.ts";
import { lowers } from "./lowering.ts";

/** Smaller weights are widened once, which spares a pipeline. */
const LEAST_WEIGHTS = 1 << 14;

function accepts({ linear: { operation, roles }, weights, x, y }: NarrowGeometry): boolean {
  if (x || y || Number.isNaN(weights.zero) || weights.size < LEAST_WEIGHTS) return false;
  // The columns' scales take the binding of these.
  const extras = roles.filter((role) => role === "offsets" || role === "slopes");
  if (extras.length > (weights.byColumn ? 0 : 1)) return false;
  if (operation.kind !== "product") return !isDepthwise(operation);
  return !weights.byColumn || operation.batch.every(({ b }) => b === 0);
}

export const narrowLowerings = [
  lowers(
    NARROW_LINEAR,
    (instruction, emit) => {
      const { linear, scales, weights } = attachNarrow(instruction);
      const scaling = weights.byColumn ? { factors: scales } : { factor: numberOf(scales) };
      emitLinear(emit, linear, instruction.outputs[0], { zero: weights.zero, ...scaling });
    },
    accepts,
  ),
  // Only `gatherLevels` makes one here, and it applies the grid itself.
  lowers(DEQUANTIZE, ({ inputs, outputs }, emit) =>
    emit.alias(outputs[0], cast(emit, inputs[0], "float32")),
  ),
];

export const NARROW_PASSES: Pick<Target, "firstPasses" | "passes"> = {
  firstPasses: [
    {
      direction: "forward",
      rewrite(instruction, build) {
        const isLookUp = instruction.op === "GatherV2" && instruction.outputs[0].size !== 0;
        const rows = isLookUp ? gatherLevels(instruction, build) : undefined;
        return rows && [rows];
      },
    },
  ],
  passes: [{ direction: "backward", rewrite: narrowLinear }],
};
