/** Ways to change a gradient. Neither needs the table, so layers can use them in any bundle. */

import { asTensor, listOf } from "../api/operands.ts";
import type { TensorLike } from "../dispatch/create.ts";
import { activeInterceptor } from "../dispatch/dispatch.ts";
import { invalid } from "../support/errors.ts";
import { tidy } from "../tensor/lifetime.ts";
import { formatShape, sameShape } from "../tensor/shape.ts";
import { Tensor, viewOf } from "../tensor/tensor.ts";
import { callUserCode } from "../trace/free-sizes.ts";
import { gradient } from "./gradient.ts";

/** What a function given to `customGrad` returns. */
export interface CustomGradient {
  readonly value: Tensor;
  /** Gives the gradient by each input, or null for zero. `saved` is what was handed to `save`. */
  readonly gradFunc: (dy: Tensor, saved: Tensor[]) => Tensor | readonly (Tensor | null)[];
}

/** Keeps tensors alive for `gradFunc`. */
export type Save = (tensors: readonly Tensor[]) => void;

function checkPartials(partials: readonly (Tensor | null)[], inputs: readonly Tensor[]): void {
  if (partials.length !== inputs.length)
    invalid(`gradFunc returned ${partials.length} gradients for ${inputs.length} inputs.`);
  partials.forEach((dx, index) => {
    const { dtype, shape } = inputs[index];
    if (dx === null || (dx?.dtype === dtype && sameShape(dx.shape, shape))) return;
    const given = dx instanceof Tensor ? `${dx.dtype} ${formatShape(dx.shape)}` : typeof dx;
    invalid(
      `input ${index} is ${dtype} ${formatShape(shape)}, but gradFunc returned ${given} for it.`,
    );
  });
}

/**
 * Gives a function a gradient of your own. `f` is called with the inputs and then `save`. Gradients
 * reach only those inputs, not tensors or variables that `f` closes over.
 *
 * @example
 * const roundThrough = tfn.customGrad((x, save) => ({ value: tfn.round(x), gradFunc: (dy) => dy }));
 * tfn.valueAndGrad(roundThrough)(1.2); // { "value": 1, "grad": 1 }
 */
export const customGrad =
  <Inputs extends Tensor[]>(f: (...args: [...Inputs, Save]) => CustomGradient) =>
  (...given: { [Index in keyof Inputs]: TensorLike }): Tensor =>
    tidy(() => {
      const inputs = given.map((input) => asTensor(input).share());
      const saved: Tensor[] = [];
      const save: Save = (tensors) => void saved.push(...tensors);
      // The tapes record `f` too, so that a gradient of `gradFunc` can pass through what was saved.
      const { value, gradFunc } = f(...(inputs as Inputs), save) ?? {};
      if (!(value instanceof Tensor) || typeof gradFunc !== "function") {
        invalid("The function given to customGrad must return { value, gradFunc }.");
      }
      using current = value.share();
      const result = viewOf(current);
      const backward = gradient(
        saved.map((_, index) => inputs.length + index),
        (dy, held) => {
          const partials = listOf(callUserCode(gradFunc, dy, held.slice(inputs.length)));
          checkPartials(partials, inputs);
          return [...partials, ...saved.map(() => null)];
        },
      );
      activeInterceptor()?.recordCustom?.(backward, [...inputs, ...saved], result);
      return result;
    });
