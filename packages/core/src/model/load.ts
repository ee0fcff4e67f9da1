/**
 * From whatever the user has to a running model.
 *
 * The importers of graphs share most of their code, and a page would wait for each in turn, so they
 * are imported at once. Keras, archives and text formats load when they are first met.
 */

import { activeBackend, type Backend } from "../backend.ts";
import { invalid, TfnError, throwIfAborted } from "../errors.ts";
import { importFrozenGraph } from "../formats/tensorflow/frozen-graph.ts";
import { loadOpDefs } from "../formats/tensorflow/op-defs.ts";
import { importSavedModel } from "../formats/tensorflow/saved-model.ts";
import { type GraphModelJson, importGraphModel } from "../formats/tfjs/graph-model.ts";
import { fromJson } from "../proto/json-message.ts";
import { fromBinary, Message } from "../proto/message.ts";
import { SAVED_MODEL } from "../proto/schemas/saved-model.ts";
import { openGraphEngine } from "./graph-engine.ts";
import type { ImportedGraph } from "./imported-graph.ts";
import { setWeightsLoader } from "./load-weights.ts";
import { LoadedModel } from "./loaded-model.ts";
import { locate, type ModelSource, type Resolve } from "./locate.ts";
import type { LoadOptions, Model } from "./model.ts";
import { findModel, isArchive, kindOf } from "./recognize.ts";
import { blameFile, invalidFile, Loading, type ModelFile, parsingJson, Source } from "./source.ts";

const MAX_NESTED_ARCHIVES = 2;
const LOADERS: readonly unknown[] = [undefined, "auto", "importer", "libtensorflow"];

const kerasImporter = () => import("../formats/keras/index.ts");

async function importJson(file: ModelFile): Promise<Model | ImportedGraph> {
  let json: { modelTopology?: { node?: unknown }; class_name?: unknown } | null;
  try {
    json = parsingJson(file) as typeof json;
  } catch {
    // It may hold Python's NaN or Infinity.
    json = parsingJson(file, (await import("../formats/keras/config.ts")).parseJson) as typeof json;
  }
  if (json?.modelTopology?.node) {
    const model = json as GraphModelJson;
    await loadOpDefs(file.source.locate(file.name), () =>
      [model.modelTopology, model.modelInitializer].map((graph) =>
        Message.of(SAVED_MODEL, "GraphDef", fromJson(graph)),
      ),
    );
    return importGraphModel(file, model);
  }
  if (json?.modelTopology || json?.class_name) return (await kerasImporter()).loadJson(file);
  throw (await import("./other-files.ts")).explainJson(file.source.locate(file.name), json);
}

async function importProto(file: ModelFile, kind: string): Promise<ImportedGraph> {
  const read =
    kind === "text_proto" ? (await import("../proto/text-message.ts")).fromText : fromBinary;
  const encoded = read(file.bytes);
  const location = file.source.locate(file.name);
  if (kind !== "saved_model" && file.name !== "saved_model.pbtxt") {
    const graph = Message.of(SAVED_MODEL, "GraphDef", encoded);
    await loadOpDefs(location, () => [graph]);
    return importFrozenGraph(file, graph);
  }
  const model = Message.of(SAVED_MODEL, "SavedModel", encoded);
  await loadOpDefs(location, () =>
    model.messages("metaGraphs").map((each) => each.message("graphDef")),
  );
  return importSavedModel(file, model);
}

async function importFrom(start: Source, startName: string): Promise<Model | ImportedGraph> {
  let found = await findModel(start, startName);
  for (let archives = 0; ; archives++) {
    const file = found.source.locate(found.name);
    try {
      const kind = await kindOf(found);
      if (kind === "json") return await importJson(found);
      if (kind === "hdf5") return await (await kerasImporter()).loadH5(found);
      if (!isArchive(kind)) return await importProto(found, kind);
      if (archives === MAX_NESTED_ARCHIVES)
        throw invalidFile(file, `archives are nested over ${MAX_NESTED_ARCHIVES} deep.`);
      found = await findModel(await (await import("./archive.ts")).unpack(found, kind), "");
    } catch (error) {
      throw error instanceof TfnError ? error : blameFile(file, "model", error);
    }
  }
}

/** Reads a model's main files, and gives them to `use`. Transfers that are left over then end. */
export async function withImported<T>(
  from: ModelSource,
  options: LoadOptions,
  resolve: Resolve,
  use: (imported: Model | ImportedGraph) => Promise<T>,
): Promise<T> {
  throwIfAborted(options.signal);
  const loading = new Loading(options);
  try {
    const { folder, name } = await locate(from, options, resolve);
    return await use(await importFrom(new Source(folder, loading), name));
  } finally {
    loading.stop();
  }
}

function advised({ code, message, file, op }: TfnError): TfnError {
  const reason = message.replace(`${file ?? op}: `, "");
  const advice = 'If you trust the model not to end the process, try `loader: "libtensorflow"`.';
  return new TfnError(code, `${reason} ${advice}`, { file, op });
}

async function start(
  imported: ImportedGraph,
  backend: Backend,
  options: LoadOptions,
): Promise<Model> {
  const { loader = "auto" } = options;
  const openSession = () =>
    imported.openSession?.(backend) ??
    Promise.reject(new TfnError("UNSUPPORTED", "libtensorflow's loader reads only SavedModels."));
  const orSession = (error: TfnError) => {
    if (loader !== "auto" || error.code !== "UNSUPPORTED") throw error;
    // No check of ours reaches the ops that libtensorflow's loader runs.
    if (!options.trust)
      throw backend.loadSavedModel && imported.openSession ? advised(error) : error;
    // If libtensorflow cannot help either, the first reason is the one that says more.
    return openSession().catch((second: TfnError) =>
      Promise.reject(second.code === "UNSUPPORTED" ? error : second),
    );
  };
  try {
    const engine =
      loader === "libtensorflow"
        ? openSession()
        : openGraphEngine(imported, backend, options).catch(orSession);
    return new LoadedModel(imported, await engine);
  } catch (error) {
    throw blameFile(imported.file, "model", error);
  }
}

/** `loadModel`, but for how the host reads paths. */
export async function loadModelWith(
  resolve: Resolve,
  from: ModelSource,
  options: LoadOptions = {},
): Promise<Model> {
  const backend = activeBackend();
  if (!LOADERS.includes(options.loader)) {
    invalid(
      `loader is ${JSON.stringify(options.loader)}, but must be "auto", "importer" or "libtensorflow".`,
    );
  }
  const model = await withImported(from, options, resolve, async (imported) =>
    "lower" in imported ? start(imported, backend, options) : imported,
  );
  if (options.signal?.aborted) model.dispose();
  throwIfAborted(options.signal);
  return model;
}

/** Lends a host's way of reading paths for the length of one load. */
type Reading = <T>(load: (resolve: Resolve) => Promise<T>) => Promise<T>;

/** Says how this host reads paths, which a model's `loadWeights` cannot otherwise know. */
export function setReading(reading: Reading): void {
  setWeightsLoader(async (...call) => {
    const { loadWeightsWith } = await import("../formats/keras/load-weights.ts");
    return reading((resolve) => loadWeightsWith(resolve, ...call));
  });
}
