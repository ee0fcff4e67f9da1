/** Computes what depends only on constants, which TF.js would compute on every run. */

import { TfnError, tidy } from "@tfn/core";
import {
  applyOp,
  atOnce,
  eagerly,
  fromHost,
  type Graph,
  type HostTensor,
  hostTensor,
  isControlFlow,
  isHandle,
  isStateful,
  isWorthNarrowing,
  mapFunctions,
  NarrowTensor,
  type Node,
  sizeOf,
  toHost,
  type Work,
  withReadableBackend,
} from "@tfn/core/internal";
import { copyingGraph } from "../../formats/tensorflow/copy-graph.ts";
import { weightsIn } from "../../precision/weights.ts";

/** A result may have this many more elements than the inputs. Larger ones are better made than downloaded. */
const MOST_GROWTH = 256;

const countOf = (values: readonly HostTensor[]): number =>
  values.reduce((count, { shape }) => count + sizeOf(shape), 0);

function compute({ op, attrs }: Node, inputs: readonly HostTensor[]): HostTensor[] | undefined {
  const run = (): HostTensor[] | undefined => {
    const results = applyOp(op, inputs.map(fromHost), attrs);
    const size = results.reduce((sum, result) => sum + result.size, 0);
    const isWanted =
      size <= countOf(inputs) + MOST_GROWTH && !results.some(({ dtype }) => isHandle(dtype));
    return isWanted ? results.map(toHost) : undefined;
  };
  try {
    return eagerly(() => withReadableBackend(() => tidy(run)));
  } catch (error) {
    // It may lie on a branch that is never taken.
    if (error instanceof TfnError) return undefined;
    throw error;
  }
}

export function* folded(graph: Graph): Work<Graph> {
  const weights = weightsIn(graph);
  const users = new Map<number, number>();
  for (const { op, inputs } of graph.nodes)
    if (op !== "Shape") for (const id of inputs) users.set(id, (users.get(id) ?? 0) + 1);

  return yield* copyingGraph(graph, (to, node, inputs) => {
    const { op, attrs } = node;
    if (isControlFlow(op)) {
      const bodies = mapFunctions(attrs, (body) => atOnce(folded(body)));
      return to.add(op, inputs, bodies);
    }
    const shape = op === "Shape" && weights.get(node.inputs[0])?.shape;
    if (shape) return [to.constant(hostTensor(shape, [shape.length], attrs.out_type as "int32"))];
    const values = inputs.map((input) => to.constantOf(input));
    if (inputs.length === 0 || values.includes(undefined) || isStateful(node)) return undefined;
    // Neither may a narrow weight become wide, nor a shared one be written twice.
    const isWidening = weights.get(node.outputs[0]) instanceof NarrowTensor;
    const wouldGrow = (value: HostTensor | undefined, at: number): boolean =>
      isWorthNarrowing(value?.shape ?? []) && (isWidening || users.get(node.inputs[at]) !== 1);
    if (values.some(wouldGrow)) return undefined;
    return compute(node, values as HostTensor[])?.map((value) => to.constant(value));
  });
}
