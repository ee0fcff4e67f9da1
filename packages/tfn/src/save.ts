/** Saving to the local disk. */
import { fileURLToPath } from "node:url";
import { checkNoOptions, invalid, unsupported } from "@tfn/core/internal";
import type { CheckpointOptions, RestoreOptions, TrainingState } from "@tfn/keras";
import {
  checkpointPointer,
  encodeCheckpoint,
  encodeModel,
  loadCheckpointWith,
} from "@tfn/keras/internal";
import { type Files, type ModelSource, type Saveable, zip } from "@tfn/models/internal";
import { writeFileAtomically, writeFolderAtomically } from "./atomic.ts";
import { readingDisk } from "./disk.ts";
import { TENSORFLOW } from "./layouts.ts";
import type { FolderKind } from "./replace-files.ts";

const SAVED_MODEL: FolderKind = {
  name: "a SavedModel",
  layout: TENSORFLOW,
  matches: (names) => names.some((name) => /^saved_model\.pb(txt)?$/.test(name)),
  ownFiles: /^(saved_model\.pb(txt)?|(fingerprint|keras_metadata)\.pb|variables\/variables\..*)$/,
  entry: TENSORFLOW.main,
};

const CHECKPOINT: FolderKind = {
  name: "a checkpoint",
  layout: TENSORFLOW,
  // Python's checkpoints have this file too, beside their indexes.
  matches: (names) =>
    names.includes("checkpoint") && !names.some((name) => /^saved_model\.|\.index$/.test(name)),
  ownFiles: /^(checkpoint|variables\/variables\..*)$/,
  entry: "checkpoint",
  redirect: checkpointPointer,
};

export function pathOf(where: string | URL): string {
  if (where instanceof URL && where.protocol === "file:") return fileURLToPath(where);
  if (typeof where !== "string" || where === "")
    invalid(`Saving needs a path on the local disk, but got ${where || "none"}.`);
  if (/^file:\/\/(\/|localhost\/)/.test(where)) return fileURLToPath(where);
  // "file://./model" is how TF.js spells a relative path.
  const path = where.replace(/^file:\/\//, "");
  return /^[a-z][a-z\d+.-]+:\/\//i.test(path)
    ? invalid(`${where} is not on the local disk. Save to bytes, and send those.`)
    : path;
}

const write = (path: string, files: Promise<Files>, kind: FolderKind): Promise<void> =>
  /\.(keras|zip)$/i.test(path)
    ? writeFileAtomically(path, files.then(zip))
    : writeFolderAtomically(path, files, kind);

/**
 * Saves a .keras file if the path ends in ".keras", and otherwise a SavedModel: a folder, or a zip
 * of one if the path ends in ".zip". A save that is cut short leaves the previous one whole.
 */
export async function saveModel(model: Saveable, where: string | URL, ...none: []): Promise<void> {
  checkNoOptions("saveModel", none);
  const path = pathOf(where);
  if (/\.(h5|hdf5|json|pb|tflite|onnx)$/i.test(path))
    unsupported(`${path} names a format that tfn does not write. Save a .keras file or a folder.`);
  const format = /\.keras$/i.test(path) ? "keras" : "saved_model";
  await write(path, encodeModel(model, format), SAVED_MODEL);
}

/** Saves variables, optimizers and the random state to a folder, or to a path that ends in ".zip". */
export async function saveCheckpoint(
  state: TrainingState,
  where: string | URL,
  options?: CheckpointOptions,
): Promise<void> {
  await write(pathOf(where), encodeCheckpoint(state, options), CHECKPOINT);
}

/** Restores a checkpoint from a path, a URL or bytes, and gives its metadata. */
export const loadCheckpoint = (
  state: TrainingState,
  from: ModelSource,
  options?: RestoreOptions,
): Promise<unknown> => readingDisk((resolve) => loadCheckpointWith(resolve, state, from, options));
