/** Spreads `compile`'s options over a model's outputs, and names the figures as Keras does. */
import { didYouMean, invalid } from "@tfn/core/internal";
import { listNames, type TensorInfo } from "@tfn/models/internal";
import { differs } from "../layers/differences.ts";
import { isByOutput } from "./check-compile.ts";
import type { Formula } from "./formula.ts";
import { withListedNames, writerOf } from "./inputs.ts";
import { type ResolvedLoss, resolveLoss } from "./losses.ts";
import { resolveMetric } from "./metrics.ts";
import { asLayers } from "./setup.ts";
import type { CompileOptions, Loss, MetricLike, Model } from "./types.ts";

/** An output that has a loss or metrics, and so needs labels. */
export interface Head {
  readonly name: string;
  /** What its figures' names start with, if the model has other outputs. */
  readonly logName: string;
  readonly info: TensorInfo;
  readonly loss: ResolvedLoss | undefined;
  readonly weight: number;
  readonly metrics: readonly { label: string; metric: Formula; isWeighted: boolean }[];
}

function perOutput<T>(
  model: Model,
  option: string,
  given: unknown,
  names: readonly string[],
): (T | undefined)[] {
  if (Array.isArray(given)) {
    if (given.length === names.length) return given;
    invalid(`${option} lists ${given.length} values, but the outputs are ${listNames(names)}.`);
  }
  if (!isByOutput(model, given)) return names.map(() => given as T);
  const named = withListedNames(model, "outputs", given) as Record<string, T>;
  const unknown = Object.keys(named).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, names);
    invalid(`${option} names "${unknown}", but the outputs are ${listNames(names)}.${hint}`);
  }
  return names.map((name) => (Object.hasOwn(named, name) ? named[name] : undefined));
}

/** Keras 2 names an output after its layer, even if it has a key. */
function logNamesOf(model: Model, names: readonly string[]): readonly string[] {
  if (!differs(writerOf(model), "logsByLayerNames")) return names;
  const layerNames = asLayers(model)?.outputs.map(({ layer }) => layer.name) ?? [];
  return new Set(layerNames).size === names.length ? layerNames : names;
}

/** What `compile` was told for each output. */
export function perOutputOptions(model: Model, names: readonly string[], options: CompileOptions) {
  const losses = perOutput<Loss | null>(model, "loss", options.loss, names);
  const weights = perOutput<number>(model, "lossWeights", options.lossWeights, names);
  const metricsIn = (option: "metrics" | "weightedMetrics"): MetricLike[][] => {
    const given = options[option];
    const isPerOutput = Array.isArray(given) ? given.some(Array.isArray) : isByOutput(model, given);
    const lists = isPerOutput
      ? perOutput(model, option, given, names)
      : losses.map((loss) => loss && given);
    return lists.map((list) => [list ?? []].flat() as MetricLike[]);
  };
  const [plain, weighted] = [metricsIn("metrics"), metricsIn("weightedMetrics")];
  return names.map((_, at) => ({
    loss: losses[at],
    weight: weights[at] ?? 1,
    metrics: plain[at],
    weightedMetrics: weighted[at],
  }));
}

export function headsOf(
  model: Model,
  outputs: Readonly<Record<string, TensorInfo>>,
  options: CompileOptions,
): Head[] {
  const [names, writer] = [Object.keys(outputs), writerOf(model)];
  const logNames = logNamesOf(model, names);
  const told = perOutputOptions(model, names, options);
  const [labels, unweighted] = [new Set(["loss"]), new Set<string>()];
  const labelFor = (output: string, given: MetricLike, isWeighted: boolean): string => {
    const prefix = names.length > 1 ? `${output}_` : "";
    const name =
      (typeof given === "string" ? given : ((given as { label?: string }).label ?? given.name)) ||
      "metric";
    const isTaken = isWeighted && unweighted.has(prefix + name);
    if (!isWeighted) unweighted.add(prefix + name);
    const stem = prefix + (isTaken ? `weighted_${name}` : name);
    let label = stem;
    for (let count = 1; labels.has(label); count++) label = `${stem}_${count}`;
    labels.add(label);
    return label;
  };
  const heads = names.map((name, index): Head => {
    const { weight, ...own } = told[index];
    if (!Number.isFinite(weight)) invalid(`The loss weight of "${name}" is ${weight}.`);
    const metrics = [false, true].flatMap((isWeighted) =>
      (isWeighted ? own.weightedMetrics : own.metrics).map((given) => ({
        label: labelFor(logNames[index], given, isWeighted),
        metric: resolveMetric(given, writer),
        isWeighted,
      })),
    );
    const loss = own.loss ? resolveLoss(own.loss, writer) : undefined;
    return { name, logName: logNames[index], info: outputs[name], loss, weight, metrics };
  });
  if (!heads.some(({ loss }) => loss) && !asLayers(model)?.addsLoss && !options.trainStep)
    invalid("No output has a loss.");
  return heads.filter(({ loss, metrics }) => loss || metrics.length > 0);
}
