/** Branches and loops that tensors decide. Outside `jit` they are JavaScript's own. */

import type { TensorLike } from "../dispatch/create.ts";
import { applyOp } from "../dispatch/dispatch.ts";
import { knownElements } from "../dispatch/symbolic.ts";
import type { Variable } from "../dispatch/variable.ts";
import type { ValueType } from "../registry/graph.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { dispose, tidy, untracked } from "../tensor/lifetime.ts";
import { mapTensors } from "../tensor/nesting.ts";
import { compatibleShapes, formatShape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { close, surroundingsOf, traceClosure, typeOf } from "./closure.ts";
import { asTensor } from "./operands.ts";

/** A boolean, or a tensor that holds one. */
export type Condition = boolean | Tensor;

const describe = ({ dtype, shape }: ValueType): string => `${dtype} ${formatShape(shape)}`;

function asCondition(given: Condition): Tensor {
  const condition = asTensor(given);
  if (condition.dtype === "bool" && condition.spec.shape.length === 0) return condition;
  return invalid(`A condition must be a bool scalar, but is ${describe(typeOf(condition.spec))}.`);
}

/** Undefined if it depends on traced data. */
function truthOf(given: Condition): boolean | undefined {
  if (typeof given === "boolean") return given;
  const elements = knownElements(asCondition(given));
  return elements && elements[0] !== 0;
}

/** The shape that both branches' results have. */
function mergeResults(a: ValueType, b: ValueType, index: number): ValueType {
  if (a.dtype !== b.dtype)
    invalid(
      `Result ${index} of cond is ${describe(a)} in one branch and ${describe(b)} in the other.`,
    );
  const sameRank = a.shape?.length === b.shape?.length;
  return {
    dtype: a.dtype,
    shape:
      (sameRank && a.shape?.map((size, axis) => (size === b.shape?.[axis] ? size : -1))) || null,
  };
}

function traceCond<Result>(condition: Tensor, branches: (() => Result)[]): Result {
  const returned: unknown[] = [];
  const closures = branches.map((branch) =>
    traceClosure([], () => {
      const results: Tensor[] = [];
      returned.push(mapTensors(branch(), (result) => results[results.push(result) - 1]));
      return results;
    }),
  );
  const [first, second] = returned.map((nest) => JSON.stringify(mapTensors(nest, () => "tensor")));
  if (first !== second)
    invalid(
      `The branches of cond must return the same structure, but return ${first} and ${second}.`,
    );
  const surroundings = surroundingsOf(closures);
  const written: Variable[] = [...new Set(closures.flatMap(({ writes }) => writes))];
  const types = [
    ...closures[0].resultSpecs.map((spec, index) =>
      mergeResults(typeOf(spec), typeOf(closures[1].resultSpecs[index]), index),
    ),
    ...written.map(({ spec }) => typeOf(spec)),
  ];
  const outputs = applyOp("If", [condition, ...surroundings], {
    Tin: surroundings.map(({ dtype }) => dtype),
    Tout: types.map(({ dtype }) => dtype),
    output_shapes: types.map(({ shape }) => shape),
    then_branch: close(closures[0], surroundings, written),
    else_branch: close(closures[1], surroundings, written),
  });
  const result = mapTensors(returned[0], () => outputs.shift()) as Result;
  written.forEach((variable, index) => void variable.assign(outputs[index]));
  return result;
}

/**
 * Runs one of two functions. Under `jit` both are traced, and must return the same structure of the
 * same dtypes; only the chosen one runs, or assigns variables.
 *
 * @example
 * const halveOrNegate = tfn.jit((x) => tfn.cond(tfn.greater(x, 0), () => tfn.div(x, 2), () => tfn.neg(x)));
 * halveOrNegate(tfn.scalar(-3)); // 3
 */
export const cond = <Result>(
  condition: Condition,
  ifTrue: () => Result,
  ifFalse: () => Result,
): Result =>
  tidy(() => {
    for (const branch of [ifTrue, ifFalse]) checkType("Each branch of cond", branch, "function");
    const truth = truthOf(condition);
    if (truth === undefined) return traceCond(condition as Tensor, [ifTrue, ifFalse]);
    return mapTensors((truth ? ifTrue : ifFalse)(), (result) => result.share()) as Result;
  });

type LoopBody = (...state: Tensor[]) => readonly TensorLike[];

function advance(body: LoopBody, state: readonly Tensor[]): Tensor[] {
  const next = body(...state);
  if (!Array.isArray(next) || next.length !== state.length) {
    invalid(
      `The body of whileLoop must return an array of ${state.length} values, like the state that it is given.`,
    );
  }
  return next.map((value, index) => asTensor(value, state[index].dtype).share());
}

function traceLoop(
  condition: (...state: Tensor[]) => Condition,
  body: LoopBody,
  state: readonly Tensor[],
): Tensor[] {
  const test = traceClosure(state, (current) => [asCondition(condition(...current))]);
  const step = traceClosure(state, (current) => advance(body, current));
  if (test.writes.length > 0)
    invalid(
      "Under jit, the condition of whileLoop cannot assign variables or draw random numbers.",
    );
  step.resultSpecs.forEach((spec, index) => {
    const [before, after] = [state[index].spec, spec].map(typeOf);
    if (before.dtype === after.dtype && compatibleShapes(before.shape, after.shape)) return;
    invalid(
      `Under jit, the state of whileLoop keeps its dtypes and shapes, but value ${index} goes from ${describe(before)} to ${describe(after)}.`,
    );
  });
  const surroundings = surroundingsOf([test, step]);
  const carried = [...state, ...surroundings];
  const outputs = applyOp("While", carried, {
    T: carried.map(({ dtype }) => dtype),
    output_shapes: carried.map(({ spec }) => typeOf(spec).shape),
    cond: close(test, surroundings, []),
    body: close(step, surroundings, surroundings),
  });
  for (const variable of step.writes) variable.assign(outputs[carried.lastIndexOf(variable)]);
  return outputs.slice(0, state.length);
}

/**
 * Replaces a list of tensors by what `body` makes of them, for as long as `condition` holds. Each
 * round's temporaries are freed. Under `jit`, a loop that constants decide is unrolled, and one
 * that depends on data stays a loop.
 *
 * @example
 * tfn.whileLoop((n, x) => tfn.less(x, 100), (n, x) => [tfn.add(n, 1), tfn.mul(x, 3)], [0, 1]); // [5, 243]
 */
export const whileLoop = (
  condition: (...state: Tensor[]) => Condition,
  body: LoopBody,
  initial: readonly TensorLike[],
): Tensor[] =>
  tidy(() => {
    checkType("The condition of whileLoop", condition, "function");
    checkType("The body of whileLoop", body, "function");
    if (!Array.isArray(initial)) invalid("The initial state of whileLoop must be an array.");
    let state = initial.map((value) => asTensor(value).share());
    try {
      for (;;) {
        const truth = tidy(() => truthOf(condition(...state)));
        if (truth === undefined) return traceLoop(condition, body, state);
        if (!truth) return state.map((value) => value.share());
        const current = state;
        // Outside the enclosing scope, whose list would otherwise grow with every round.
        state = untracked(() => tidy(() => advance(body, current)));
        dispose(current);
      }
    } finally {
      dispose(state);
    }
  });
