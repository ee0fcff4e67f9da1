/** Narrows the weights of graphs. */

import {
  breatheIfDue,
  fromWeight,
  type Graph,
  type HostTensor,
  inSlices,
  NarrowTensor,
  narrowValueOf,
  toHost,
  type Work,
} from "@tfn/core/internal";
import type { Precision } from "../model/model.ts";
import type { GraphEngine } from "../run/graph-engine.ts";
import { flatten, type ImportedGraph } from "../run/imported-graph.ts";
import { nodesIn } from "../run/resources.ts";
import { apart } from "./apart.ts";
import { narrowed } from "./choice.ts";
import { findUses } from "./uses.ts";
import { type Replace, replaceWeights, weightKey } from "./weights.ts";

/** Such a graph has been quantised whole, and its integers only make sense together. */
function roundsItsActivations(graphs: readonly Graph[]): boolean {
  const nodes = nodesIn(graphs);
  return (
    nodes.some(({ op }) => op === "Rint") &&
    nodes.some(({ op, attrs }) => op === "Cast" && /^u?int(8|16)$/.test(`${attrs.DstT}`))
  );
}

const hasIntegers = (weight: HostTensor): boolean =>
  weight instanceof NarrowTensor && weight.levels.dtype !== "float16";

const inShapeOf = (weight: HostTensor, { shape }: HostTensor): HostTensor =>
  weight instanceof NarrowTensor
    ? new NarrowTensor(weight.levels, weight.quantization, shape)
    : { ...weight, shape };

/** What to put for each weight of `graphs`, which have their variables as constants. It holds none of the old ones. */
export function* narrowing(graphs: readonly Graph[], precision: Precision): Work<Replace> {
  const results = new Map<string, HostTensor>();
  const keepsIntegers = roundsItsActivations(graphs);
  for (const [key, { weight, use }] of findUses(graphs)) {
    if (keepsIntegers && hasIntegers(weight)) continue;
    const result = yield* narrowed(weight, use, precision);
    if (result !== weight) results.set(key, result);
  }
  return lookingUp(results);
}

const lookingUp =
  (results: ReadonlyMap<string, HostTensor>): Replace =>
  (weight) => {
    const result = weight.dtype === "float32" && results.get(weightKey(weight));
    return result ? inShapeOf(result, weight) : weight;
  };

const thenApart =
  (replace: Replace): Replace =>
  (weight) =>
    apart(replace(weight));

const replacing =
  (replace: Replace) =>
  (graph: Graph): Graph =>
    replaceWeights(graph, replace);

/** Variables that runs assign are not among the engine's plain ones, so they stay as they are. */
export async function narrowEngine(
  engine: GraphEngine,
  imported: ImportedGraph,
  precision: Precision,
): Promise<void> {
  const graphs: Graph[] = [];
  for (const graph of engine.checked.values()) {
    await breatheIfDue();
    graphs.push(await inSlices(flatten(engine.withValues(graph).graph)));
  }
  await breatheIfDue();
  const narrow = await inSlices(narrowing(graphs, precision));
  const narrowApart = thenApart(narrow);
  for (const variable of engine.variables) {
    await breatheIfDue();
    using value = fromWeight(narrowApart(narrowValueOf(variable) ?? toHost(variable)));
    variable.assign(value);
  }
  imported.replaceConstants?.(narrowApart);
  engine.rewriteGraphs(replacing(imported.replaceConstants ? narrowApart : narrow));
}
