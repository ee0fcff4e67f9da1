/** What the importers of graph formats give, and the engines take. */

import { TfnError, type VariableOptions } from "@tfn/core";
import {
  type Backend,
  type Graph,
  type HostTensor,
  inlineInSteps,
  isLoop,
  subgraphsOf,
  type Work,
} from "@tfn/core/internal";
import type { Signature } from "../model/model.ts";
import type { Engine, ModelInterface } from "./loaded-model.ts";
import { resourceNameOf } from "./resources.ts";

/** A part of a tensor in a checkpoint. `slice` is in RestoreV2's notation, and "" for the whole. */
export interface SavedSlice {
  readonly name: string;
  readonly slice: string;
}

export interface ImportedGraph extends ModelInterface {
  /** The path or URL of its main file. */
  readonly file: string;
  /** The graph from some of a signature's inputs to some of its outputs. Any other input that it needs is a Placeholder node. */
  readonly lower: (
    signature: string,
    inputs: readonly string[],
    outputs: readonly string[],
  ) => Work<Graph>;
  /** The graph that gives the variables and tables their first contents. */
  lowerSetUp(): Work<Graph>;
  readCheckpoint?(slices: readonly SavedSlice[]): Promise<HostTensor[]>;
  /** The constants that hold the paths of the model's own files. */
  readonly assetPaths?: ReadonlySet<HostTensor>;
  /** Reads the asset that the graph knows by this path. */
  readAsset(path: string): Promise<Uint8Array>;
  /** Has `lower` use other values for the file's constants from now on, so that the old ones can go. */
  replaceConstants?(replace: (value: HostTensor) => HostTensor): void;
  describeVariable?(name: string): VariableOptions;
  /** Present if libtensorflow's own loader could read the model. */
  openSession?(backend: Backend): Promise<Engine>;
}

const MAX_INLINED_NODES = 2_000_000;

function inlinedSize(graph: Graph, sizes: Map<Graph, number>): number {
  if (!sizes.has(graph)) {
    let size = graph.nodes.length;
    for (const { op, attrs } of graph.nodes) {
      // A loop's body is gone over twice: first to find what it leaves unchanged.
      for (const body of subgraphsOf(attrs))
        size += inlinedSize(body, sizes) * (isLoop(op) ? 2 : 1);
    }
    sizes.set(graph, size);
  }
  return sizes.get(graph) as number;
}

/** Inlines calls, and moves each variable and table into the loops and branches that use it. */
export function flatten(graph: Graph): Work<Graph> {
  if (inlinedSize(graph, new Map()) > MAX_INLINED_NODES) {
    const message = `with its functions inlined, the graph is past the limit of ${MAX_INLINED_NODES} nodes.`;
    throw new TfnError("RESOURCE_EXHAUSTED", message);
  }
  return inlineInSteps(graph, {
    isConstant: (node) => resourceNameOf(node) !== undefined,
    keepGradientStops: true,
  });
}

/** The inputs that a signature requires, and all its outputs. */
export const usualNamesOf = ({ inputs, outputs }: Signature): [string[], string[]] => [
  Object.keys(inputs).filter((key) => !inputs[key].optional),
  Object.keys(outputs),
];

/** Each signature's graph, between its usual names. */
export function* signatureGraphs(imported: ImportedGraph): Work<Graph[]> {
  const graphs: Graph[] = [];
  for (const [name, signature] of Object.entries(imported.signatures))
    graphs.push(yield* flatten(yield* imported.lower(name, ...usualNamesOf(signature))));
  return graphs;
}
