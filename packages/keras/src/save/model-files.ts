import { inSlices, invalid, unsupported } from "@tfn/core/internal";
import {
  encodeSavedModel,
  type Files,
  isModel,
  programOf,
  type Saveable,
} from "@tfn/models/internal";
import type { LayersModel } from "../model/model.ts";
import { encodeKeras } from "./keras.ts";

/** A SavedModel folder, or a .keras file. */
export type SaveFormat = "saved_model" | "keras";

/** The weights are read before this first waits, so training may go on meanwhile. */
export async function encodeModel(source: Saveable, format: SaveFormat): Promise<Files> {
  if (format === "saved_model") return inSlices(encodeSavedModel(await programOf(source)));
  if (format !== "keras")
    invalid(`format is ${JSON.stringify(format)}, but must be "saved_model" or "keras".`);
  if (!isModel(source) || !("layers" in source))
    unsupported("Only a model made of layers can be a .keras file. Save this one as a SavedModel.");
  return encodeKeras(source as LayersModel);
}
