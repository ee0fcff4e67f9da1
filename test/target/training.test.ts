/** Training, loading and saving on a backend whose results can only be read by waiting. */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tfn from "tfn";
import { expect, onTestFinished, test } from "vitest";
import { failure, near } from "../api/backends.ts";
import { onBoth } from "./support.ts";

const { layers } = tfn;
const EXAMPLES = 10;

/** Calls `use` with examples and labels that lie on the device. */
async function withExamples(shape, use) {
  tfn.setSeed(1);
  const labels = Array.from({ length: EXAMPLES }, (_, at) => at % 3);
  const data = tfn.tidy(() => [
    tfn.neg(tfn.randomNormal([EXAMPLES, ...shape])),
    tfn.mul(labels, 1),
  ]);
  try {
    return await use(...data);
  } finally {
    tfn.dispose(data);
    // The random state may lie on the device, where it would look like a leak.
    tfn.setSeed(1);
  }
}

async function arraysOf(nest) {
  const tensors = nest instanceof tfn.Tensor ? [nest] : Object.values(nest);
  const arrays = await Promise.all(tensors.map((tensor) => tensor.array()));
  tfn.dispose(tensors);
  return arrays;
}

function compiled(model, options = {}) {
  const loss = "sparseCategoricalCrossentropy";
  model.compile({ optimizer: "sgd", loss, metrics: ["accuracy"], ...options });
  return model;
}

const cnn = () =>
  tfn.sequential([
    tfn.input({ shape: [6, 6, 1] }),
    layers.conv2d({ filters: 2, kernelSize: 3, activation: "relu", useBias: false }),
    layers.batchNormalization(),
    layers.maxPooling2d({ poolSize: 2 }),
    layers.flatten(),
    layers.dropout({ rate: 0.25 }),
    layers.dense({ units: 3, activation: "softmax", kernelInitializer: "orthogonal" }),
  ]);

const mlp = () =>
  tfn.sequential([
    tfn.input({ shape: [4] }),
    layers.dropout({ rate: 0.25 }),
    layers.dense({ units: 3, activation: "softmax" }),
  ]);

/** Gives the device, once both backends have given the same. */
async function expectAlike(shape, use) {
  const { want, got, device } = await onBoth(() => withExamples(shape, use));
  expect(got).toEqual(near(want));
  return device;
}

test("a CNN trains, with a schedule, validation and callbacks", async () => {
  const device = await expectAlike([6, 6, 1], async (x, y) => {
    const rate = { initialLearningRate: 0.05, decaySteps: 4, decayRate: 0.5 };
    using optimizer = tfn.train.sgd({
      learningRate: tfn.train.exponentialDecay(rate),
      momentum: 0.9,
    });
    using model = compiled(cnn(), { optimizer });
    const rates = [];
    const callbacks = [
      tfn.callbacks.earlyStopping({ patience: 5, restoreBestWeights: true }),
      { onBatchEnd: () => rates.push(optimizer.learningRate) },
    ];
    const options = { epochs: 3, batchSize: 4, validationSplit: 0.2, classWeight: { 0: 2 } };
    const { history } = await model.fit(x, y, { ...options, callbacks });
    const predicted = await arraysOf(await model.predict(x, { batchSize: 5 }));
    return [history, rates, await model.evaluate(x, y), predicted, tfn.getRandomState()];
  });
  expect(device.kernelsRun).toEqual(expect.arrayContaining(["Linear", "FilterGradient"]));
});

test.each([false, true])("a generator's batches train, with runEagerly: %s", async (runEagerly) => {
  await expectAlike([4], async (x, y) => {
    using model = compiled(mlp(), { optimizer: "adam", runEagerly });
    function* batches() {
      using labels = tfn.mul(y, 1);
      yield { x, y: labels };
    }
    const callbacks = tfn.callbacks.learningRateScheduler((_epoch, rate) => rate * 2);
    return (await model.fit(batches, { epochs: 3, callbacks })).history;
  });
});

