/** The standard layers' rarer options and arguments, against tools/fixtures/keras_options.py. */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tfn from "tfn";
import { loadModel, saveModel } from "tfn";
import { describe, expect, test } from "vitest";
import { near, onEachBackend, valuesOf } from "../api/backends.ts";
import { expectKeras, jsonOf, load, mapValues, tensorOf } from "./fixtures.ts";

async function open(file) {
  const expected = jsonOf(file.replace(/\w+$/, "json"));
  const model = await load(file);
  const inputs = mapValues(expected.inputs, tensorOf);
  const close = () => {
    model.dispose();
    tfn.dispose(inputs);
  };
  return { model, inputs, expected, [Symbol.dispose]: close };
}

/** Descends once on the sum of the outputs' sines and the penalties, and gives the outputs. */
function trainOnce(model, inputs, rate) {
  let outputs;
  const loss = () => {
    const losses = [];
    const results = model.apply(inputs, { training: true, losses });
    outputs = mapValues(results, (y) => tfn.keep(tfn.add(y, 0)));
    const sines = Object.values(results).map((y) => tfn.sum(tfn.sin(y)));
    return tfn.addN([...sines, ...losses, model.weightPenalty() ?? tfn.scalar(0)]);
  };
  using optimizer = tfn.train.sgd(rate);
  optimizer.minimize(loss, model.trainableWeights).dispose();
  return outputs;
}

