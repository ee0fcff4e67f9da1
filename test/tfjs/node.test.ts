import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "@tfn/tfjs";
import { afterAll, expect, test, vi } from "vitest";
import { findCases } from "../models/find-cases.ts";
import { dense } from "./graphs.ts";
import { checkLeaks, expectClose, onEachBackend } from "./support.ts";

const ROOT = join(import.meta.dirname, "../..");
const image = (name) => readFileSync(join(ROOT, "test/fixtures/images", name));
const scratch = mkdtempSync(join(tmpdir(), "tfn-tfjs-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const ARRAYS = { float32: Float32Array, int32: Int32Array };
function stored(folder, { file, dtype, shape }) {
  const data = new ARRAYS[dtype](new Uint8Array(readFileSync(join(folder, file))).buffer);
  return tf.tensor(data, shape);
}

function line() {
  const model = tf.sequential({ layers: [tf.layers.dense({ inputShape: [1], units: 1 })] });
  model.compile({ optimizer: "sgd", loss: "meanSquaredError" });
  return model;
}

onEachBackend((backend) => {
  checkLeaks();

  test("decodes each format to int32, at once", () => {
    const rgb = tf.node.decodePng(image("rgb.png"));
    const [height, width] = rgb.shape;
    expect([rgb.dtype, rgb.shape[2]]).toEqual(["int32", 3]);
    expect(tf.node.decodeImage(image("rgba.png"), 1).shape).toEqual([height, width, 1]);
    expect(tf.node.decodeBmp(image("rgb.bmp")).shape[2]).toBe(3);
    expect(tf.node.decodeJpeg(image("grey.jpg"), 3).shape[2]).toBe(3);
    const frames = tf.node.decodeGif(image("animated.gif"));
    expect(tf.node.decodeImage(image("animated.gif")).shape).toEqual(frames.shape);
    const first = tf.node.decodeImage(image("animated.gif"), 0, "int32", false);
    expect(first.arraySync()).toEqual(frames.arraySync()[0]);
    expect(() => tf.node.decodeImage(Buffer.from("no image"))).toThrow(/not a JPEG/);
    expect(() => tf.node.decodeImage(image("rgb.png").subarray(0, 60))).toThrow();
    expect(() => tf.node.decodePng(image("rgb.png"), 3, "float32")).toThrow(/int32/);
  });

  test("encodes what it decodes", async () => {
    const rgb = tf.node.decodePng(image("rgb.png"));
    expect(tf.node.decodePng(await tf.node.encodePng(rgb)).arraySync()).toEqual(rgb.arraySync());
    const grey = tf.fill([8, 8, 3], 99);
    expectClose(tf.node.decodeJpeg(await tf.node.encodeJpeg(grey)).dataSync(), grey.dataSync(), 1);
  });

  test.each(["convolutional", "recurrent", "assert_and_map"])(
    "runs the SavedModel %s",
    async (name) => {
      const { folder, spec } = findCases().find((found) => found.name === name);
      const [{ inputs, outputs, signature }] = spec.runs;
      const path = join(folder, "saved_model");
      const [model, twin] = [
        await tf.node.loadSavedModel(path, ["serve"], signature),
        await tf.node.loadSavedModel(path, ["serve"], signature),
      ];
      expect(tf.node.getNumOfSavedModels()).toBe(1);
      twin.dispose();
      const feeds = Object.entries(inputs).map(([key, value]) => [key, stored(folder, value)]);
      const results = model.predict(Object.fromEntries(feeds));
      for (const [key, value] of Object.entries(outputs))
        expectClose(results[key].dataSync(), stored(folder, value).dataSync());
      expect(() => model.predict({ absent: feeds[0][1] })).toThrow(/input names/);
      model.dispose();
      expect(tf.node.getNumOfSavedModels()).toBe(0);
      expect(() => model.predict(feeds[0][1])).toThrow(/disposed/);
    },
  );

  test("saves and loads through file://", async () => {
    const folder = join(scratch, backend, "nested");
    const x = tf.ones([1, 2, 2]);
    const graph = tf.loadGraphModelSync(dense());
    const layers = line();
    for (const [model, load, input] of [
      [graph, tf.loadGraphModel, x],
      [layers, tf.loadLayersModel, tf.ones([1, 1])],
    ]) {
      await model.save(`file://${folder}`);
      const loaded = await load(`file://${folder}/model.json`);
      expect(loaded.predict(input).arraySync()).toEqual(model.predict(input).arraySync());
      for (const one of [model, loaded]) one.dispose();
    }
    expect(readdirSync(folder)).toEqual(["model.json", "weights.bin"]);
    await expect(tf.loadLayersModel(`file://${folder}/absent.json`)).rejects.toThrow(/not exist/);
  });
});

test("a model's weights must be in its folder", async () => {
  const weightsManifest = [{ paths: ["shards/../../weights.bin"], weights: [] }];
  writeFileSync(
    join(scratch, "model.json"),
    JSON.stringify({ modelTopology: {}, weightsManifest }),
  );
  await expect(tf.loadGraphModel(`file://${scratch}/model.json`)).rejects.toThrow(/outside/);
});

test("describes a SavedModel's graphs", async () => {
  const path = join(ROOT, "test/fixtures/models/convolutional/saved_model");
  const [{ tags, signatureDefs }] = await tf.node.getMetaGraphsFromSavedModel(path);
  expect(tags).toEqual(["serve"]);
  const [input] = Object.values(signatureDefs.serving_default.inputs);
  expect([input.dtype, input.tfDtype, input.shape.length]).toEqual(["float32", "DT_FLOAT", 4]);
  await expect(tf.node.loadSavedModel(path, ["train"])).rejects.toThrow(/tags: train/);
  await expect(tf.node.loadSavedModel(scratch)).rejects.toThrow(/no saved_model.pb/);
});

test("fit reports its progress, and writes for TensorBoard", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const logs = join(scratch, "logs");
  const callbacks = tf.node.tensorBoard(logs, { updateFreq: "batch", histogramFreq: 1 });
  const x = tf.ones([4, 1]);
  await line().fit(x, x, { epochs: 2, validationData: [x, x], callbacks });
  const lines = log.mock.calls.flat();
  log.mockRestore();
  expect(lines[2]).toBe("Epoch 2 / 2");
  expect(lines[3]).toMatch(/^\d+ms \d+us\/step - loss=\S+ val_loss=\S+ $/);
  tf.node.summaryFileWriter(join(logs, "val")).scalar("extra", tf.scalar(1), 1);
  const eventsOf = (run) => `${readFileSync(join(logs, run, readdirSync(join(logs, run))[0]))}`;
  expect(eventsOf("train")).toMatch(/batch_loss.*epoch_loss.*kernel/s);
  expect(eventsOf("val")).toMatch(/epoch_loss.*extra/s);
});

test.each(["native", "wasm"])("require gives the built package, ready on %s", (backend) => {
  const program = `
    const tf = require("@tfn/tfjs");
    const pixels = tf.node.decodeJpeg(require("fs").readFileSync("test/fixtures/images/grey.jpg"));
    const sum = require("@tensorflow/tfjs").add(1, 2).arraySync();
    console.log(tf.getBackend(), require("tfn").backend().name, pixels.rank, sum);`;
  const env = { ...process.env, TFN_BACKEND: backend };
  const printed = execFileSync(process.execPath, ["-e", program], { cwd: ROOT, env });
  expect(`${printed}`).toBe(`tfn ${backend} 3 3\n`);
});