test("bad labels are refused, and a step that gives NaN is undone", async () => {
  await expectAlike([4], async (x, y) => {
    using model = compiled(mlp());
    await model.fit(x, y);
    const before = await arraysOf(model.getWeights());
    using doubled = tfn.mul(y, 2);
    await expect(model.fit(x, doubled)).rejects.toEqual(failure("INVALID_ARGUMENT", /hold 4/));
    using spoilt = tfn.mul(x, NaN);
    await expect(model.fit(spoilt, y)).rejects.toEqual(failure("NOT_FINITE"));
    expect(await arraysOf(model.getWeights())).toEqual(before);
    return before;
  });
});

test.each(["keras", "saved_model"])(
  "a %s file holds the weights of the call, and trains on",
  async (format) => {
    const device = await expectAlike([4], async (x, y) => {
      using model = compiled(mlp());
      await model.fit(x, y);
      const [running, saving] = [model.run(x), tfn.modelToBytes(model, format)];
      model.variables[1].assign([9, 0, 0]);
      using loaded = compiled(await tfn.loadModel(await saving));
      expect(await arraysOf(await loaded.run(x))).toEqual(near(await arraysOf(await running)));

      const { history } = await loaded.fit(x, y, { epochs: 2 });
      const trained = loaded.run(x);
      loaded.variables[1].assign([9, 0, 0]);
      return [history, await arraysOf(await trained), await arraysOf(await loaded.predict(x))];
    });
    expect(device.kernelsRun).toContain("Linear");
  },
);

test("trained weights are compiled in again, and read only once", async () => {
  const { device } = await onBoth(async () => {
    using w = tfn.variable([1, 2]);
    w.assignAdd(1);
    using scaled = tfn.jit((x) => tfn.mul(x, tfn.square(w)), { constantWeights: true });
    using x = tfn.tensor([1, 1]);
    for (let run = 0; run < 2; run++)
      expect(await arraysOf(await scaled.run([x]))).toEqual([[4, 9]]);
  });
  expect([device.kernelsRun, device.reads]).toEqual([["AddV2", "Mul", "Mul"], 3]);
});

test("a function that closes over a tensor on the device is saved with it", async () => {
  await expectAlike([4], async (x) => {
    const call = ({ scale }) => tfn.mul(x, scale);
    const bytes = await tfn.modelToBytes({ inputs: { scale: { shape: [] } }, call }, "saved_model");
    using loaded = await tfn.loadModel(bytes);
    return await arraysOf(await loaded.run(2));
  });
});

test("a checkpoint resumes where it was taken, and TensorBoard is written", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tfn-target-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await expectAlike([4], async (x, y) => {
    using model = compiled(mlp(), { optimizer: "adam" });
    const logs = mkdtempSync(join(folder, "logs"));
    const callbacks = tfn.tensorBoard(logs, { updateFreq: "batch", histogramFreq: 1 });
    await model.fit(x, y, { batchSize: 5, callbacks });
    const [events] = readdirSync(join(logs, "train"));
    expect(readFileSync(join(logs, "train", events), "latin1")).toMatch(/batch_loss.*kernel/s);

    await model.fit(x, y, { batchSize: 5 });
    const saving = tfn.saveCheckpoint({ model }, join(folder, "checkpoint"));
    const onwards = await model.fit(x, y, { batchSize: 5, epochs: 2 });
    await saving;
    await tfn.loadCheckpoint({ model }, join(folder, "checkpoint"));
    expect(await model.fit(x, y, { batchSize: 5, epochs: 2 })).toEqual(onwards);
    return onwards;
  });
});

test("a model with a text layer trains and runs", async () => {
  await expectAlike([1], async () => {
    using model = tfn.sequential([
      tfn.input({ shape: [1], dtype: "string" }),
      layers.textVectorization({ vocabulary: ["good", "bad"], outputMode: "count" }),
      layers.dense({ units: 3, activation: "softmax" }),
    ]);
    const texts = [["so good"], ["so bad"]];
    const { history } = await compiled(model).fit(texts, [1, 0], { epochs: 2 });
    return [history, await arraysOf(await model.run(texts))];
  });
});
