import { type Implementations, implement } from "../dispatch/implementation.ts";
import { isConditionDType, runControlFlow } from "../graph/control-flow.ts";
import { interpret } from "../graph/interpreter.ts";
import type { Graph } from "../registry/graph.ts";
import { opsWith } from "../registry/traits.ts";
import { IDENTITY_OPS } from "../rules/identity.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { track, untracked } from "../tensor/lifetime.ts";
import type { Tensor } from "../tensor/tensor.ts";

// biome-ignore lint/correctness/useYield: the interpreter never pauses.
function* invoke(graph: Graph, args: readonly Tensor[]): Generator<never, Tensor[], void> {
  return interpret(graph, args);
}

const controlFlow = implement(
  (inputs, { op, attrs }: Call) => {
    // A long loop would otherwise pile up its freed tensors in the enclosing scope's list.
    const results = untracked(() => runControlFlow(op, inputs, attrs, invoke).next().value);
    results.forEach(track);
    return results;
  },
  { supports: ({ Tcond = "bool" }) => isConditionDType(Tcond as string) },
);

export const controlFlowKernels: Implementations = {
  ...forOps(opsWith("controlFlow"), controlFlow),
  ...forOps(
    `${IDENTITY_OPS} NoOp`,
    implement((inputs) => [...inputs]),
  ),
};
