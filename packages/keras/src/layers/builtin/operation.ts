import type { Tensor } from "@tfn/core";
import { checkOptions, unsupported } from "@tfn/core/internal";
import type { Layer } from "../layer.ts";
import type { Schema } from "../options.ts";
import { type Sizes, shapedAs } from "./operations/computed-sizes.ts";
import { FunctionLayer } from "./operations/function-layer.ts";
import { OPERATIONS } from "./operations/index.ts";
import { withDefaults } from "./operations/signature.ts";
import { KERAS_SIGNATURES } from "./operations/signatures.gen.ts";

/** Keras takes other keys only in the call, and spells Vander's `N` in a way that configs do not keep. */
function writable({ N, ...config }: Schema, options: Schema): Schema | string {
  const stray = N == null ? Object.keys(config).find((key) => !Object.hasOwn(options, key)) : "N";
  return stray ? `tfn cannot write its option ${stray}` : config;
}

/**
 * A keras.ops function as a layer, by its class name and with its options. The inputs are its
 * operands; to mix in plain values, list them all as the argument `operands`.
 *
 * @example
 * const x = tfn.input({ shape: [3, 4] });
 * const total = tfn.layers.operation("Sum", { axis: 1 }).apply(x);
 * const half = tfn.layers.operation("Multiply").apply(total, { operands: [total, 0.5] });
 */
export function operation(className: string, given: Schema = {}): Layer<Schema, Tensor> {
  if (!Object.hasOwn(OPERATIONS, className) || !Object.hasOwn(KERAS_SIGNATURES, className))
    unsupported(`the keras.ops function ${className} is not supported.`);
  const [module, options, parameters] = KERAS_SIGNATURES[className];
  const signature = { ...options, ...parameters };
  // Rearrange takes the lengths of its axes, by any names.
  const lengths = className === "Rearrange" ? given : {};
  const { name, ...config } = checkOptions(className, given, {
    name: true,
    ...signature,
    ...lengths,
  });
  const names = Object.keys(parameters);
  const takesList = className === "Concatenate" || className === "Stack";
  return new FunctionLayer(
    {
      className,
      module: `keras.src.${module}`,
      mayReturnInput: className === "Cast" || className === "ConvertToTensor",
      ...(className === "Reshape" && {
        standIn: (_, [x]) => shapedAs(x, config.newshape as Sizes),
      }),
      file: {
        write: () =>
          module.startsWith("quantizers") ? "it takes no name" : writable(config, options),
      },
      compute(fill, { operands: listed }, inputs) {
        const values = (listed ? fill(listed) : takesList ? [inputs] : inputs) as unknown[];
        const byName = Object.fromEntries(values.map((value, at) => [names[at], value]));
        const all = withDefaults(signature, { ...config, ...byName });
        const operands = names[0].startsWith("*") ? values : names.map((key) => all[key]);
        return OPERATIONS[className](all as never, ...(operands as never[]));
      },
    },
    config,
    name as string | undefined,
  );
}
