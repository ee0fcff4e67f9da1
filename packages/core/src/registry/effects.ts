import { COUNTED_LOOP } from "./counted-loop.ts";
import { type Graph, type Node, subgraphsOf } from "./graph.ts";
import { opDefIfAny } from "./lookup.ts";
import { hasTrait } from "./traits.ts";

type Use = Pick<Node, "op" | "attrs">;

export const isControlFlow = (op: string): boolean =>
  hasTrait(op, "controlFlow") || op === COUNTED_LOOP;
export const isCall = (op: string): boolean => hasTrait(op, "call");
export const isLoop = (op: string): boolean => hasTrait(op, "loop");

function searchBodies(test: (node: Use) => boolean): (node: Use) => boolean {
  const results = new WeakMap<Graph, boolean>();
  const inGraph = (graph: Graph): boolean => {
    if (!results.has(graph)) results.set(graph, graph.nodes.some(inNode));
    return results.get(graph) as boolean;
  };
  const inNode = (node: Use): boolean =>
    isControlFlow(node.op) ? subgraphsOf(node.attrs).some(inGraph) : test(node);
  return inNode;
}

/** Reads or writes state, so it keeps its order among such nodes and is never folded or merged. */
export const isStateful: (node: Use) => boolean = searchBodies(({ op }) => {
  const def = opDefIfAny(op);
  // The registry does not mark the ops that change state through a reference.
  return !def || def.isStateful || def.inputs.some(({ isRef }) => isRef);
});

/** Must run even if its results are unused. */
export const hasEffects: (node: Use) => boolean = searchBodies(
  (node) => isStateful(node) && !hasTrait(node.op, "onlyReads"),
);
