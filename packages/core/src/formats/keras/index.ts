/** Loads the three kinds of file that hold a Keras model. */
import { invalid } from "../../errors.ts";
import type { NumberArray } from "../../host-tensor.ts";
import { hasVocabulary } from "../../layers/builtin/vocabulary.ts";
import type { LayersModel } from "../../layers/model.ts";
import { withoutInitializers } from "../../layers/weights.ts";
import { type ModelFile, parsing, type Source } from "../../model/source.ts";
import { readWeights, type WeightsManifest } from "../tfjs/weights.ts";
import { parseJson } from "./config.ts";
import { functionReaderFor } from "./function-reader.ts";
import { type Hdf5, hdf5Parser } from "./hdf5.ts";
import { readModel } from "./read-model.ts";
import { assignByName, assignByPath, assignInOrder, plainPath, storagePaths } from "./weights.ts";

/** Drops the byte order mark that an editor on Windows adds. */
const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

async function assemble(
  file: string,
  config: unknown,
  kerasVersion: unknown,
  complete: (model: LayersModel) => unknown,
): Promise<LayersModel> {
  const readFunction = await functionReaderFor(config);
  const model = parsing(file, "Keras config", () =>
    withoutInitializers(() => readModel(config, readFunction, kerasVersion)),
  );
  try {
    await complete(model);
    const lacking = model
      .family()
      .find((layer) => hasVocabulary(layer) && !layer.config.vocabulary);
    if (lacking)
      parsing(file, "Keras config", () =>
        invalid(`it lacks the vocabulary of layer "${lacking.name}". Save the model as .keras.`),
      );
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
}

/** A vocabulary that was adapted, and not given in the config, is a file of its own. */
async function readVocabularies(
  model: LayersModel,
  source: Source,
  datasets: Hdf5["datasets"],
): Promise<void> {
  for (const [layer, path] of storagePaths(model)) {
    if (!hasVocabulary(layer) || Array.isArray(layer.config.vocabulary)) continue;
    const name = `assets/${path}vocabulary.txt`;
    const lines = textOf(await source.read(name))
      .replace(/[\r\n]+$/, "")
      .split(/\r?\n/);
    const isNumeric = layer.className === "IntegerLookup";
    layer.config.vocabulary = isNumeric
      ? parsing(source.locate(name), "vocabulary", () => lines.map(BigInt))
      : lines;
    const frequencies = datasets.get(`${path}vars/idf_weights`)?.().data as NumberArray | undefined;
    if (frequencies) layer.config.idfWeights = [...frequencies];
  }
}

/** `source` is the inside of a .keras file. */
export async function loadKeras(source: Source): Promise<LayersModel> {
  const [configName, metadataName, weightsName] = [
    "config.json",
    "metadata.json",
    "model.weights.h5",
  ];
  const [parseHdf5, config, metadata, weights] = await Promise.all([
    hdf5Parser(),
    source.read(configName),
    source.readIfAny(metadataName),
    source.read(weightsName),
  ]);
  const json = (name: string, bytes: Uint8Array) =>
    parsing(source.locate(name), "JSON file", () => parseJson(textOf(bytes)));
  const inWeights = <T>(body: () => T): T => parsing(source.locate(weightsName), "HDF5 file", body);
  const version =
    metadata && (json(metadataName, metadata) as { keras_version?: string })?.keras_version;
  const datasets = new Map(
    [...inWeights(() => parseHdf5(weights)).datasets].map(([path, read]) => [
      plainPath(path),
      read,
    ]),
  );
  return assemble(source.locate(configName), json(configName, config), version ?? 3, (model) => {
    inWeights(() => assignByPath(model, datasets));
    return readVocabularies(model, source, datasets);
  });
}

export async function loadH5({ source, name, bytes }: ModelFile): Promise<LayersModel> {
  const file = source.locate(name);
  const inFile = <T>(body: () => T): T => parsing(file, "HDF5 file", body);
  const parseHdf5 = await hdf5Parser();
  const hdf5 = inFile(() => parseHdf5(bytes));
  const { model_config: text, keras_version: version } = inFile(() => hdf5.attributes(""));
  const config = inFile(() =>
    text === undefined
      ? invalid(
          "it holds weights but no architecture. In Python, save the whole model with model.save().",
        )
      : parseJson(String(text).replace(/\0+$/, "")),
  );
  return assemble(file, config, version, (model) => inFile(() => assignInOrder(model, hdf5)));
}

interface LayersModelJson {
  readonly modelTopology: { readonly model_config?: unknown; readonly keras_version?: string };
  readonly weightsManifest?: WeightsManifest;
}

export async function loadLayersModel(modelFile: ModelFile, json: unknown): Promise<LayersModel> {
  const file = modelFile.source.locate(modelFile.name);
  const { modelTopology: topology, weightsManifest } = json as LayersModelJson;
  return assemble(
    file,
    topology.model_config ?? topology,
    topology.keras_version,
    async (model) => {
      model.format = "tfjs_layers";
      const values = await readWeights(modelFile, weightsManifest);
      parsing(file, "TF.js model", () => assignByName(model, values));
    },
  );
}
