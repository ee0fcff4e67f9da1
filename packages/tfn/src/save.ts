/** Saving to the local disk. */
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { checkOptions, invalid, unsupported } from "@tfn/core/internal";
import type {
  CheckpointOptions,
  RestoreOptions,
  SaveFormat,
  SaveOptions,
  TrainingState,
} from "@tfn/keras";
import {
  checkpointPointer,
  encodeCheckpoint,
  encodeModel,
  loadCheckpointWith,
} from "@tfn/keras/internal";
import { type Files, type ModelSource, type Saveable, zip } from "@tfn/models/internal";
import { writeFileAtomically, writeFolderAtomically } from "./atomic.ts";
import { readingDisk } from "./disk.ts";
import { TENSORFLOW, TFJS } from "./layouts.ts";
import type { FolderKind } from "./replace-files.ts";

const SAVED_MODEL: FolderKind = {
  name: "a SavedModel",
  layout: TENSORFLOW,
  matches: (names) => names.some((name) => /^saved_model\.pb(txt)?$/.test(name)),
  ownFiles: /^(saved_model\.pb(txt)?|(fingerprint|keras_metadata)\.pb|variables\/variables\..*)$/,
  entry: TENSORFLOW.main,
};

export const TFJS_MODEL: FolderKind = {
  name: "a TF.js model",
  layout: TFJS,
  matches: (names) => names.includes(TFJS.main),
  ownFiles: /^(model\.json|weights\.bin)$/,
  entry: TFJS.main,
};

/** For a path that names the model.json, whose folder may hold anything but another's weights. */
const WITH_MODEL_JSON: FolderKind = {
  ...TFJS_MODEL,
  matches: (names) => TFJS_MODEL.matches(names) || !names.some((name) => TFJS.files.includes(name)),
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

export const isZipped = (path: string): boolean => /\.(keras|zip)$/i.test(path);

const write = (path: string, files: Promise<Files>, kind: FolderKind): Promise<void> =>
  isZipped(path)
    ? writeFileAtomically(path, files.then(zip))
    : writeFolderAtomically(path, files, kind);

/** The options of `saveModel`. */
export interface SaveModelOptions extends SaveOptions {
  /** By default "keras" for a path that ends in ".keras", "tfjs_graph" for a model.json, and else "saved_model". */
  readonly format?: SaveFormat | undefined;
}

function formatNamedBy(path: string): SaveFormat | undefined {
  if (basename(path) === TFJS.main) return "tfjs_graph";
  if (/\.json$/i.test(path))
    unsupported(`${path} names a format that tfn does not write, unless it is a TF.js model.json.`);
  if (/\.(h5|hdf5|pb|tflite|onnx)$/i.test(path))
    unsupported(`${path} names a format that tfn does not write. Save a .keras file or a folder.`);
  return /\.keras$/i.test(path) ? "keras" : undefined;
}

export function formatFor(path: string, given: SaveFormat | undefined): SaveFormat {
  const named = formatNamedBy(path);
  if (given === "keras" && named !== given)
    invalid(`Keras opens only files that end in .keras, but the path is ${path}.`);
  if (given && named && given !== named)
    invalid(`${path} names the format ${named}, but \`format\` is ${JSON.stringify(given)}.`);
  return given ?? named ?? "saved_model";
}

/**
 * Saves a .keras file, or a SavedModel or a TF.js graph model: a folder, or a zip of one if the path
 * ends in ".zip". A save that fails or is cut short leaves the previous one whole.
 */
export async function saveModel(
  model: Saveable,
  where: string | URL,
  options: SaveModelOptions = {},
): Promise<void> {
  checkOptions("saveModel", options, { format: true, precision: true, includeOptimizer: true });
  const path = pathOf(where);
  const format = formatFor(path, options.format);
  const files = encodeModel(model, format, options);
  if (basename(path) === TFJS.main)
    await writeFolderAtomically(dirname(path), files, WITH_MODEL_JSON);
  else await write(path, files, format === "tfjs_graph" ? TFJS_MODEL : SAVED_MODEL);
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
