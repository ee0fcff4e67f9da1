/** What `compile` was told, as Keras serialises it. */
import { didYouMean, invalid, isPlainObject, unsupported } from "@tfn/core/internal";
import { isOwnMetric } from "../fit/check-compile.ts";
import { perOutputOptions } from "../fit/heads.ts";
import { lossNamed, METRIC_OPTIONS, metricNamed } from "../fit/names.ts";
import type { CompileOptions, Model } from "../fit/types.ts";
import { camelCase, type Schema, snakeCase } from "../layers/options.ts";
import { LOSS_OPTIONS } from "../train/loss-options.ts";
import * as losses from "../train/losses.ts";
import { type JsonObject, mapObject } from "./config.ts";

interface Serialized {
  readonly module?: string | null;
  readonly class_name: string;
  readonly config: unknown;
}

const OPTIONS: Readonly<Record<string, object>> = { ...LOSS_OPTIONS, ...METRIC_OPTIONS };

/** Keras's classes, where they are not our names with a capital. */
const CLASSES: Readonly<Record<string, string>> = {
  auc: "AUC",
  ctc: "CTC",
  iou: "IoU",
  klDivergence: "KLDivergence",
  sigmoidCrossEntropy: "BinaryCrossentropy",
  softmaxCrossEntropy: "CategoricalCrossentropy",
};

/** Keras's further options, with the values at which they change nothing. */
const ASSUMED: Schema = {
  axis: -1,
  summationMethod: "interpolation",
  multiLabel: false,
  numRegressors: 0,
  beta: 1,
};
/** tfn tells these from the shapes. */
const HARMLESS = /^(dtype|sparseY(True|Pred)|fromSortedIds)$/;
/** Keras has no metric of these names, but takes the loss as one. */
const ONLY_LOSSES = /^(ctc|dice|huber|\w+FocalCrossentropy)$/;

const isSerialized = (value: unknown): value is Serialized =>
  isPlainObject(value) && "class_name" in value;

function readNamed(saved: unknown, isMetric: boolean): unknown {
  if (Array.isArray(saved)) return saved.map((item) => readNamed(item, isMetric));
  if (!isPlainObject(saved)) return saved ?? null;
  if (!isSerialized(saved)) return mapObject(saved, String, (item) => readNamed(item, isMetric));
  const { module, class_name: className, config } = saved;
  if (className === "__tuple__") return readNamed((config as JsonObject).value, isMetric);
  const isFunction = className === "function";
  // Keras's class Accuracy counts equal values, unlike its name "accuracy".
  if (className === "Accuracy" || (!isFunction && !/^(tf_)?keras\b/.test(`${module}`)))
    unsupported(`tfn lacks the class ${className}`);
  if (isFunction) return config;
  const {
    name: label,
    thresholds,
    ...given
  } = mapObject(config as Schema, camelCase, (value) =>
    isSerialized(value) ? readNamed(value, isMetric) : value,
  );
  const { name } = (isMetric ? metricNamed : lossNamed)(className.replace(/^OneHot/, ""));
  const options: Record<string, unknown> = {};
  for (const [key, value] of Object.entries({
    ...given,
    threshold: thresholds ?? given.threshold,
  })) {
    const isIdle = value == null || HARMLESS.test(key) || (key === "reduction" && value === "auto");
    if (Object.hasOwn(OPTIONS[name], key) && (!isIdle || key === "classAggregation"))
      options[key] = value;
    else if (!isIdle && ASSUMED[key] !== value)
      unsupported(
        `tfn lacks the option ${snakeCase(key)} of ${className}.${didYouMean(key, Object.keys(OPTIONS[name]))}`,
      );
  }
  if (Array.isArray(options.threshold)) unsupported(`tfn takes one threshold for ${className}`);
  return { name, ...options, ...(isMetric && { label }) };
}

/** These say how Python is to run the steps. */
const IDLE_SETTINGS =
  /^(optimizer|run_eagerly|steps_per_execution|jit_compile|auto_scale_loss|pss_evaluation_shards)$/;

/** All but the optimizer. It throws for what tfn cannot do as Keras would. */
export function readCompileConfig(config: JsonObject): CompileOptions {
  const { loss, loss_weights, metrics, weighted_metrics, ...rest } = config;
  const stray = Object.keys(rest).find((key) => !IDLE_SETTINGS.test(key));
  if (stray) unsupported(`tfn lacks the setting ${stray}`);
  const options = {
    loss: readNamed(loss, false),
    lossWeights: readNamed(loss_weights, false),
    metrics: readNamed(metrics, true),
    weightedMetrics: readNamed(weighted_metrics, true),
  };
  return mapObject(options, String, (value) => value ?? undefined) as CompileOptions;
}

