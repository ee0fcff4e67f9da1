/** Metrics, with Keras's meanings. Each is a few sums for a batch, and a formula over their totals. */
import { sigmoid } from "../api/activations.ts";
import { mul, squaredDifference, sub } from "../api/arithmetic.ts";
import { cast, onesLike } from "../api/creation.ts";
import { equal, greater, less, notEqual } from "../api/logic.ts";
import { matMul } from "../api/products.ts";
import { argMax, mean, sum } from "../api/reductions.ts";
import { broadcastTo, reshape } from "../api/shapes.ts";
import { invalid } from "../errors.ts";
import { op } from "../execute-op.ts";
import type { Tensor } from "../tensor.ts";
import { fitLabels } from "../train/labels.ts";
import { withDefaults } from "../train/options.ts";
import { alongLeadingAxes, findLoss, lossValues, plainName, type ResolvedLoss } from "./losses.ts";
import type { LossFunction, Metric, MetricLike } from "./types.ts";

type Formula = Omit<Metric, "name">;

const asFloat = (x: Tensor): Tensor => cast(x, "float32");
const ratio = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);
const sameShaped = (y: Tensor, p: Tensor): Tensor => fitLabels(asFloat(y), p.shape, p);
const classNumbers = (y: Tensor, p: Tensor): Tensor =>
  fitLabels(cast(y, "int32"), p.shape.slice(0, -1), p);

function weightsFor(values: Tensor, weights: Tensor | undefined): Tensor {
  if (!weights) return onesLike(values);
  if (values.rank === 0)
    invalid("To be weighted or masked, a metric function must give a value for each example.");
  return broadcastTo(alongLeadingAxes(weights, values), values.shape);
}

/** The weighted mean of a value for each example. */
const averaged = (valuesOf: LossFunction, finish = (average: number) => average): Formula => ({
  measure(y, p, weights) {
    const values = asFloat(valuesOf(y, p));
    // One value for a whole batch counts for all its examples.
    const each = values.rank === 0 && !weights ? broadcastTo(values, [y.shape[0]]) : values;
    const shares = weightsFor(each, weights);
    return op("Pack", [[sum(weights ? mul(each, shares) : each), sum(shares)]]);
  },
  result: ([total, weight]) => finish(ratio(total, weight)),
});

const binaryMatches =
  (threshold: number): LossFunction =>
  (y, p) => {
    const matches = asFloat(equal(sameShaped(y, p), asFloat(greater(p, threshold))));
    return matches.rank > 1 ? mean(matches, -1) : matches;
  };
const sparseMatches: LossFunction = (y, p) =>
  equal(classNumbers(y, p), cast(argMax(p, -1), "int32"));
const fromOneHot =
  (matches: LossFunction): LossFunction =>
  (y, p) =>
    matches(argMax(sameShaped(y, p), -1), p);

const inTop =
  (k: number): LossFunction =>
  (y, p) => {
    const chosen = op("OneHot", [classNumbers(y, p), p.shape[p.rank - 1], 1, 0], { T: p.dtype });
    return less(sum(asFloat(greater(p, sum(mul(chosen, p), -1, true))), -1), k);
  };

/** For each threshold the true positives, then the false positives; and last the two classes' totals. */
const confusion =
  (thresholds: readonly number[], fromLogits = false): Formula["measure"] =>
  (y, p, weights) => {
    const scores = asFloat(fromLogits ? sigmoid(p) : p);
    const shares = weightsFor(scores, weights);
    const positive = mul(asFloat(notEqual(sameShaped(y, p), 0)), shares);
    const byClass = reshape(op("Pack", [[positive, sub(shares, positive)]]), [2, -1]);
    const isAbove = asFloat(greater(reshape(scores, [-1, 1]), thresholds));
    return op("ConcatV2", [[reshape(matMul(byClass, isAbove), [-1]), sum(byClass, 1)], 0]);
  };

function areaUnderRoc(count: number, fromLogits: boolean): Formula {
  if (!(Number.isInteger(count) && count > 1))
    invalid(`numThresholds must be a whole number above 1, but is ${count}.`);
  const inner = Array.from({ length: count - 2 }, (_, index) => (index + 1) / (count - 1));
  return {
    measure: confusion([-1e-7, ...inner, 1 + 1e-7], fromLogits),
    result(sums) {
      const [positives, negatives] = sums.subarray(2 * count);
      let area = 0;
      for (let at = 1; at < count; at++)
        area += ((sums[count + at - 1] - sums[count + at]) * (sums[at - 1] + sums[at])) / 2;
      return ratio(area, positives * negatives);
    },
  };
}

