/** Finds the model in a folder, and tells a file's format by its contents. */
import { TfnError } from "../errors.ts";
import { keyOfBytes } from "../host-tensor.ts";
import { listNames } from "./inputs.ts";
import { invalidFile, isHtml, type ModelFile, type Source, startsWith } from "./source.ts";

export type FileKind =
  "zip" | "tar" | "gzip" | "hdf5" | "json" | "saved_model" | "graph_def" | "text_proto";

const MAIN_FILES = ["saved_model.pb", "model.json", "saved_model.pbtxt"];
const MODEL_FILE =
  /\.(pb|pbtxt|json|keras|h5|hdf5|zip|tar|gz|tgz|onnx|tflite|pt|pth|safetensors|gguf)$/i;
const MAX_FOLDER_DEPTH = 8;

const foreign = (file: string, what: string, runner: string): TfnError =>
  new TfnError(
    "UNSUPPORTED",
    `this is ${what}, not a TensorFlow model. Run it with ${runner}, or load the SavedModel, Keras or TF.js form of the model.`,
    { file },
  );

const FOREIGN: readonly (readonly [magic: RegExp, what: string, runner: string])[] = [
  [/^.{4}TFL3/s, "a TFLite file", "LiteRT"],
  // A protocol buffer that starts with a version of 3 to 26. A SavedModel's is 1.
  [/^[\b][\cC-\cZ][\cR\cZ"(2:]/, "an ONNX file", "ONNX Runtime"],
  [/^\x80[\cB-\cE]/, "a PyTorch or other pickle file", "PyTorch"],
  [
    /^.{4}\0{4}\{"/s,
    "a safetensors file, of PyTorch weights most likely",
    "the library that saved it",
  ],
  [/^GGUF/, "a GGUF file", "llama.cpp"],
];

export function kindOf({ source, name, bytes }: ModelFile): FileKind {
  const file = source.locate(name);
  const head = keyOfBytes(bytes.subarray(0, 264));
  if (bytes.length === 0) throw invalidFile(file, "the file is empty. Copy or download it again.");
  if (head.startsWith("PK")) return "zip";
  if (head.charCodeAt(0) === 0x1f && head.charCodeAt(1) === 0x8b) return "gzip";
  if (head.startsWith("ustar", 257)) return "tar";
  if (/^\x89HDF/.test(head)) return "hdf5";
  const other = FOREIGN.find(([magic]) => magic.test(head));
  if (other) throw foreign(file, other[1], other[2]);
  if (startsWith(bytes, /^\uFEFF?\s*\{\s*"/) || /\.json$/i.test(name)) return "json";
  if (/\.pbtxt$/i.test(name)) return "text_proto";
  if (head.startsWith("\b\x01") || name === "saved_model.pb") return "saved_model";
  if (head.startsWith("\n") && !/\.(bin|index|data-.*)$/.test(name)) return "graph_def";
  throw invalidFile(
    file,
    "this is not a model in a format that tfn knows. Load a SavedModel's folder, a frozen .pb, a TF.js model.json, or a .keras or .h5 file.",
  );
}

/** A server cannot list a folder, and may answer with a page of its own for a file that it lacks. */
async function probe(source: Source): Promise<ModelFile | undefined> {
  let refusal: unknown;
  for (const name of MAIN_FILES) {
    const bytes = await source.readIfAny(name).catch((error: TfnError) => {
      if (error.code !== "IO") throw error;
      refusal ??= error;
    });
    if (bytes && !isHtml(bytes)) return { source, name, bytes: source.check(name, bytes) };
  }
  if (refusal) throw refusal;
  return undefined;
}

const readFile = async (source: Source, name: string): Promise<ModelFile> => ({
  source,
  name,
  bytes: await source.read(name),
});

/** Gives the model's main file, or the folder itself if it is an unpacked .keras file. */
async function findInFolder(source: Source, depth = 0): Promise<ModelFile | Source | undefined> {
  const names = (await source.list())?.filter((name) => !/^(\.|__MACOSX)/.test(name));
  if (!names) return probe(source);
  const file = source.locate();
  const main = MAIN_FILES.find((name) => names.includes(name));
  if (main) return readFile(source, main);
  if (names.includes("config.json") && names.some((name) => name.startsWith("model.weights.")))
    return source;
  if (names.includes("data.pkl")) throw foreign(file, "a PyTorch file", "PyTorch");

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
    return name.endsWith("/")
      ? findInFolder(source.subfolder(name), depth + 1)
      : readFile(source, name);
  }
  const message =
    candidates.length > 1
      ? `there is no saved_model.pb or model.json here. Name the model that you mean: ${listNames(candidates)}.`
      : `there is no model here: no saved_model.pb, model.json, .keras, .h5 or .pb file. The folder holds: ${listNames(names)}.`;
  throw new TfnError("NOT_FOUND", message, { file });
}

/** `name` is "" for the folder itself. On a server, any other may be a file or a subfolder. */
export async function findModel(source: Source, name: string): Promise<ModelFile | Source> {
  if (name === "" || MODEL_FILE.test(name) || (await source.list())) {
    const bytes = name && (await source.readIfAny(name));
    const found = name
      ? bytes && { source, name, bytes: source.check(name, bytes) }
      : await findInFolder(source);
    if (found) return found;
  } else {
    const inside = await findInFolder(source.subfolder(name)).catch((error: TfnError) => error);
    if (inside && !(inside instanceof Error)) return inside;
    if (inside && inside.code !== "IO") throw inside;
    const bytes = await source.readIfAny(name);
    if (bytes) return { source, name, bytes: source.check(name, bytes) };
  }
  const message = MODEL_FILE.test(name)
    ? "there is no such file."
    : "there is no such model: no file, and no folder with a saved_model.pb or model.json.";
  throw new TfnError("NOT_FOUND", message, { file: source.locate(name) });
}
