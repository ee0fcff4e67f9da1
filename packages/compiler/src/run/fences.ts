/**
 * Some fusions change the last bits, as by adding two constants first. In an unrolled loop an op
 * has other neighbours, and other constants, than in the loop's body. Fences hide them in both, so
 * that both give the same bits.
 */
import type { Attrs, Graph, ValueId } from "@tfn/core/internal";
import { GraphBuilder, isControlFlow, isGraph, isLoop } from "@tfn/core/internal";
import { LINEAR_OPS } from "../fused/linear-ops.ts";

/** It moves no data, and no fusion looks through it. */
const FENCE = { op: "Bitcast", name: "fence", attrs: { T: "float32", type: "float32" } };

/** Fences what goes into a loop, what each turn hands on, and the products and convolutions inside. */
export function withFences(graph: Graph, isInLoop = false, isBody = false): Graph {
  const builder = new GraphBuilder();
  const ids = graph.inputs.map((type) => builder.input(type));
  const fenced = (id: ValueId): ValueId => builder.add({ ...FENCE, inputs: [id] }, 1)[0];
  for (const node of graph.nodes) {
    const loops = isLoop(node.op);
    const inner = (value: unknown, key: string): unknown =>
      isGraph(value) ? withFences(value, isInLoop || loops, key === "body") : value;
    const entries = isControlFlow(node.op) && Object.entries(node.attrs);
    const attrs = entries
      ? (Object.fromEntries(entries.map(([key, value]) => [key, inner(value, key)])) as Attrs)
      : node.attrs;
    const body = loops ? (node.attrs.body as Graph) : undefined;
    const inputs = node.inputs.map((id, at) =>
      body && changes(body, at) ? fenced(ids[id]) : ids[id],
    );
    const isProduct = isInLoop && LINEAR_OPS.has(node.op) && attrs.T === "float32";
    builder.add({ ...node, attrs, inputs }, node.outputs.length).forEach((id, port) => {
      ids[node.outputs[port]] = isProduct ? fenced(id) : id;
    });
  }
  const outputs = graph.outputs.map((id, at) =>
    isBody && changes(graph, at) ? fenced(ids[id]) : ids[id],
  );
  return builder.finish(graph.name, outputs);
}

const changes = ({ inputs, outputs }: Graph, at: number): boolean =>
  inputs[at]?.dtype === "float32" && outputs[at] !== at;
