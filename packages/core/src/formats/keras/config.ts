/** The JSON in which Keras describes a layer or a model. */
export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

export type LayerJson = {
  class_name: string;
  config: JsonObject;
  /** Absent in legacy files. */
  module?: string | null;
  registered_name?: string | null;
  /** Equal on every mention of a layer that several models share. */
  shared_object_id?: number;
  build_config?: JsonObject;
  /** These two appear on the layers of a functional model. */
  name?: string;
  inbound_nodes?: Json[];
};

/** A layer's name, which of its calls, and which output of that call. */
export type Reference = [layer: string, call: number, port: number, kwargs?: JsonObject];

export const isReference = (value: unknown): value is Reference =>
  Array.isArray(value) &&
  typeof value[0] === "string" &&
  typeof value[1] === "number" &&
  value.length >= 3;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const mapObject = <From, To>(
  object: Readonly<Record<string, From>>,
  mapKey: (key: string) => string,
  mapValue: (value: From, key: string) => To,
): Record<string, To> =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [mapKey(key), mapValue(value, key)]),
  );
