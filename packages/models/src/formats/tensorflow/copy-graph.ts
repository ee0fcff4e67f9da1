import { atOnce, type Graph, type Node, type Work } from "@tfn/core/internal";
import { Emitter, type Value } from "./emitter.ts";

/** Emits what stands for a node and gives its results, or gives nothing to have it copied. */
export type Substitute = (
  to: Emitter,
  node: Node,
  inputs: readonly Value[],
) => readonly Value[] | undefined;

/** Emits a graph's nodes, on these values for its inputs, and gives its results. */
export function* emitGraph(
  to: Emitter,
  graph: Graph,
  given: readonly Value[],
  substitute: Substitute,
): Work<Value[]> {
  const values = [...given];
  for (const node of graph.nodes) {
    to.name = node.name;
    const inputs = node.inputs.map((id) => values[id]);
    const results = substitute(to, node, inputs) ?? to.add(node.op, inputs, node.attrs);
    // An op that cannot be run stands for all its outputs with one.
    for (const [port, id] of node.outputs.entries()) values[id] = results[port] ?? results[0];
    yield;
  }
  return graph.outputs.map((id) => values[id]);
}

/** Nodes that are no longer needed are left out. */
export function* copyingGraph(graph: Graph, substitute: Substitute): Work<Graph> {
  const to = new Emitter();
  const inputs = graph.inputs.map((type) => to.input(type, type.shape));
  return to.finish(graph.name, yield* emitGraph(to, graph, inputs, substitute));
}

export const copyGraph = (graph: Graph, substitute: Substitute): Graph =>
  atOnce(copyingGraph(graph, substitute));
