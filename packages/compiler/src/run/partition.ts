/** Cuts an inlined graph into straight-line segments, and the nodes that run between them. */

import type { DType } from "@tfn/core";
import {
  argTypes,
  type Graph,
  GraphBuilder,
  isObject,
  isShapeOp,
  isStateful,
  type Node,
  opDefOf,
  type Step,
  type ValueId,
} from "@tfn/core/internal";
import { decisiveValues, valueEdges } from "./decisive.ts";

export interface SegmentStep extends Step {
  readonly segment: Graph;
  /** The inputs whose elements decide a shape, so that a plan holds for those elements only. */
  readonly decidesShapes: readonly boolean[];
}

export type Part = SegmentStep | Node;

/**
 * Each node gets the earliest stage that it can: even stages run node by node, and each odd stage
 * is one segment. Constants have no stage: they are copied into every segment that uses them.
 */
export function partition(graph: Graph, canPlan: (node: Node) => boolean): Part[] {
  const dtypes: DType[] = graph.inputs.map(({ dtype }) => dtype);
  const stageOf: number[] = graph.inputs.map(() => 0);
  const constants = new Map<ValueId, Node>();
  /** Values that follow from shapes and constants alone, so that planning can work them out. */
  const foldable = new Set<ValueId>();
  const stages: Node[][] = [];
  let lastStateful = 0;

  for (const node of graph.nodes) {
    const outputTypes = argTypes(opDefOf(node.op).outputs, node.attrs);
    const isPlanned = node.op === "Const" ? !isObject(outputTypes[0]) : canPlan(node);
    const isConstant = isPlanned && node.inputs.every((id) => constants.has(id));
    let stage = 0;
    for (const id of node.inputs) {
      // A step outside the segments gets a computed constant from the first segment.
      const constant = constants.get(id);
      stage = Math.max(stage, constant ? Number(constant.op !== "Const") : stageOf[id]);
    }
    if (isPlanned) {
      stage |= 1;
      const waits = (id: ValueId): boolean => stageOf[id] === stage && !foldable.has(id);
      if (valueEdges(node).some((index) => waits(node.inputs[index]))) stage += 2;
    } else {
      stage += stage & 1;
      if (isStateful(node)) stage = lastStateful = Math.max(stage, lastStateful);
    }
    const isFoldable =
      isPlanned && (isShapeOp(node.op) || node.inputs.every((id) => foldable.has(id)));
    node.outputs.forEach((id, port) => {
      dtypes[id] = outputTypes[port];
      stageOf[id] = isConstant ? -1 : stage;
      if (isConstant) constants.set(id, node);
      if (isFoldable) foldable.add(id);
    });
    if (isConstant) continue;
    stages[stage] ??= [];
    stages[stage].push(node);
  }

  /** Values that are read outside the stage that makes them. */
  const exported = new Set(graph.outputs);
  stages.forEach((nodes, stage) => {
    for (const id of nodes.flatMap(({ inputs }) => inputs)) {
      if (constants.has(id) ? stage % 2 === 0 : stageOf[id] !== stage) exported.add(id);
    }
  });
  const looseConstants = [...new Set([...exported].flatMap((id) => constants.get(id) ?? []))];
  stages[0] = [...looseConstants.filter(({ op }) => op === "Const"), ...(stages[0] ?? [])];
  stages[1] = [...looseConstants.filter(({ op }) => op !== "Const"), ...(stages[1] ?? [])];

  const order = new Map(graph.nodes.map((node, index) => [node, index]));
  return stages.flatMap((nodes, stage): Part[] => {
    if (stage % 2 === 0 || nodes.length === 0) return nodes;
    const members = new Set(nodes);
    for (const { inputs } of members) {
      for (const id of inputs) if (constants.has(id)) members.add(constants.get(id) as Node);
    }
    const sorted = [...members].sort((a, b) => (order.get(a) as number) - (order.get(b) as number));
    const outputs = nodes.flatMap((node) => node.outputs).filter((id) => exported.has(id));
    return [extract(graph.name, sorted, outputs, dtypes)];
  });
}

function extract(
  name: string,
  nodes: readonly Node[],
  outputs: readonly ValueId[],
  dtypes: readonly DType[],
): SegmentStep {
  const builder = new GraphBuilder();
  const inputs: ValueId[] = [];
  const inner = new Map<ValueId, ValueId>();
  const innerId = (id: ValueId): ValueId => {
    if (!inner.has(id)) {
      inputs.push(id);
      inner.set(id, builder.input({ dtype: dtypes[id], shape: null }));
    }
    return inner.get(id) as ValueId;
  };
  for (const node of nodes) {
    const results = builder.add({ ...node, inputs: node.inputs.map(innerId) }, node.outputs.length);
    node.outputs.forEach((id, port) => void inner.set(id, results[port]));
  }

  const decisive = decisiveValues(nodes);
  return {
    inputs,
    outputs,
    segment: builder.finish(name, outputs.map(innerId)),
    decidesShapes: inputs.map((id) => decisive.has(id)),
  };
}
