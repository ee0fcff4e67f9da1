/** tfn for Node: @tfn/core, with a choice of backends and access to files. */
import type { BackendInfo } from "@tfn/core";
import {
  activeBackend,
  checkOptions,
  needsLibrary,
  unsupported,
  withBackend,
} from "@tfn/core/internal";
import type { LayersModel, ModelTypes } from "@tfn/keras";
import { loadModelWith, setHost, weightsLoader } from "@tfn/keras/internal";
import type { LoadOptions, ModelSource } from "@tfn/models/internal";
import type { DeviceOptions } from "@tfn/native";
import { backendOn, needsNative, pinModel, refuseOffNative } from "./devices.ts";
import { readingDisk } from "./disk.ts";
import {
  asLayers,
  LOAD_OPTIONS,
  type ModelOf,
  type TypeOptions,
  withTypes,
} from "./load-options.ts";
import { startNative } from "./native.ts";
import type { ServingOptions } from "./server-gate.ts";
import { checkServingOptions, configureRuns } from "./serving.ts";
import { initWith, START_OPTIONS, type InitOptions as StartOptions } from "./start.ts";

export * from "@tfn/core";
export * from "@tfn/data";
export * from "@tfn/keras";
export * from "@tfn/media";
export type { BatchingOptions } from "./batcher.ts";
export {
  type Cluster,
  type ClusterOptions,
  type DeviceInfo,
  deviceOf,
  fitOn,
  joinCluster,
  listDevices,
  toDevice,
  withDevice,
} from "./devices.ts";
export * from "./gpu-buffers.ts";
export type { RunStats } from "./run-stats.ts";
export { loadCheckpoint, type SaveModelOptions, saveCheckpoint, saveModel } from "./save.ts";
export { runStats } from "./serving.ts";
export * from "./tensorboard.ts";
export { configureRuns, type ModelOf, type ServingOptions, type TypeOptions };

/** Which backend `init` starts, and on what. */
export interface InitOptions extends StartOptions, DeviceOptions {}

/** The options of `loadModel` in Node, which add a device and a queue. */
export interface NodeLoadOptions extends LoadOptions, ServingOptions {
  /** Where the model runs. By default, on the device that `init` chose. */
  readonly device?: string | undefined;
}

/**
 * Starts a backend, or switches to another. Tensors stay usable after a switch, and a model goes on
 * using the backend that it was loaded on.
 */
export async function init(options: InitOptions = {}): Promise<BackendInfo> {
  checkOptions("init", options, {
    ...START_OPTIONS,
    device: true,
    gpuMemoryLimitMiB: true,
    gpuMemoryGrowth: true,
    tf32: true,
    virtualCpus: true,
  });
  setHost({
    loadWeights: weightsLoader(readingDisk),
    disk: async () => (await import("./callback-disk.ts")).disk,
    showProgress: async (verbose) => (await import("./fit-progress.ts")).progress(verbose),
  });
  const { backend = "auto", device } = options;
  if ((backend === "wasm" || backend === "webgpu") && needsNative(device))
    refuseOffNative(`The device "${device}"`);
  const mustBeNative =
    backend === "auto" &&
    (options.engine === "libtensorflow" ||
      needsNative(device ?? (process.env.TFN_DEVICE || undefined)));
  return initWith(mustBeNative ? { ...options, backend: "native" } : options, startNative);
}

/**
 * Loads a SavedModel, a frozen GraphDef, a TF.js model, or a .keras, .h5, .tflite or .task file, from
 * a path, a URL, an archive or bytes. The format is recognised.
 */
export async function loadModel<const Types extends ModelTypes | undefined = undefined>(
  from: ModelSource,
  options: NodeLoadOptions & TypeOptions<Types> = {},
): Promise<ModelOf<Types>> {
  checkOptions("loadModel", options, { ...LOAD_OPTIONS, batching: true, device: true });
  checkServingOptions(options);
  const backend = options.device === undefined ? activeBackend() : backendOn(options.device);
  const model = await readingDisk(
    (resolve) => withBackend(backend, () => loadModelWith(resolve, from, options)),
    (stale) => stale.dispose(),
  );
  if (options.device !== undefined) pinModel(model, backend);
  configureRuns(model, { maxQueue: options.maxQueue, batching: options.batching });
  return withTypes(model, options.types);
}

/** `loadModel`, for a .keras, .h5 or TF.js layers model. Any other is refused. */
export const loadLayersModel = async (
  from: ModelSource,
  options?: NodeLoadOptions,
): Promise<LayersModel> => asLayers(await loadModel(from, options));

/** Loads a shared library of custom TensorFlow ops, for the models that are loaded afterwards. */
export function loadOpLibrary(path: string): void {
  const backend = activeBackend();
  if (!backend.loadOpLibrary) unsupported(`An op library ${needsLibrary(backend)}`);
  backend.loadOpLibrary(path);
}
