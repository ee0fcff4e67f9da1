/** Moves a stride up through the ops on levels that stand between two convolutions. */

import { sameShape } from "@tfn/core/internal";
import { inputImage, outputImageOf } from "../fused/images.ts";
import { convolutionOf } from "../fused/linear.ts";
import { hasSoleUser, type Instruction, type Value } from "../ir/ir.ts";
import { canFuse } from "../ir/target.ts";
import { type Picker, pickFromConvolution } from "../passes/subsample.ts";
import { COMBINE, DEQUANTIZE, LOOK_UP, POOL_LEVELS, QUANTIZE } from "./ops.ts";

const POINTWISE = [QUANTIZE, DEQUANTIZE, LOOK_UP, COMBINE];
/** As many as lie between a residual block's last convolution and the next block. */
const MOST_STEPS = 4;

const pointwiseOpOf = ({ producer }: Value) => POINTWISE.find(({ name }) => name === producer?.op);

/** The operands that are images too, if `image` is a pointwise function of them alone. */
function imagesUnder(image: Value): readonly Value[] {
  const op = pointwiseOpOf(image);
  const inputs = op ? (image.producer as Instruction).inputs : [];
  const images = op === LOOK_UP ? inputs.slice(0, 1) : inputs;
  return images.every(({ shape }) => sameShape(shape, image.shape)) ? images : [];
}

const leadsToConvolution = (image: Value, steps: number): boolean =>
  steps > 0 &&
  imagesUnder(image).some(
    (input) => hasSoleUser(input) && (convolutionOf(input) || leadsToConvolution(input, steps - 1)),
  );

export const pickFromLevels: Picker = (image, reader, build) => {
  const picking = { window: reader };
  const suits = sameShape(image.shape, inputImage(reader)) && leadsToConvolution(image, MOST_STEPS);
  if (!suits || !canFuse(build.target, POOL_LEVELS, picking)) return undefined;
  const typeOf = ({ dtype }: Value) => ({ dtype, shape: outputImageOf(reader) });

  const pickOperand = (operand: Value): Value | undefined =>
    (hasSoleUser(operand)
      ? (pickFromConvolution(operand, reader, build) ?? pickFromLevels(operand, reader, build))
      : undefined) ??
    // The largest level of a 1x1 window is that pixel's.
    (operand.dtype === "uint8"
      ? build.fused(POOL_LEVELS, [operand], picking, [typeOf(operand)])[0]
      : undefined);

  const { inputs, geometry } = image.producer as Instruction<never>;
  const picked = imagesUnder(image).map(pickOperand);
  if (!picked.every((operand) => operand !== undefined)) return undefined;
  const operands = [...picked, ...inputs.slice(picked.length)];
  return build.fused(pointwiseOpOf(image) as never, operands, geometry, [typeOf(image)])[0];
};
