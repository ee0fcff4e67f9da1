/** The metrics that count true and false positives. */
import {
  abs,
  clipByValue,
  equal,
  greater,
  logicalAnd,
  matMul,
  max,
  mul,
  notEqual,
  reshape,
  sigmoid,
  sub,
  sum,
  type Tensor,
} from "@tfn/core";
import { invalid, op, refuseName } from "@tfn/core/internal";
import { EPSILON } from "../train/loss-frame.ts";
import {
  asFloat,
  type Formula,
  type Measured,
  ratio,
  sameShaped,
  thresholdFor,
  weightsFor,
} from "./formula.ts";

/** For each threshold the true positives, then the false positives; and last the two classes' totals. */
function confusion(batch: Measured, scores: Tensor, thresholds: readonly number[]): Tensor {
  const shares = weightsFor(scores, batch.weights);
  const positive = mul(asFloat(notEqual(sameShaped(batch), 0)), shares);
  const byClass = reshape(op("Pack", [[positive, sub(shares, positive)]]), [2, -1]);
  const isAbove = asFloat(greater(reshape(scores, [-1, 1]), thresholds));
  return op("ConcatV2", [[reshape(matMul(byClass, isAbove), [-1]), sum(byClass, 1)], 0]);
}

const confusionAt =
  (threshold: number | null): Formula["measure"] =>
  (batch) =>
    confusion(batch, asFloat(batch.p), [thresholdFor(threshold, batch)]);

export const precision = (threshold: number | null): Formula => ({
  measure: confusionAt(threshold),
  result: ([hits, falseAlarms]) => ratio(hits, hits + falseAlarms),
});

export const recall = (threshold: number | null): Formula => ({
  measure: confusionAt(threshold),
  result: ([hits, , positives]) => ratio(hits, positives),
});

/** Of the sums that `confusion` gives for `count` thresholds. */
const AREAS: Readonly<Record<string, (sums: Float64Array, count: number) => number>> = {
  ROC(sums, count) {
    const [positives, negatives] = sums.subarray(2 * count);
    let area = 0;
    for (let at = 1; at < count; at++)
      area += ((sums[count + at - 1] - sums[count + at]) * (sums[at - 1] + sums[at])) / 2;
    return ratio(area, positives * negatives);
  },
  // Between two thresholds, the true positives grow in a straight line with the predicted ones. Precision does not.
  PR(sums, count) {
    let area = 0;
    for (let at = 1; at < count; at++) {
      const [more, fewer] = [at - 1, at].map((place) => sums[place] + sums[count + place]);
      const gained = sums[at - 1] - sums[at];
      const slope = ratio(gained, more - fewer);
      area +=
        slope * (gained + (fewer > 0 ? (sums[at] - slope * fewer) * Math.log(more / fewer) : 0));
    }
    return ratio(area, sums[2 * count]);
  },
};

export function areaUnder(curve: string, count: number, fromLogits: boolean | null): Formula {
  if (!Object.hasOwn(AREAS, curve)) refuseName("curve", curve, Object.keys(AREAS));
  if (!(Number.isInteger(count) && count > 1))
    invalid(`numThresholds must be a whole number above 1, but is ${count}.`);
  const inner = Array.from({ length: count - 2 }, (_, index) => (index + 1) / (count - 1));
  return {
    measure(batch) {
      const p = asFloat(batch.p);
      const scores = (fromLogits ?? batch.isLogits) ? sigmoid(p) : clipByValue(p, 0, 1);
      return confusion(batch, scores, [-EPSILON, ...inner, 1 + EPSILON]);
    },
    result: (sums) => AREAS[curve](sums, count),
  };
}

/** As in Keras, a row of scores that are all nearer to 0 than this predicts no class. */
const LEAST_SCORE = 1e-9;

/** Without a threshold, each row's best class. A lone class would always be the best, so it has one. */
function predictedClasses(scores: Tensor, threshold: number | null, batch: Measured): Tensor {
  if (threshold !== null || scores.shape[1] === 1)
    return greater(scores, thresholdFor(threshold, batch));
  return logicalAnd(equal(scores, max(scores, -1, true)), greater(abs(scores), LEAST_SCORE));
}

const total = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
const AVERAGES = ["micro", "macro", "weighted"];

/** Without an `average`, it gives each class's score. */
export function f1Score(threshold: number | null, average: string | null): Formula {
  if (average !== null && !AVERAGES.includes(average)) refuseName("average", average, AVERAGES);
  return {
    // For each class the true positives, then the predicted ones, then the actual ones.
    measure(batch) {
      const p = asFloat(batch.p);
      const rows = (x: Tensor): Tensor => reshape(x, [-1, p.rank > 1 ? p.shape[p.rank - 1] : 1]);
      const shares = rows(weightsFor(p, batch.weights));
      const predicted = asFloat(predictedClasses(rows(p), threshold, batch));
      const actual = mul(rows(sameShaped(batch)), shares);
      return sum(op("Pack", [[mul(predicted, actual), mul(predicted, shares), actual]]), 1);
    },
    result(sums) {
      const classes = sums.length / 3;
      const [hits, predicted, actual] = [0, 1, 2].map((part) => [
        ...sums.subarray(part * classes, (part + 1) * classes),
      ]);
      if (average === "micro") return ratio(2 * total(hits), total(predicted) + total(actual));
      const scores = hits.map((count, at) => ratio(2 * count, predicted[at] + actual[at]));
      if (average === "weighted")
        return ratio(total(scores.map((score, at) => score * actual[at])), total(actual));
      return average === "macro" || classes === 1 ? total(scores) / classes : scores;
    },
  };
}
