/** Turns the values in a Keras config into plain ones. */
import { hostTensor, type Values } from "../../create.ts";
import type { DType } from "../../dtype.ts";
import { camelCase } from "../../layers/options.ts";
import { isJsonObject, type Json, type JsonObject, mapObject, type Reference } from "./config.ts";

/** In a call's arguments, arrays stay tensors and symbolic tensors are looked up. */
type Resolve = (reference: Reference) => unknown;

export function readValue(value: Json | undefined, resolve?: Resolve): unknown {
  if (Array.isArray(value)) return value.map((item) => readValue(item, resolve));
  if (!isJsonObject(value)) return value;
  const { class_name: className, items } = value;
  const config = (value.config ?? {}) as JsonObject;
  switch (className) {
    case undefined:
      return readOptions(value, resolve);
    case "__tuple__":
    case "TensorShape":
      return readValue(items ?? config.value, resolve);
    case "__numpy__":
    case "__tensor__":
      return resolve
        ? hostTensor(config.value as Values, undefined, config.dtype as DType)
        : config.value;
    case "__bytes__":
      return config.value;
    case "__keras_tensor__":
      return resolve?.(readValue(config.keras_history) as Reference);
    case "__slice__":
      return config;
    case "__ellipsis__":
      return "...";
    case "function":
      return value.config;
    default:
      return { className, config: readOptions(config) };
  }
}

export const readOptions = (config: JsonObject, resolve?: Resolve): Record<string, unknown> =>
  mapObject(config, camelCase, (value) => readValue(value, resolve));
