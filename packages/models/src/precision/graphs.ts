/** Narrows the weights of graphs. */

import { Variable } from "@tfn/core";
import {
  atOnce,
  breatheIfDue,
  fromWeight,
  type Graph,
  type HostData,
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
import { bindResources, nodesIn } from "../run/resources.ts";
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

export interface Narrowing {
  readonly replace: Replace;
  /** Whether these are the levels of a narrow weight that has been replaced. */
  isSuperseded(levels: HostTensor): boolean;
}

/** It holds none of the old weights. */
const lookingUp = (
  results: ReadonlyMap<string, HostTensor>,
  old: WeakSet<HostData>,
): Narrowing => ({
  replace(weight) {
    const result = weight.dtype === "float32" && results.get(weightKey(weight));
    return result ? inShapeOf(result, weight) : weight;
  },
  isSuperseded: (levels) => levels.dtype !== "float32" && old.has(levels.data),
});

export const AS_THEY_ARE: Narrowing = lookingUp(new Map(), new WeakSet());

/** What to put for each weight of `graphs`, which are inlined and have their variables as constants. */
export function* narrowing(graphs: readonly Graph[], precision: Precision): Work<Narrowing> {
  const results = new Map<string, HostTensor>();
  const old = new WeakSet<HostData>();
  const keepsIntegers = precision !== "float32" && roundsItsActivations(graphs);
  for (const [key, { weight, use }] of findUses(graphs)) {
    if (keepsIntegers && hasIntegers(weight)) continue;
    const result = yield* narrowed(weight, use, precision);
    if (result === weight) continue;
    results.set(key, result);
    if (weight instanceof NarrowTensor) old.add(weight.levels.data);
  }
  return lookingUp(results, old);
}

const thenApart =
  (replace: Replace): Replace =>
  (weight) =>
    apart(replace(weight));

/** `constants` are variables of levels. They go into the graph first, to be replaced with what widens them. */
const replacing =
  (replace: Replace, constants: ReadonlyMap<string, HostTensor>) =>
  (graph: Graph): Graph => {
    const bind = (name: string): HostTensor | undefined => constants.get(name);
    const whole = constants.size > 0 ? atOnce(flatten(bindResources(graph, bind).graph)) : graph;
    return atOnce(replaceWeights(whole, replace));
  };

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
  const { replace, isSuperseded } = await inSlices(narrowing(graphs, precision));
  const replaceApart = thenApart(replace);
  const superseded = new Map<string, HostTensor>();
  for (const [name, variable] of engine.resources) {
    if (!(variable instanceof Variable)) continue;
    await breatheIfDue();
    const held = narrowValueOf(variable) ?? toHost(variable);
    if (isSuperseded(held)) {
      superseded.set(name, held);
      engine.resources.delete(name);
      variable.dispose();
    } else {
      using value = fromWeight(replaceApart(held));
      variable.assign(value);
    }
  }
  imported.replaceConstants?.(replaceApart);
  engine.rewriteGraphs(replacing(imported.replaceConstants ? replaceApart : replace, superseded));
}
