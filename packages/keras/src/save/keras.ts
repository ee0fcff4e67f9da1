/** Writes the contents of a .keras file. */

import { TfnError, type TypedArray, tidy } from "@tfn/core";
import {
  encodeText,
  type HostTensor,
  hostTensor,
  toHostAsync,
  unsupported,
} from "@tfn/core/internal";
import type { Files } from "@tfn/models/internal";
import { stringifyJson } from "../formats/config.ts";
import { ModelWriter } from "../formats/write-model.ts";
import { storedValues } from "../layers/builtin/lora.ts";
import { Vocabulary, type VocabularyConfig } from "../layers/builtin/vocabulary.ts";
import type { LayersModel } from "../model/model.ts";

/** The release whose configs the layers follow. */
const KERAS_VERSION = "3.15.1";

const HDF5_TYPES: Readonly<Record<string, string>> = {
  float32: "<f",
  float64: "<d",
  int8: "<b",
  uint8: "<B",
  int16: "<h",
  uint16: "<H",
  int32: "<i",
  uint32: "<I",
  int64: "<q",
  uint64: "<Q",
};

async function encodeHdf5(datasets: ReadonlyMap<string, HostTensor>): Promise<Uint8Array> {
  const [{ File }, { startLibrary }] = await Promise.all([
    import("h5wasm"),
    import("../hdf5/session.ts"),
  ]);
  // The library's files are in memory, and nothing else runs until this one is deleted.
  const { FS } = await startLibrary();
  const path = "/tfn.weights.h5";
  const file = new File(path, "w", { libver: ["earliest", "v108"] });
  try {
    try {
      const groups = new Set<string>();
      for (const [name, { dtype, shape, data }] of datasets) {
        for (const { index } of name.matchAll(/\//g)) {
          const group = name.slice(0, index);
          if (!groups.has(group)) file.create_group(group);
          groups.add(group);
        }
        const type =
          HDF5_TYPES[dtype] ?? unsupported(`A .keras file cannot hold ${dtype} weights.`);
        file.create_dataset({ name, data: data as TypedArray, shape: [...shape], dtype: type });
      }
    } finally {
      file.close();
    }
    return FS.readFile(path);
  } catch (cause) {
    if (cause instanceof TfnError) throw cause;
    throw new TfnError("IO", `The weights could not be written as HDF5 (${cause}).`, { cause });
  } finally {
    FS.unlink(path);
  }
}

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
    ["model.weights.h5", [await encodeHdf5(weights)]],
  ]);
}
