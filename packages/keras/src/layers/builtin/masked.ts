/** Arithmetic on values that have a mask. The mask broadcasts against them. */

import { add, cast, div, fill, mul, sub, type Tensor, where } from "@tfn/core";
import { op, reduce } from "@tfn/core/internal";
import type { Layer } from "../layer.ts";
import { type Axes, sortedAxes } from "../math.ts";

/** Stands for minus infinity in masked scores, without making NaN of a row that is all masked. */
export const VERY_NEGATIVE = -1e9;

/** Unlike a selection, this lets the gradient through to a masked score. */
export const lowerMasked = (scores: Tensor, mask: Tensor): Tensor =>
  add(scores, mul(sub(1, cast(mask, scores.dtype)), VERY_NEGATIVE));

/** Zeroes the masked values. In Keras 2 a mask of numbers weights the others. */
export const applyMask = (layer: Layer, x: Tensor, mask: Tensor): Tensor =>
  mask.dtype !== "bool" && layer.differs("masksByArithmetic")
    ? mul(x, cast(mask, x.dtype))
    : where(cast(mask, "bool"), x, 0);

/** The mean of what `mask` leaves, with the axes kept. `epsilon` is added to the count. */
export function maskedMean(layer: Layer, x: Tensor, mask: Tensor, axes: Axes, epsilon = 0): Tensor {
  const total = (values: Tensor): Tensor =>
    reduce("Sum", applyMask(layer, values, mask), axes, true);
  // The count varies only along the axes that the mask has, or that are summed.
  const summed = sortedAxes(axes, x.rank);
  const sizes = x.shape.map((size, axis) => (summed.includes(axis) ? size : 1));
  const count = total(fill(sizes, 1, x.dtype));
  return div(total(x), epsilon ? add(count, epsilon) : count);
}

export function maskedMoments(layer: Layer, x: Tensor, mask: Tensor, axes: Axes): [Tensor, Tensor] {
  const mean = maskedMean(layer, x, mask, axes, 1e-7);
  return [mean, maskedMean(layer, op("SquaredDifference", [x, mean]), mask, axes, 1e-7)];
}
