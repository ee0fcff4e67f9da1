/**
 * Keras stores the weights of a layer that several models share just once, but its configs seldom
 * say that the layer is shared. They only repeat it, name and all.
 */
import { isJsonObject, type JsonObject, stringifyJson } from "./config.ts";

/** The config of each layer inside a model or wrapper, at any depth. */
function layersIn(json: unknown): JsonObject[] {
  const config = isJsonObject(json) ? json.config : undefined;
  const inner = isJsonObject(config) ? [config.layers, config.layer].flat() : [];
  return inner.filter(isJsonObject).flatMap((layer) => [layer, ...layersIn(layer)]);
}

/** Marks the layers that are alike in everything as one. False if there are none. */
export function shareTwins(config: unknown): boolean {
  const layers = layersIn(config);
  // Only the later mentions of a shared object, such as a dtype policy, have its number.
  const keys = layers.map(({ class_name: className, config }) =>
    stringifyJson([className, config]).replace(/,"shared_object_id":\d+/g, ""),
  );
  const ids = new Map(keys.map((key, index) => [key, index]));
  for (const [index, layer] of layers.entries()) layer.shared_object_id = ids.get(keys[index]);
  return ids.size < layers.length;
}
