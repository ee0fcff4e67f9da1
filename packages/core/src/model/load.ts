/**
 * From whatever the user has to a running model.
 *
 * The importers of graphs share most of their code, and a page would wait for each in turn, so they
 * are imported at once. Keras, archives and text formats load when they are first met.
 */
import { activeBackend, type Backend } from "../backend.ts";
import { invalid, TfnError, throwIfAborted } from "../errors.ts";
import { importFrozenGraph } from "../formats/tensorflow/frozen-graph.ts";
import { binaryMessage } from "../formats/tensorflow/message.ts";
import { importSavedModel } from "../formats/tensorflow/saved-model.ts";
import { type GraphModelJson, importGraphModel } from "../formats/tfjs/graph-model.ts";
import { bytesOfArray } from "../host-tensor.ts";
import { isPlainObject } from "../nesting.ts";
import { fileNameOf, httpFolder, memoryFolder } from "./folders.ts";
import { openGraphEngine } from "./graph-engine.ts";
import type { ImportedGraph } from "./imported-graph.ts";
import { LoadedModel } from "./loaded-model.ts";
import type { LoadOptions, Model } from "./model.ts";
import { findModel, kindOf } from "./recognize.ts";
import {
  blameFile,
  type Folder,
  invalidFile,
  Loading,
  type ModelFile,
  parsing,
  Source,
} from "./source.ts";

type Bytes = ArrayBuffer | ArrayBufferView | Blob;

/** A path or URL; the bytes of one file or archive; files picked in a page; or files by name. */
export type ModelSource =
  | string
  | URL
  | Bytes
  | Iterable<File>
  | ReadonlyMap<string, Bytes>
  | Readonly<Record<string, Bytes>>;

/** A file in a folder, or with the name "", the folder itself. */
export interface Location {
  readonly folder: Folder;
  readonly name: string;
}

/** How a host understands a string or URL. One that it gives back as a URL is fetched. */
export type Resolve = (where: string | URL, options: LoadOptions) => Promise<Location | URL>;

const MAX_NESTED_ARCHIVES = 2;
const LOADERS: readonly unknown[] = [undefined, "auto", "importer", "libtensorflow"];

const isBytes = (value: unknown): value is Bytes =>
  value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value);

/** A model keeps views of its files, and the caller may go on to reuse its arrays. */
const owned = (bytes: Bytes): Uint8Array | Blob =>
  bytes instanceof Blob
    ? bytes
    : (ArrayBuffer.isView(bytes)
        ? bytesOfArray(bytes as Uint8Array)
        : new Uint8Array(bytes)
      ).slice();

function namedFiles(from: unknown): [string, unknown][] {
  if (from instanceof Map) return [...from];
  if (isPlainObject(from)) return Object.entries(from);
  const files = Array.from((from ?? []) as Iterable<File>);
  return files.map((file) => [file?.webkitRelativePath || file?.name, file]);
}

export async function locate(
  from: ModelSource,
  options: LoadOptions,
  resolve: Resolve,
): Promise<Location> {
  if (typeof from === "string" || from instanceof URL) {
    const where = await resolve(from, options);
    return where instanceof URL
      ? { folder: httpFolder(where, options), name: fileNameOf(where) }
      : where;
  }
  if (isBytes(from)) {
    const name = (from as File).name || "the given bytes";
    return { folder: memoryFolder(new Map([[name, owned(from)]])), name };
  }
  const files = namedFiles(from);
  if (
    files.length === 0 ||
    !files.every(([name, bytes]) => typeof name === "string" && isBytes(bytes))
  ) {
    invalid(
      "loadModel takes a path, a URL, bytes, a list of Files, or an object of bytes by file name.",
    );
  }
  const folder = memoryFolder(new Map(files.map(([name, bytes]) => [name, owned(bytes as Bytes)])));
  return { folder, name: files.length === 1 ? files[0][0] : "" };
}

const kerasImporter = () => import("../formats/keras/index.ts");

async function importJson(file: ModelFile): Promise<Model | ImportedGraph> {
  const location = file.source.locate(file.name);
  const json = parsing(location, "JSON file", () =>
    JSON.parse(new TextDecoder().decode(file.bytes)),
  );
  if (json?.modelTopology?.node) return importGraphModel(file, json as GraphModelJson);
  if (json?.modelTopology) return (await kerasImporter()).loadLayersModel(file, json);
  throw invalidFile(
    location,
    "this JSON has no modelTopology, so it is not a TF.js model.json. Load the model's own file or folder.",
  );
}

async function importProto(file: ModelFile, kind: string): Promise<ImportedGraph> {
  const read =
    kind === "text_proto"
      ? (await import("../formats/tensorflow/text-message.ts")).textMessage
      : binaryMessage;
  const message = read(file.bytes);
  return kind === "saved_model" || file.name === "saved_model.pbtxt"
    ? importSavedModel(file, message)
    : importFrozenGraph(file, message);
}

async function importFrom(start: Source, startName: string): Promise<Model | ImportedGraph> {
  let found = await findModel(start, startName);
  for (let archives = 0; ; archives++) {
    const file = found instanceof Source ? found.locate() : found.source.locate(found.name);
    try {
      if (found instanceof Source) return await (await kerasImporter()).loadKeras(found);
      const kind = kindOf(found);
      if (kind === "json") return await importJson(found);
      if (kind === "hdf5") return await (await kerasImporter()).loadH5(found);
      if (kind !== "zip" && kind !== "tar" && kind !== "gzip")
        return await importProto(found, kind);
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
