/** Blurring, for batches of images whose channels come last. */

import { broadcastTo, div, mul, type Tensor } from "@tfn/core";
import { op, subscript as slice } from "@tfn/core/internal";
import { range } from "../math.ts";
import { convolveDepthwise, plainWindow } from "./convolve.ts";

/** Filters each channel with the same matrix. */
export const filterChannels = (x: Tensor, weights: Tensor): Tensor =>
  convolveDepthwise(
    x,
    broadcastTo(slice(weights, ["...", null, null]), [...weights.shape, x.shape[3], 1]),
    plainWindow(2, "same"),
  );

/** How far each place of a window is from its middle. */
export const offsetsIn = (size: number): number[] =>
  range(0, size).map((at) => at - (size - 1) / 2);

/** A bell curve that adds up to 1. */
export const gaussianWeights = (size: number, sigma: Tensor): Tensor =>
  op("Softmax", [mul(op("Square", [div(offsetsIn(size), sigma)]), -0.5)]);
