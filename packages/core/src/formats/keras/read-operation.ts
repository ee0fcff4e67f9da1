/** Reads the nodes of a functional model that call a function, and not a layer. */
import { unsupported } from "../../errors.ts";
import { operation } from "../../layers/builtin/operation.ts";
import type { Writer } from "../../layers/differences.ts";
import { type SymbolicTensor, symbolsIn } from "../../layers/symbolic-tensor.ts";
import { isJsonObject, type LayerJson } from "./config.ts";
import type { Arguments } from "./declared.ts";
import { readOptions } from "./read-values.ts";
import { isTfOpLayer, translateTfOp } from "./tf-op-layers.ts";

/** In legacy files only the lack of `trainable` tells keras.ops.add from layers.Add. */
export const isOperation = ({
  module,
  config,
  inbound_nodes: calls,
  class_name: className,
}: LayerJson): boolean =>
  isTfOpLayer(className) ||
  (module === undefined
    ? isJsonObject(calls?.[0]) &&
      !("trainable" in config) &&
      !/^(Discretization|HashedCrossing)$/.test(className)
    : /^keras\.(src\.)?(ops|activations)/.test(module ?? ""));

export function callOperation(entry: LayerJson, args: Arguments, writer: Writer): SymbolicTensor[] {
  const { name, ...config } = readOptions(entry.config);
  const { className, operands, options } = isTfOpLayer(entry.class_name)
    ? translateTfOp(String(name), String(config.function), args.positional[0], args.named)
    : {
        className: entry.class_name,
        operands: [...args.positional, ...Object.values(args.named)],
        options: config,
      };
  if (symbolsIn(options).length > 0)
    unsupported(
      `layer "${name}" computes a size or an axis from tensors. Load the model as a SavedModel.`,
    );
  const layer = operation(className, { ...options, name: entry.name ?? name });
  layer.writer = writer;
  return [layer.apply(symbolsIn(operands), { operands })].flat();
}
