import { invalid, unsupported } from "../errors.ts";
import type { LayersModel } from "../layers/model.ts";
import type { Files } from "./files.ts";
import { encodeKeras } from "./keras.ts";
import { isModel, programOf, type Saveable } from "./program.ts";
import { encodeSavedModel } from "./saved-model.ts";

/** A SavedModel folder, or a .keras file. */
export type SaveFormat = "saved_model" | "keras";

/** The weights are read before this first waits, so training may go on meanwhile. */
export async function encodeModel(source: Saveable, format: SaveFormat): Promise<Files> {
  if (format === "saved_model") return encodeSavedModel(await programOf(source));
  if (format !== "keras")
    invalid(`format is ${JSON.stringify(format)}, but must be "saved_model" or "keras".`);
  if (!isModel(source) || !("layers" in source))
    unsupported("Only a model made of layers can be a .keras file. Save this one as a SavedModel.");
  return encodeKeras(source as LayersModel);
}
