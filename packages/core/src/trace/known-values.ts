/** What a trace can know of values before the graph runs. */
import { fromValues } from "../dispatch/create.ts";
import { isSymbolic } from "../dispatch/symbolic.ts";
import { isStateful } from "../registry/effects.ts";
import type { Graph } from "../registry/graph.ts";
import type { Call } from "../rules/rule.ts";
import type { Tensor } from "../tensor/tensor.ts";

export const isShapeOp = (op: string): boolean =>
  op === "Shape" || op === "ShapeN" || op === "Size" || op === "Rank";

export function foldShape({ op, outputs }: Call, inputs: readonly Tensor[]): Tensor[] | undefined {
  if (
    !isShapeOp(op) ||
    inputs.some(({ spec }) => (op === "Rank" ? !spec.ranked : spec.size === -1))
  )
    return undefined;
  return inputs.map(({ shape, size }, port) => {
    const values = op === "Size" ? size : op === "Rank" ? shape.length : shape;
    return fromValues(values, undefined, outputs[port].dtype);
  });
}

/** Which of a graph's values are known, given which of its inputs are. */
function knownOutputs(graph: Graph, knownInputs: readonly boolean[]): boolean[] {
  const known = [...knownInputs];
  for (const node of graph.nodes) {
    const isKnown =
      isShapeOp(node.op) || (!isStateful(node) && node.inputs.every((id) => known[id]));
    for (const id of node.outputs) known[id] = isKnown;
  }
  return graph.outputs.map((id) => known[id]);
}

export function hasKnownTripCount(cond: Graph, body: Graph, inputs: readonly Tensor[]): boolean {
  let known = inputs.map((input) => !isSymbolic(input) && input.storage.isReadable);
  for (;;) {
    const next = knownOutputs(body, known).map((isKnown, index) => isKnown && known[index]);
    if (next.every((isKnown, index) => isKnown === known[index]))
      return knownOutputs(cond, known)[0];
    known = next;
  }
}
