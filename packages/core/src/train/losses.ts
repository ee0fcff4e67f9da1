/**
 * `tfn.losses`, with Keras's meanings. Each takes the labels, then the predictions, gives one value
 * for each example by reducing the last axis, and then reduces those as `reduction` says.
 *
 * @module
 */
import { l2Normalize, relu, softplus } from "../api/activations.ts";
import { add, clipByValue, div, maximum, mul, squaredDifference, sub } from "../api/arithmetic.ts";
import { cast } from "../api/creation.ts";
import { equal, lessEqual, logicalOr, notEqual, where } from "../api/logic.ts";
import { abs, log, log1p, neg, square } from "../api/math.ts";
import { compose } from "../api/operands.ts";
import { all, max, mean, sum } from "../api/reductions.ts";
import { reshape } from "../api/shapes.ts";
import type { TensorLike } from "../create.ts";
import { isFloat, isHalf } from "../dtype.ts";
import { invalid } from "../errors.ts";
import { op } from "../execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { sizeOf } from "../shape.ts";
import { isSoftmaxOutput } from "../softmax-outputs.ts";
import { Tensor } from "../tensor.ts";
import { checkLabelValues, fitLabels, type LossOptions, reduceLosses } from "./labels.ts";
import { checkRange, withDefaults } from "./options.ts";

export type { LossOptions };

/** For cross-entropies whose labels are probabilities. */
export interface CrossentropyOptions extends LossOptions {
  /** The predictions are logits, not probabilities. This is the more accurate way. */
  readonly fromLogits?: boolean;
  /** Moves the labels this fraction of the way towards a uniform distribution. */
  readonly labelSmoothing?: number;
}

/** For a cross-entropy whose labels are class numbers. */
export interface SparseCrossentropyOptions extends LossOptions {
  readonly fromLogits?: boolean;
  /** A label, such as padding, whose examples do not count. */
  readonly ignoreClass?: number | null;
}

/** The options of `huber`. */
export interface HuberOptions extends LossOptions {
  /** The size of error at which the loss turns from quadratic to linear. 1 by default. */
  readonly delta?: number;
}

const EPSILON = 1e-7;

/** Half precision cannot hold `EPSILON`, nor the sum over a batch. */
function asPredictions(predictions: Tensor): Tensor {
  if (!isFloat(predictions.dtype))
    invalid(`the predictions must be floats, but are ${predictions.dtype}. The labels come first.`);
  return isHalf(predictions.dtype) ? cast(predictions, "float32") : predictions;
}

const optionsOf = <Own extends object>(given: LossOptions, own: Own): LossOptions & Own =>
  withDefaults(
    "it",
    given instanceof Tensor ? invalid("give weights as { sampleWeight }.") : given,
    { reduction: "sum_over_batch_size", sampleWeight: null, ...own },
  );

/** The frame of a loss whose labels have the shape of its predictions. */
const loss = <Own extends object>(
  name: string,
  labels: TensorLike,
  predictions: TensorLike,
  given: LossOptions,
  perExample: (y: Tensor, p: Tensor, options: Own) => Tensor,
  own: Own = {} as Own,
): Tensor =>
  compose(name, [predictions], (raw) => {
    const [p, options] = [asPredictions(raw), optionsOf(given, own)];
    const advice =
      name === "categoricalCrossentropy"
        ? " For class numbers, use sparseCategoricalCrossentropy."
        : "";
    const y = fitLabels(cast(labels, p.dtype), p.shape, p, advice);
    return reduceLosses(perExample(y, p, options), options);
  });

const lastMean = (x: Tensor): Tensor => (x.rank === 0 ? x : mean(x, -1));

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
  loss(
    "huber",
    labels,
    predictions,
    options,
    (y, p, { delta }) => {
      checkRange("above 0", { delta });
      const size = abs(sub(p, y));
      return lastMean(
        where(lessEqual(size, delta), mul(square(size), 0.5), mul(sub(size, delta / 2), delta)),
      );
    },
    { delta: 1 },
  );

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
    return lastMean(sub(add(error, softplus(mul(error, -2))), Math.LN2));
  });

