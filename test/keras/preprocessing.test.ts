/** Preprocessing layers: files that tools/fixtures/keras_preprocessing.py wrote, and worked examples. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { loadModel } from "tfn";
import { expect, test } from "vitest";
import { EAGER_BACKENDS, evaluate, near, onEachBackend, valuesOf } from "../api/backends.ts";
import { callOn } from "./support.ts";

const { layers } = tfn;
const FOLDER = join(import.meta.dirname, "../fixtures/keras-preprocessing");
const EXPECTED = JSON.parse(readFileSync(join(FOLDER, "expected.json"), "utf8"));

const outputsOf = (model, inputs) => {
  const names = Object.keys(model.signatures.serving_default.inputs);
  const named = Object.fromEntries(names.map((name, at) => [name, inputs[at]]));
  const outputs = Object.values(model.apply(named, { training: true }));
  return outputs.map((y) => ({ dtype: y.dtype, values: valuesOf(y) }));
};

const gray = (...rows) => rows.map((row) => row.map((value) => [value]));
const flat = (level) => gray([level, level], [level, level]);
const ramp = gray([0, 40, 80], [120, 160, 200], [210, 220, 230]);
const inTraining = (layer, images) => callOn(layer, images, { training: true });

onEachBackend(() => {
  test.each(Object.keys(EXPECTED))(
    "%s gives Keras's outputs, also once rewritten",
    async (file) => {
      const { inputs, outputs } = EXPECTED[file];
      using model = await loadModel(join(FOLDER, file));
      expect(outputsOf(model, inputs)).toEqual(near(outputs));
      using rewritten = await tfn.modelFromConfig(await tfn.modelToConfig(model));
      expect(outputsOf(rewritten, inputs)).toEqual(near(outputs));
    },
  );

  test("countWeights is refused outside the count mode", () => {
    using layer = layers.categoryEncoding({ numTokens: 2 });
    using countWeights = tfn.ones([1, 1]);
    expect(() => callOn(layer, [[1]], { countWeights })).toThrow(/countWeights needs/);
  });

  test("resizing rounds an image of integers back to its dtype", () => {
    using layer = layers.resizing({ height: 1, width: 1 });
    using image = tfn.tensor(gray([1, 2], [2, 2]), null, "uint8");
    const resized = layer.call(image);
    expect([resized.dtype, valuesOf(resized)]).toEqual(["uint8", [[[2]]]]);
  });

  test("solarization adds, and then inverts what is over the threshold", () => {
    using layer = layers.solarization({ additionFactor: [0.2, 0.2], thresholdFactor: [0.5, 0.5] });
    expect(inTraining(layer, gray([10, 100, 250]))).toEqual(near(gray([61, 104, 0]), 3));
  });

  test("mixUp blends whole images, and cutMix pastes parts of them", () => {
    const batch = [0, 10, 20, 30, 40, 50].map(flat);
    using mixUp = layers.mixUp({ alpha: 5, seed: 1 });
    const blends = inTraining(mixUp, batch).map((image) => new Set(image.flat(2)));
    expect(blends.map(({ size }) => size)).toEqual([1, 1, 1, 1, 1, 1]);
    expect(blends.some(([level]) => level % 10 !== 0)).toBe(true);
    using cutMix = layers.cutMix({ factor: [1, 1], seed: 1 });
    const pasted = inTraining(cutMix, batch);
    expect(pasted).not.toEqual(batch);
    expect(pasted.flat(3).every((level) => level % 10 === 0)).toBe(true);
  });

  test.each([
    ["randomPerspective", { factor: [1, 1] }, { scale: 0 }],
    ["randomElasticTransform", { factor: [1, 1], scale: [9, 9] }, { scale: 0 }],
    ["randAugment", { numOps: 1 }, undefined],
    ["augMix", { numChains: 1, chainDepth: 1, allOps: false }, undefined],
  ])("%s changes images in training, within their range", (name, options, idle) => {
    const image = ramp.map((row) => row.map(([level]) => [level, level / 2, 255 - level]));
    using layer = layers[name]({ ...options, seed: 3 });
    const changed = inTraining(layer, image);
    expect(changed).not.toEqual(near(image, 1));
    expect(changed.flat(2).every((level) => level >= 0 && level <= 255.001)).toBe(true);
    expect(callOn(layer, image)).toEqual(image);
    if (!idle) return;
    using still = layers[name]({ ...options, ...idle });
    expect(inTraining(still, image)).toEqual(near(image, 2));
  });

  test("inputAxes and outputAxes choose an initialiser's fans", () => {
    const kernelInitializer = tfn.initializers.heUniform({
      inputAxes: [1],
      outputAxes: [0],
      seed: 1,
    });
    using layer = layers.dense({ units: 600, kernelInitializer });
    layer.build([[1, 1]]);
    expect(evaluate(() => tfn.max(tfn.abs(layer.weights[0])))).toBeCloseTo(0.1, 2);
  });
}, EAGER_BACKENDS);
