/** The public transforms. */

import { asTensor } from "../api/operands.ts";
import type { TensorLike } from "../dispatch/create.ts";
import { withInterceptor } from "../dispatch/dispatch.ts";
import { op } from "../dispatch/execute-op.ts";
import { Variable } from "../dispatch/variable.ts";
import { checkType } from "../support/arguments.ts";
import { atOnce, inOneStep, surrounded, type Work } from "../support/breathing.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { tidy, tidyInSteps } from "../tensor/lifetime.ts";
import { maskOf, withMask } from "../tensor/mask.ts";
import { formatShape } from "../tensor/shape.ts";
import { Tensor } from "../tensor/tensor.ts";
import { isDifferentiable } from "./gradient.ts";
import { gradientTable } from "./gradients/index.ts";
import { alias, checkShapeKnown, Tape, zerosFor } from "./tape.ts";

function checkDifferentiable(what: string, { dtype }: Tensor): void {
  if (isDifferentiable(dtype)) return;
  throw new TfnError(
    "NO_GRADIENT",
    `${what} is ${dtype}, and only floats and complex numbers have gradients.`,
  );
}

function* checkedResult(steps: Work<unknown>): Work<Tensor> {
  const result = yield* steps;
  if (result instanceof Tensor) {
    checkDifferentiable("The function's result", result);
    checkShapeKnown(result);
    return result.share();
  }
  if (result instanceof Promise) result.catch(() => {});
  const kind =
    result instanceof Promise ? "a promise" : Array.isArray(result) ? "an array" : typeof result;
  return invalid(`A function to differentiate must return a tensor, but returned ${kind}.`);
}

/** Runs `steps` under the tape. Their temporaries are freed before the backward pass needs memory. */
const forward = (tape: Tape, steps: Work<Tensor>): Work<Tensor> =>
  tidyInSteps(surrounded((body) => withInterceptor(tape, body), checkedResult(steps)));

function seedFor(value: Tensor, dy: TensorLike | undefined): Tensor {
  if (dy === undefined) return op("Fill", [value.shape, 1], { T: value.dtype });
  const seed = asTensor(dy, value.dtype);
  if (seed.spec.key === value.spec.key) return seed;
  const [given, wanted] = [seed, value].map(({ dtype, shape }) => `${dtype} ${formatShape(shape)}`);
  return invalid(`dy is ${given}, but the function's result is ${wanted}.`);
}

/**
 * Like `grads`, but gives the function's value too.
 *
 * @example
 * tfn.valueAndGrads(tfn.mul)([2, 3]); // { "value": 6, "grads": [3, 2] }
 */
export const valueAndGrads =
  (f: (...inputs: Tensor[]) => Tensor) =>
  (inputs: readonly TensorLike[], dy?: TensorLike): { value: Tensor; grads: Tensor[] } =>
    tidy(() => {
      if (!Array.isArray(inputs))
        invalid("The inputs to differentiate by must be given in an array.");
      using tape = new Tape(gradientTable());
      const sources = inputs.map((input, index) => {
        const given = asTensor(input);
        const source = withMask(alias(given), maskOf(given));
        checkDifferentiable(`Input ${index}`, source);
        tape.watch(source);
        return source;
      });
      const value = atOnce(
        forward(
          tape,
          inOneStep(() => f(...sources)),
        ),
      );
      const found = tape.gradients([value], [seedFor(value, dy)], sources);
      return { value, grads: found.map((dx, index) => dx ?? zerosFor(sources[index])) };
    });

/**
 * Like `grad`, but gives the function's value too.
 *
 * @example
 * tfn.valueAndGrad(tfn.square)(3); // { "value": 9, "grad": 6 }
 */
export const valueAndGrad =
  (f: (x: Tensor) => Tensor) =>
  (x: TensorLike, dy?: TensorLike): { value: Tensor; grad: Tensor } => {
    const { value, grads } = valueAndGrads(f)([x], dy);
    return { value, grad: grads[0] };
  };

/**
 * Like `grad`, for a function of several tensors. They are given in an array.
 *
 * @example
 * tfn.grads((a, b) => tfn.mul(a, b))([2, 3]); // [3, 2]
 */
export const grads =
  (f: (...inputs: Tensor[]) => Tensor) =>
  (inputs: readonly TensorLike[], dy?: TensorLike): Tensor[] =>
    tidy(() => valueAndGrads(f)(inputs, dy).grads);

/**
 * Turns a function into its gradient: that of the sum of its result, weighted by `dy` if given. The
 * gradient is zero where the result does not depend on the input.
 *
 * @example
 * const cube = (x) => tfn.pow(x, 3);
 * tfn.grad(cube)([1, 2]); // [3, 12]
 * tfn.grad(tfn.grad(cube))([1, 2]); // [6, 12]
 */
export const grad =
  (f: (x: Tensor) => Tensor) =>
  (x: TensorLike, dy?: TensorLike): Tensor =>
    grads(f)([x], dy)[0];

/**
 * A scalar loss, and its gradient by each of `variables`, or else by every trainable variable that
 * it uses. Frozen variables, and those that the loss does not depend on, are left out.
 *
 * @example
 * const w = tfn.variable([1, 2]);
 * const { value, grads } = tfn.variableGrads(() => tfn.sum(tfn.square(w)));
 * grads.get(w); // [2, 4]
 * w.dispose();
 */
export function variableGrads(
  loss: () => Tensor,
  variables?: readonly Variable[],
): { value: Tensor; grads: Map<Variable, Tensor> } {
  checkType("The loss to differentiate", loss, "function");
  return tidy(() => atOnce(variableGradsInSteps(inOneStep(loss), variables)));
}

/** Use inside `tidy`. */
export function* variableGradsInSteps(
  loss: Work<Tensor>,
  variables?: readonly Variable[],
): Work<{ value: Tensor; grads: Map<Variable, Tensor> }> {
  if (
    variables != null &&
    !(Array.isArray(variables) && variables.every((item) => item instanceof Variable))
  ) {
    invalid("The variables to differentiate by must be an array of what `tfn.variable` returns.");
  }
  using tape = new Tape(gradientTable(), !variables);
  const chosen = variables?.filter(({ trainable }) => trainable);
  for (const variable of chosen ?? []) {
    checkDifferentiable(`The variable "${variable.name}"`, variable);
    tape.watch(variable);
  }
  const value = yield* forward(tape, loss);
  if (value.rank > 0)
    invalid(
      `A loss must be a scalar, but has shape ${formatShape(value.shape)}. Take its \`mean\`.`,
    );
  const sources = chosen ?? [...tape.variables];
  const found = yield* tape.gradientsInSteps([value], [seedFor(value, undefined)], sources);
  const grads = new Map(found.flatMap((dx, index) => (dx ? [[sources[index], dx] as const] : [])));
  if (grads.size > 0) return { value, grads };
  const cause =
    variables && sources.length === 0
      ? `none of the ${variables.length} given is trainable`
      : "compute it from them inside the function, by ops that have gradients, and without reading their data";
  throw new TfnError("NO_GRADIENT", `The loss depends on no trainable variable: ${cause}.`);
}
