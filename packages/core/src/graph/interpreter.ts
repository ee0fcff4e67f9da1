import { applyOp } from "../dispatch.ts";
import { invalid } from "../errors.ts";
import type { Tensor } from "../tensor.ts";
import type { Graph, ValueId } from "./graph.ts";
import { Frame, lastUses } from "./schedule.ts";

const schedules = new WeakMap<Graph, ValueId[][]>();
let nodeName: string | undefined;

/** The name of the node being interpreted, which a trace passes on to the nodes that it records. */
export const currentNodeName = (): string | undefined => nodeName;

export function checkArguments(graph: Graph, inputs: readonly Tensor[]): void {
  if (
    inputs.length === graph.inputs.length &&
    inputs.every(({ dtype }, index) => dtype === graph.inputs[index].dtype)
  )
    return;
  const list = (values: readonly { dtype: string }[]): string =>
    values.map(({ dtype }) => dtype).join(", ");
  invalid(`function ${graph.name} takes (${list(graph.inputs)}), but got (${list(inputs)}).`);
}

/**
 * Runs a graph one op at a time through the ordinary dispatcher. So under the tracer it is
 * inlined and folded, and under the tape it is differentiated.
 */
export function interpret(graph: Graph, inputs: readonly Tensor[]): Tensor[] {
  checkArguments(graph, inputs);
  const dying = schedules.get(graph) ?? lastUses(graph.nodes, graph.inputs.length, graph.outputs);
  schedules.set(graph, dying);
  const frame = new Frame(inputs);
  const outerName = nodeName;
  try {
    graph.nodes.forEach((node, index) => {
      nodeName = node.name;
      frame.advance(node, applyOp(node.op, frame.get(node.inputs), node.attrs), dying[index]);
    });
    return frame.results(graph.outputs);
  } finally {
    nodeName = outerName;
    frame.dispose();
  }
}
