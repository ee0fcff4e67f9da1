/**
 * The names that `compile` takes. Every model brings this file with it, so it holds none of the
 * code that they name.
 */
import { checkOptions, invalid, refuseName } from "@tfn/core/internal";
import { LOSS_OPTIONS, type LossName } from "../train/loss-options.ts";

const OPTIMIZERS = ["sgd", "adam", "adamw", "rmsprop", "adagrad", "nadam", "lion"] as const;

/** Null stands for a default that depends on the output. */
const CUTTING = { threshold: null as number | null };
const CLASSES = { numClasses: null as number | null, ignoreClass: null as number | null };

export const METRIC_OPTIONS = {
  accuracy: CUTTING,
  auc: { curve: "ROC", numThresholds: 200, fromLogits: null as boolean | null },
  binaryAccuracy: CUTTING,
  binaryIoU: { ...CUTTING, targetClassIds: [0, 1] },
  categoricalAccuracy: {},
  f1Score: { ...CUTTING, average: null as string | null },
  iou: { ...CLASSES, targetClassIds: null as number[] | null },
  meanIoU: CLASSES,
  precision: CUTTING,
  r2Score: { classAggregation: "uniform_average" as string | null },
  recall: CUTTING,
  rootMeanSquaredError: {},
  sparseCategoricalAccuracy: {},
  sparseTopKCategoricalAccuracy: { k: 5 },
  topKCategoricalAccuracy: { k: 5 },
};

export type MetricName = keyof typeof METRIC_OPTIONS;

const OTHER_LOSS_NAMES: Readonly<Record<string, LossName>> = {
  mse: "meanSquaredError",
  mae: "meanAbsoluteError",
  mape: "meanAbsolutePercentageError",
  msle: "meanSquaredLogarithmicError",
  kld: "klDivergence",
  kullbackLeiblerDivergence: "klDivergence",
  bce: "binaryCrossentropy",
  huberLoss: "huber",
  cosineProximity: "cosineSimilarity",
};

const OTHER_METRIC_NAMES: Readonly<Record<string, MetricName | LossName>> = {
  acc: "accuracy",
  r2: "r2Score",
  rmse: "rootMeanSquaredError",
  logCoshError: "logCosh",
  ...OTHER_LOSS_NAMES,
};

/** Keras and TF.js spell the same names differently. */
const plain = (name: unknown): string => String(name).replaceAll("_", "").toLowerCase();

const findName = <Name extends string>(
  kind: string,
  given: unknown,
  names: readonly Name[],
): Name => names.find((name) => plain(name) === plain(given)) ?? refuseName(kind, given, names);

export interface Named<Name> {
  readonly name: Name;
  /** Only those that were given. */
  readonly options: Readonly<Record<string, unknown>>;
}

/** `given` is a name, or `{ name, ...options }`. */
function lookUp<Name extends string>(
  kind: string,
  given: unknown,
  known: Readonly<Record<Name, object>>,
  otherNames: Readonly<Record<string, NoInfer<Name>>>,
): Named<Name> {
  const { name: wanted, ...options } = Object(given) === given ? (given as never) : { name: given };
  if (typeof wanted !== "string")
    invalid(`A ${kind} is a name, { name, ...options } or a function.`);
  const found = findName(kind, wanted, Object.keys({ ...known, ...otherNames }));
  const name = otherNames[found] ?? (found as Name);
  return { name, options: checkOptions(name, options, known[name]) };
}

export const lossNamed = (given: unknown): Named<LossName> =>
  lookUp("loss", given, LOSS_OPTIONS, OTHER_LOSS_NAMES);

/** Every loss is a metric too. A `label` is only its name in the logs. */
export const metricNamed = (given: unknown): Named<MetricName | LossName> => {
  const { label: _, ...unlabelled } =
    Object(given) === given ? (given as never) : { label: "", name: given };
  return lookUp("metric", unlabelled, { ...METRIC_OPTIONS, ...LOSS_OPTIONS }, OTHER_METRIC_NAMES);
};

export const optimizerNamed = (given: unknown): (typeof OPTIMIZERS)[number] =>
  findName("optimizer", given, OPTIMIZERS);
