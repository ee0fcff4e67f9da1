import { invalid } from "./errors.ts";

type TypeName = "array" | "boolean" | "function" | "number" | "object" | "string";

const typeOf = (value: unknown): string =>
  Array.isArray(value) ? "array" : value === null ? "null" : typeof value;

/** For a plain argument that no op will check. An object of options would pass for true, or NaN. */
export function checkType<T>(name: string, value: T, type: TypeName): T {
  if (typeOf(value) === type) return value;
  const article = type === "array" || type === "object" ? "an" : "a";
  return invalid(`${name} must be ${article} ${type}, but is of type ${typeOf(value)}.`);
}
