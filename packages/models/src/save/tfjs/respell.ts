/** Rewrites a graph with the ops that TF.js has, and names whatever that cannot be done for. */

import { type Shape, TfnError } from "@tfn/core";
import {
  applyOp,
  atOnce,
  DECOMPOSITIONS,
  fromHost,
  type Graph,
  isControlFlow,
  mapFunctions,
  type Node,
  trace,
  type ValueId,
  type ValueType,
  type Work,
} from "@tfn/core/internal";
import { copyingGraph, emitGraph, type Substitute } from "../../formats/tensorflow/copy-graph.ts";
import type { Emitter, Value } from "../../formats/tensorflow/emitter.ts";
import { DIALECT, OUTPUT_COUNTS } from "./dialect.ts";
import { exampleShapes } from "./examples.ts";
import { Spelling } from "./spelling.ts";

/** The op's decomposition, as a function of its inputs, if that needs to know no shape. */
function decomposed(to: Emitter, { op, attrs }: Node, inputs: readonly Value[]): Graph | undefined {
  const decomposition = DECOMPOSITIONS.get(op);
  if (!decomposition || decomposition.supports?.(attrs) === false) return undefined;
  const constants = inputs.map((input) => to.constantOf(input));
  const types = inputs.map(({ dtype }) => ({ dtype, shape: null }) as ValueType);
  try {
    return trace(
      types,
      (given) => {
        const operands = constants.map((value, at) => (value ? fromHost(value) : given[at]));
        return applyOp(op, operands, attrs);
      },
      { keepDynamic: true, expand: (call) => (call.op === op ? decomposition : undefined) },
    ).graph;
  } catch (error) {
    if (error instanceof TfnError) return undefined;
    throw error;
  }
}

function substituteIn(graph: Graph, lacking: Set<string>, hasShapes: boolean): Substitute {
  const used = new Set([...graph.outputs, ...graph.nodes.flatMap(({ inputs }) => inputs)]);
  let shapes: Map<ValueId, Shape> | undefined;
  return (to, node, inputs) => {
    const { op, attrs } = node;
    if (!Object.hasOwn(DIALECT, op)) {
      const parts = decomposed(to, node, inputs);
      if (parts) return atOnce(emitGraph(to, parts, inputs, substituteIn(parts, lacking, false)));
      lacking.add(op);
      return undefined;
    }
    if (isControlFlow(op)) {
      const bodies = mapFunctions(attrs, (body) => atOnce(respelled(body, lacking, false)));
      return to.add(op, inputs, bodies);
    }
    if (node.outputs.slice(OUTPUT_COUNTS[op] ?? Infinity).some((id) => used.has(id)))
      lacking.add(`the later outputs of ${op}`);
    const exampleOf = (input: number): Shape | undefined => {
      if (hasShapes) shapes ??= exampleShapes(graph);
      return shapes?.get(node.inputs[input]);
    };
    const results = DIALECT[op](new Spelling(to, node, exampleOf), inputs);
    if (typeof results !== "string") return results && [results].flat();
    lacking.add(`${op} ${results}`);
    return undefined;
  };
}

/** Adds to `lacking` what TF.js could not run. Only a model's own graph `hasShapes` for its inputs. */
export const respelled = (graph: Graph, lacking: Set<string>, hasShapes = true): Work<Graph> =>
  copyingGraph(graph, substituteIn(graph, lacking, hasShapes));
