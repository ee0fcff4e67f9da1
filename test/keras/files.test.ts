/** Each weight reaches its layer, from every container and every layout of HDF5. */
import { join } from "node:path";
import { unzipSync } from "fflate";
import { loadModel } from "tfn";
import { describe, expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../packages/keras/src/formats/config.ts";
import { failure, runOnce, serve, serveFiles, useBackend } from "../models/support.ts";
import { expectLoads, FILES, filesOf, jsonAt, onDisk } from "./files.ts";

useBackend("wasm");

const refuses = (from, code, pattern) =>
  expect(loadModel(from)).rejects.toEqual(failure(code, pattern));
const jsonFile = (json) => Buffer.from(JSON.stringify(json));

const FROZEN = new Set(Object.keys(FILES).flatMap((path) => /^frozen\w+/.exec(path) ?? []));

describe.each([...FROZEN])("%s", (folder) => {
  const forms = [
    ["whole.h5"],
    ["nameless.h5"],
    ["whole.keras"],
    ["tfjs/model.json", "tfjs/weights.bin"],
    ["model.json", "model.weights.h5"],
    // This architecture was written before anything was frozen.
    ["model.json", folder.includes("keras2") ? "legacy.h5" : "whole.h5"],
  ].filter(([name]) => `${folder}/${name}` in FILES);
  test.each(forms.map((names) => [names]))("%s", (names) =>
    expectLoads(filesOf(folder, ...names), folder),
  );
});

test.each([
  "layouts/user_block.h5",
  "layouts/latest_gzip.h5",
  "layouts/oldest_gzip.h5",
  "layouts/growing.h5",
  "layouts/dense_attributes.h5",
  "layouts/big_endian.h5",
  "layouts/float16.h5",
  "layouts/split_lists.h5",
  "names/whole.h5",
  "names/whole.keras",
  "lora/whole.h5",
  "lora/whole.keras",
  "trained/whole.keras",
])("%s gives Keras's output", (path) => expectLoads(FILES[path], path.split("/")[0]));

test("a vocabulary may start with <html>, but may not be a page", async () => {
  const files = unzipSync(FILES["html/whole.keras"]);
  expect(Object.values(await runOnce(files, [["<body>"], ["<html>"]]))).toEqual([[[1], [0]]]);
  const name = Object.keys(files).find((each) => each.endsWith("vocabulary.txt"));
  const withVocabulary = (text) => ({ ...files, [name]: Buffer.from(text, "latin1") });
  await refuses(withVocabulary('<html lang="en">\n<body>'), "INVALID_FILE", /an HTML page/);
  await refuses(withVocabulary("café\nthé"), "INVALID_FILE", /UTF-8 vocabulary/);
});

test("a config keeps long integers, NaN and the infinities", () => {
  const text = `[18446744073709551615,-9007199254740993,9007199254740991,0.12345678901234566,"12345678901234567 NaN",NaN,-Infinity]`;
  const [max, low, safe] = [2n ** 64n - 1n, -(2n ** 53n) - 1n, 2 ** 53 - 1];
  const values = [max, low, safe, 0.12345678901234566, "12345678901234567 NaN", NaN, -Infinity];
  expect(parseJson(text)).toEqual(values);
  expect(stringifyJson(values)).toBe(text);
});

describe("weights that are not the model's", () => {
  const withoutLast = (config) => {
    config.config.layers.pop();
    config.config.output_layers = [[config.config.layers.at(-1).name, 0, 0]];
    return config;
  };

  test.each([
    ["whole.h5", /the model has 1 layers with weights \("a"\), but the file has 2/],
    ["whole.keras", /no layer takes the stored weights "layers\/dense_1\/vars\/0"/],
    ["tfjs", /no layer takes the stored weights "b\/kernel"/],
  ])("one that no layer takes, in %s", async (form, pattern) => {
    const tfjs = jsonAt("layouts/tfjs/model.json");
    const architecture = jsonFile(withoutLast(tfjs.modelTopology.model_config));
    const files = {
      "whole.h5": { "a.json": architecture, "a.h5": FILES["layouts/plain.h5"] },
      "whole.keras": { ...unzipSync(FILES["layouts/plain.keras"]), "config.json": architecture },
      tfjs: { ...filesOf("layouts", "tfjs/weights.bin"), "model.json": jsonFile(tfjs) },
    };
    const from = form === "whole.h5" ? join(onDisk(files[form]), "a.json") : files[form];
    await refuses(from, "INVALID_FILE", pattern);
  });

  test("an optimizer's state in a TF.js file is no layer's", async () => {
    const json = jsonAt("layouts/tfjs/model.json");
    const slot = { name: "b/bias", shape: [2], dtype: "float32", group: "optimizer" };
    json.weightsManifest.unshift({ paths: ["slots.bin"], weights: [slot] });
    const files = { "model.json": jsonFile(json), "slots.bin": new Float32Array([7, 7]) };
    await expectLoads({ ...files, ...filesOf("layouts", "tfjs/weights.bin") }, "layouts");
  });
});

describe("an architecture beside its weights", () => {
  const { "model.json": architecture, "legacy.h5": weights } = filesOf(
    "frozen_keras2",
    "model.json",
    "legacy.h5",
  );

  test.each(["", "net.json", "best.h5"])("on disk, named as %j", (name) =>
    expectLoads(
      join(onDisk({ "net.json": architecture, "best.h5": weights }), name),
      "frozen_keras2",
    ),
  );

  test.each(["net.json", "net.weights.h5"])("on a server, named as %s", async (name) => {
    const url = await serveFiles({ "net.json": architecture, "net.weights.h5": weights });
    await expectLoads(`${url}/${name}`, "frozen_keras2");
  });

  test("in shards", () => {
    const names = Object.keys(FILES).flatMap((path) => /(?<=^shards\/)model.*/.exec(path) ?? []);
    expect(names.length).toBeGreaterThan(3);
    return expectLoads(filesOf("shards", ...names), "shards");
  });

  test("either one alone, or several weights, is refused", async () => {
    await refuses(architecture, "NOT_FOUND", /a Keras architecture, and no weights/);
    await refuses(weights, "INVALID_FILE", /weights but no architecture.*loadWeights/);
    const files = { "model.json": architecture, "a.h5": weights, "b.h5": weights };
    await refuses(files, "NOT_FOUND", /not clear which.*"a\.h5", "b\.h5"/);
  });
});

test.each(["m.keras", "m.keras/", "m.keras/config.json", "listed.keras", "plain"])(
  "an unzipped .keras folder on a server, as %s",
  async (path) => {
    const files = unzipSync(FILES["names/whole.keras"]);
    const url = await serve((name, response) => {
      const file = name === "listed.keras" ? "<html></html>" : files[name.replace(/.*?\//, "")];
      response.writeHead(file ? 200 : 404).end(file);
    });
    await expectLoads(`${url}/${path}`, "names");
  },
);

describe("says what it is given", () => {
  const checkpoint = Object.fromEntries(
    Object.entries(FILES).filter(([path]) => path.startsWith("checkpoint/")),
  );

  test.each([
    ["model.ckpt.meta", /MetaGraph of a TensorFlow 1 checkpoint.*simple_save/],
    ["model.ckpt", /MetaGraph of a TensorFlow 1 checkpoint/],
    ["", /MetaGraph of a TensorFlow 1 checkpoint/],
    ["model.ckpt.index", /part of a TensorFlow checkpoint/],
    ["model.ckpt.data-00000-of-00001", /part of a TensorFlow checkpoint/],
  ])("the checkpoint's %j", (name, pattern) =>
    refuses(join(onDisk(checkpoint), "checkpoint", name), "UNSUPPORTED", pattern),
  );

  test.each([
    [FILES["checkpoint/model.ckpt.meta"], "UNSUPPORTED", /MetaGraph/],
    [FILES["layouts/keras1.h5"], "UNSUPPORTED", /Keras 1 \(1\.2\.2\).*save it again/],
    [FILES["layouts/lzf.h5"], "UNSUPPORTED", /filter 'lzf'/],
    [FILES["layouts/other.h5"], "INVALID_FILE", /neither a Keras model nor Keras's weights/],
    [FILES["shards/model.weights.json"], "UNSUPPORTED", /lists weights.*loadWeights/],
    [jsonFile({ model_type: "bert" }), "UNSUPPORTED", /Hugging Face/],
    [jsonFile({ labels: [] }), "INVALID_FILE", /not a TF.js model.json or a Keras/],
    [{ "group1-shard1of1.bin": Uint8Array.of(10, 1) }, "UNSUPPORTED", /shard of weights/],
    [{ "x.npy": Buffer.from("\x93NUMPY", "latin1") }, "UNSUPPORTED", /NumPy arrays/],
  ])("file %#", refuses);
});

describe("a spoilt HDF5 file", () => {
  test("with its strings zeroed", async () => {
    const bytes = Buffer.from(FILES["layouts/latest_gzip.h5"]);
    const heap = bytes.indexOf("GCOL");
    await refuses(bytes.fill(0, heap + 16, heap + 64), "INVALID_FILE", /heap.*damaged/);
  });

  test.each(["oldest_gzip.h5", "latest_gzip.h5"])("%s with a chunk changed", async (name) => {
    const bytes = Buffer.from(FILES[`layouts/${name}`]);
    bytes[bytes.indexOf("\x78\x5e", 0, "latin1") + 4] ^= 1;
    await refuses(bytes, "INVALID_FILE", /filter returned failure/);
    await expectLoads(FILES[`layouts/${name}`], "layouts");
  });
});

test("no spoilt file harms the reading of a sound one", async () => {
  const sound = FILES["layouts/oldest_gzip.h5"];
  const used = [...sound.keys()].filter((at) => sound[at] !== 0);
  for (let round = 0; round < 30; round++) {
    const spoilt = sound.with(used[(round * 7919) % used.length], 0xff);
    const outcome = await loadModel(spoilt).then(
      (model) => model.dispose(),
      (error) => error.name,
    );
    expect([undefined, "TfnError"]).toContain(outcome);
  }
  await expectLoads(FILES["layouts/latest_gzip.h5"], "layouts");
});
