/**
 * From whatever the user has to a graph, and from that to an engine that runs it.
 *
 * The importers of graphs share most of their code, and a page would wait for each in turn, so they
 * are imported at once. Keras, TFLite, archives and text formats load when they are first met.
 */

import { TfnError } from "@tfn/core";
import {
  type Backend,
  fromBinary,
  Message,
  SAVED_MODEL,
  throwIfAborted,
  unsupported,
} from "@tfn/core/internal";
import { importFrozenGraph } from "./formats/tensorflow/frozen-graph.ts";
import { loadOpDefs } from "./formats/tensorflow/op-defs.ts";
import { importSavedModel } from "./formats/tensorflow/saved-model.ts";
import { type GraphModelJson, importGraphModel } from "./formats/tfjs/graph-model.ts";
import type { LoadOptions } from "./model/model.ts";
import { openGraphEngine } from "./run/graph-engine.ts";
import type { ImportedGraph } from "./run/imported-graph.ts";
import type { Engine } from "./run/loaded-model.ts";
import { locate, type ModelSource, type Resolve } from "./sources/locate.ts";
import { findModel, isArchive, isTfliteName, kindOf } from "./sources/recognize.ts";
import {
  blameFile,
  invalidFile,
  Loading,
  type ModelFile,
  parsingJson,
  Source,
} from "./sources/source.ts";

const MAX_NESTED_ARCHIVES = 2;

const tflite = () => import("./formats/tflite/model.ts");

/** Reads the files that hold layers, of which this package knows nothing. */
export interface LayersFormats<Layers> {
  loadH5(file: ModelFile): Promise<Layers>;
  loadJson(file: ModelFile): Promise<Layers>;
  /** Parses JSON that may hold Python's NaN or Infinity. */
  parseJson(file: ModelFile): Promise<unknown>;
}

async function importJson<Layers>(
  file: ModelFile,
  layers: LayersFormats<Layers>,
): Promise<Layers | ImportedGraph> {
  let json: { modelTopology?: { node?: unknown }; class_name?: unknown } | null;
  try {
    json = parsingJson(file) as typeof json;
  } catch {
    json = (await layers.parseJson(file)) as typeof json;
  }
  if (json?.modelTopology?.node) {
    return importGraphModel(file, json as GraphModelJson);
  }
  if (json?.modelTopology || json?.class_name) return layers.loadJson(file);
  throw (await import("./sources/other-files.ts")).explainJson(file.source.locate(file.name), json);
}

async function importProto(file: ModelFile, kind: string): Promise<ImportedGraph> {
  const read =
    kind === "text_proto" ? (await import("./formats/text-message.ts")).fromText : fromBinary;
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

async function importFrom<Layers>(
  start: Source,
  startName: string,
  layers: LayersFormats<Layers>,
): Promise<Layers | ImportedGraph> {
  let found = await findModel(start, startName);
  for (let archives = 0; ; archives++) {
    const file = found.source.locate(found.name);
    try {
      const kind = await kindOf(found);
      if (kind === "json") return await importJson(found, layers);
      if (kind === "hdf5") return await layers.loadH5(found);
      if (kind === "tflite") return await (await tflite()).importTflite(found);
      if (!isArchive(kind)) return await importProto(found, kind);
      if (archives === MAX_NESTED_ARCHIVES)
        throw invalidFile(file, `archives are nested over ${MAX_NESTED_ARCHIVES} deep.`);
      const unpacked = await (await import("./sources/archive.ts")).unpack(found, kind);
      const bundled = (await unpacked.list())?.filter(isTfliteName) ?? [];
      if (bundled.length > 1) return await (await tflite()).importBundle(found, unpacked);
      found = await findModel(unpacked, "");
    } catch (error) {
      throw error instanceof TfnError ? error : blameFile(file, "model", error);
    }
  }
}

/** Reads a model's main files, and gives them to `use`.  */
export async function withImported<Layers, T>(
  from: ModelSource,
  options: LoadOptions,
  resolve: Resolve,
  layers: LayersFormats<Layers>,
  use: (imported: Layers | ImportedGraph) => Promise<T>,
): Promise<T> {
  throwIfAborted(options.signal);
  return Loading.of(options, async (loading) => {
    const { folder, name } = await locate(from, options, resolve);
    return use(await importFrom(new Source(folder, loading), name, layers));
  });
}

function advised({ code, message, file, op }: TfnError): TfnError {
  const reason = message.replace(`${file ?? op}: `, "");
  const advice = 'If you trust the model not to end the process, try `loader: "libtensorflow"`.';
  return new TfnError(code, `${reason} ${advice}`, { file, op });
}

async function openWithPrecision(
  imported: ImportedGraph,
  backend: Backend,
  options: LoadOptions,
): Promise<Engine> {
  const { precision } = options;
  const engine = await openGraphEngine(imported, backend, options);
  try {
    if (precision)
      await (await import("./precision/graphs.ts")).narrowEngine(engine, imported, precision);
    return engine;
  } catch (error) {
    engine.dispose();
    throw error;
  }
}

export async function openEngine(
  imported: ImportedGraph,
  backend: Backend,
  options: LoadOptions,
): Promise<Engine> {
  const { loader = "auto", precision } = options;
  if (precision && loader === "libtensorflow")
    unsupported(
      "libtensorflow's loader cannot change a model's precision. Leave out one of the two.",
    );
  const openSession = () =>
    imported.openSession?.(backend) ??
    Promise.reject(new TfnError("UNSUPPORTED", "libtensorflow's loader reads only SavedModels."));
  const orSession = (error: TfnError) => {
    if (loader !== "auto" || precision || error.code !== "UNSUPPORTED") throw error;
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
        : openWithPrecision(imported, backend, options).catch(orSession);
    return await engine;
  } catch (error) {
    throw blameFile(imported.file, "model", error);
  }
}