function nameOfFunction(given: unknown): unknown {
  if (typeof given !== "function" && !isOwnMetric(given)) return given;
  return Object.entries(losses).find(([, each]) => each === given)?.[0];
}

/** Keras is told whether IoU's predictions are class numbers. `columns` is the output's last size. */
function forOverlap(name: string, options: Schema, columns: number, isOneHot: boolean): Schema {
  if (name !== "iou" && name !== "meanIoU") return options;
  const { numClasses = columns, targetClassIds } = options as {
    numClasses?: number;
    targetClassIds?: number[];
  };
  const sparse = { sparseYTrue: !isOneHot, sparseYPred: columns !== numClasses };
  const all = Array.from({ length: numClasses }, (_, id) => id);
  return {
    ...options,
    numClasses,
    ...sparse,
    ...(name === "iou" && { targetClassIds: targetClassIds ?? all }),
  };
}

interface Place {
  readonly isMetric: boolean;
  readonly columns: number;
  readonly isOneHot: boolean;
}

/** Undefined for a function of the user's. */
function writeNamed(item: unknown, { isMetric, columns, isOneHot }: Place): unknown {
  const given = nameOfFunction(item);
  if (given === undefined) return undefined;
  const { name, options } = (isMetric ? metricNamed : lossNamed)(given);
  const { label = (given as { name?: string }).name ?? given } = given as { label?: string };
  const { threshold, sampleWeight, reduction, ...rest } = options;
  if (name === "accuracy" && threshold == null) return label === "acc" ? label : "accuracy";
  if (sampleWeight != null) invalid("a loss has weights of its own");
  const own =
    name === "accuracy" ? "binaryAccuracy" : name === "logCosh" && isMetric ? "logCoshError" : name;
  const isLossClass = !isMetric || ONLY_LOSSES.test(name);
  const config = {
    ...forOverlap(name, rest, columns, isOneHot),
    ...(isMetric && { name: label }),
    ...(isLossClass && reduction !== undefined && { reduction }),
    ...(/CrossEntropy$/.test(name) && { fromLogits: true }),
    ...(threshold != null && {
      [/^(precision|recall)$/.test(name) ? "thresholds" : "threshold"]: threshold,
    }),
  };
  return {
    module: isLossClass ? "keras.losses" : "keras.metrics",
    class_name: CLASSES[own] ?? own[0].toUpperCase() + own.slice(1),
    config: mapObject(config, snakeCase, (value) => value),
    registered_name: null,
  };
}

/** All but the optimizer. It leaves out metrics that are functions, and throws for such a loss. */
export function writeCompileConfig(
  model: Model,
  options: CompileOptions,
  order: readonly string[],
  isByName: boolean,
): JsonObject {
  if (options.trainStep || options.testStep) invalid("it has steps of its own");
  const { outputs } = model.signatures.serving_default;
  const byOutput = perOutputOptions(model, Object.keys(outputs), options);
  const written = order.map((name) => {
    const { loss, weight, metrics, weightedMetrics } = byOutput[Object.keys(outputs).indexOf(name)];
    const isOneHot =
      loss != null &&
      /^(categorical|softmax)/.test(
        lossNamed(nameOfFunction(loss) ?? invalid("its loss is a function")).name,
      );
    const place = { columns: outputs[name].shape?.at(-1) ?? 1, isOneHot };
    const list = (items: readonly unknown[]): unknown[] =>
      items.flatMap((item) => writeNamed(item, { ...place, isMetric: true }) ?? []);
    return {
      loss: loss == null ? null : writeNamed(loss, { ...place, isMetric: false }),
      weight,
      metrics: list(metrics),
      weighted: list(weightedMetrics),
    };
  });
  const gather = (values: unknown[]): unknown => {
    if (values.flat().every((value) => value == null)) return null;
    if (isByName) return Object.fromEntries(order.map((name, at) => [name, values[at]]));
    return values.length > 1 ? values : values[0];
  };
  return {
    loss: gather(written.map(({ loss }) => loss)),
    loss_weights: written.every(({ weight }) => weight === 1)
      ? null
      : gather(written.map(({ weight }) => weight)),
    metrics: gather(written.map(({ metrics }) => metrics)),
    weighted_metrics: gather(written.map(({ weighted }) => weighted)),
  } as JsonObject;
}
