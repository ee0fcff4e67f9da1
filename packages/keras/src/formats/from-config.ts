import { atOnce } from "@tfn/core/internal";
import type { LayersModel } from "../model/model.ts";
import { readModel } from "./read-model.ts";
import { readFunction } from "./read-tf-function.ts";

/**
 * Builds a model, with fresh weights, from the JSON that Keras 3 or `modelToConfig` gives.
 *
 * @example
 * using model = tfn.sequential([tfn.input({ shape: [4] }), tfn.layers.dense({ units: 2 })]);
 * using twin = tfn.modelFromConfig(tfn.modelToConfig(model));
 * twin.setWeights(model.weights);
 */
export const modelFromConfig = (config: object): LayersModel =>
  atOnce(readModel(config, readFunction));
