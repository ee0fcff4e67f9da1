import { invalid } from "../errors.ts";
import { listNames } from "../model/inputs.ts";
import type { TensorInfo } from "../model/model.ts";
import { isPlainObject } from "../nesting.ts";
import { type ResolvedLoss, resolveLoss } from "./losses.ts";
import { resolveMetric } from "./metrics.ts";
import type { CompileOptions, Loss, Metric, MetricLike } from "./types.ts";

/** An output that has a loss. */
export interface Head {
  readonly name: string;
  readonly info: TensorInfo;
  readonly loss: ResolvedLoss;
  readonly weight: number;
  readonly metrics: readonly { label: string; metric: Metric; isWeighted: boolean }[];
}

/** Spreads an option over the outputs. */
function perOutput<T>(option: string, given: unknown, names: readonly string[]): (T | undefined)[] {
  if (Array.isArray(given)) {
    if (given.length === names.length) return given;
    invalid(`${option} lists ${given.length} values, but the outputs are ${listNames(names)}.`);
  }
  const isOneLoss = isPlainObject(given) && "name" in given && !names.includes("name");
  if (!isPlainObject(given) || isOneLoss) return names.map(() => given as T);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined)
    invalid(`${option} names "${unknown}", but the outputs are ${listNames(names)}.`);
  return names.map((name) => (Object.hasOwn(given, name) ? (given[name] as T) : undefined));
}

export function headsOf(
  outputs: Readonly<Record<string, TensorInfo>>,
  options: CompileOptions,
): Head[] {
  const names = Object.keys(outputs);
  const losses = perOutput<Loss | null>("loss", options.loss, names);
  const weights = perOutput<number>("lossWeights", options.lossWeights, names);
  const lists = (["metrics", "weightedMetrics"] as const).map((option) => {
    const given = options[option];
    return Array.isArray(given) ? names.map(() => given) : perOutput(option, given, names);
  });
  const labels = new Set(["loss"]);
  const heads = names.flatMap((name, index): Head[] => {
    if (!losses[index]) return [];
    const loss = resolveLoss(losses[index]);
    const weight = weights[index] ?? 1;
    if (!Number.isFinite(weight)) invalid(`The loss weight of "${name}" is ${weight}.`);
    const metrics = lists.flatMap((list, isWeighted) =>
      ([list[index] ?? []].flat() as MetricLike[]).map((given) => {
        const metric = resolveMetric(given, loss);
        let stem = (losses.filter(Boolean).length > 1 ? `${name}_` : "") + metric.name;
        if (isWeighted && labels.has(stem)) stem = `weighted_${stem}`;
        let label = stem;
        for (let count = 1; labels.has(label); count++) label = `${stem}_${count}`;
        labels.add(label);
        return { label, metric, isWeighted: Boolean(isWeighted) };
      }),
    );
    return [{ name, info: outputs[name], loss, weight, metrics }];
  });
  return heads.length > 0 ? heads : invalid("No output has a loss.");
}
