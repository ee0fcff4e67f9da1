/** Turns a layer's options and a call's arguments into Keras 3's JSON. */

import { Tensor } from "@tfn/core";
import { fromHost, isHostTensor, isPlainObject, unsupported } from "@tfn/core/internal";
import { roleOfClass, roleOfOption } from "../layers/described.ts";
import { Layer } from "../layers/layer.ts";
import { type Described, type Schema, snakeCase } from "../layers/options.ts";
import { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import { ACTIVATION_OPTIONS, writeActivation } from "./activations.ts";
import { type Json, type JsonObject, type LayerJson, mapObject, type Reference } from "./config.ts";
import { writeObject } from "./objects.ts";

export interface ValueContext {
  /** Completes "the ...", for an error. */
  readonly what: string;
  readonly writeLayer: (layer: Layer) => LayerJson;
  /** The dtype policy of the layer whose option it is. */
  readonly policy?: string;
  /** Present in a call. */
  readonly refer?: (symbol: SymbolicTensor) => Reference;
}

const tagged = (className: string, config: JsonObject): JsonObject => ({
  class_name: className,
  config,
});

const isDescribed = (value: unknown): value is Described =>
  isPlainObject(value) && typeof value.className === "string" && isPlainObject(value.config);

const isSlice = (value: Schema): boolean =>
  Object.keys(value).every((key) => key === "start" || key === "stop" || key === "step");

export function writeValue(value: unknown, context: ValueContext): Json | undefined {
  const { what, writeLayer, refer } = context;
  const inner = (item: unknown): Json => writeValue(item, context) as Json;
  if (value instanceof Layer) return writeLayer(value);
  if (value instanceof SymbolicTensor && refer) {
    return tagged("__keras_tensor__", {
      shape: value.shape.map((size) => (size < 0 ? null : size)),
      dtype: value.dtype,
      keras_history: refer(value) as Json,
    });
  }
  if (value instanceof Tensor || isHostTensor(value)) {
    using constant = value instanceof Tensor ? value.share() : fromHost(value);
    return tagged("__tensor__", { value: inner(constant.arraySync()), dtype: constant.dtype });
  }
  if (typeof value === "function")
    unsupported(`Keras 3 has no way to describe the ${what}. Save a SavedModel instead.`);
  if (Array.isArray(value)) return value.map(inner);
  if (refer && value === "...") return tagged("__ellipsis__", {});
  if (!isPlainObject(value)) return value as Json;
  if (isDescribed(value)) {
    const role = roleOfClass(value.className);
    if (role) return writeObject(what, role, value, inner);
    return tagged(value.className, mapObject(value.config, snakeCase, inner));
  }
  if (refer && isSlice(value))
    return tagged("__slice__", {
      start: null,
      stop: null,
      step: null,
      ...mapObject(value, String, inner),
    });
  return mapObject(value, snakeCase, inner);
}

/** For a built-in layer, whose options' names tell what they hold. */
export function writeOption(name: string, value: unknown, context: ValueContext): Json | undefined {
  const role = roleOfOption(name);
  if (role && (typeof value === "string" || isDescribed(value)))
    return writeObject(context.what, role, value, (item) => writeValue(item, context));
  if (!ACTIVATION_OPTIONS.includes(name)) return writeValue(value, context);
  if (typeof value === "string") return writeActivation(value, context.policy);
  const shape = value instanceof Layer && value.weights.length > 0 && value.inputShapes?.[0];
  if (!shape) return writeValue(value, context);
  // Keras builds an activation only at its first call, which is too late for it to get its weights.
  const built = { input_shape: [null, ...shape.slice(1)] };
  return Object.assign(context.writeLayer(value), { build_config: built });
}
