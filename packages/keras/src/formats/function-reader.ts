import { isJsonObject, type LayerJson } from "./config.ts";
import { type FunctionReader, isOperation, isTfFunction } from "./read-operation.ts";

/** At any depth, since models nest. */
function operationsIn(config: unknown): LayerJson[] {
  const [found, pending]: [LayerJson[], unknown[]] = [[], [config]];
  for (const value of pending) {
    if (typeof value !== "object" || value === null) continue;
    const entry = value as LayerJson;
    if (entry.inbound_nodes && isJsonObject(entry.config) && isOperation(entry)) found.push(entry);
    else for (const item of Object.values(value)) if (typeof item === "object") pending.push(item);
  }
  return found;
}

/** Loads only the tables of functions that a model's config needs. */
export async function functionReaderFor(config: unknown): Promise<FunctionReader> {
  const entries = operationsIn(config);
  if (entries.some(isTfFunction)) return (await import("./read-tf-function.ts")).readFunction;
  if (entries.length > 0) return (await import("./read-keras-operation.ts")).readKerasOperation;
  return () => [];
}
