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
  /** Its note of a name that Keras 3 does not allow. */
  tfn_name?: string;
  /** Its note of how many calls of this layer stand in other models, and are numbered before these. */
  tfn_earlier_calls?: number | undefined;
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

/** The entry under the name that its layer had before tfn saved it. */
export function withOwnName(json: LayerJson): LayerJson {
  const name = json.tfn_name;
  return typeof name === "string" ? { ...json, name, config: { ...json.config, name } } : json;
}

/** Keras 3 neither writes nor takes a `trainable` for these layers. */
export const lacksTrainable = (className: string): boolean =>
  /^(Discretization|HashedCrossing|Pipeline|SpatialDropout\dD)$/.test(className);

export const isLayerJson = (value: Json | undefined): value is LayerJson =>
  isJsonObject(value) && isJsonObject(value.config) && "name" in value.config;

/** Keras 2's calls are lists of references, or dictionaries of them. */
export const isKeras3Call = (call: Json | undefined): call is JsonObject =>
  isJsonObject(call) && Array.isArray(call.args) && !isReference(call.args);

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
 * which `JSON.parse` would round. It also tells 2.0 from 2. This marks them all as strings.
 */
const BARE = "\0bare ";
const WRITTEN_BARE = JSON.stringify(BARE).slice(0, -1);
const STRING_OR_BARE =
  /"[^"\\]*(?:\\.[^"\\]*)*"?|-?Infinity|NaN|(?<![\w.+-])-?(\d{16,20}|\d+\.0)(?![\w.])/g;

/** For each list or object, the keys of its whole numbers that were written as floats. */
const wholeFloats = new WeakMap<object, Set<string>>();

/** Whether `parseJson` read `holder[key]` from a text such as "2.0". */
export const isWrittenAsFloat = (holder: object, key: string | number): boolean =>
  wholeFloats.get(holder)?.has(String(key)) ?? false;

function valueOfBare(token: string): number | bigint {
  const number = Number(token);
  return Number.isInteger(number) && !Number.isSafeInteger(number) ? BigInt(token) : number;
}

/** An integer is a bigint only beyond 2^53, and up to the 20 digits that 64 bits need. */
export function parseJson(text: string): unknown {
  const marked = text.replace(STRING_OR_BARE, (token) =>
    token.startsWith('"') ? token : `${WRITTEN_BARE}${token}"`,
  );
  function revive(this: object, key: string, value: unknown): unknown {
    if (typeof value !== "string" || !value.startsWith(BARE)) return value;
    const token = value.slice(BARE.length);
    if (!token.endsWith(".0")) return valueOfBare(token);
    wholeFloats.set(this, (wholeFloats.get(this) ?? new Set<string>()).add(key));
    return Number(token);
  }
  return marked.length === text.length ? JSON.parse(text) : JSON.parse(marked, revive);
}

const isBare = (value: unknown): boolean =>
  typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));

export const stringifyJson = (json: unknown): string =>
  JSON.stringify(json, (_, value) => (isBare(value) ? BARE + value : value)).replace(
    /"\\u0000bare (-?\w+)"/g,
    "$1",
  );
