/** The arguments that a kind of layer takes beside its inputs. */
import { checkOptions } from "@tfn/core/internal";
import type { LayerKind } from "./kind.ts";
import type { Schema } from "./options.ts";

/** The names under which Keras's layers take their inputs. */
export const INPUT_PARAMETERS: readonly string[] = [
  "inputs",
  "x",
  "data",
  "sequences",
  "sequence",
  "query",
  "value",
  "key",
  "states",
];

const DEFAULT_PARAMETERS = ["inputs", "training", "mask"];

/** Undefined for a registered layer that declares none, and so takes whatever it is given. */
export const parametersOf = (kind: LayerKind<unknown>): readonly string[] | undefined =>
  kind.parameters ?? (kind.module ? DEFAULT_PARAMETERS : undefined);

const knownByKind = new WeakMap<LayerKind<unknown>, Schema>();

function knownArguments(kind: LayerKind<unknown>, parameters: readonly string[]): Schema {
  const own = parameters.filter((name) => !INPUT_PARAMETERS.includes(name));
  if (kind.inputs === "operands") own.push("operands");
  const names = [...own, "training", "mask", "losses", "metrics"];
  const known = Object.fromEntries(names.map((name) => [name, true]));
  // Only files give these, so no error should list them.
  for (const name of ["trainingByDefault", "isMaskPositional"])
    Object.defineProperty(known, name, { enumerable: false });
  knownByKind.set(kind, known);
  return known;
}

export function checkArguments(kind: LayerKind<unknown>, given: Schema | undefined): void {
  const parameters = parametersOf(kind);
  if (given === undefined || !parameters) return;
  const known = knownByKind.get(kind) ?? knownArguments(kind, parameters);
  checkOptions(`A call of ${kind.className}`, given, known);
}
