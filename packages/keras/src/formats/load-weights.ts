/** Gives a model that exists the weights of a file. */
import { TfnError } from "@tfn/core";
import { throwIfAborted } from "@tfn/core/internal";
import {
  findModel,
  invalidFile,
  isArchive,
  kindOf,
  Loading,
  locate,
  type ModelFile,
  type ModelSource,
  parsing,
  parsingJson,
  type Resolve,
  readWeights,
  Source,
  unpack,
} from "@tfn/models/internal";
import type { LoadedWeights, LoadWeightsOptions } from "../model/load-weights.ts";
import type { LayersModel } from "../model/model.ts";
import { Assignment } from "./assignment.ts";
import { findFile, weightsBeside } from "./companions.ts";
import { parseJson } from "./config.ts";
import { matchByName } from "./weights-by-name.ts";
import { KERAS_WEIGHTS, WeightsFile } from "./weights-file.ts";

/** In a folder, the weights of a .keras file or their list of shards come before any model. */
const findWeights = async (source: Source, name: string): Promise<ModelFile> =>
  (name === "" && (await findFile(source, KERAS_WEIGHTS, /\.weights\.json$/))) ||
  findModel(source, name);

async function matchFile(model: LayersModel, file: ModelFile, to: Assignment): Promise<void> {
  const location = file.source.locate(file.name);
  const kind = await kindOf(file);
  if (kind !== "json" && kind !== "hdf5") {
    const message = "this is a graph or an archive, and not Keras's weights. Use loadModel.";
    throw new TfnError("UNSUPPORTED", message, { file: location });
  }
  const json = kind === "json" ? Object(parsingJson(file, parseJson)) : {};
  if (json.weightsManifest) {
    const values = await readWeights(file, json.weightsManifest);
    return parsing(location, "TF.js model", () => matchByName(model, values, to));
  }
  const weights = await WeightsFile.read(json.class_name ? await weightsBeside(file) : file);
  weights.match(model, to);
}

export async function loadWeightsWith(
  resolve: Resolve,
  model: LayersModel,
  from: ModelSource,
  options: LoadWeightsOptions,
): Promise<LoadedWeights> {
  return Loading.of(options, async (loading) => {
    const { folder, name } = await locate(from, options, resolve);
    let file = await findWeights(new Source(folder, loading), name);
    const kind = await kindOf(file);
    if (isArchive(kind)) file = await findWeights(await unpack(file, kind), "");
    const assignment = new Assignment(options);
    await matchFile(model, file, assignment);
    throwIfAborted(options.signal);
    // It may have been disposed meanwhile.
    void model.network;
    const skipped = model.weights.filter((weight) => !assignment.values.has(weight));
    if (assignment.values.size === 0 && skipped.length > 0)
      throw invalidFile(file.source.locate(file.name), "none of its weights fit the model.");
    assignment.commit();
    return { skipped: skipped.map(({ name }) => name) };
  });
}
