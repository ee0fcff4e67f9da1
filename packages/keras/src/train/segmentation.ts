/** The losses for classes that are far from balanced, as those of a picture's pixels are. */
import {
  type Axes,
  add,
  clipByValue,
  div,
  exp,
  log,
  logSoftmax,
  maximum,
  mul,
  neg,
  pow,
  sigmoid,
  sub,
  sum,
  type Tensor,
  type TensorLike,
} from "@tfn/core";
import { type CrossentropyOptions, classesOf, smoothed, yesOrNoTerms } from "./crossentropy.ts";
import type { LossOptions } from "./labels.ts";
import { checkProbabilities, EPSILON, lastMean, loss } from "./loss-frame.ts";
import { checkRange } from "./options.ts";

/** The options of `dice`. */
export interface DiceOptions extends LossOptions {
  /** The axes to sum over. By default all, the batch's too, which gives one value. */
  readonly axis?: Axes;
}

/** The options of `categoricalFocalCrossentropy`. */
export interface FocalOptions extends CrossentropyOptions {
  /** A weight for all classes, or one for each. 0.25 by default. */
  readonly alpha?: number | readonly number[];
  /** How much less an example counts as it is predicted better. 2 by default. */
  readonly gamma?: number;
}

/** The options of `binaryFocalCrossentropy`. */
export interface BinaryFocalOptions extends FocalOptions {
  readonly alpha?: number;
  /** Weighs yes by `alpha`, and no by 1 - `alpha`. */
  readonly applyClassBalancing?: boolean;
}

/**
 * 1 - 2 Σ(label × prediction) ÷ (Σ label + Σ prediction).
 *
 * @example
 * tfn.losses.dice([[1, 0]], [[0.5, 0.5]]); // 0.5
 */
export const dice = (
  labels: TensorLike,
  predictions: TensorLike,
  options: DiceOptions = {},
): Tensor =>
  loss("dice", labels, predictions, options, (y, p, { axis }) =>
    sub(1, div(mul(sum(mul(y, p), axis), 2), add(add(sum(y, axis), sum(p, axis)), EPSILON))),
  );

/** At a miss of exactly 0 the power would have no gradient, for a `gamma` below 1. */
const LEAST_MISS = 1e-30;

function focus(miss: Tensor, gamma: number): Tensor {
  checkRange("at least 0", { gamma });
  return pow(maximum(miss, LEAST_MISS), gamma);
}

/**
 * `binaryCrossentropy`, times (1 - the right answer's probability)^`gamma`.
 *
 * @example
 * tfn.losses.binaryFocalCrossentropy([[1]], [[0.5]]); // 0.1733
 */
export const binaryFocalCrossentropy = (
  labels: TensorLike,
  predictions: TensorLike,
  options: BinaryFocalOptions = {},
): Tensor =>
  loss("binaryFocalCrossentropy", labels, predictions, options, (given, p, own) => {
    const { fromLogits, labelSmoothing, alpha, gamma, applyClassBalancing } = own;
    const y = smoothed(checkProbabilities(given), labelSmoothing, 2);
    const byLabel = (ifYes: TensorLike, ifNo: TensorLike): Tensor =>
      add(mul(y, ifYes), mul(sub(1, y), ifNo));
    const miss = fromLogits ? byLabel(sigmoid(neg(p)), sigmoid(p)) : byLabel(sub(1, p), p);
    const terms = mul(focus(miss, gamma), yesOrNoTerms(y, p, fromLogits));
    return lastMean(applyClassBalancing ? mul(terms, byLabel(alpha, 1 - alpha)) : terms);
  });

/**
 * `categoricalCrossentropy`, with each class's term times `alpha` × (1 - its probability)^`gamma`.
 *
 * @example
 * tfn.losses.categoricalFocalCrossentropy([[0, 1]], [[0.5, 0.5]]); // 0.0433
 */
export const categoricalFocalCrossentropy = (
  labels: TensorLike,
  predictions: TensorLike,
  options: FocalOptions = {},
): Tensor =>
  loss("categoricalFocalCrossentropy", labels, predictions, options, (given, p, own) => {
    const y = smoothed(checkProbabilities(given), own.labelSmoothing, classesOf(p));
    const logs = own.fromLogits
      ? logSoftmax(p)
      : log(clipByValue(div(p, sum(p, -1, true)), EPSILON, 1 - EPSILON));
    return neg(sum(mul(mul(focus(sub(1, exp(logs)), own.gamma), own.alpha), mul(y, logs)), -1));
  });
