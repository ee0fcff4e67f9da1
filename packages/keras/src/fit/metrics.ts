/** Finds the metric that `compile` names. The built-in ones have Keras's meanings. */
import {
  add,
  argMax,
  broadcastTo,
  cast,
  div,
  equal,
  greater,
  inTopK,
  mean,
  mul,
  onesLike,
  reshape,
  squaredDifference,
  sum,
  type Tensor,
  zeros,
} from "@tfn/core";
import { callUserCode, invalid, isLess, op, sameSize, sizeOf } from "@tfn/core/internal";
import { differs, type Writer } from "../layers/differences.ts";
import type { AddedMetric } from "../layers/kind.ts";
import { fitLabels } from "../train/labels.ts";
import { withDefaults } from "../train/options.ts";
import { isOwnMetric } from "./check-compile.ts";
import { areaUnder, f1Score, precision, recall } from "./confusion.ts";
import {
  asFloat,
  type Formula,
  type Measured,
  ratio,
  sameShaped,
  thresholdFor,
  weightsFor,
} from "./formula.ts";
import { lossValues, product, type ResolvedLoss, resolveLoss, unignored } from "./losses.ts";
import { METRIC_OPTIONS, type MetricName, metricNamed } from "./names.ts";
import { binaryOverlap, intersectionOverUnion } from "./overlap.ts";
import { r2Score } from "./r2.ts";
import type { MetricLike } from "./types.ts";

type ValuesOf = (batch: Measured) => Tensor;

/** The weighted sum of a value for each example, or for each of its steps; then the sum of the weights. */
function weightedSums(given: Tensor, { y, weights, writer }: Measured): Tensor {
  const values = asFloat(given);
  // One value for a whole batch counts for all its examples.
  const each = values.rank === 0 && !weights ? broadcastTo(values, [y.shape[0]]) : values;
  const shares = weightsFor(each, weights);
  const sums = op("Pack", [[sum(weights ? mul(each, shares) : each), sum(shares)]]);
  // It matters where batches hold sequences of different lengths.
  const steps = differs(writer, "averagesMetricsOverSteps") ? 1 : sizeOf(each.shape.slice(1));
  return isLess(1, steps) ? div(sums, steps) : sums;
}

export const meanOf = ([total, weight]: Float64Array): number => ratio(total, weight);

/** What `meanOf` needs for one of the metrics that a model's layers add. */
export function addedSums(name: string, added: readonly AddedMetric[]): Tensor {
  const parts = added.filter((each) => each.name === name).map(({ value }) => asFloat(value));
  const sums = parts.map((values) => op("Pack", [[sum(values), sum(onesLike(values))]]));
  return sums.reduce((a, b) => add(a, b), zeros([2]));
}

const averaged = (valuesOf: ValuesOf): Formula => ({
  measure: (batch) => weightedSums(valuesOf(batch), batch),
  result: meanOf,
});

const binaryMatches =
  (threshold: number | null): ValuesOf =>
  (batch) => {
    const isYes = greater(batch.p, thresholdFor(threshold, batch));
    const matches = asFloat(equal(sameShaped(batch), asFloat(isYes)));
    return matches.rank > 1 ? mean(matches, -1) : matches;
  };

const classNumbers = ({ y, p }: Measured): Tensor =>
  fitLabels(cast(y, "int32"), p.shape.slice(0, -1), p);

const sparseMatches: ValuesOf = (batch) =>
  equal(classNumbers(batch), cast(argMax(batch.p, -1), "int32"));

const fromOneHot =
  (matches: ValuesOf): ValuesOf =>
  (batch) =>
    matches({ ...batch, y: argMax(sameShaped(batch), -1) });

function inTop(k: number): ValuesOf {
  if (!(Number.isInteger(k) && k > 0)) invalid(`k must be a whole number above 0, but is ${k}.`);
  return (batch) => {
    const classes = classNumbers(batch);
    const scores = reshape(asFloat(batch.p), [classes.size, -1]);
    return reshape(inTopK(scores, reshape(classes, [-1]), k), classes.shape);
  };
}

/** As in Keras, the shapes decide what "accuracy" means, and not the loss. A threshold makes it binary. */
const anyMatches =
  (threshold: number | null): ValuesOf =>
  (batch) => {
    const { y, p } = batch;
    if (p.rank < 2 || p.shape.at(-1) === 1) return binaryMatches(threshold)(batch);
    if (!sameSize(y.size, p.size)) return sparseMatches(batch);
    return (threshold === null ? fromOneHot(sparseMatches) : binaryMatches(threshold))(batch);
  };

const BUILT_IN: { [Name in MetricName]: (options: (typeof METRIC_OPTIONS)[Name]) => Formula } = {
  accuracy: ({ threshold }) => averaged(anyMatches(threshold)),
  auc: ({ curve, numThresholds, fromLogits }) => areaUnder(curve, numThresholds, fromLogits),
  binaryAccuracy: ({ threshold }) => averaged(binaryMatches(threshold)),
  binaryIoU: ({ threshold, targetClassIds }) => binaryOverlap(threshold, targetClassIds),
  categoricalAccuracy: () => averaged(fromOneHot(sparseMatches)),
  f1Score: ({ threshold, average }) => f1Score(threshold, average),
  iou: intersectionOverUnion,
  meanIoU: (options) => intersectionOverUnion({ ...options, targetClassIds: null }),
  precision: ({ threshold }) => precision(threshold),
  r2Score: ({ classAggregation }) => r2Score(classAggregation),
  recall: ({ threshold }) => recall(threshold),
  rootMeanSquaredError: () => ({
    ...averaged((batch) => squaredDifference(sameShaped(batch), asFloat(batch.p))),
    result: (sums) => Math.sqrt(meanOf(sums)),
  }),
  sparseCategoricalAccuracy: () => averaged(sparseMatches),
  sparseTopKCategoricalAccuracy: ({ k }) => averaged(inTop(k)),
  topKCategoricalAccuracy: ({ k }) => averaged(fromOneHot(inTop(k))),
};

const isBuiltIn = (name: string): name is MetricName => Object.hasOwn(BUILT_IN, name);

const builtIn = <Name extends MetricName>(name: Name, options: object): Formula =>
  BUILT_IN[name](withDefaults(name, options, METRIC_OPTIONS[name]));

const ofLoss = (loss: ResolvedLoss): Formula => ({
  measure(batch) {
    const values = lossValues(loss, batch);
    const weights = product(batch.weights, unignored(loss, batch.y, values));
    return weightedSums(values, { ...batch, weights });
  },
  // As a loss, similarity is negated.
  result: (sums) => (loss.name === "cosineSimilarity" ? -meanOf(sums) : meanOf(sums)),
});

/** `writer` is that of the model's file. */
export function resolveMetric(given: MetricLike, writer: Writer): Formula {
  if (isOwnMetric(given))
    return {
      measure: ({ y, p, weights }) => callUserCode(given.measure.bind(given), y, p, weights),
      result: (sums) => given.result(sums),
    };
  if (typeof given === "function") return ofLoss(resolveLoss(given, writer));
  const { name, options } = metricNamed(given);
  return isBuiltIn(name)
    ? builtIn(name, options)
    : ofLoss(resolveLoss({ name, ...options }, writer));
}
