/** What tfn adds to @tfn/core in pages and workers. */
import { type BackendInfo, TfnError } from "@tfn/core";
import { checkOptions, unsupported } from "@tfn/core/internal";
import type { Model, RestoreOptions, TrainingState } from "@tfn/keras";
import { loadCheckpointWith, loadModelWith, setHost, weightsLoader } from "@tfn/keras/internal";
import type { LoadOptions, ModelSource } from "@tfn/models/internal";
import { checkQueueOptions, Gate, type QueueOptions } from "./gate.ts";
import { LOAD_OPTIONS } from "./load-options.ts";
import { type InitOptions, initWith, START_OPTIONS } from "./start.ts";

export type { InitOptions };

/** Starts the WebAssembly backend or, if it is named, WebGPU's. */
export async function init(
  options: InitOptions & { readonly device?: string } = {},
): Promise<BackendInfo> {
  checkOptions("init", options, { ...START_OPTIONS, device: true });
  const { backend, device = "auto" } = options;
  if (backend === "native" || (device !== "auto" && device !== "cpu")) {
    const wanted = backend === "native" ? "The native backend" : `The device "${device}"`;
    throw new TfnError(
      "BACKEND_UNAVAILABLE",
      `${wanted} needs Node. Here there are only the backends "wasm" and "webgpu".`,
    );
  }
  setHost({ loadWeights: weightsLoader((load) => load(resolveInPage)) });
  return initWith(options);
}

async function resolveInPage(where: string | URL): Promise<URL> {
  try {
    return new URL(where, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch (cause) {
    throw new TfnError("INVALID_ARGUMENT", "this is not a URL.", { file: String(where), cause });
  }
}

/**
 * Loads a SavedModel, a frozen GraphDef, a TF.js model, or a .keras, .h5, .tflite or .task file, from
 * a URL, picked files, an archive or bytes. The format is recognised.
 */
export async function loadModel(
  from: ModelSource,
  options: LoadOptions & QueueOptions = {},
): Promise<Model> {
  checkQueueOptions(checkOptions("loadModel", options, LOAD_OPTIONS));
  const model = await loadModelWith(resolveInPage, from, options);
  new Gate(model).configure(options);
  return model;
}

/** Restores a checkpoint from a URL or bytes, and gives its metadata. */
export const loadCheckpoint = (
  state: TrainingState,
  from: ModelSource,
  options?: RestoreOptions,
): Promise<unknown> => loadCheckpointWith(resolveInPage, state, from, options);

/** Only the native backend, in Node, has op libraries. */
export function loadOpLibrary(_path: string): void {
  unsupported("Only the native backend can load an op library.");
}
