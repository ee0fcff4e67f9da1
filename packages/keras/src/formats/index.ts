/** Loads the kinds of file that hold a Keras model. */
import type { TfnError } from "@tfn/core";
import { breatheIfDue, unsupported } from "@tfn/core/internal";
import {
  invalidFile,
  type ModelFile,
  type NamedWeight,
  parsing,
  parsingInSlices,
  parsingJson,
  readWeights,
  type WeightsManifest,
} from "@tfn/models/internal";
import type { LayersModel } from "../model/model.ts";
import { Assignment } from "./assignment.ts";
import { architectureBeside, weightsBeside } from "./companions.ts";
import { isJsonObject, type Json, parseJson } from "./config.ts";
import { functionReaderFor } from "./function-reader.ts";
import { readModel } from "./read-model.ts";
import { shareTwins } from "./twins.ts";
import { checkVocabularies, readVocabularies } from "./vocabularies.ts";
import { matchByName } from "./weights-by-name.ts";
import { WeightsFile } from "./weights-file.ts";

/** The keys that tell the kinds of JSON file apart. */
interface KerasJson {
  readonly class_name?: unknown;
  readonly keras_version?: unknown;
  readonly compile_config?: Json;
  readonly modelTopology?: { readonly model_config?: unknown; readonly keras_version?: unknown };
  readonly weightsManifest?: WeightsManifest;
}

const jsonOf = (file: ModelFile): KerasJson => Object(parsingJson(file, parseJson));

function refuseKeras1(version: unknown): void {
  if (!/^[01]\./.test(String(version))) return;
  unsupported(
    `this is a model of Keras 1 (${version}), and tfn reads those of Keras 2 and 3. Load it with Keras 2.3 or older, which upgrades it, and save it again.`,
  );
}

/** Gives `to` a value for each of the model's weights. */
type Match = (model: LayersModel, to: Assignment) => unknown;

async function assemble(
  file: string,
  config: unknown,
  kerasVersion: unknown,
  match: Match,
): Promise<LayersModel> {
  const inConfig = <T>(body: () => T): T => parsing(file, "Keras config", body);
  inConfig(() => refuseKeras1(kerasVersion));
  const readFunction = await functionReaderFor(config);
  async function attempt(): Promise<LayersModel> {
    const model = await parsingInSlices(
      file,
      "Keras config",
      readModel(config, readFunction, { kerasVersion, awaitsValues: true }),
    );
    try {
      const assignment = new Assignment({ isNew: true });
      await breatheIfDue();
      await match(model, assignment);
      await breatheIfDue();
      assignment.commit();
      inConfig(() => checkVocabularies(model));
      return model;
    } catch (error) {
      model.dispose();
      throw error;
    }
  }
  // Two models may well have equal layers of their own, so only weights that are lacking make them one.
  return attempt().catch((error: TfnError) =>
    error.code === "INVALID_FILE" && shareTwins(config)
      ? attempt().catch(() => Promise.reject(error))
      : Promise.reject(error),
  );
}

/** `file` is what `to_json` gave, or the config.json of a .keras file, which has more beside it. */
async function joinParts(file: ModelFile, config: KerasJson, weights: WeightsFile) {
  const { source, name } = file;
  const isUnzipped = name === "config.json";
  const metadata = isUnzipped ? await source.openIfAny("metadata.json") : undefined;
  const version = config.keras_version ?? (metadata && jsonOf(metadata).keras_version);
  const settings = config.compile_config;
  const trains = isUnzipped && source.loading.options.compile !== false && isJsonObject(settings);
  return assemble(source.locate(name), config, version, async (model, to) => {
    weights.match(model, to);
    if (isUnzipped) await readVocabularies(model, source, weights);
    if (trains && settings.optimizer)
      (await import("./saved-training.ts")).keepTraining(model, settings, weights);
  });
}

export async function loadH5(file: ModelFile): Promise<LayersModel> {
  const weights = await WeightsFile.read(file);
  const { location } = weights;
  const text = weights.attribute("model_config");
  if (text !== undefined) {
    const config = weights.reading(() => parseJson(text));
    const version = weights.attribute("keras_version");
    return assemble(location, config, version, (model, to) => weights.match(model, to));
  }
  if (!weights.isFromKeras)
    throw invalidFile(location, "this HDF5 file holds neither a Keras model nor Keras's weights.");
  const beside = await architectureBeside(file);
  const config = beside && jsonOf(beside);
  if (config?.class_name) return joinParts(beside as ModelFile, config, weights);
  const message =
    "it holds weights but no architecture. Put the JSON from model.to_json() beside it, or build the model and call loadWeights, or save the whole model with model.save().";
  throw invalidFile(location, message);
}

/** A TF.js layers model, or a Keras architecture whose weights lie beside it. */
export async function loadJson(file: ModelFile): Promise<LayersModel> {
  const json = jsonOf(file);
  const { modelTopology: topology, weightsManifest } = json;
  if (!topology) {
    const weights = await WeightsFile.read(await weightsBeside(file));
    return joinParts(file, json, weights);
  }
  const location = file.source.locate(file.name);
  const config = topology.model_config ?? topology;
  let reading: Promise<NamedWeight[]> | undefined;
  return assemble(location, config, topology.keras_version, async (model, to) => {
    model.format = "tfjs_layers";
    reading ??= readWeights(file, weightsManifest);
    const values = await reading;
    parsing(location, "TF.js model", () => matchByName(model, values, to));
  });
}
