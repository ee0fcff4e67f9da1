/** Who wrote a file, which decides what its words mean. */
import {
  isOutdated,
  type Lineage,
  type Release,
  type Writer,
  writerOf,
} from "../layers/differences.ts";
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

function releaseOf(version: string): Release | undefined {
  // These numbers of tf.keras's were not Keras's own, and it behaved as 2.4 does.
  if (/^2\.[23]\.\d+-tf/.test(version)) return "keras2.4";
  const number = /^[23]\.\d+/.exec(version)?.[0];
  return number ? (`keras${number}` as Release) : undefined;
}

export function originOf(json: LayerJson, kerasVersion: unknown): Origin {
  const version = String(kerasVersion ?? (json as JsonObject).keras_version ?? "");
  if (version.startsWith("tfjs")) return { writer: "tfjs" };
  const release = releaseOf(version);
  if (release && isOutdated(release)) return { writer: writerOf(release), lineage: release };
  const major = Number.parseInt(version, 10);
  // Where a file gives no version, only Keras 3's names the module of a model.
  if (version ? !(major >= 3) : json.module === undefined) return { writer: "keras2" };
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
