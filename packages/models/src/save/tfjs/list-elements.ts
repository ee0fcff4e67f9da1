/**
 * When a function ends, TF.js disposes of every tensor in it but the results, even those that a list holds.
 * So a loop's body returns the elements that it touches, as further loop variables.
 */

import type { DType } from "@tfn/core";
import {
  atOnce,
  type Graph,
  hostTensor,
  isControlFlow,
  mapFunctions,
  type Node,
  subgraphsOf,
  type ValueId,
} from "@tfn/core/internal";
import { copyGraph, emitGraph } from "../../formats/tensorflow/copy-graph.ts";
import { Emitter } from "../../formats/tensorflow/emitter.ts";

/** The ops that put a tensor in a list, and which input it is. */
export const STORED_INPUT: Readonly<Record<string, number>> = {
  TensorArrayWriteV3: 2,
  TensorListSetItem: 2,
  TensorListPushBack: 1,
};

type Element = readonly [id: ValueId, dtype: DType];

function elementsOf({ op, attrs, inputs, outputs }: Node): Element[] {
  const dtype = (attrs.element_dtype ?? attrs.T ?? attrs.dtype) as DType;
  if (op in STORED_INPUT) return [[inputs[STORED_INPUT[op]], dtype]];
  return /^Tensor(ArrayReadV3|ListGetItem)$/.test(op) ? [[outputs[0], dtype]] : [];
}

/** With further inputs, which it does not use. */
function taking(graph: Graph, dtypes: readonly DType[]): Graph {
  const to = new Emitter();
  const inputs = graph.inputs.map((type) => to.input(type, type.shape));
  for (const dtype of dtypes) to.input({ dtype });
  return to.finish(graph.name, atOnce(emitGraph(to, graph, inputs, () => undefined)));
}

const storesIn = ({ nodes }: Graph): boolean =>
  nodes.some(({ op, attrs }) => op in STORED_INPUT || subgraphsOf(attrs).some(storesIn));

/** Adds to `lacking` what this cannot be done for. */
export function keepingListElements(graph: Graph, lacking: Set<string>): Graph {
  return copyGraph(graph, (to, { op, attrs: given }, inputs) => {
    if (!isControlFlow(op)) return undefined;
    const attrs = mapFunctions(given, (body) => keepingListElements(body, lacking));
    if (!op.endsWith("While")) {
      if (subgraphsOf(attrs).some(storesIn)) lacking.add("a branch that writes to a list");
      return to.add(op, inputs, attrs);
    }
    const [cond, body] = [attrs.cond, attrs.body] as Graph[];
    const elements = new Map(body.nodes.flatMap(elementsOf));
    const dtypes = [...elements.values()];
    const starts = dtypes.map((dtype) => to.constant(hostTensor([], [0], dtype)));
    return to.add(op, [...inputs, ...starts], {
      ...attrs,
      T: [...(attrs.T as DType[]), ...dtypes],
      output_shapes: [],
      cond: taking(cond, dtypes),
      body: taking({ ...body, outputs: [...body.outputs, ...elements.keys()] }, dtypes),
    });
  });
}
