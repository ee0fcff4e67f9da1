/**
 * Branches and loops that traced data decides. All others are unfolded, and the tape sees the ops
 * inside. These gradients run the forward functions again, so those must have no effects.
 */
import { add, sub } from "../../api/arithmetic.ts";
import { cond, whileLoop } from "../../api/control-flow.ts";
import { cast, scalar } from "../../api/creation.ts";
import { equal, greater } from "../../api/logic.ts";
import { executeOp, op } from "../../dispatch/execute-op.ts";
import { interpret } from "../../graph/interpreter.ts";
import { COUNTED_LOOP } from "../../registry/counted-loop.ts";
import { isControlFlow, isStateful } from "../../registry/effects.ts";
import { type Graph, subgraphsOf } from "../../registry/graph.ts";
import type { Attrs } from "../../registry/op-def.ts";
import { hasTrait } from "../../registry/traits.ts";
import { forOps } from "../../rules/rule.ts";
import { TfnError } from "../../support/errors.ts";
import { type Tensor, viewOf } from "../../tensor/tensor.ts";
import {
  type Gradients,
  gradient,
  type InputGradient,
  isDifferentiable,
  type Step,
} from "../gradient.ts";
import { pullBack, zerosFor } from "../tape.ts";
import { countedLoopGradient } from "./counted-loop.ts";

function refuse(cause: string): never {
  throw new TfnError(
    "TRACING",
    `it depends on traced data and ${cause}, so it has a gradient only outside \`jit\`.`,
  );
}

function checkRepeatable(attrs: Attrs): void {
  for (const node of subgraphsOf(attrs).flatMap(({ nodes }) => nodes)) {
    if (isControlFlow(node.op)) checkRepeatable(node.attrs);
    else if (isStateful(node) && !hasTrait(node.op, "repeatable"))
      refuse(`runs ${node.op}, which has state`);
  }
}

function check({ attrs, inputs }: Step): void {
  checkRepeatable(attrs);
  if (inputs.some(({ dtype }) => dtype === "variant")) refuse("carries a TensorList");
}

/** The gradient by each input that `needs` marks, in order. */
function through(
  graph: Graph,
  inputs: readonly Tensor[],
  needs: readonly boolean[],
  dys: Step["dys"],
  { table }: Step,
): Tensor[] {
  const found = pullBack(table, (sources) => interpret(graph, sources), inputs, needs, dys);
  return inputs.flatMap((input, index) => (needs[index] ? [found[index] ?? zerosFor(input)] : []));
}

/** Puts values back at the places that `marks` marks, among `rest`. */
function spreadOver<Rest>(
  marks: readonly boolean[],
  values: readonly Tensor[],
  rest: readonly Rest[] = [],
): (Tensor | Rest)[] {
  let next = 0;
  return marks.map((isMarked, index) => (isMarked ? values[next++] : rest[index]));
}

function ofBranches(
  _: Tensor,
  [selector, ...args]: readonly Tensor[],
  step: Step,
): InputGradient[] {
  check(step);
  const { attrs, dys } = step;
  const needs = step.needs.slice(1);
  const graphs = (attrs.branches ?? [attrs.then_branch, attrs.else_branch]) as Graph[];
  // The last branch is the default.
  const from = (index: number): Tensor[] => {
    const chosen = (): Tensor[] => through(graphs[index], args, needs, dys, step);
    if (index === graphs.length - 1) return chosen();
    return cond(attrs.branches ? equal(selector, index) : cast(selector, "bool"), chosen, () =>
      from(index + 1),
    );
  };
  return [null, ...spreadOver<undefined>(needs, from(0))];
}

/** Runs the loop again to keep each round's state in lists, and then walks those backwards. */
function ofLoop(_: Tensor, inputs: readonly Tensor[], step: Step): InputGradient[] {
  check(step);
  const [test, body] = [step.attrs.cond, step.attrs.body] as Graph[];
  const changes = body.outputs.map((id, index) => id !== index);
  const changing = inputs.filter((_, index) => changes[index]);
  const needs = inputs.map(
    ({ dtype }, index) => step.needs[index] || (changes[index] && isDifferentiable(dtype)),
  );
  const count = changing.length;
  const whole = (state: readonly Tensor[]): Tensor[] => spreadOver(changes, state, inputs);

  const emptyLists = changing.map(({ shape, dtype }) =>
    op("EmptyTensorList", [shape, -1], { element_dtype: dtype }),
  );
  const [rounds, ...recorded] = whileLoop(
    (_, ...state) => cast(interpret(test, whole(state))[0], "bool"),
    (round, ...state) => [
      add(round, 1),
      ...interpret(body, whole(state)).filter((_, index) => changes[index]),
      ...state.slice(count).map((list, index) => op("TensorListPushBack", [list, state[index]])),
    ],
    [scalar(0, "int32"), ...changing, ...emptyLists],
  );

  const seeds = inputs.flatMap((input, index) =>
    needs[index] ? [step.dys[index] ?? zerosFor(input)] : [],
  );
  const final = whileLoop(
    (round) => greater(round, 0),
    (round, ...state) => {
      const popped = changing.map(({ shape, dtype }, index) =>
        executeOp("TensorListPopBack", [state[index], shape], { element_dtype: dtype }),
      );
      const before = whole(popped.map(([, item], index) => viewOf(item, changing[index].spec)));
      const dys = spreadOver<undefined>(needs, state.slice(count));
      return [
        sub(round, 1),
        ...popped.map(([list]) => list),
        ...through(body, before, needs, dys, step),
      ];
    },
    [rounds, ...recorded.slice(count), ...seeds],
  );
  return spreadOver<undefined>(needs, final.slice(1 + count));
}

export const controlFlowGradients = (): Gradients => ({
  ...forOps("If StatelessIf Case StatelessCase", gradient("inputs", ofBranches)),
  ...forOps("While StatelessWhile", gradient("inputs", ofLoop)),
  [COUNTED_LOOP]: countedLoopGradient(),
});
