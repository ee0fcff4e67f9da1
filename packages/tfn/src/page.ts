/** What tfn adds to @tfn/core in pages and workers. */
import { type BackendInfo, TfnError } from "@tfn/core";
import { checkOptions, unsupported } from "@tfn/core/internal";
import type { LayersModel, ModelTypes, RestoreOptions, TrainingState } from "@tfn/keras";
import { loadCheckpointWith, loadModelWith, setHost, weightsLoader } from "@tfn/keras/internal";
import type { LoadOptions, ModelSource } from "@tfn/models/internal";
import { checkQueueOptions, Gate, type QueueOptions } from "./gate.ts";
import {
  asLayers,
  LOAD_OPTIONS,
  type ModelOf,
  type TypeOptions,
  withTypes,
} from "./load-options.ts";
import { type InitOptions, initWith, START_OPTIONS } from "./start.ts";

export type { InitOptions, ModelOf, TypeOptions };

/** The options of `loadModel` in a page. */
export interface PageLoadOptions extends LoadOptions, QueueOptions {
  /** Keeps a copy in the browser's cache, which serves while the server has nothing newer or cannot be reached. */
  readonly cache?: boolean | undefined;
}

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
export async function loadModel<const Types extends ModelTypes | undefined = undefined>(
  from: ModelSource,
  options: PageLoadOptions & TypeOptions<Types> = {},
): Promise<ModelOf<Types>> {
  checkQueueOptions(checkOptions("loadModel", options, { ...LOAD_OPTIONS, cache: true }));
  const model = await (options.cache
    ? (await import("./offline.ts")).loadCached(resolveInPage, from, options)
    : loadModelWith(resolveInPage, from, options));
  new Gate(model).configure(options);
  return withTypes(model, options.types);
}

/** `loadModel`, for a .keras, .h5 or TF.js layers model. Any other is refused. */
export const loadLayersModel = async (
  from: ModelSource,
  options?: PageLoadOptions,
): Promise<LayersModel> => asLayers(await loadModel(from, options));

/** Removes the copy that `cache: true` has kept of one model, or of all. */
export const forgetCachedModel = async (from?: string | URL): Promise<void> =>
  (await import("./offline.ts")).forgetCopies(
    from === undefined ? undefined : await resolveInPage(from),
  );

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
