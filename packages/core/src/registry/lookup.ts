import { TfnError } from "../support/errors.ts";
import { COUNTED_LOOP, COUNTED_LOOP_DEF } from "./counted-loop.ts";
import type { OpDef } from "./op-def.ts";
import { findOpDef, isAbridged } from "./snapshot.ts";

const custom = new Map<string, OpDef>();

/** Adds an op from a library that was loaded at run time. */
export function registerOpDef(def: OpDef): void {
  custom.set(def.name, def);
}

export const libraryOpDef = (op: string): OpDef | undefined => custom.get(op);

export const opDefIfAny = (op: string): OpDef | undefined => findOpDef(op) ?? custom.get(op);

export function opDefOf(op: string): OpDef {
  const def = opDefIfAny(op) ?? (op === COUNTED_LOOP && COUNTED_LOOP_DEF);
  if (def) return def;
  const where = { op: String(op) };
  if (isAbridged()) throw new TfnError("UNSUPPORTED", "the wasm backend has no such op.", where);
  throw new TfnError("UNKNOWN_OP", "TensorFlow has no op of this name.", where);
}
