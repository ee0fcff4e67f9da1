/** Spoils our own fixtures, and loads and runs them. Each scenario gives what went wrong. */
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { gunzipSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import * as tfn from "tfn";
import { maskedChecksum } from "../../../packages/models/src/formats/tensorflow/sorted-table.ts";
import { tensorToNpy } from "../../../packages/tfn/src/cli/npy.ts";
import { readInputs } from "../../../packages/tfn/src/cli/read-inputs.ts";
import { seededRandom } from "../../conformance/inputs.ts";
import { tarOf, taskOf } from "../../models/archives.ts";
import { fixture, size, withScratchFile, zerosFor } from "./measure.ts";

const random = seededRandom(Number(process.env.TFN_SEED ?? 1));
const below = (limit) => Math.floor(random() * limit);
const pick = (items) => items[below(items.length)];

function spoilBytes(original, end = original.length) {
  const bytes = Buffer.from(original);
  for (let count = 1 + below(2); count > 0; count--) {
    const at = below(end);
    const run = Math.min(pick([1, 1, 1, 1, 4, 9]), end - at);
    bytes.fill(
      pick([0, 1, 0x7f, 0xff, bytes[at] + 1, bytes[at] - 1, below(256)]) & 255,
      at,
      at + run,
    );
  }
  return end === original.length && below(20) === 0 ? bytes.subarray(0, below(end)) : bytes;
}

/** Mends the first block's checksum afterwards, or nothing would get past it. */
function spoilIndex(original) {
  const sumOf = (bytes, end) => maskedChecksum([bytes.subarray(0, end)]);
  let end = 1;
  while (sumOf(original, end) !== original.readUInt32LE(end)) end++;
  const bytes = spoilBytes(original, end);
  bytes.writeUInt32LE(sumOf(bytes, end), end);
  return bytes;
}

const WRONG = [null, true, 0, -1, 0.5, 3, 2 ** 40, 1e300, "", "__proto__", [], [[]], {}, [2 ** 40]];

function spoilJson(original) {
  const root = JSON.parse(Buffer.from(original).toString());
  const places = [];
  const visit = (parent) => {
    for (const [key, value] of Object.entries(parent)) {
      places.push([parent, key]);
      if (typeof value === "object" && value) visit(value);
    }
  };
  visit(root);
  const [parent, key] = pick(places);
  const [donor, donorKey] = pick(places);
  parent[key] = pick([undefined, structuredClone(donor[donorKey]), pick(WRONG), pick(WRONG)]);
  return Buffer.from(JSON.stringify(root));
}

function folderFiles(path) {
  const folder = fixture(`models/${path}`);
  const names = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]));
}

const modelFile = (folder, name) => ({ [name]: readFileSync(fixture(`models/${folder}/${name}`)) });
const unpacked = (name) => gunzipSync(readFileSync(fixture(`keras/${name}.gz`)));
const kerasFiles = (name) => unzipSync(readFileSync(fixture(`keras/${name}.keras`)));
const layersFiles = (name) => ({
  "model.json": unpacked(`${name}.model.json`),
  "weights.bin": unpacked(`${name}.weights.bin`),
});
const saved = (name) => folderFiles(`${name}/saved_model`);
const tflite = (name) => modelFile(`tflite_${name}`, "model.tflite");
const bundled = {
  "a.tflite": tflite("classifier")["model.tflite"],
  "b.tflite": tflite("uint8")["model.tflite"],
};
const INDEX = "variables/variables.index";

/** The files, the one to spoil, and how. */
const TARGETS = {
  "SavedModel with loops": [saved("recurrent"), "saved_model.pb", spoilBytes],
  "SavedModel with tables": [saved("vocabulary"), "saved_model.pb", spoilBytes],
  "SavedModel as text": [saved("text_format"), "saved_model.pbtxt", spoilBytes],
  "frozen graph": [modelFile("switch_and_merge", "model.pb"), "model.pb", spoilBytes],
  checkpoint: [saved("dense_exported"), INDEX, spoilIndex],
  "checkpoint with tables": [saved("labels_and_dense_table"), INDEX, spoilIndex],
  "TF.js graph": [folderFiles("tfjs_fused/model"), "model.json", spoilJson],
  "TF.js graph with tables": [folderFiles("tfjs_initializer/model"), "model.json", spoilJson],
  "TF.js layers": [layersFiles("structure_keras2"), "model.json", spoilJson],
  "TF.js text layers": [layersFiles("text_model"), "model.json", spoilJson],
  "Keras config": [kerasFiles("structure"), "config.json", spoilJson],
  "Keras weights": [kerasFiles("dense"), "model.weights.h5", spoilBytes],
  h5: [{ "model.h5": unpacked("dense.h5") }, "model.h5", spoilBytes],
  zip: [{ "m.zip": zipSync(folderFiles("tfjs_fused/model")) }, "m.zip", spoilBytes],
  tar: [{ "m.tar": await tarOf(folderFiles("tfjs_fused/model")) }, "m.tar", spoilBytes],
  "TFLite with integers": [tflite("int8"), "model.tflite", spoilBytes],
  "TFLite with loops": [tflite("keras_loops"), "model.tflite", spoilBytes],
  "TFLite with sparse weights": [tflite("sparse"), "model.tflite", spoilBytes],
  "TFLite with custom ops": [tflite("mediapipe"), "model.tflite", spoilBytes],
  "TFLite with metadata": [tflite("classifier"), "model.tflite", spoilBytes],
  "TFLite bundle": [{ "m.task": taskOf(bundled) }, "m.task", spoilBytes],
};

