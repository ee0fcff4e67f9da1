/** Writes the contents of a .keras file. */

import { tidy } from "@tfn/core";
import { encodeText, type HostTensor, hostTensor, inSlices, toHostAsync } from "@tfn/core/internal";
import type { Files } from "@tfn/models/internal";
import { stringifyJson } from "../formats/config.ts";
import { ModelWriter } from "../formats/write-model.ts";
import { encodeHdf5 } from "../hdf5/write.ts";
import { storedValues } from "../layers/builtin/lora.ts";
import { Vocabulary, type VocabularyConfig } from "../layers/builtin/vocabulary.ts";
import type { LayersModel } from "../model/model.ts";

/** The release whose configs the layers follow. */
const KERAS_VERSION = "3.15.1";

export async function encodeKeras(model: LayersModel): Promise<Files> {
  // Throws for a model that is disposed, or that has no weights yet.
  void model.network;
  using writer = new ModelWriter(model);
  const json = (value: unknown): Uint8Array[] => [encodeText(stringifyJson(value))];
  const config = json(writer.config());
  const datasets = new Map<string, HostTensor | Promise<HostTensor>>();
  for (const [layer, path] of writer.paths()) {
    const values = tidy(() => storedValues(layer).map((value) => toHostAsync(value)));
    values.forEach((value, index) => void datasets.set(`${path}vars/${index}`, value));
    const vocabulary = layer.resources.find((resource) => resource instanceof Vocabulary);
    if (!vocabulary || (layer.config as VocabularyConfig).outputMode !== "tf_idf") continue;
    // TextVectorization reads them twice: itself, and in the lookup layer inside it.
    for (const owner of layer.className === "TextVectorization" ? ["", "_lookup_layer/"] : [""])
      datasets.set(`${path}${owner}vars/idf_weights`, hostTensor(vocabulary.idfWeights));
  }
  const weights = new Map<string, HostTensor>();
  for (const [name, value] of datasets) weights.set(name, await value);
  const savedAt = new Date().toISOString().slice(0, 19).replace("T", "@");
  return new Map([
    ["metadata.json", json({ keras_version: KERAS_VERSION, date_saved: savedAt })],
    ["config.json", config],
    ["model.weights.h5", await inSlices(encodeHdf5(weights))],
  ]);
}
