import { invalid } from "@tfn/core/internal";

/** A Python function's parameters, in order, each with its default, or undefined if it has none. */
export type Signature = Readonly<Record<string, unknown>>;

/** `given`, with the defaults of the parameters that it leaves out. */
export function withDefaults(signature: Signature, given: Signature): Record<string, unknown> {
  const complete = { ...given };
  for (const [name, fallback] of Object.entries(signature)) {
    if (complete[name] === undefined) complete[name] = fallback;
    if (complete[name] === undefined && !name.startsWith("*")) invalid(`${name} must be given.`);
  }
  return complete;
}
