/** How the files in schemas/ describe protocol buffers. Each lists only the fields that tfn uses. */
import type { CHECKPOINT } from "./schemas/checkpoint.ts";
import type { EVENT } from "./schemas/event.ts";
import type { OBJECTS } from "./schemas/objects.ts";
import type { RUNTIME } from "./schemas/runtime.ts";
import type { SAVED_MODEL } from "./schemas/saved-model.ts";

/** "int" is any signed varint, an enum too. */
export type NumberKind = "int" | "uint" | "bool" | "float" | "double" | "fixed32";

/** The type is a kind of number, "string", "bytes" or a message's name. An "array" is a map from 0, 1 and so on. */
export type Field = readonly [number: number, type: string, rule?: "repeated" | "map" | "array"];

/** A message's fields, by their names in JSON. */
export type Schema = Readonly<Record<string, Field>>;

/** Some messages, and all that they hold, by name. */
export type Schemas = Readonly<Record<string, Schema>>;

export type Known = typeof SAVED_MODEL &
  typeof OBJECTS &
  typeof CHECKPOINT &
  typeof EVENT &
  typeof RUNTIME;

export type MessageName = keyof Known;

/** The names of a message's fields that are like `Pattern`. */
export type FieldLike<Name extends MessageName, Pattern> = {
  [Key in keyof Known[Name]]: Known[Name][Key] extends Pattern ? Key : never;
}[keyof Known[Name]] &
  string;

/** A map is a list of messages with these two fields. */
export const entrySchema = ([, type, rule]: Field): Schema => ({
  key: [1, rule === "array" ? "int" : "string"],
  value: [2, type],
});