onEachBackend(() => {
  describe.each([
    "options.keras",
    "seeded.keras",
    "lora.h5",
    "options_keras2.h5",
    "virtual_batches.h5",
  ])("%s", (name) => {
    test("gives Keras's outputs before, during and after a step of training", async () => {
      using file = await open(name);
      const { model, inputs, expected } = file;
      expectKeras(await model.run(inputs), expected.outputs);
      expectKeras(trainOnce(model, inputs, expected.rate), expected.training);
      expectKeras(model.apply(inputs), expected.trained, 1e-4);
    });
  });

  test("cuDNN's layers read their weights in its layout", async () => {
    using file = await open("cudnn.h5");
    expectKeras(await file.model.run(file.inputs), file.expected.outputs);
  });

  test("a .keras file holds LoRA's kernels merged, and they stay frozen", async () => {
    using file = await open("lora.keras");
    const { model, inputs, expected } = file;
    expectKeras(await model.run(inputs), expected.outputs);
    const stems = (weights) => new Set(weights.map(({ name }) => name.replace(/.*\//, "")));
    expect(stems(model.nonTrainableWeights)).toEqual(new Set(["kernel", "embeddings"]));
    expect(stems(model.trainableWeights)).toContain("lora_kernel_a");
  });
});

onEachBackend(() => {
  const { layers } = tfn;
  const steps = [
    [
      [1, -2],
      [0.5, 3],
      [-1, 0.25],
    ],
  ];

  /** What a model gives, and what it gives after a trip through a .keras file. */
  async function beforeAndAfterSaving(model, inputs) {
    using folder = mkdtempDisposableSync(join(tmpdir(), "tfn-options-"));
    const path = join(folder.path, "model.keras");
    await saveModel(model, path);
    using reloaded = await loadModel(path);
    const outputsOf = async (one) => Object.values(await one.run(inputs)).map(valuesOf);
    return [await outputsOf(model), await outputsOf(reloaded)];
  }

  test.each(["cudnn.h5", "lora.h5"])("%s keeps its outputs as .keras", async (name) => {
    using file = await open(name);
    const [before, after] = await beforeAndAfterSaving(file.model, file.inputs);
    expect(after).toEqual(near(before));
  });

  test("causal layers that Keras 3 lacks are saved as its own, and stay shared", async () => {
    const x = tfn.input({ shape: [3, 2] });
    const convolution = layers.separableConv1d({ filters: 2, kernelSize: 2, padding: "causal" });
    const y = convolution.apply(convolution.apply(x));
    const outputs = [
      layers.attention({ causal: true }).apply([y, y]),
      layers.attention().apply([y, y], { useCausalMask: true }),
    ];
    using model = tfn.model({ inputs: x, outputs });
    expect(JSON.stringify(tfn.modelToConfig(model))).not.toMatch(/"causal"/);
    const [before, after] = await beforeAndAfterSaving(model, steps);
    expect([before[0], after]).toEqual(near([before[1], before]));
  });

  /** Reads a model's config as if Keras 2 had written it. */
  const asKeras2 = (model) =>
    tfn.modelFromConfig({ ...tfn.modelToConfig(model), keras_version: "2.19.0" });

  test("a stateful layer from Keras 2 takes an initial state only after a reset", () => {
    const inputs = [[1, 1], [1]].map((shape) => tfn.input({ shape, batchSize: 1 }));
    const ones = { kernelInitializer: "ones", recurrentInitializer: "ones" };
    const sum = layers.simpleRNN({ units: 1, activation: "linear", stateful: true, ...ones });
    using keras3 = tfn.model({ inputs, outputs: sum.apply(inputs) });
    using keras2 = asKeras2(keras3);
    const twice = (model) =>
      tfn.tidy(() =>
        [0, 1].map(() => model.call([tfn.ones([1, 1, 1]), tfn.tensor([[10]])]).dataSync()[0]),
      );
    expect([twice(keras3), twice(keras2)]).toEqual([
      [11, 11],
      [11, 12],
    ]);
  });

  test("an LSTM from Keras 2 drops other inputs at each step, and one from Keras 3 the same", () => {
    const lstm = layers.lstm({ units: 1, dropout: 0.5, seed: 1, returnSequences: true });
    using keras3 = tfn.sequential([tfn.input({ shape: [40, 1] }), lstm]);
    using keras2 = asKeras2(keras3);
    const patterns = (model) => {
      const gradient = tfn.grad((x) => tfn.sum(model.call(x, { training: true })));
      const [row] = valuesOf(tfn.tidy(() => gradient(tfn.ones([1, 40, 1]))));
      return new Set(row.map(([slope]) => slope === 0)).size;
    };
    expect([patterns(keras3), patterns(keras2)]).toEqual([1, 2]);
  });

  test("a loop gives its own dtype, whatever its cell's", () => {
    using layer = layers.rnn({ cell: layers.gruCell({ units: 2, dtype: "float64" }) });
    using y = tfn.tidy(() => layer.call(tfn.tensor(steps)));
    expect([y.dtype, layer.weights[0].dtype]).toEqual(["float32", "float64"]);
  });

  test("a cell's activity regulariser is refused in training", () => {
    using layer = layers.rnn({ cell: layers.gruCell({ units: 2, activityRegularizer: "l2" }) });
    using x = tfn.tensor(steps);
    expect(() => layer.call(x, { training: true })).toThrow(/activity_regularizer/);
  });

  test("a custom cell gets the constants at every step", () => {
    const adder = tfn.registerLayer("AddingCell", {
      options: { stateSize: 2 },
      build:
        () =>
        ([x, state], { args }) => {
          const next = tfn.addN([x, state, ...args.constants]);
          return [next, next];
        },
    });
    using layer = layers.rnn({ cell: adder(), numConstants: 1 });
    const total = tfn.tidy(() => layer.call([tfn.tensor(steps), tfn.tensor([[10, 20]])]));
    expect(valuesOf(total)).toEqual([[30.5, 61.25]]);
  });

  test("a stateful layer inside timeDistributed takes the steps in turn", () => {
    const ones = { kernelInitializer: "ones", recurrentInitializer: "ones" };
    const layer = layers.simpleRNN({ units: 1, activation: "linear", stateful: true, ...ones });
    using wrapper = layers.timeDistributed({ layer });
    const totals = tfn.tidy(() => wrapper.call(tfn.ones([1, 3, 2, 1])));
    expect(valuesOf(totals)).toEqual([[[2], [4], [6]]]);
  });
});
