/**
 * Narrow weights stay so on the GPU. Where activations are rounded as they come, bytes are multiplied
 * with packed dot products. Otherwise the weights are widened as they are loaded, and summed in float32.
 */

import { cast, isDepthwise, numberOf, reshape, type Target, type Value } from "@tfn/compiler";
import {
  attachNarrow,
  DEQUANTIZE,
  gatherLevels,
  middleOf,
  multipliesLevels,
  NARROW_LINEAR,
  type NarrowGeometry,
  type NarrowLinear,
  narrowLinear,
  QUANTIZE_ROWS,
} from "@tfn/compiler/quantized";
import { derive, times } from "@tfn/core/internal";
import { ROWS_TO_LEVELS } from "../kernels/levels.ts";
import { emitLinear } from "./linear.ts";
import { type Emitter, lowers } from "./lowering.ts";

/** Smaller weights are widened once, which spares a pipeline. */
const LEAST_WEIGHTS = 1 << 14;

/** A group rounds so many activations. */
const PART_LENGTH = 4096;
const MOST_PARTS = 256;

/** Node's Dawn has them, and no `navigator.gpu`. */
const hasPackedDots = (): boolean =>
  globalThis.navigator?.gpu?.wgslLanguageFeatures.has("packed_4x8_integer_dot_product") ?? true;

function canMultiplyBytes(geometry: NarrowGeometry): boolean {
  const { weights, x } = geometry;
  if (!x || !("length" in x) || weights.zero !== middleOf(weights.dtype)) return false;
  return hasPackedDots() && multipliesLevels(geometry);
}

function accepts(geometry: NarrowGeometry): boolean {
  const { linear, weights, x, y } = geometry;
  const { operation, roles } = linear;
  if (y || Number.isNaN(weights.zero)) return false;
  if (x ? !canMultiplyBytes(geometry) : weights.size < LEAST_WEIGHTS) return false;
  // The columns' scales take the binding of these.
  const extras = roles.filter((role) => role === "offsets" || role === "slopes");
  if (extras.length > (weights.byColumn || x ? 0 : 1)) return false;
  if (operation.kind !== "product") return !isDepthwise(operation);
  return !weights.byColumn || operation.batch.every(({ b }) => b === 0);
}

/** The grids need a binding, so the epilogue's scales and shifts join the weights' scales and the bias. */
function foldScaling(emit: Emitter, narrow: NarrowLinear): NarrowLinear {
  const { scales, shifts, ...linear } = narrow.linear;
  const flat = (value: Value): Value => reshape(emit, value, [value.size]);
  const apply = (op: string, a: Value, b?: Value): Value =>
    b ? emit.op(op, [flat(a), flat(b)])[0] : a;
  const scaled = linear.bias && apply("Mul", linear.bias, scales);
  const bias = scaled ? apply("AddV2", scaled, shifts) : shifts;
  return { ...narrow, linear: { ...linear, bias }, scales: apply("Mul", narrow.scales, scales) };
}

export const narrowLowerings = [
  lowers(QUANTIZE_ROWS, ({ inputs: [x], outputs: [y, grids], geometry: { length } }, emit) => {
    const parts = derive(
      [length],
      ([own]) => Math.min(Math.ceil(own / PART_LENGTH), MOST_PARTS) || 1,
    );
    const extremes = emit.temporary("float32", [times(grids.size, parts)]);
    emit.command(ROWS_TO_LEVELS, { x, y, grids, extremes, runLength: length, parts });
  }),
  lowers(
    NARROW_LINEAR,
    (instruction, emit) => {
      const narrow = attachNarrow(instruction);
      const { linear, scales, weights, x, ranges } = narrow.x ? foldScaling(emit, narrow) : narrow;
      const isOne = !weights.byColumn && scales === narrow.scales;
      emitLinear(emit, linear, instruction.outputs[0], {
        ...(isOne ? { factor: numberOf(scales) } : { factors: scales }),
        ...(x && "length" in x && { grids: ranges, runLength: x.length }),
        zero: weights.zero,
      });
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