function margin(y: Tensor, p: Tensor): Tensor {
  checkLabelValues(y, { low: -1, high: 1 }, "-1 or 1, or else 0 or 1");
  const isBinary = all(logicalOr(equal(y, 0), equal(y, 1)));
  return relu(sub(1, mul(where(isBinary, sub(mul(y, 2), 1), y), p)));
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

const checkProbabilities = (y: Tensor): void =>
  checkLabelValues(y, { low: 0, high: 1 }, "from 0 to 1");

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
    return relu(add(sub(max(mul(sub(1, y), p), -1), sum(mul(y, p), -1)), 1));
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
  loss("cosineSimilarity", labels, predictions, options, (y, p) =>
    neg(sum(mul(l2Normalize(y, -1, EPSILON), l2Normalize(p, -1, EPSILON)), -1)),
  );

function smoothed(y: Tensor, labelSmoothing: number, classes: number): Tensor {
  checkProbabilities(y);
  checkRange("from 0 to 1", { labelSmoothing });
  return labelSmoothing ? add(mul(y, 1 - labelSmoothing), labelSmoothing / classes) : y;
}

const awayFromEdges = (p: Tensor): Tensor => clipByValue(p, EPSILON, 1 - EPSILON);
/** Its reciprocal, which the gradient holds, is still far from float32's limit. */
const LEAST_SOFTMAX = 1e-30;
const logOfClipped = (p: Tensor, source: Tensor): Tensor =>
  log(isSoftmaxOutput(source) ? maximum(p, LEAST_SOFTMAX) : awayFromEdges(p));
const CROSSENTROPY = { fromLogits: false, labelSmoothing: 0 };

/**
 * Cross-entropy for independent yes-or-no labels.
 *
 * @example
 * tfn.losses.binaryCrossentropy([1, 0], [[0.5], [0.5]]); // 0.6931
 */
export const binaryCrossentropy = (
  labels: TensorLike,
  predictions: TensorLike,
  options: CrossentropyOptions = {},
): Tensor =>
  loss(
    "binaryCrossentropy",
    labels,
    predictions,
    options,
    (given, p, { fromLogits, labelSmoothing }) => {
      const y = smoothed(given, labelSmoothing, 2);
      const clipped = fromLogits ? p : awayFromEdges(p);
      const [ifYes, ifNo] = fromLogits
        ? [softplus(neg(p)), softplus(p)]
        : [neg(log(clipped)), neg(log(sub(1, clipped)))];
      return lastMean(add(mul(y, ifYes), mul(sub(1, y), ifNo)));
    },
    CROSSENTROPY,
  );

function classesOf(p: Tensor): number {
  const classes = checkRank("the predictions", p, 1, Infinity)[p.rank - 1];
  return classes === 1
    ? invalid(
        "the predictions have one class, so the loss would always be 0. Use binaryCrossentropy.",
      )
    : classes;
}

/** The fused ops take a matrix of logits. */
function fused(name: string, logits: Tensor, labels: Tensor): Tensor {
  if (logits.rank === 2) return op(name, [logits, labels]);
  const outer = logits.shape.slice(0, -1);
  const flat = (x: Tensor): Tensor => reshape(x, [sizeOf(outer), ...x.shape.slice(outer.length)]);
  return reshape(op(name, [flat(logits), flat(labels)]), outer);
}

/**
 * Cross-entropy for labels that are one-hot, or distributions, along the last axis.
 *
 * @example
 * tfn.losses.categoricalCrossentropy([[0, 1]], [[0.75, 0.25]]); // 1.3863
 */
export const categoricalCrossentropy = (
  labels: TensorLike,
  predictions: TensorLike,
  options: CrossentropyOptions = {},
): Tensor =>
  loss(
    "categoricalCrossentropy",
    labels,
    predictions,
    options,
    (given, p, { fromLogits, labelSmoothing }) => {
      const y = smoothed(given, labelSmoothing, classesOf(p));
      if (fromLogits) return fused("SoftmaxCrossEntropyWithLogits", p, y);
      return neg(sum(mul(y, logOfClipped(div(p, sum(p, -1, true)), p)), -1));
    },
    CROSSENTROPY,
  );

/**
 * Cross-entropy for labels that are class numbers.
 *
 * @example
 * tfn.losses.sparseCategoricalCrossentropy([1], [[0, 0]], { fromLogits: true }); // 0.6931
 */
export const sparseCategoricalCrossentropy = (
  labels: TensorLike,
  predictions: TensorLike,
  given: SparseCrossentropyOptions = {},
): Tensor =>
  compose("sparseCategoricalCrossentropy", [predictions], (raw) => {
    const options = optionsOf(given, { fromLogits: false, ignoreClass: null as number | null });
    const [p, { fromLogits, ignoreClass }] = [asPredictions(raw), options];
    const classes = classesOf(p);
    const advice = " For one-hot labels, use categoricalCrossentropy.";
    const fitted = fitLabels(
      labels instanceof Tensor ? labels : cast(labels, "float64"),
      p.shape.slice(0, -1),
      p,
      advice,
    );
    checkLabelValues(
      fitted,
      { low: 0, high: classes - 1, isWhole: true, ignored: ignoreClass },
      `whole numbers from 0 to ${classes - 1}, for ${classes} classes`,
    );
    const y = fitted.dtype === "int64" ? fitted : cast(fitted, "int32");
    const counts = ignoreClass === null ? undefined : notEqual(y, ignoreClass);
    const losses = fused(
      "SparseSoftmaxCrossEntropyWithLogits",
      fromLogits ? p : logOfClipped(p, p),
      counts ? where(counts, y, 0) : y,
    );
    return reduceLosses(losses, options, counts && cast(counts, p.dtype));
  });

/**
 * `categoricalCrossentropy` of logits, by its name in TF.js.
 *
 * @example
 * tfn.losses.softmaxCrossEntropy([[0, 1]], [[0, 0]]); // 0.6931
 */
export const softmaxCrossEntropy = (
  labels: TensorLike,
  logits: TensorLike,
  options: Omit<CrossentropyOptions, "fromLogits"> = {},
): Tensor => categoricalCrossentropy(labels, logits, { ...options, fromLogits: true });

/**
 * `binaryCrossentropy` of logits, by its name in TF.js.
 *
 * @example
 * tfn.losses.sigmoidCrossEntropy([[1]], [[0]]); // 0.6931
 */
export const sigmoidCrossEntropy = (
  labels: TensorLike,
  logits: TensorLike,
  options: Omit<CrossentropyOptions, "fromLogits"> = {},
): Tensor => binaryCrossentropy(labels, logits, { ...options, fromLogits: true });
