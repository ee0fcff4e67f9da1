import { unsupported } from "../../errors.ts";
import { type HostTensor, isHostTensor } from "../../host-tensor.ts";
import { fromHost, type Tensor } from "../../tensor.ts";
import { Layer } from "../layer.ts";
import { withMask } from "../mask.ts";
import type { Schema } from "../options.ts";
import { ASSUMED_OPTIONS, moduleOf, OPERATIONS } from "./operations/index.ts";

const constantOf = (operand: unknown): unknown => {
  if (Array.isArray(operand)) return operand.map(constantOf);
  return isHostTensor(operand) && !("spec" in operand) ? fromHost(operand as HostTensor) : operand;
};

/**
 * A keras.ops function as a layer, by its class name and with its options. The inputs are its
 * operands; to mix in plain values, list them all as the argument `operands`.
 *
 * @example
 * const x = tfn.input({ shape: [3, 4] });
 * const total = tfn.layers.operation("Sum", { axis: 1 }).apply(x);
 * const half = tfn.layers.operation("Multiply").apply(total, { operands: [total, 0.5] });
 */
export function operation(
  className: string,
  { name, ...config }: Schema = {},
): Layer<Schema, Tensor> {
  if (!Object.hasOwn(OPERATIONS, className))
    unsupported(`the keras.ops function ${className} is not supported.`);
  for (const [key, assumed] of Object.entries(ASSUMED_OPTIONS[className] ?? {})) {
    if ((config[key] ?? assumed) !== assumed)
      unsupported(`${className} is supported only with ${key} ${assumed}.`);
  }
  const module = moduleOf(className);
  const takesList = className === "Concatenate" || className === "Stack";
  return new Layer<Schema, Tensor>(
    {
      className,
      module,
      casts: "nothing",
      inputs: "operands",
      build:
        () =>
        (inputs, { args: { operands = takesList ? [inputs] : inputs } }) => {
          const results = OPERATIONS[className](
            config as never,
            ...(constantOf(operands) as never[]),
          );
          return [results].flat().map((y) => withMask(y, null));
        },
    },
    config,
    { name: name as string | undefined },
  );
}
