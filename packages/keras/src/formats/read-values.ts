/** Turns the values in a Keras config into plain ones. */

import type { DType, Values } from "@tfn/core";
import { hostTensor } from "@tfn/core/internal";
import { camelCase } from "../layers/options.ts";
import { isJsonObject, type Json, type JsonObject, mapObject, type Reference } from "./config.ts";

/** In a call's arguments, arrays stay tensors and symbolic tensors are looked up. */
type Resolve = (reference: Reference) => unknown;

export const readTuple = ({ items, config }: JsonObject): Json | undefined =>
  items ?? (config as JsonObject | undefined)?.value;

export function readValue(value: Json | undefined, resolve?: Resolve): unknown {
  if (Array.isArray(value)) return value.map((item) => readValue(item, resolve));
  if (!isJsonObject(value)) return value;
  const { class_name: className } = value;
  // An .h5 file has a tagged value's fields beside its class, and a .keras file in a config.
  const config = (value.config ?? value) as JsonObject;
  switch (className) {
    case undefined:
      // Keras 2.2 wrapped NumPy's values so, such as a ReLU's limit.
      return value.type === "ndarray" ? readValue(value.value) : readOptions(value, resolve);
    case "__tuple__":
    case "TensorShape":
      return readValue(readTuple(value), resolve);
    case "__numpy__":
    case "__tensor__":
      return resolve
        ? hostTensor(readValue(config.value) as Values, undefined, config.dtype as DType)
        : readValue(config.value);
    case "__bytes__":
      return config.value;
    case "__keras_tensor__":
      return resolve?.(readValue(config.keras_history) as Reference);
    case "__slice__":
      return mapObject(config, String, (bound) => readValue(bound, resolve));
    case "__ellipsis__":
      return "...";
    case "function":
      return value.config;
    default:
      return { className, config: readOptions(isJsonObject(value.config) ? value.config : {}) };
  }
}

export const readOptions = (config: JsonObject, resolve?: Resolve): Record<string, unknown> =>
  mapObject(config, camelCase, (value) => readValue(value, resolve));
