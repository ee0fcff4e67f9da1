/** The options of `loadModel` that every host has. */

import { invalid, type OptionNames } from "@tfn/core/internal";
import type { LayersModel, Model, ModelTypes, TypedModel } from "@tfn/keras";
import type { LoadOptions } from "@tfn/models/internal";
import type { QueueOptions } from "./gate.ts";

/** What a model is expected to be. */
export interface TypeOptions<Types extends ModelTypes | undefined = ModelTypes | undefined> {
  /** From `tfn types`. They type the model, and a model that differs from them is refused. */
  readonly types?: Types;
}

/** A model, with its inputs and outputs named if `Types` are given. */
export type ModelOf<Types> = Types extends ModelTypes ? TypedModel<Types> : Model;

export async function withTypes<Types>(
  model: Model,
  types: ModelTypes | undefined,
): Promise<ModelOf<Types>> {
  if (types !== undefined) (await import("./check-types.ts")).checkTypes(model, types);
  return Object.defineProperty(model, "untyped", { value: model }) as ModelOf<Types>;
}

export function asLayers(model: Model): LayersModel {
  if ("layers" in model) return model as LayersModel;
  model.dispose();
  return invalid(`This is a ${model.format} model, which has no layers. Load it with loadModel.`);
}

export const LOAD_OPTIONS: OptionNames<LoadOptions & QueueOptions & TypeOptions> = {
  types: true,
  tags: true,
  loader: true,
  signatures: true,
  outputs: true,
  precision: true,
  compile: true,
  trust: true,
  signal: true,
  onProgress: true,
  fetch: true,
  maxQueue: true,
};
