import * as tf from "@tfn/tfjs";
import { expect, test } from "vitest";
import { checkLeaks, countKernels, expectClose, noise, onCpu, onEachBackend } from "./support.ts";

const { layers } = tf;

const cnn = () => [
  layers.conv2d({ inputShape: [8, 8, 1], filters: 3, kernelSize: 3, activation: "tanh" }),
  layers.batchNormalization(),
  layers.maxPooling2d({ poolSize: 2 }),
  layers.flatten(),
  layers.dense({ units: 2, activation: "softmax", kernelRegularizer: "l1l2" }),
];
const recurrent = () => [
  layers.reshape({ inputShape: [8, 8, 1], targetShape: [2, 32] }),
  layers.lstm({ units: 3 }),
  layers.dense({ units: 2, activation: "softmax" }),
];

/** Trains from fixed weights. The last batch of each epoch is short. */
async function train(stack, optimizer, { loss = "categoricalCrossentropy", callbacks } = {}) {
  const model = tf.sequential({ layers: stack });
  model.setWeights(
    model.weights.map(({ shape }, seed) =>
      noise(shape, seed + 1)
        .abs()
        .mul(0.2),
    ),
  );
  model.compile({ optimizer, loss, metrics: ["accuracy"] });
  const x = noise([22, 8, 8, 1]);
  const y = tf.oneHot(x.mean([1, 2, 3]).greater(0).toInt(), 2).toFloat();
  const options = { epochs: 4, batchSize: 4, shuffle: false, verbose: 0, callbacks };
  const { history } = await model.fit(x, y, options);
  const kernels = await countKernels(() => model.fit(x.slice(0, 4), y.slice(0, 4), { verbose: 0 }));
  const predicted = model.predict(x).dataSync();
  const { iterations } = optimizer;
  model.dispose();
  optimizer.dispose();
  return { figures: [...history.loss, ...history.acc, ...predicted, iterations], history, kernels };
}

const OPTIMIZERS = {
  sgd: () => tf.train.sgd(0.05),
  momentum: () => tf.train.momentum(0.02, 0.9),
  adam: () => tf.train.adam(0.01),
  adamax: () => tf.train.adamax(0.01),
  rmsprop: () => tf.train.rmsprop(0.003),
};
/** Batching and logging take some. A step that is not compiled takes hundreds. */
const FEW_KERNELS = 40;

onEachBackend(() => {
  test.each(Object.keys(OPTIMIZERS))("a CNN trains with %s as on cpu, compiled", async (name) => {
    const run = () => train(cnn(), OPTIMIZERS[name]());
    const [got, wanted] = [await run(), await onCpu(run)];
    expectClose(got.figures, wanted.figures, 2e-3);
    expect(got.history.loss[3]).toBeLessThan(got.history.loss[0]);
    expect(got.kernels).toBeLessThan(FEW_KERNELS);
  });

  test("an LSTM trains as on cpu, compiled", async () => {
    const run = () => train(recurrent(), OPTIMIZERS.adam());
    const [got, wanted] = [await run(), await onCpu(run)];
    expectClose(got.figures, wanted.figures, 2e-3);
    expect(got.kernels).toBeLessThan(FEW_KERNELS);
  });

  test("weights that are set between compiled steps take effect", async () => {
    const run = () => {
      const stack = cnn();
      const head = stack.at(-1);
      const onBatchEnd = () => head.setWeights(head.getWeights().map((weight) => weight.mul(0.5)));
      return train(stack, OPTIMIZERS.sgd(), { callbacks: { onBatchEnd } });
    };
    expectClose((await run()).figures, (await onCpu(run)).figures, 2e-3);
  });

  test("a learning rate that a callback changes takes effect", async () => {
    const run = () => {
      const optimizer = OPTIMIZERS.sgd();
      const onEpochBegin = (epoch) => optimizer.setLearningRate(0.2 / 4 ** epoch);
      return train(cnn(), optimizer, { callbacks: { onEpochBegin } });
    };
    expectClose((await run()).figures, (await onCpu(run)).figures, 2e-3);
  });

  test("a loss of the program's own is called on every step", async () => {
    let calls = 0;
    const loss = (wanted, got) => tf.losses.meanSquaredError(wanted, got).mul(1 / ++calls);
    await train(cnn(), OPTIMIZERS.sgd(), { loss });
    expect(calls).toBe(4 * 6 + 1);
  });

  test("compiled dropout draws a new mask on every step", async () => {
    const model = tf.sequential({
      layers: [
        layers.dense({ inputShape: [1], units: 4000, kernelInitializer: "ones" }),
        layers.dropout({ rate: 0.2 }),
      ],
    });
    model.compile({ optimizer: tf.train.sgd(0), loss: "meanSquaredError" });
    const losses = [];
    const step = async () =>
      losses.push(await model.trainOnBatch(tf.ones([1, 1]), tf.ones([1, 4000])));
    while (losses.length < 3) await step();
    for (let index = 0; index < 6; index++) expect(await countKernels(step)).toBe(0);
    expect(new Set(losses.slice(3)).size).toBeGreaterThan(1);
    // rate / (1 - rate), to within eight standard deviations.
    expectClose(losses, Array(losses.length).fill(0.25), 0.05);
  });
});

onEachBackend(() => {
  checkLeaks();
  test("training leaks nothing", async () => void (await train(cnn(), OPTIMIZERS.adam())));
});
