/** Finds the nodes of a functional model that call a function, and not a layer. */
import type { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import {
  isKeras3Call,
  isKerasModule,
  type Json,
  type LayerJson,
  lacksTrainable,
} from "./config.ts";
import type { Resolve } from "./read-call.ts";

/** Makes a layer for one call of a function, and gives its outputs. */
export type FunctionReader = (entry: LayerJson, call: Json, resolve: Resolve) => SymbolicTensor[];

const TENSORFLOW_CLASSES = [
  "TFOpLambda",
  "SlicingOpLambda",
  "TensorFlowOpLayer",
  "InstanceProperty",
  "InstanceMethod",
  "ClassMethod",
  // keras.ops has no such class, but tfn 0.1 wrote one for tf.math.squared_difference.
  "SquaredDifference",
];

export const isTfFunction = (entry: LayerJson): boolean =>
  TENSORFLOW_CLASSES.includes(entry.class_name) && isKerasModule(entry.module);

/** In legacy files only the lack of `trainable` tells keras.ops.add from layers.Add. */
export function isOperation(entry: LayerJson): boolean {
  const { module, config, inbound_nodes: calls, class_name: className } = entry;
  if (isTfFunction(entry)) return true;
  if (module !== undefined)
    return /^keras\.(src\.)?(ops|activations|quantizers)/.test(module ?? "");
  return isKeras3Call(calls?.[0]) && !("trainable" in config) && !lacksTrainable(className);
}
