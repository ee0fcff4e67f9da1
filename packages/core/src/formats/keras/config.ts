/** The JSON in which Keras describes a layer or a model. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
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
  /** tfn's note of where a layer first came from. Keras ignores it. */
  tfn_lineage?: string;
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

/** Legacy files name no modules, so there a user's class cannot be told from Keras's. */
export const isKerasModule = (module: Json | undefined): boolean =>
  module === undefined || /^(tf_keras|keras|tensorflow)(\.|$)/.test(String(module));

export const mapObject = <From, To>(
  object: Readonly<Record<string, From>>,
  mapKey: (key: string) => string,
  mapValue: (value: From, key: string) => To,
): Record<string, To> =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [mapKey(key), mapValue(value, key)]),
  );

/**
 * Python writes NaN and the infinities bare, which JSON does not allow, and integers of any length,
 * which `JSON.parse` would round. This marks them as strings.
 */
const BARE = "\0bare ";
const WRITTEN_BARE = JSON.stringify(BARE).slice(0, -1);
const STRING_OR_BARE = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?Infinity|NaN|(?<![\w.+-])-?\d{16,20}(?![\w.])/g;

function valueOfBare(token: string): number | bigint {
  const number = Number(token);
  return Number.isInteger(number) && !Number.isSafeInteger(number) ? BigInt(token) : number;
}

/** An integer is a bigint only beyond 2^53, and up to the 20 digits that 64 bits need. */
export function parseJson(text: string): unknown {
  const marked = text.replace(STRING_OR_BARE, (token) =>
    token.startsWith('"') ? token : `${WRITTEN_BARE}${token}"`,
  );
  const revive = (_: string, value: unknown): unknown =>
    typeof value === "string" && value.startsWith(BARE)
      ? valueOfBare(value.slice(BARE.length))
      : value;
  return marked.length === text.length ? JSON.parse(text) : JSON.parse(marked, revive);
}

const isBare = (value: unknown): boolean =>
  typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));

export const stringifyJson = (json: unknown): string =>
  JSON.stringify(json, (_, value) => (isBare(value) ? BARE + value : value)).replace(
    /"\\u0000bare (-?\w+)"/g,
    "$1",
  );
