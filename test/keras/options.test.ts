/** The standard layers' rarer options and arguments, against tools/fixtures/keras_options.py. */
import * as tfn from "@tfn/core";
import { describe, expect, test } from "vitest";
import { onEachBackend } from "../api/backends.ts";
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
