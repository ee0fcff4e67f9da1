/** Keeps from libtensorflow the calls that would kill the process. docs/safety.md has the design. */
import {
  allNodesOf,
  type Call,
  type Graph,
  HOST_KERNELS,
  type Implementation,
  isControlFlow,
  type Node,
  type PreparedOp,
  RULES,
  runImplementation,
  Shared,
  subgraphsOf,
  type TracedNode,
} from "@tfn/core/internal";
import { checkAttributes, hasSafeAttributes } from "./attributes.ts";
import type { DataCheck } from "./guard.ts";
import { listForScatter } from "./lists.ts";
import { guardsOf, REFUSED, REPLACED } from "./table.ts";

export const reasonToRefuse = (op: string): string | undefined =>
  REFUSED.find(([ops]) => ops.test(op))?.[1];

/** Their shape functions need to know what the handles hold, which only a graph can tell them. */
const NEEDS_GRAPH = /SparseMatrix|^LookupTableImportV2$/;

/** Graphs check an op's shapes before they run it, and so many kernels do not. */
export const needsShapeFunction = ({ op, attrs }: Pick<Node, "op" | "attrs">): boolean =>
  !RULES.has(op) && !NEEDS_GRAPH.test(op) && subgraphsOf(attrs).length === 0;

/** Throws unless the call's attributes and shapes are safe. Gives what must be checked of its data. */
export function checkGuards(call: Call): DataCheck[] {
  checkAttributes(call);
  return guardsOf(call.op).flatMap((guard) => guard(call) ?? []);
}

/** Ops that have no rule, and whose kernels check all that they need. */
const CHECKS_ITSELF =
  /^(Const|(Read|Assign|AssignAdd|AssignSub)VariableOp|LookupTableFindV2|Decode(Image|Jpeg|Png|Gif|Bmp)|_Fused\w+)$/;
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
      if (isControlFlow(op) || CHECKS_ITSELF.test(op)) return false;
      if (op === "ResourceGather") return attrs.batch_dims !== 0;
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

/** TensorFlow 1's loops and branches are made of these, so a function of one alone is malformed. */
export const isDataflow = (op: string): boolean =>
  /^(Enter|Exit|Switch|Merge|NextIteration|LoopCond)$/.test(op);

/** Whether TypeScript runs the call in place of libtensorflow. */
export const isReplaced = ({ op, attrs, geometry }: Call): boolean =>
  isControlFlow(op)
    ? subgraphsOf(attrs).some((body) => unsafeInFunction(body).length > 0)
    : geometry !== undefined && REPLACED.test(op);

/** An op with nothing to check of its data comes back as `prepare` made it. */
export function guarded(call: Call, prepare: () => PreparedOp): PreparedOp {
  const checks = checkGuards(call);
  if (isReplaced(call)) {
    const kernel = HOST_KERNELS.get(call.op) as Implementation;
    return { run: (inputs) => runImplementation(kernel, inputs, call) };
  }
  const prepared = prepare();
  const scatters = call.op === "TensorListScatterIntoExistingList";
  if (checks.length === 0 && !scatters) return prepared;
  // A check may run ops of its own, which can fill the op cache and so dispose this very op.
  const life = new Shared(() => prepared.dispose?.());
  return {
    run(inputs) {
      using _held = life.hold();
      for (const check of checks) check(inputs);
      using longer = scatters ? listForScatter(inputs) : undefined;
      return prepared.run(longer ? inputs.with(0, longer) : inputs);
    },
    dispose: () => life.dispose(),
  };
}