/** What "accuracy" means depends on the loss and on the shapes. */
const anyMatches =
  ({ name }: ResolvedLoss, threshold: number): LossFunction =>
  (y, p) => {
    if (p.rank < 2 || p.shape.at(-1) === 1 || /^(binary|sigmoid)/.test(name))
      return binaryMatches(threshold)(y, p);
    return (y.size === p.size ? fromOneHot(sparseMatches) : sparseMatches)(y, p);
  };

type Maker = (options: object, loss: ResolvedLoss) => Formula;

function builtInMetrics(): Record<string, Maker> {
  const takesLogits = ({ name, options }: ResolvedLoss): boolean =>
    Boolean(options.fromLogits) || name.endsWith("CrossEntropy");
  const maker =
    <Options extends object>(
      defaults: (loss: ResolvedLoss) => Options,
      make: (options: Options, loss: ResolvedLoss) => Formula,
    ): Maker =>
    (options, loss) =>
      make(withDefaults("The metric", options, defaults(loss)), loss);
  const plain = (formula: Formula): Maker =>
    maker(
      () => ({}),
      () => formula,
    );
  const cutting = (make: (threshold: number, loss: ResolvedLoss) => Formula): Maker =>
    maker(
      (loss) => ({ threshold: takesLogits(loss) ? 0 : 0.5 }),
      ({ threshold }, loss) => make(threshold, loss),
    );
  const counting = (result: Formula["result"]): Maker =>
    cutting((threshold) => ({ measure: confusion([threshold]), result }));
  const top = (matches: (k: number) => LossFunction): Maker =>
    maker(
      () => ({ k: 5 }),
      ({ k }) => averaged(matches(k)),
    );
  const accuracy = cutting((threshold, loss) => averaged(anyMatches(loss, threshold)));
  const rootMeanSquaredError = plain(
    averaged((y, p) => squaredDifference(sameShaped(y, p), asFloat(p)), Math.sqrt),
  );
  return {
    accuracy,
    acc: accuracy,
    binaryAccuracy: cutting((threshold) => averaged(binaryMatches(threshold))),
    categoricalAccuracy: plain(averaged(fromOneHot(sparseMatches))),
    sparseCategoricalAccuracy: plain(averaged(sparseMatches)),
    topKCategoricalAccuracy: top((k) => fromOneHot(inTop(k))),
    sparseTopKCategoricalAccuracy: top(inTop),
    precision: counting(([hits, falseAlarms]) => ratio(hits, hits + falseAlarms)),
    recall: counting(([hits, , positives]) => ratio(hits, positives)),
    f1Score: counting(([hits, falseAlarms, positives]) =>
      ratio(2 * hits, hits + falseAlarms + positives),
    ),
    auc: maker(
      (loss) => ({ numThresholds: 200, fromLogits: takesLogits(loss) }),
      ({ numThresholds, fromLogits }) => areaUnderRoc(numThresholds, fromLogits),
    ),
    rootMeanSquaredError,
    rmse: rootMeanSquaredError,
  };
}

/** `loss` is that of the output which the metric measures. */
export function resolveMetric(given: MetricLike, loss: ResolvedLoss): Metric {
  if (typeof given === "object" && typeof given?.measure === "function") return given as Metric;
  const { name, ...options } =
    Object(given) === given
      ? { ...(given as object), name: (given as Metric).name }
      : { name: `${given}` };
  const makers = Object.entries(builtInMetrics());
  const make =
    typeof given !== "function" && makers.find(([key]) => plainName(key) === plainName(name));
  if (make) return { name, ...make[1](options, loss) };
  const asLoss =
    findLoss(given as string) ??
    invalid(
      `There is no metric ${JSON.stringify(name)}. Use a loss's name, or one of ${makers.map(([key]) => key).join(", ")}.`,
    );
  // As a loss, similarity is negated.
  const sign = asLoss.name === "cosineSimilarity" ? -1 : 1;
  const formula = averaged(
    (y, p) => lossValues(asLoss, y, p),
    (average) => sign * average,
  );
  return { name: name || "metric", ...formula };
}
