/** Who wrote a file, which decides what its words mean. */
import type { Lineage, Writer } from "../layers/differences.ts";
import { isJsonObject, type JsonObject, type LayerJson } from "./config.ts";

export interface Origin {
  readonly writer: Writer;
  readonly lineage?: Lineage;
  /**
   * tfn 0.1 wrote Keras 3's format, but with names in any spelling, with nested configs as it had
   * read them, and with no note that a call's `training` is fixed.
   */
  readonly isEarlyTfn?: boolean;
}

/** The first release of Keras 3 that divides activity penalties by the batch's size. */
const FIRST_DIVIDING_MINOR = 14;

export function originOf(json: LayerJson, kerasVersion: unknown): Origin {
  const version = String(kerasVersion ?? (json as JsonObject).keras_version ?? "");
  if (version.startsWith("tfjs")) return { writer: "tfjs" };
  const [major, minor] = version.split(".").map((part) => Number.parseInt(part, 10));
  // Where a file gives no version, only Keras 3's names the module of a model.
  if (version ? !(major >= 3) : json.module === undefined) return { writer: "keras2" };
  if (major === 3 && minor < FIRST_DIVIDING_MINOR) return { writer: "keras3", lineage: "keras3.0" };
  const entries = Array.isArray(json.config.layers) ? json.config.layers : [];
  const isEarlyTfn = entries.some(
    (entry) =>
      isJsonObject(entry) &&
      entry.class_name === "InputLayer" &&
      isJsonObject(entry.config) &&
      !("sparse" in entry.config),
  );
  return { writer: "keras3", isEarlyTfn };
}
