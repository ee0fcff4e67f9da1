/**
 * `tfn.losses`, with Keras's meanings. Each takes the labels, then the predictions, gives one value
 * for each example by reducing the last axis, and then reduces those as `reduction` says.
 *
 * @module
 */
import {
  abs,
  add,
  all,
  clipByValue,
  div,
  equal,
  lessEqual,
  log,
  log1p,
  logicalOr,
  max,
  maximum,
  mul,
  sinh,
  softplus,
  square,
  squaredDifference,
  sub,
  sum,
  type Tensor,
  type TensorLike,
  where,
} from "@tfn/core";
import { checkLabelValues, type LossOptions } from "./labels.ts";
import { checkProbabilities, EPSILON, lastMean, loss, negatedCosine } from "./loss-frame.ts";
import { checkRange } from "./options.ts";

export {
  binaryCrossentropy,
  type CrossentropyOptions,
  categoricalCrossentropy,
  type SparseCrossentropyOptions,
  sigmoidCrossEntropy,
  softmaxCrossEntropy,
  sparseCategoricalCrossentropy,
} from "./crossentropy.ts";
export { ctc } from "./ctc.ts";
export {
  type BinaryFocalOptions,
  binaryFocalCrossentropy,
  categoricalFocalCrossentropy,
  type DiceOptions,
  dice,
  type FocalOptions,
} from "./segmentation.ts";
export type { LossOptions };

/** The options of `huber`. */
export interface HuberOptions extends LossOptions {
  /** The size of error at which the loss turns from quadratic to linear. 1 by default. */
  readonly delta?: number;
}

/**
 * The mean of (label - prediction)².
 *
 * @example
 * tfn.losses.meanSquaredError([[1, 2]], [[2, 5]]); // 5
 */
export const meanSquaredError = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("meanSquaredError", labels, predictions, options, (y, p) =>
    lastMean(squaredDifference(p, y)),
  );

/**
 * The mean of |label - prediction|.
 *
 * @example
 * tfn.losses.meanAbsoluteError([[1], [2]], [[2], [5]], { reduction: "none" }); // [1, 3]
 */
export const meanAbsoluteError = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("meanAbsoluteError", labels, predictions, options, (y, p) => lastMean(abs(sub(p, y))));

/**
 * The mean error as a percentage of the label.
 *
 * @example
 * tfn.losses.meanAbsolutePercentageError([[4]], [[5]]); // 25
 */
export const meanAbsolutePercentageError = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("meanAbsolutePercentageError", labels, predictions, options, (y, p) =>
    mul(lastMean(div(abs(sub(p, y)), maximum(abs(y), EPSILON))), 100),
  );

/**
 * The mean of (log(1 + label) - log(1 + prediction))².
 *
 * @example
 * tfn.losses.meanSquaredLogarithmicError([[1]], [[3]]); // 0.4805
 */
export const meanSquaredLogarithmicError = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("meanSquaredLogarithmicError", labels, predictions, options, (y, p) =>
    lastMean(squaredDifference(log1p(maximum(p, EPSILON)), log1p(maximum(y, EPSILON)))),
  );

/**
 * Half the squared error for small errors, and linear for large ones.
 *
 * @example
 * tfn.losses.huber([[0, 0]], [[1, 3]]); // 1.5
 */
export const huber = (
  labels: TensorLike,
  predictions: TensorLike,
  options: HuberOptions = {},
): Tensor =>
  loss("huber", labels, predictions, options, (y, p, { delta }) => {
    checkRange("above 0", { delta });
    const size = abs(sub(p, y));
    return lastMean(
      where(lessEqual(size, delta), mul(square(size), 0.5), mul(sub(size, delta / 2), delta)),
    );
  });

/**
 * The mean of log(cosh(prediction - label)).
 *
 * @example
 * tfn.losses.logCosh([[0]], [[1]]); // 0.4338
 */
export const logCosh = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("logCosh", labels, predictions, options, (y, p) => {
    const error = sub(p, y);
    const size = abs(error);
    // The first form would overflow for large errors, and the second cancels for small ones.
    const ifSmall = log1p(mul(square(sinh(mul(clipByValue(error, -1, 1), 0.5))), 2));
    const ifLarge = sub(add(size, softplus(mul(size, -2))), Math.LN2);
    return lastMean(where(lessEqual(size, 1), ifSmall, ifLarge));
  });

function margin(y: Tensor, p: Tensor): Tensor {
  checkLabelValues(y, { low: -1, high: 1 }, "-1 or 1, or else 0 or 1");
  const isBinary = all(logicalOr(equal(y, 0), equal(y, 1)));
  return maximum(sub(1, mul(where(isBinary, sub(mul(y, 2), 1), y), p)), 0);
}

/**
 * The mean of max(1 - label × prediction, 0). Labels of 0 and 1 are taken as -1 and 1.
 *
 * @example
 * tfn.losses.hinge([[0, 1]], [[0.5, 2]]); // 0.75
 */
export const hinge = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor => loss("hinge", labels, predictions, options, (y, p) => lastMean(margin(y, p)));

/**
 * Like `hinge`, with each term squared.
 *
 * @example
 * tfn.losses.squaredHinge([[-1, 1]], [[1, 2]]); // 2
 */
export const squaredHinge = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("squaredHinge", labels, predictions, options, (y, p) => lastMean(square(margin(y, p))));

/**
 * By how much the right class fails to beat the best other class by 1. Labels are one-hot.
 *
 * @example
 * tfn.losses.categoricalHinge([[0, 1]], [[0.3, 0.7]]); // 0.6
 */
export const categoricalHinge = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("categoricalHinge", labels, predictions, options, (y, p) => {
    checkProbabilities(y);
    return maximum(add(sub(max(mul(sub(1, y), p), -1), sum(mul(y, p), -1)), 1), 0);
  });

/**
 * The mean of prediction - label × log(prediction), for counts.
 *
 * @example
 * tfn.losses.poisson([[2]], [[1]]); // 1
 */
export const poisson = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("poisson", labels, predictions, options, (y, p) =>
    lastMean(sub(p, mul(y, log(add(p, EPSILON))))),
  );

/**
 * The sum of label × log(label ÷ prediction), for two distributions.
 *
 * @example
 * tfn.losses.klDivergence([[1, 0]], [[0.5, 0.5]]); // 0.6931
 */
export const klDivergence = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("klDivergence", labels, predictions, options, (y, p) => {
    checkProbabilities(y);
    const [target, guess] = [y, p].map((x) => clipByValue(x, EPSILON, 1));
    return sum(mul(target, log(div(target, guess))), -1);
  });

/**
 * Minus the cosine of the angle between label and prediction, so -1 is best.
 *
 * @example
 * tfn.losses.cosineSimilarity([[1, 0]], [[3, 4]]); // -0.6
 */
export const cosineSimilarity = (
  labels: TensorLike,
  predictions: TensorLike,
  options: LossOptions = {},
): Tensor =>
  loss("cosineSimilarity", labels, predictions, options, (y, p) => negatedCosine(y, p, EPSILON));
