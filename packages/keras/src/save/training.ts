/** A compiled model's part of a .keras file. */
import { TfnError, type Variable } from "@tfn/core";
import { isPlainObject } from "@tfn/core/internal";
import { optimizerOf } from "../fit/compiled.ts";
import { setups } from "../fit/setup.ts";
import { writeCompileConfig } from "../formats/compile-config.ts";
import type { JsonObject } from "../formats/config.ts";
import { isTrainable } from "../formats/write-model.ts";
import { factorsOf } from "../layers/builtin/lora.ts";
import type { Layer } from "../layers/layer.ts";
import type { LayersModel } from "../model/model.ts";

export interface SavedTraining {
  readonly config: JsonObject;
  /** The optimizer's, in Keras's order. */
  readonly variables: readonly Variable[];
}

/** Undefined for a model that is not compiled, or is in a way that Keras cannot be told. `layers` are the file's. */
export function trainingOf(
  model: LayersModel,
  layers: readonly Layer[],
): SavedTraining | undefined {
  try {
    const [optimizer, setup] = [optimizerOf(model), setups.get(model)];
    if (!optimizer || !setup) return undefined;
    const isByName = isPlainObject(model.ports?.outputs);
    const names = Object.keys(model.signatures.serving_default.outputs);
    const config = {
      optimizer: optimizer.getConfig(),
      ...writeCompileConfig(model, setup.options, names, isByName),
    };
    const weights = layers.filter(isTrainable).flatMap((layer) => layer.sortedWeights());
    const trained = weights.flatMap(({ isLearned, variable }) => (isLearned ? [variable] : []));
    // LoRA's factors are merged away, and a layer that stands in for another has weights of its own.
    const hasState =
      trained.every((weight) => optimizer.slotsOf(weight)) &&
      layers.every((layer) => factorsOf(layer).length === 0);
    return {
      config: config as unknown as JsonObject,
      variables: hasState ? optimizer.stateFor(trained) : [],
    };
  } catch (error) {
    if (error instanceof TfnError) return undefined;
    throw error;
  }
}
