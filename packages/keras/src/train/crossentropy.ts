/**
 * The cross-entropies of `tfn.losses`. Their formulas are exported apart from the checks of the
 * labels' values, for `fit`, which checks those before a step so that the step need not.
 */
import {
  add,
  cast,
  clipByValue,
  div,
  log,
  mul,
  neg,
  notEqual,
  reshape,
  softplus,
  sub,
  sum,
  Tensor,
  type TensorLike,
  where,
} from "@tfn/core";
import { checkRank, compose, invalid, op, sizeOf } from "@tfn/core/internal";
import { checkLabelValues, fitLabels, type LossOptions, reduceLosses } from "./labels.ts";
import {
  asPredictions,
  checkProbabilities,
  EPSILON,
  lastMean,
  loss,
  optionsOf,
} from "./loss-frame.ts";
import { LOSS_OPTIONS, type LossName } from "./loss-options.ts";
import { checkRange, withDefaults } from "./options.ts";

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

type Settings = { readonly fromLogits: boolean; readonly labelSmoothing: number };

export function smoothed(y: Tensor, labelSmoothing: number, classes: number): Tensor {
  checkRange("from 0 to 1", { labelSmoothing });
  return labelSmoothing ? add(mul(y, 1 - labelSmoothing), labelSmoothing / classes) : y;
}

const awayFromEdges = (p: Tensor): Tensor => clipByValue(p, EPSILON, 1 - EPSILON);

/** Each label's binary cross-entropy. `padding` is added to probabilities once they are clipped. */
export function yesOrNoTerms(y: Tensor, p: Tensor, fromLogits: boolean, padding = 0): Tensor {
  const clipped = fromLogits ? p : awayFromEdges(p);
  const [ifYes, ifNo] = fromLogits
    ? [softplus(neg(p)), softplus(p)]
    : [neg(log(padding ? add(clipped, padding) : clipped)), neg(log(sub(1 + padding, clipped)))];
  return add(mul(y, ifYes), mul(sub(1, y), ifNo));
}

/** Each example's. */
export const yesOrNoLosses = (
  labels: Tensor,
  p: Tensor,
  { fromLogits, labelSmoothing }: Settings,
  padding = 0,
): Tensor => lastMean(yesOrNoTerms(smoothed(labels, labelSmoothing, 2), p, fromLogits, padding));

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
  loss("binaryCrossentropy", labels, predictions, options, (y, p, own) =>
    yesOrNoLosses(checkProbabilities(y), p, own),
  );

export function classesOf(p: Tensor): number {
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

export function oneHotLosses(
  labels: Tensor,
  p: Tensor,
  { fromLogits, labelSmoothing }: Settings,
): Tensor {
  const y = smoothed(labels, labelSmoothing, classesOf(p));
  if (fromLogits) return fused("SoftmaxCrossEntropyWithLogits", p, y);
  return neg(sum(mul(y, log(awayFromEdges(div(p, sum(p, -1, true))))), -1));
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
  loss("categoricalCrossentropy", labels, predictions, options, (y, p, own) =>
    oneHotLosses(checkProbabilities(y), p, own),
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
  options: SparseCrossentropyOptions = {},
): Tensor => classNumberLoss(labels, predictions, options, checkLabelValues);

export const classNumberLoss = (
  labels: TensorLike,
  predictions: TensorLike,
  given: SparseCrossentropyOptions,
  checkValues?: typeof checkLabelValues,
): Tensor =>
  compose("sparseCategoricalCrossentropy", [predictions], (raw) => {
    const options = optionsOf("sparseCategoricalCrossentropy", given);
    const [p, { fromLogits, ignoreClass }] = [asPredictions(raw), options];
    const classes = classesOf(p);
    const advice = " For one-hot labels, use categoricalCrossentropy.";
    const fitted = fitLabels(
      labels instanceof Tensor ? labels : cast(labels, "float64"),
      p.shape.slice(0, -1),
      p,
      advice,
    );
    checkValues?.(
      fitted,
      { low: 0, high: classes - 1, isWhole: true, ignored: ignoreClass },
      `whole numbers from 0 to ${classes - 1}, for ${classes} classes`,
    );
    const y = fitted.dtype === "int64" ? fitted : cast(fitted, "int32");
    const counts = ignoreClass === null ? undefined : notEqual(y, ignoreClass);
    const losses = fused(
      "SparseSoftmaxCrossEntropyWithLogits",
      fromLogits ? p : log(awayFromEdges(p)),
      counts ? where(counts, y, 0) : y,
    );
    return reduceLosses(losses, options, counts && cast(counts, p.dtype));
  });

const ofLogits = (name: LossName, options: LossOptions): CrossentropyOptions => ({
  ...withDefaults(name, options, LOSS_OPTIONS[name]),
  fromLogits: true,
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
): Tensor => categoricalCrossentropy(labels, logits, ofLogits("softmaxCrossEntropy", options));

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
): Tensor => binaryCrossentropy(labels, logits, ofLogits("sigmoidCrossEntropy", options));
