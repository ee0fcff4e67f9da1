/** Finds the model in a folder, and tells a file's format by its contents. */
import { TfnError } from "@tfn/core";
import { keyOfBytes } from "@tfn/core/internal";
import { listNames } from "../model/inputs.ts";
import type { ArchiveKind } from "./archive.ts";
import { invalidFile, isHtml, type ModelFile, type Source, startsWith } from "./source.ts";

export type FileKind =
  ArchiveKind | "hdf5" | "json" | "saved_model" | "graph_def" | "text_proto" | "tflite";

const MAIN_FILES = ["saved_model.pb", "model.json", "saved_model.pbtxt"];
const KERAS_CONFIG = "config.json";
const KERAS_WEIGHTS = /^model\.weights\.(h5|json)$/;
const MODEL_FILE =
  /\.(pb|pbtxt|json|keras|h5|hdf5|zip|tar|gz|tgz|onnx|tflite|lite|task|pt|pth|safetensors|gguf)$/i;
const MAX_FOLDER_DEPTH = 8;

const otherFiles = () => import("./other-files.ts");

/** Not the hidden twin that macOS puts beside each file in a tar. */
export const isTfliteName = (name: string): boolean => /^[^.].*\.(tflite|task)$/i.test(name);

export const isArchive = (kind: FileKind): kind is ArchiveKind =>
  kind === "zip" || kind === "tar" || kind === "gzip";

/** A user block of 512 bytes, or of twice that and so on, may come before the signature. */
function isHdf5(bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at = Math.max(2 * at, 512))
    if (keyOfBytes(bytes.subarray(at, at + 4)) === "\x89HDF") return true;
  return false;
}

export async function kindOf(found: ModelFile): Promise<FileKind> {
  const { source, name, bytes } = found;
  const file = source.locate(name);
  const head = keyOfBytes(bytes.subarray(0, 264));
  if (bytes.length === 0) throw invalidFile(file, "the file is empty. Copy or download it again.");
  if (head.startsWith("TFL3", 4)) return "tflite";
  // MediaPipe pads the start of a .task file, to align the models in it.
  if (/^\0{0,3}PK/.test(head)) return "zip";
  if (head.charCodeAt(0) === 0x1f && head.charCodeAt(1) === 0x8b) return "gzip";
  if (head.startsWith("ustar", 257)) return "tar";
  if (isHdf5(bytes)) return "hdf5";
  if (startsWith(bytes, /^\uFEFF?\s*\{\s*"/) || /\.json$/i.test(name)) return "json";
  if (head.startsWith("\b\x01")) return "saved_model";
  // A graph starts with its first node's name.
  if (/^\n[\x80-\xff]*[^\x80-\xff]\n/.test(head) && name.endsWith(".pb")) return "graph_def";
  const other = (await otherFiles()).explainFile(found);
  if (other) throw other;
  if (/\.pbtxt$/i.test(name)) return "text_proto";
  if (name === "saved_model.pb") return "saved_model";
  if (head.startsWith("\n") && !name.endsWith(".bin")) return "graph_def";
  throw invalidFile(
    file,
    "this is not a model in a format that tfn knows. Load a SavedModel's folder, a frozen .pb, a TF.js model.json, or a .keras, .h5 or .tflite file.",
  );
}

/** A server cannot list a folder, and may answer with a page of its own for a file that it lacks. */
export async function probe(
  source: Source,
  names: readonly string[],
): Promise<ModelFile | undefined> {
  let refusal: unknown;
  for (const name of names) {
    const bytes = await source.readIfAny(name).catch((error: TfnError) => {
      if (error.code !== "IO") throw error;
      refusal ??= error;
    });
    if (bytes && !isHtml(bytes)) return { source, name, bytes: source.check(name, bytes) };
  }
  if (refusal) throw refusal;
  return undefined;
}

async function findInFolder(source: Source, depth = 0): Promise<ModelFile | undefined> {
  const names = (await source.list())?.filter((name) => !/^(\.|__MACOSX)/.test(name));
  if (!names) return probe(source, [...MAIN_FILES, KERAS_CONFIG]);
  const file = source.locate();
  const main = MAIN_FILES.find((name) => names.includes(name));
  if (main) return source.open(main);
  if (names.includes(KERAS_CONFIG) && names.some((name) => KERAS_WEIGHTS.test(name)))
    return source.open(KERAS_CONFIG);
  const explain = async () => (await otherFiles()).explainFolder(file, names);
  if (names.includes("data.pkl") || names.includes("model.weights.npz")) throw await explain();

  const versions = names
    .filter((name) => /^\d+\/$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
  const files = names.filter(
    (name) => MODEL_FILE.test(name) && !/^(keras_metadata|fingerprint)\.pb$/.test(name),
  );
  const graphs = files.filter((name) => !name.endsWith(".json"));
  const folders = names.filter((name) => name.endsWith("/") && !/^(variables|assets)\b/.test(name));
  const exported = folders.filter((name) => name === "saved_model/");
  const candidates =
    [versions.slice(-1), exported, graphs, files, folders].find(({ length }) => length > 0) ?? [];
  if (candidates.length === 1 && depth < MAX_FOLDER_DEPTH) {
    const [name] = candidates;
    return name.endsWith("/") ? findInFolder(source.subfolder(name), depth + 1) : source.open(name);
  }
  const message =
    candidates.length > 1
      ? `there is no saved_model.pb or model.json here. Name the model that you mean: ${listNames(candidates)}.`
      : `there is no model here: no saved_model.pb, model.json, .keras, .h5, .tflite or .pb file. The folder holds: ${listNames(names)}.`;
  throw (
    (candidates.length === 0 && (await explain())) || new TfnError("NOT_FOUND", message, { file })
  );
}

/** A name may be a file's or a folder's. A server answers the wrong guess with an error, or a page. */
async function findOnServer(source: Source, name: string): Promise<ModelFile | undefined> {
  const asFile = () => source.openIfAny(name);
  const asFolder = () => findInFolder(source.subfolder(name));
  if (name.endsWith(".keras")) {
    const asUnzipped = () => probe(source.subfolder(name), [KERAS_CONFIG]).catch(() => undefined);
    return asFile().then(
      (file) => file ?? asUnzipped(),
      async (error) => (await asUnzipped()) ?? Promise.reject(error),
    );
  }
  if (MODEL_FILE.test(name)) return asFile();
  return asFolder().then(
    (file) => file ?? asFile(),
    (error: TfnError) => (error.code === "IO" ? asFile() : Promise.reject(error)),
  );
}

/** `name` is "" for the folder itself. On a server, any other may be a file or a subfolder. */
export async function findModel(source: Source, name: string): Promise<ModelFile> {
  const names = name === "" ? undefined : await source.list();
  let found: ModelFile | undefined;
  if (name === "") found = await findInFolder(source);
  else found = await (names ? source.openIfAny(name) : findOnServer(source, name));
  if (found) return found;
  const file = source.locate(name);
  // A checkpoint is known by what its files' names start with.
  const parts = names?.filter((each) => each.startsWith(`${name}.`)) ?? [];
  const message = MODEL_FILE.test(name)
    ? "there is no such file."
    : "there is no such model: no file, and no folder with a saved_model.pb, model.json or config.json.";
  throw (
    (await otherFiles()).explainFolder(file, parts) ?? new TfnError("NOT_FOUND", message, { file })
  );
}
