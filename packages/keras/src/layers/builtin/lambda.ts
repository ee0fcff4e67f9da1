import type { Tensor } from "@tfn/core";
import { callUserCode, checkOptions, checkType, invalid } from "@tfn/core/internal";
import type { Layer } from "../layer.ts";
import type { Schema } from "../options.ts";
import { functionLayer } from "./function-call.ts";

/**
 * A function of tensors as a layer. It has no weights, and masks end at it. A .keras file holds it
 * as the `keras.ops` that mean the same, so Python needs no code for it.
 *
 * @example
 * const x = tfn.input({ shape: [4] });
 * const y = tfn.layers.lambda((values) => tfn.mul(tfn.tanh(values), 2)).apply(x);
 */
export function lambda(
  compute: (...inputs: Tensor[]) => Tensor | Tensor[],
  options: { readonly name?: string | undefined } = {},
): Layer<Schema, Tensor> {
  const { name } = checkOptions("lambda", options, { name: true });
  checkType("lambda's first argument", compute, "function");
  return functionLayer("Lambda", name, (inputs) => {
    const results = callUserCode(compute, ...inputs);
    return [results].flat().every((y) => y?.spec)
      ? results
      : invalid("its function must return a tensor, or an array of them.");
  });
}
