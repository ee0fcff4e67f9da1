/** Checks of a loss's labels, and the reduction of its values. Use inside `tidy`. */
import {
  all,
  broadcastTo,
  cast,
  clipByValue,
  divNoNan,
  equal,
  executeOp,
  expandDims,
  logicalOr,
  max,
  mean,
  mul,
  type Shape,
  squeeze,
  sum,
  type Tensor,
  type TensorLike,
  where,
} from "@tfn/core";
import {
  compatibleShapes,
  formatShape,
  invalid,
  isFloat,
  knownElements,
  numbersOf,
  op,
  sameSize,
} from "@tfn/core/internal";

/** What every loss takes. */
export interface LossOptions {
  /**
   * "sum_over_batch_size", the default, and "mean" divide the weighted sum by the number of values,
   * and "mean_with_sample_weight" by the sum of the weights. "none" gives each example's loss.
   */
  readonly reduction?: "sum_over_batch_size" | "mean" | "mean_with_sample_weight" | "sum" | "none";
  /** A weight for each example, or one for all. */
  readonly sampleWeight?: TensorLike | null;
}

/** Gives labels the `wanted` shape, if adding or dropping a last axis of size 1 does that. */
export function withLastAxisOf(labels: Tensor, wanted: Shape): Tensor | undefined {
  const { shape } = labels;
  if (compatibleShapes(shape, wanted)) return labels;
  if (compatibleShapes([...shape, 1], wanted)) return expandDims(labels, -1);
  return compatibleShapes(shape, [...wanted, 1]) ? squeeze(labels, -1) : undefined;
}

/** Unlike Keras, it never broadcasts: [n] against [n, n] is a mistake. */
export const fitLabels = (
  labels: Tensor,
  wanted: Shape,
  predictions: Tensor,
  advice = "",
): Tensor =>
  withLastAxisOf(labels, wanted) ??
  invalid(
    `the labels have shape ${formatShape(labels.shape)}, but predictions of shape ${formatShape(predictions.shape)} need ${formatShape(wanted)}.${advice}`,
  );

export interface LabelRange {
  readonly low: number;
  readonly high: number;
  readonly isWhole?: boolean;
  /** A label that may lie outside the range. */
  readonly ignored?: number | null | undefined;
}

export function firstBadLabel(
  values: readonly number[],
  { low, high, isWhole, ignored }: LabelRange,
): number {
  const fits = (label: number): boolean =>
    label >= low && label <= high && (!isWhole || Number.isInteger(label));
  return values.findIndex((label) => !fits(label) && label !== ignored);
}

/** Labels that a trace does not know are checked each time that it runs. */
export function checkLabelValues(labels: Tensor, range: LabelRange, wanted: string): void {
  const host = knownElements(labels);
  if (host) {
    const values = numbersOf({ dtype: labels.dtype, host });
    const index = firstBadLabel(values, range);
    if (index >= 0) invalid(`label ${index} is ${values[index]}, but labels must be ${wanted}.`);
    return;
  }
  // The only integers that come here are class numbers, which the loss's kernel checks.
  if (!isFloat(labels.dtype)) return;
  const y = op("StopGradient", [labels]);
  const nearest = clipByValue(range.isWhole ? op("Floor", [y]) : y, range.low, range.high);
  const fits = equal(y, nearest);
  const isValid = range.ignored == null ? fits : logicalOr(fits, equal(y, range.ignored));
  const culprit = max(where(isValid, -Infinity, y));
  executeOp("Assert", [all(isValid), [`labels must be ${wanted}, but one is`, culprit]]);
}

function fitWeights(given: TensorLike, losses: Tensor): Tensor {
  let weights = cast(given, losses.dtype);
  if (weights.rank === losses.rank + 1 && weights.shape.at(-1) === 1)
    weights = squeeze(weights, -1);
  if (
    !weights.shape.every((size, axis) => size === 1 || sameSize(size, losses.shape[axis] ?? -1)) ||
    weights.rank > losses.rank
  ) {
    invalid(
      `sampleWeight has shape ${formatShape(weights.shape)}, but the losses have ${formatShape(losses.shape)}.`,
    );
  }
  // Weights belong to the leading axes.
  while (weights.rank > 0 && weights.rank < losses.rank) weights = expandDims(weights, -1);
  return weights;
}

/** `counted` holds 1 for each value that takes part, and 0 for each that is ignored. */
export function reduceLosses(
  losses: Tensor,
  { reduction = "sum_over_batch_size", sampleWeight }: LossOptions,
  counted?: Tensor,
): Tensor {
  const given = sampleWeight == null ? undefined : fitWeights(sampleWeight, losses);
  const weights = given && counted ? mul(given, counted) : (given ?? counted);
  const weighted = weights ? mul(losses, weights) : losses;
  if (reduction === "none") return weighted;
  if (reduction === "sum") return sum(weighted);
  if (
    reduction !== "sum_over_batch_size" &&
    reduction !== "mean" &&
    reduction !== "mean_with_sample_weight"
  ) {
    invalid(
      `reduction must be "sum_over_batch_size", "mean", "mean_with_sample_weight", "sum" or "none", but is "${reduction}".`,
    );
  }
  const shares = reduction === "mean_with_sample_weight" ? weights : counted;
  if (shares) return divNoNan(sum(weighted), sum(broadcastTo(shares, losses.shape)));
  return weighted.size === 0 ? sum(weighted) : mean(weighted);
}
