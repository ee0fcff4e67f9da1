/** What `compile` can refuse before it knows the data. */
import {
  checkOptions,
  checkType,
  invalid,
  isPlainObject,
  type OptionNames,
} from "@tfn/core/internal";
import { lossNamed, metricNamed, optimizerNamed } from "./names.ts";
import { asLayers } from "./setup.ts";
import type { CompileOptions, Metric, Model } from "./types.ts";

const COMPILE_OPTIONS: OptionNames<CompileOptions> = {
  optimizer: true,
  loss: true,
  lossWeights: true,
  metrics: true,
  weightedMetrics: true,
  runEagerly: true,
  signature: true,
  trainStep: true,
  testStep: true,
};

export const isOwnMetric = (given: unknown): given is Metric =>
  typeof (given as Metric | null)?.measure === "function" &&
  typeof (given as Metric).result === "function";

/** Tells `{ output: loss }` from `{ name, ...options }`. */
export function isByOutput(model: Model, given: unknown): given is Record<string, unknown> {
  if (!isPlainObject(given) || isOwnMetric(given)) return false;
  if (!("name" in given)) return true;
  const layers = asLayers(model);
  if (layers && !layers.wiring) return false;
  return Object.values(model.signatures).some(({ outputs }) => "name" in outputs);
}

/** The losses or metrics in an option that are given by name. */
const namedIn = (model: Model, given: unknown): unknown[] =>
  (isByOutput(model, given) ? Object.values(given) : [given])
    .flat(2)
    .filter((item) => item != null && typeof item !== "function" && !isOwnMetric(item));

export function checkCompile(model: Model, options: CompileOptions | undefined): void {
  const { optimizer, loss, metrics, weightedMetrics, trainStep, testStep } =
    checkOptions("compile", options, COMPILE_OPTIONS) ?? {};
  for (const [name, step] of Object.entries({ trainStep, testStep }))
    if (step !== undefined) checkType(name, step, "function");
  if (!loss && !trainStep && !asLayers(model)?.addsLoss)
    invalid('compile needs a loss, as in { optimizer: "adam", loss: "mse" }.');
  if (typeof optimizer === "string") optimizerNamed(optimizer);
  else if (optimizer !== undefined && !optimizer?.slotsOf)
    invalid("optimizer must come from tfn.train, or be the name of one there.");
  namedIn(model, loss).forEach(lossNamed);
  [metrics, weightedMetrics].flatMap((given) => namedIn(model, given)).forEach(metricNamed);
}
