/** `file://` for `model.save`, `loadLayersModel` and `loadGraphModel`. */
import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join, normalize, resolve, sep } from "node:path";
import * as tf from "@tensorflow/tfjs";
import { TfnError } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import { readSave, TFJS, TFJS_MODEL, writeFolderAtomically } from "tfn/internal";

/** The decoder drops the byte order mark that an editor may have added. */
const parseJson = (bytes: Uint8Array) => JSON.parse(new TextDecoder().decode(bytes));

const SCHEME = "file://";

async function read(what: string, path: string): Promise<Buffer> {
  const stats = await stat(path).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ENOENT") throw cause;
    throw new TfnError("NOT_FOUND", `${what} ${path} does not exist: loading failed`, { cause });
  });
  if (!stats.isFile()) invalid(`${what} ${path} must be a file, such as a model.json.`);
  return readFile(path);
}

async function readWeights(
  manifest: tf.io.WeightsManifestConfig,
  beside: string,
  saved?: ReadonlyMap<string, Buffer>,
): Promise<[tf.io.WeightsManifestEntry[], ArrayBuffer]> {
  const shards: Buffer[] = [];
  for (const path of manifest.flatMap(({ paths }) => paths)) {
    if (normalize(path).split(sep)[0] === "..") {
      const message = `the weight file ${path} is outside the model's folder. Move it inside.`;
      throw new TfnError("PERMISSION_DENIED", message, { file: beside });
    }
    const shard = join(dirname(beside), path);
    shards.push(saved?.get(shard) ?? (await read("Weight file", shard)));
  }
  return [tf.io.getWeightSpecs(manifest), await new Blob(shards as BlobPart[]).arrayBuffer()];
}

async function load([path, manifestPath]: string[]): Promise<tf.io.ModelArtifacts> {
  const saved = basename(path) === TFJS.main ? await readSave(dirname(path), TFJS) : undefined;
  const bytes = saved?.get(path) ?? (await read("Path", path));
  if (manifestPath === undefined) {
    return tf.io.getModelArtifactsForJSON(parseJson(bytes), (manifest) =>
      readWeights(manifest, path, saved),
    );
  }
  const manifest = parseJson(await read("Weight Manifest Path", manifestPath));
  const [weightSpecs, weightData] = await readWeights(manifest, manifestPath);
  return { modelTopology: bytes, weightSpecs, weightData };
}

/** Any folder will do, and only these two files in it are replaced. */
const ANY_FOLDER = { ...TFJS_MODEL, matches: () => true };

async function save(paths: string[], artifacts: tf.io.ModelArtifacts): Promise<tf.io.SaveResult> {
  if (paths.length > 1) invalid("A model is saved to one folder, not to several paths.");
  const { weightSpecs = [], weightData = [], getWeightStream: _, ...rest } = artifacts;
  if (rest.modelTopology instanceof ArrayBuffer) invalid("A binary topology cannot be saved.");
  const json = { ...rest, weightsManifest: [{ paths: ["weights.bin"], weights: weightSpecs }] };
  const files = new Map([
    ["model.json", [Buffer.from(JSON.stringify(json))]],
    ["weights.bin", [weightData].flat().map((buffer) => new Uint8Array(buffer))],
  ]);
  await writeFolderAtomically(paths[0], Promise.resolve(files), ANY_FOLDER);
  return { modelArtifactsInfo: tf.io.getModelArtifactsInfoForJSON(artifacts) };
}

/** A model.json to load, a folder to save to, or a binary topology and its weights' manifest. */
export function fileSystem(path: string | string[]): Required<tf.io.IOHandler> {
  if (Array.isArray(path) && path.length !== 2)
    invalid(`file paths must have a length of 2, but there are ${path.length}.`);
  const paths = [path].flat().map((one) => resolve(one));
  return { load: () => load(paths), save: (artifacts) => save(paths, artifacts) };
}

export function fileRouter(url: string | string[]): tf.io.IOHandler {
  const pathOf = (one: string): string => one.slice(SCHEME.length);
  if (![url].flat().every((one) => one.startsWith(SCHEME))) return null as never;
  return fileSystem(Array.isArray(url) ? url.map(pathOf) : pathOf(url));
}