const MOST_CPU_SECONDS = 5;

async function fuzz(targets) {
  const problems = new Set();
  let [tried, accepted] = [0, 0];
  for (const [name, attempt] of targets) {
    for (let round = 0; round < size(8, 400); round++, tried++) {
      const [{ tensors }, start] = [tfn.memory(), process.cpuUsage()];
      try {
        await attempt();
        accepted++;
      } catch (error) {
        if (!(error instanceof tfn.TfnError) || (error.code === "INTERNAL" && !error.cause)) {
          problems.add(`${name}: ${error.stack.split("\n").slice(0, 3).join(" ")}`);
        }
      }
      if (tfn.memory().tensors > tensors) problems.add(`${name} ${round}: leaked`);
      if (process.cpuUsage(start).user > MOST_CPU_SECONDS * 1e6)
        problems.add(`${name} ${round}: slow`);
    }
  }
  return { tried, accepted, problems: [...problems] };
}

async function loadAndRun(files) {
  using model = await tfn.loadModel(files);
  const inputs = tfn.tidy(() => zerosFor(model));
  const signature = model.signatures.serving_default ? undefined : Object.keys(model.signatures)[0];
  try {
    // A changed constant may make a loop endless.
    tfn.dispose(await model.run(inputs, { signature, signal: AbortSignal.timeout(1000) }));
  } finally {
    tfn.dispose(inputs);
  }
}

export const models = () =>
  fuzz(
    Object.entries(TARGETS)
      .filter(([name]) => name.includes(process.env.TFN_FORMAT ?? ""))
      .map(([name, [files, main, spoil]]) => [
        name,
        () => loadAndRun({ ...files, [main]: spoil(files[main]) }),
      ]),
  );

export const arrays = () =>
  fuzz(
    [[[1.5, 2]], [1n, 2n], ["a", "bc"]].map((values) => {
      using x = tfn.tensor(values);
      const [bytes, infos] = [tensorToNpy(x), { x: { dtype: x.dtype, shape: null } }];
      const read = async (path) => tfn.dispose(await readInputs([path], infos, [0, 1]));
      return [`${x.dtype} .npy`, () => withScratchFile("x.npy", spoilBytes(bytes), read)];
    }),
  );

/** As an image server goes: each request has a size of its own, and some are cut short. */
export function requests() {
  const serve = (encode) => async () => {
    using image = tfn.tidy(() =>
      tfn.cast(tfn.randomUniform([1 + below(130), 1 + below(130), 3], 0, 255), "uint8"),
    );
    const bytes = await encode(image);
    using pixels = await tfn.decodeImage(below(3) ? bytes : bytes.subarray(0, below(bytes.length)));
    using shrink = tfn.jit((x) => tfn.mean(tfn.image.resize(x, [1 + below(40), 1 + below(40)])));
    tfn.dispose(await shrink.run([pixels]));
  };
  return fuzz([
    ["PNG", serve(tfn.encodePng)],
    ["JPEG", serve(tfn.encodeJpeg)],
  ]);
}

/** Through the op, so that on the native backend libtensorflow's own decoders get them. */
export async function images() {
  await tfn.loadImageCodecs();
  const names = ["rgba.png", "palette-keyed.png", "progressive.jpg", "animated.gif", "rgb.bmp"];
  return fuzz(
    names.map((name) => {
      const bytes = readFileSync(fixture(`images/${name}`));
      const decode = () => {
        const spoilt = below(3) ? spoilBytes(bytes) : bytes.subarray(0, below(bytes.length));
        using contents = tfn.tensor(spoilt, [], "string");
        tfn.raw.DecodeImage({ contents }).dispose();
      };
      return [name, decode];
    }),
  );
}
