/** No guard reaches inside a function that libtensorflow runs. So what may be in one? */

import type { TfnError } from "@tfn/core";
import {
  type Attrs,
  allNodesOf,
  type Graph,
  type HostTensor,
  interpret,
  isControlFlow,
  isInteger,
  MAX_RANK,
  type Node,
  numbersOf,
  RULES,
  sizeOf,
  subgraphsOf,
  type TracedNode,
  trace,
  type ValueType,
} from "@tfn/core/internal";
import { hasNativeTrait } from "../traits.ts";
import { hasSafeAttributes } from "./attributes.ts";
import type { DataCheck } from "./guard.ts";
import { MOST_ELEMENT_SIZE } from "./lists.ts";
import { guardsOf, MOST_ITEMS } from "./table.ts";

/**
 * Every loop over a sequence has these, and has their shapes from TensorFlow's own inference. Each
 * comes with the input that could be too large.
 */
const IN_EVERY_LOOP: ReadonlyMap<string, number> = new Map([
  ["EmptyTensorList", 0],
  ["TensorListReserve", 0],
  ["TensorListFromTensor", 1],
  ["TensorListSetItem", 1],
  ["TensorListStack", 1],
]);

const MOST_SHAPES_REMEMBERED = 256;

const bodiesOf = (graph: Graph): Graph[] => [
  ...new Set([graph, ...allNodesOf(graph).flatMap(({ attrs }) => subgraphsOf(attrs))]),
];

/** Applies every rule that these types, and the graph's constants, give enough to. */
function applyRules(graph: Graph, types: readonly ValueType[]): readonly TracedNode[] {
  const traced = trace(types, (inputs) => interpret(graph, inputs), { keepDynamic: true });
  traced.dispose();
  return traced.graph.nodes;
}

/**
 * Gives a check for each run of the graph. TensorFlow's optimiser folds constants and infers
 * shapes, and aborts on some that a rule would refuse.
 */
export function checkOfShapes(graph: Graph): DataCheck {
  const passed = new Set<string>();
  return (inputs) => {
    const key = inputs.map(({ spec }) => spec.key).join();
    if (passed.has(key)) return;
    applyRules(
      graph,
      inputs.map(({ spec }) => spec),
    );
    if (passed.size === MOST_SHAPES_REMEMBERED) passed.clear();
    passed.add(key);
  };
}

function areModestSizes({ dtype, data }: HostTensor): boolean {
  if (!isInteger(dtype) || data.length > MAX_RANK) return false;
  const sizes = numbersOf({ dtype, host: data }).filter((size) => size > 0);
  return sizes.every((size) => size <= MOST_ITEMS) && sizeOf(sizes) <= MOST_ELEMENT_SIZE;
}

/** The ops in a graph that are safe only when run one at a time, outside a TensorFlow function. */
export function unsafeInFunction(graph: Graph): string[] {
  const unsafe = bodiesOf(graph).flatMap(({ nodes, inputs: { length: inputCount } }) => {
    const constants = new Map(
      nodes.map(({ outputs: [id], op, attrs }) => [id, op === "Const" && attrs.value]),
    );
    /** Undefined unless the value is a constant. */
    const isModest = (id: number): boolean | undefined => {
      const value = constants.get(id) as HostTensor | undefined;
      return value ? areModestSizes(value) : undefined;
    };
    return nodes.filter(({ op, attrs, inputs, call }: TracedNode) => {
      if (!hasSafeAttributes({ op, attrs })) return true;
      if (attrs.resize_if_index_out_of_bounds || attrs.Tlen === "int8") return true;
      // A shape that was fed, as opposed to stated or worked out, could be anything.
      if (op === "TensorListReserve" && inputs[0] < inputCount) return true;
      const sizeInput = IN_EVERY_LOOP.get(op);
      if (sizeInput !== undefined) return isModest(inputs[sizeInput]) === false;
      if (hasNativeTrait(op, "trustsItsDtype") && op !== "ReadVariableOp") return true;
      if (isControlFlow(op) || hasNativeTrait(op, "checksItself")) return false;
      return (
        !RULES.has(op) ||
        guardsOf(op).length > 0 ||
        hasNativeTrait(op, "parsesExamples") ||
        // A trace may have run the rule already.
        (hasNativeTrait(op, "riskyShapes") && !call?.geometry) ||
        op === "TensorListScatterIntoExistingList" ||
        (hasNativeTrait(op, "riskySecondInput") && !isModest(inputs[1]))
      );
    });
  });
  return [...new Set(unsafe.map(({ op }) => op))].sort();
}

/** The ops that take sizes or axes which nothing can check before the body runs, or that are wrong. */
function takingUncheckedValues(body: Graph): string[] {
  try {
    return applyRules(body, body.inputs)
      .filter(({ op, call }) => RULES.get(op)?.values && !call?.geometry)
      .filter(({ op, call }) => !(op === "ConcatV2" && call?.inputs.at(-1)?.size === 1))
      .map(({ op }) => op)
      .filter((op) => !hasNativeTrait(op, "checksItsValues"));
  } catch (error) {
    return [(error as TfnError).op ?? body.name];
  }
}

/** The same for an op's functions, but stricter: nobody asked for this engine, and no run is seen. */
export function uncheckedInBodies(attrs: Attrs): string[] {
  const ops = subgraphsOf(attrs).flatMap((body) => {
    const unsafe = unsafeInFunction(body);
    const lists = allNodesOf(body).flatMap(({ op }) => (IN_EVERY_LOOP.has(op) ? op : []));
    if (unsafe.length + lists.length > 0) return [...unsafe, ...lists];
    return bodiesOf(body).flatMap(takingUncheckedValues);
  });
  return [...new Set(ops)].sort();
}

/** Control flow can run its functions an op at a time. A dataset cannot. */
export function reasonToRefuseFunctions({
  op,
  attrs,
}: Pick<Node, "op" | "attrs">): string | undefined {
  const ops = isControlFlow(op) || op === "BatchFunction" ? [] : uncheckedInBodies(attrs);
  if (ops.length === 0) return undefined;
  return `its function uses ${ops.join(", ")}, which could end the process there. Apply those to its results instead.`;
}
