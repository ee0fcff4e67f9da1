/** tfn for Node: @tfn/core, with a choice of backends and access to files. */
import type { BackendInfo, LoadOptions, Model, ModelSource } from "@tfn/core";
import { activeBackend, loadModelWith, setProgressDisplay, unsupported } from "@tfn/core/internal";
import { resolveInNode } from "./disk.ts";
import { startNative } from "./native.ts";
import { type InitOptions, initWith } from "./start.ts";

export * from "@tfn/core";
export { loadCheckpoint, saveCheckpoint, saveModel } from "./save.ts";
export * from "./tensorboard.ts";
export type { InitOptions };

/**
 * Starts a backend, or switches to another. Tensors stay usable after a switch, and a model goes on
 * using the backend that it was loaded on.
 */
export function init(options: InitOptions = {}): Promise<BackendInfo> {
  setProgressDisplay(async (verbose) => (await import("./fit-progress.ts")).progress(verbose));
  return initWith(options, startNative);
}

/**
 * Loads a SavedModel, a frozen GraphDef, a TF.js model, or a .keras or .h5 file, from a path, a URL,
 * an archive or bytes. The format is recognised.
 */
export const loadModel = (from: ModelSource, options?: LoadOptions): Promise<Model> =>
  loadModelWith(resolveInNode, from, options);

/** Loads a shared library of custom TensorFlow ops, for the models that are loaded afterwards. */
export function loadOpLibrary(path: string): void {
  const backend = activeBackend();
  if (!backend.loadOpLibrary) unsupported("Only the native backend can load an op library.");
  backend.loadOpLibrary(path);
}
