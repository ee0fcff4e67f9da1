import { applyOp } from "../dispatch/dispatch.ts";
import { activeTrace } from "../dispatch/symbolic.ts";
import type { Graph, Node, ValueId } from "../registry/graph.ts";
import { invalid } from "../support/errors.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";
import { Frame, lastUses } from "./schedule.ts";

const schedules = new WeakMap<Graph, ValueId[][]>();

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

/** A trace names what it records after the node. */
export function applyNode({ op, name, attrs }: Node, inputs: readonly Tensor[]): Tensor[] {
  if (op === "Const") return [fromHost(attrs.value as HostTensor)];
  const trace = activeTrace();
  return trace ? trace.naming(name, () => applyOp(op, inputs, attrs)) : applyOp(op, inputs, attrs);
}

const NODES_PER_STEP = 64;

/** `interpret`, for a caller that wants to pause along the way. */
export function* interpretInSteps(
  graph: Graph,
  inputs: readonly Tensor[],
): Generator<void, Tensor[], void> {
  checkArguments(graph, inputs);
  const dying = schedules.get(graph) ?? lastUses(graph.nodes, graph.inputs.length, graph.outputs);
  schedules.set(graph, dying);
  const frame = new Frame(inputs);
  try {
    for (let index = 0; index < graph.nodes.length; index++) {
      const node = graph.nodes[index];
      frame.advance(node, applyNode(node, frame.get(node.inputs)), dying[index]);
      if ((index + 1) % NODES_PER_STEP === 0) yield;
    }
    return frame.results(graph.outputs);
  } finally {
    frame.dispose();
  }
}

/**
 * Runs a graph one op at a time through the ordinary dispatcher. So under the tracer it is
 * inlined and folded, and under the tape it is differentiated.
 */
export function interpret(graph: Graph, inputs: readonly Tensor[]): Tensor[] {
  const steps = interpretInSteps(graph, inputs);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
