/**
 * Some fused ops round otherwise than their parts. So an unrolled graph has its loops' bits only if
 * passes find the same in it as in each segment. Fences stand where the segments begin.
 */

import type { DType } from "@tfn/core";
import {
  type Attrs,
  argTypes,
  type Graph,
  GraphBuilder,
  isControlFlow,
  isFloat,
  isGraph,
  isShapeOp,
  type Node,
  opDefOf,
  type ValueId,
} from "@tfn/core/internal";
import { fenceFor } from "../ir/fence.ts";
import { partition } from "./partition.ts";

type CanPlan = (node: Node) => boolean;

const fenced = (builder: GraphBuilder, id: ValueId, dtype: DType): ValueId =>
  builder.add({ ...fenceFor(dtype), inputs: [id] }, 1)[0];

/**
 * Integers pass unfenced, because unrolling needs to know counters. What a segment makes of them
 * is fenced where it first becomes a float.
 */
function addSegment(builder: GraphBuilder, segment: Graph, args: readonly ValueId[]): ValueId[] {
  const ids: ValueId[] = [];
  const unfenced = new Set<ValueId>();
  const define = (id: ValueId, value: ValueId, dtype: DType, comesFromOutside: boolean): void => {
    ids[id] = comesFromOutside && isFloat(dtype) ? fenced(builder, value, dtype) : value;
    if (comesFromOutside && !isFloat(dtype)) unfenced.add(id);
  };
  segment.inputs.forEach(({ dtype }, id) => void define(id, args[id], dtype, true));
  for (const node of segment.nodes) {
    const dtypes = argTypes(opDefOf(node.op).outputs, node.attrs);
    const comesFromOutside = !isShapeOp(node.op) && node.inputs.some((id) => unfenced.has(id));
    const results = builder.add(
      { ...node, inputs: node.inputs.map((id) => ids[id]) },
      dtypes.length,
    );
    node.outputs.forEach(
      (id, port) => void define(id, results[port], dtypes[port], comesFromOutside),
    );
  }
  return segment.outputs.map((id) => ids[id]);
}

function withFencedBodies({ op, attrs }: Node, canPlan: CanPlan): Attrs {
  if (!isControlFlow(op)) return attrs;
  const rewrite = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(rewrite);
    return isGraph(value) ? withFences(value, canPlan) : value;
  };
  return Object.fromEntries(
    Object.entries(attrs).map(([name, value]) => [name, rewrite(value)]),
  ) as Attrs;
}

export function withFences(graph: Graph, canPlan: CanPlan): Graph {
  const builder = new GraphBuilder();
  const ids = graph.inputs.map((type) => builder.input(type));
  for (const part of partition(graph, canPlan)) {
    const inputs = part.inputs.map((id) => ids[id]);
    const results =
      "segment" in part
        ? addSegment(builder, part.segment, inputs)
        : builder.add(
            { ...part, inputs, attrs: withFencedBodies(part, canPlan) },
            part.outputs.length,
          );
    part.outputs.forEach((id, port) => {
      ids[id] = results[port];
    });
  }
  return builder.finish(
    graph.name,
    graph.outputs.map((id) => ids[id]),
  );
}
