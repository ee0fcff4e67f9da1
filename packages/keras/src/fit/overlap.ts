/** Intersection over union. */
import {
  argMax,
  cast,
  greaterEqual,
  mul,
  notEqual,
  oneHot,
  reshape,
  stack,
  sum,
  type Tensor,
} from "@tfn/core";
import { invalid, isLess, sameSize } from "@tfn/core/internal";
import { fitLabels } from "../train/labels.ts";
import {
  asFloat,
  type Formula,
  type Measured,
  ratio,
  sameShaped,
  thresholdFor,
  weightsFor,
} from "./formula.ts";

interface Overlap {
  readonly numClasses: number | null;
  readonly targetClassIds: readonly number[] | null;
  readonly ignoreClass: number | null;
}

type Classes = (batch: Measured) => [labels: Tensor, predictions: Tensor, count: number];

function overlapOf(
  classesOf: Classes,
  { targetClassIds, ignoreClass }: Omit<Overlap, "numClasses">,
): Formula {
  return {
    // For each class the true positives, then the predicted ones, then the actual ones.
    measure(batch) {
      const [y, p, count] = classesOf(batch);
      const stray = targetClassIds?.find((id) => !(Number.isInteger(id) && id >= 0 && id < count));
      if (stray !== undefined)
        invalid(`targetClassIds holds ${stray}, but there are ${count} classes.`);
      const weights = weightsFor(asFloat(y), batch.weights);
      const kept = ignoreClass === null ? weights : mul(weights, asFloat(notEqual(y, ignoreClass)));
      const [actual, predicted] = [y, p].map((ids) => oneHot(reshape(ids, [-1]), count));
      // As in Keras, a place with a class that is out of range does not count.
      const shares = mul(
        reshape(kept, [-1, 1]),
        mul(sum(actual, 1, true), sum(predicted, 1, true)),
      );
      return stack(
        [mul(actual, predicted), predicted, actual].map((hot) => sum(mul(hot, shares), 0)),
      );
    },
    result(sums) {
      const count = sums.length / 3;
      const ids = targetClassIds ?? Array.from({ length: count }, (_, id) => id);
      const unionOf = (id: number): number => sums[count + id] + sums[2 * count + id] - sums[id];
      const present = ids.filter((id) => unionOf(id) > 0);
      return ratio(
        present.reduce((total, id) => total + sums[id] / unionOf(id), 0),
        present.length,
      );
    },
  };
}

/** Labels and predictions may each be class numbers, or have a score for each class. */
export const intersectionOverUnion = ({ numClasses, ...rest }: Overlap): Formula =>
  overlapOf(({ y, p }) => {
    const last = p.shape[p.rank - 1];
    const hasScores =
      p.rank > 1 &&
      last > 1 &&
      (numClasses === null || last === numClasses || isLess(y.size, p.size));
    const count =
      numClasses ??
      (hasScores ? last : invalid("IoU needs numClasses. For yes or no, use binaryIoU."));
    const predictions = hasScores ? argMax(p, -1) : cast(p, "int32");
    const labels = hasScores && sameSize(y.size, p.size) ? argMax(y, -1) : cast(y, "int32");
    return [fitLabels(labels, predictions.shape, p), predictions, count];
  }, rest);

export const binaryOverlap = (
  threshold: number | null,
  targetClassIds: readonly number[],
): Formula =>
  overlapOf(
    (batch) => [
      cast(sameShaped(batch), "int32"),
      cast(greaterEqual(batch.p, thresholdFor(threshold, batch)), "int32"),
      2,
    ],
    { targetClassIds, ignoreClass: null },
  );
