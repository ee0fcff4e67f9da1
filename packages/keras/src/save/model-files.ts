import { refuseName, unsupported } from "@tfn/core/internal";
import {
  checkPrecision,
  encodeProgram,
  type Files,
  isModel,
  type Precision,
  programOf,
  type Saveable,
} from "@tfn/models/internal";
import type { LayersModel } from "../model/model.ts";
import { encodeKeras } from "./keras.ts";

/** A SavedModel folder, a .keras file, or a folder with a TF.js graph model. */
export type SaveFormat = "saved_model" | "keras" | "tfjs_graph";

export const SAVE_FORMATS: readonly SaveFormat[] = ["saved_model", "keras", "tfjs_graph"];

/** How a model is written. */
export interface SaveOptions {
  /** What the large weights are rounded or widened to. By default they stay as the model holds them. */
  readonly precision?: Precision | undefined;
  /** Whether a .keras file gets a compiled model's optimizer and settings. By default it does, unless `precision` is given. */
  readonly includeOptimizer?: boolean | undefined;
}

/** The weights are read before this first waits, so training may go on meanwhile. */
export async function encodeModel(
  source: Saveable,
  format: SaveFormat,
  { precision, includeOptimizer }: SaveOptions = {},
): Promise<Files> {
  if (!SAVE_FORMATS.includes(format)) refuseName("format to save in", format, SAVE_FORMATS);
  checkPrecision(precision);
  if (includeOptimizer && format !== "keras") unsupported("Only a .keras file holds an optimizer.");
  if (format !== "keras") return encodeProgram(await programOf(source), format, precision);
  if (!isModel(source) || !("layers" in source))
    unsupported("Only a model made of layers can be a .keras file. Save this one as a SavedModel.");
  return encodeKeras(source as LayersModel, precision, includeOptimizer ?? precision === undefined);
}
