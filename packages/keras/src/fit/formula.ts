/** What the metrics share. Each is a few sums for a batch, and a formula over their totals. */
import { broadcastTo, cast, onesLike, type Tensor } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import type { Writer } from "../layers/differences.ts";
import { fitLabels } from "../train/labels.ts";
import { alongLeadingAxes, type Outcome } from "./losses.ts";

export interface Measured extends Outcome {
  /** They belong to the labels' leading axes. */
  readonly weights: Tensor | undefined;
  /** Whether `p` holds logits. */
  readonly isLogits: boolean;
  /** That of the model's file. */
  readonly writer: Writer;
}

export interface Formula {
  measure(batch: Measured): Tensor;
  result(sums: Float64Array): number | number[];
}

export const asFloat = (x: Tensor): Tensor => cast(x, "float32");
export const ratio = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);
export const sameShaped = ({ y, p }: Outcome): Tensor => fitLabels(asFloat(y), p.shape, p);

/** Even odds, unless a threshold was given. Keras takes 0.5 for logits too. */
export const thresholdFor = (given: number | null, { isLogits }: Measured): number =>
  given ?? (isLogits ? 0 : 0.5);

export function weightsFor(values: Tensor, weights: Tensor | undefined): Tensor {
  if (!weights) return onesLike(values);
  if (values.rank === 0)
    invalid("To be weighted or masked, a metric function must give a value for each example.");
  return broadcastTo(alongLeadingAxes(weights, values), values.shape);
}
