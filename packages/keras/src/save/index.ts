/** Saving to bytes, which works on every host. */
import { checkNoOptions, inSlices, joinBytes } from "@tfn/core/internal";
import { type Files, type Saveable, zip } from "@tfn/models/internal";
import { type CheckpointOptions, encodeCheckpoint } from "./checkpoint.ts";
import type { TrainingState } from "./inventory.ts";
import { encodeModel, type SaveFormat } from "./model-files.ts";

export type { Saveable, SavedFunction } from "@tfn/models/internal";
export type { CheckpointOptions, RestoreOptions } from "./checkpoint.ts";
export type { TrainingState } from "./inventory.ts";
export type { SaveFormat } from "./model-files.ts";

const zipToBytes = async (files: Promise<Files>): Promise<Uint8Array<ArrayBuffer>> =>
  inSlices(joinBytes(await zip(await files)));

/**
 * A zip of a SavedModel's folder, or a .keras file. `loadModel` reads both.
 *
 * @example
 * const double = { inputs: { x: { shape: [null] } }, call: ({ x }) => tfn.mul(x, 2) };
 * await tfn.modelToBytes(double, "saved_model");
 */
export async function modelToBytes(
  model: Saveable,
  format: SaveFormat,
  ...none: []
): Promise<Uint8Array<ArrayBuffer>> {
  checkNoOptions("modelToBytes", none);
  return zipToBytes(encodeModel(model, format));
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
