/** Writes the contents of a .keras file. */

import { tidy } from "@tfn/core";
import {
  encodeText,
  type HostTensor,
  hostTensor,
  inSlices,
  toHostAsync,
  weightOf,
} from "@tfn/core/internal";
import type { Files, Precision } from "@tfn/models/internal";
import { stringifyJson } from "../formats/config.ts";
import { OPTIMIZER_VARIABLES } from "../formats/saved-training.ts";
import { ModelWriter } from "../formats/write-model.ts";
import { encodeHdf5 } from "../hdf5/write.ts";
import { storedValues } from "../layers/builtin/lora.ts";
import { Vocabulary, type VocabularyConfig } from "../layers/builtin/vocabulary.ts";
import type { Layer } from "../layers/layer.ts";
import type { LayersModel } from "../model/model.ts";
import { weightNarrower } from "./narrow-weights.ts";
import { trainingOf } from "./training.ts";

/** The release whose configs the layers follow. */
const KERAS_VERSION = "3.15.1";

export async function encodeKeras(
  model: LayersModel,
  precision: Precision | undefined,
  includeOptimizer: boolean,
): Promise<Files> {
  // Throws for a model that is disposed, or that has no weights yet.
  void model.network;
  using writer = new ModelWriter(model);
  const json = (value: unknown): Uint8Array[] => [encodeText(stringifyJson(value))];
  const config = writer.config();
  const narrow = weightNarrower(model, writer.configs(), precision);
  const readings = new Map<Layer, Promise<HostTensor>[]>();
  const datasets = new Map<string, HostTensor>();
  const paths = writer.paths();
  for (const [layer, path] of paths) {
    readings.set(
      layer,
      tidy(() => storedValues(layer).map(weightOf)),
    );
    const vocabulary = layer.resources.find((resource) => resource instanceof Vocabulary);
    if (!vocabulary || (layer.config as VocabularyConfig).outputMode !== "tf_idf") continue;
    // TextVectorization reads them twice: itself, and in the lookup layer inside it.
    for (const owner of layer.className === "TextVectorization" ? ["", "_lookup_layer/"] : [""])
      datasets.set(`${path}${owner}vars/idf_weights`, hostTensor(vocabulary.idfWeights));
  }
  const training = includeOptimizer ? trainingOf(model, [...paths.keys()]) : undefined;
  for (const [index, value] of (
    await Promise.all(training?.variables.map(toHostAsync) ?? [])
  ).entries())
    datasets.set(OPTIMIZER_VARIABLES + index, value);
  for (const [layer, reading] of readings) {
    const values = await Promise.all(reading);
    await narrow(layer, values);
    values.forEach((value, index) => void datasets.set(`${paths.get(layer)}vars/${index}`, value));
  }
  const savedAt = new Date().toISOString().slice(0, 19).replace("T", "@");
  return new Map([
    ["metadata.json", json({ keras_version: KERAS_VERSION, date_saved: savedAt })],
    ["config.json", json({ ...config, compile_config: training?.config })],
    ["model.weights.h5", await inSlices(encodeHdf5(datasets))],
  ]);
}
