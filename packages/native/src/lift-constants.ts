import type { Graph, HostTensor, Node, ValueId } from "@tfn/core/internal";

/**
 * TensorFlow holds several copies of a function's constants, and a function cannot pass 2 GB.
 * Constants this large are embedding tables and the like, which folding would not help anyway.
 */
const MIN_LIFTED_BYTES = 16 * 2 ** 20;

function isLarge({ op, attrs }: Node): boolean {
  const data = op === "Const" && (attrs.value as HostTensor).data;
  return ArrayBuffer.isView(data) && data.byteLength >= MIN_LIFTED_BYTES;
}

/** Turns a graph's largest constants into inputs, which follow its own. */
export function liftConstants(graph: Graph): { graph: Graph; constants: HostTensor[] } {
  const lifted = graph.nodes.filter(isLarge);
  const constants = lifted.map(({ attrs }) => attrs.value as HostTensor);
  if (lifted.length === 0) return { graph, constants };

  const first = graph.inputs.length;
  const inputIds = new Map(lifted.map(({ outputs }, index) => [outputs[0], first + index]));
  const renumber = (id: ValueId): ValueId =>
    inputIds.get(id) ?? (id < first ? id : id + lifted.length);
  const nodes = graph.nodes
    .filter((node) => !isLarge(node))
    .map((node) => ({
      ...node,
      inputs: node.inputs.map(renumber),
      outputs: node.outputs.map(renumber),
    }));
  const inputs = [...graph.inputs, ...constants.map(({ dtype, shape }) => ({ dtype, shape }))];
  return { graph: { ...graph, inputs, nodes, outputs: graph.outputs.map(renumber) }, constants };
}
