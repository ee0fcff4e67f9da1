/** No guard reaches inside a function that libtensorflow runs. So what may be in one? */
import {
  type Attrs,
  allNodesOf,
  type Graph,
  isControlFlow,
  type Node,
  RULES,
  subgraphsOf,
  type TracedNode,
} from "@tfn/core/internal";
import { TRUSTS_ITS_DTYPE } from "../resources.ts";
import { hasSafeAttributes } from "./attributes.ts";
import { guardsOf, REPLACED } from "./table.ts";

/** Ops that have no rule, and whose kernels check all that they need. */
const CHECKS_ITSELF =
  /^(Const|Assert|(Read|Assign)VariableOp|LookupTableFindV2|Decode(Image|Jpeg|Png|Gif|Bmp)|_Fused\w+)$/;
/** Every loop over a sequence has these, and has their shapes from TensorFlow's own inference. */
const IN_EVERY_LOOP = /^(EmptyTensorList|TensorList(Reserve|FromTensor|SetItem|Stack))$/;
/** Ops whose rule stands between a value of this input and an abort. */
const RISKY_INPUTS: readonly (readonly [RegExp, number])[] = [
  [/^(Conjugate)?Transpose$/, 1],
  [/^I?RFFT/, 1],
];

/** Ops that abort on shapes which their rule refuses. A trace may have run the rule already. */
const RISKY_SHAPES = /Backprop|NonMaxSuppression|UnicodeDecode/;

/** The ops in a graph that are safe only when run one at a time, outside a TensorFlow function. */
export function unsafeInFunction(graph: Graph): string[] {
  const bodies = [graph, ...allNodesOf(graph).flatMap(({ attrs }) => subgraphsOf(attrs))];
  const unsafe = [...new Set(bodies)].flatMap(({ nodes, inputs: { length: inputCount } }) => {
    const constants = new Set(nodes.flatMap(({ op, outputs }) => (op === "Const" ? outputs : [])));
    return nodes.filter(({ op, attrs, inputs, call }: TracedNode) => {
      if (!hasSafeAttributes({ op, attrs })) return true;
      if (attrs.resize_if_index_out_of_bounds) return true;
      // A shape that was fed, as opposed to stated or worked out, could be anything.
      if (IN_EVERY_LOOP.test(op)) return op.endsWith("Reserve") && inputs[0] < inputCount;
      if (TRUSTS_ITS_DTYPE.test(op) && op !== "ReadVariableOp") return true;
      if (isControlFlow(op) || CHECKS_ITSELF.test(op)) return false;
      return (
        !RULES.has(op) ||
        guardsOf(op).length > 0 ||
        REPLACED.test(op) ||
        (RISKY_SHAPES.test(op) && !call?.geometry) ||
        op === "TensorListScatterIntoExistingList" ||
        RISKY_INPUTS.some(([ops, input]) => ops.test(op) && !constants.has(inputs[input]))
      );
    });
  });
  return [...new Set(unsafe.map(({ op }) => op))].sort();
}

/** The same for an op's functions, and their lists, since nobody has asked for this engine. */
export function uncheckedInBodies(attrs: Attrs): string[] {
  const ops = subgraphsOf(attrs).flatMap((body) => [
    ...unsafeInFunction(body),
    ...allNodesOf(body)
      .map(({ op }) => op)
      .filter((op) => IN_EVERY_LOOP.test(op)),
  ]);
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
