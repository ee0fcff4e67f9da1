import { opDefIfAny } from "../registry/lookup.ts";
import { type Graph, type Node, subgraphsOf } from "./graph.ts";

type Use = Pick<Node, "op" | "attrs">;

/** Ops that only run the functions in their attributes. */
export const isControlFlow = (op: string): boolean => CONTROL_FLOW.has(op);
export const isCall = (op: string): boolean =>
  op === "PartitionedCall" || op === "StatefulPartitionedCall";
export const isLoop = (op: string): boolean => op === "While" || op === "StatelessWhile";

export const CONTROL_FLOW: ReadonlySet<string> = new Set(
  "PartitionedCall StatefulPartitionedCall If StatelessIf Case StatelessCase While StatelessWhile".split(
    " ",
  ),
);

/** Stateful, but nothing is lost if their results are unused and they never run. */
const ONLY_READS =
  /^(VarHandleOp|ReadVariableOp|VarIsInitializedOp|VariableShape|ResourceGather(Nd)?|(Mutable)?HashTable\w*|LookupTable(Find|Size|Export)V2|Random\w+|TruncatedNormal|Multinomial)$/;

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
  (node) => isStateful(node) && !ONLY_READS.test(node.op),
);
