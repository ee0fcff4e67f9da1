/** Saving to bytes, which works on every host. */
import { checkOptions, inSlices, joinBytes } from "@tfn/core/internal";
import { type Files, type Saveable, zip } from "@tfn/models/internal";
import { type CheckpointOptions, encodeCheckpoint } from "./checkpoint.ts";
import type { TrainingState } from "./inventory.ts";
import { encodeModel, type SaveFormat, type SaveOptions } from "./model-files.ts";

export type { Saveable, SavedFunction } from "@tfn/models/internal";
export type { CheckpointOptions, RestoreOptions } from "./checkpoint.ts";
export type { TrainingState } from "./inventory.ts";
export type { SaveFormat, SaveOptions } from "./model-files.ts";

const zipToBytes = async (files: Promise<Files>): Promise<Uint8Array<ArrayBuffer>> =>
  inSlices(joinBytes(await zip(await files)));

/**
 * A .keras file, or a zip of the folder of a SavedModel or a TF.js graph model. `loadModel` reads them all.
 *
 * @example
 * const double = { inputs: { x: { shape: [null] } }, call: ({ x }) => tfn.mul(x, 2) };
 * await tfn.modelToBytes(double, "saved_model");
 */
export async function modelToBytes(
  model: Saveable,
  format: SaveFormat,
  options: SaveOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  checkOptions("modelToBytes", options, { precision: true, includeOptimizer: true });
  return zipToBytes(encodeModel(model, format, options));
}

/**
 * A zip of a checkpoint's folder, which `loadCheckpoint` reads.
 *
 * @example
 * const w = tfn.variable([1, 2]);
 * await tfn.checkpointToBytes({ w }, { metadata: { epoch: 3 } });
 */
export const checkpointToBytes = async (
  state: TrainingState,
  options?: CheckpointOptions,
): Promise<Uint8Array<ArrayBuffer>> => zipToBytes(encodeCheckpoint(state, options));
