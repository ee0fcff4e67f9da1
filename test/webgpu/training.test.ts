/** The losses and the weights follow those of the CPU. */
import * as tfn from "tfn";
import { test } from "vitest";
import { expectAsOnCpu, idsOf, noise } from "./support.ts";

const { layers } = tfn;
const EXAMPLES = 24;

const STACKS = {
  "a CNN": () => [
    tfn.input({ shape: [10, 10, 2] }),
    layers.conv2d({ filters: 6, kernelSize: 3, useBias: false }),
    layers.batchNormalization(),
    layers.activation({ activation: "swish" }),
    layers.maxPooling2d({ poolSize: 2 }),
    layers.separableConv2d({ filters: 4, kernelSize: 3, padding: "same" }),
    layers.upSampling2d({ interpolation: "bilinear" }),
    layers.flatten(),
    layers.dropout({ rate: 0.2 }),
  ],
  "recurrent layers": () => [
    tfn.input({ shape: [7], dtype: "int32" }),
    layers.embedding({ inputDim: 50, outputDim: 6, maskZero: true }),
    layers.bidirectional({ layer: layers.lstm({ units: 5, returnSequences: true }) }),
    layers.layerNormalization(),
    layers.gru({ units: 4 }),
  ],
  "augmented images": () => [
    tfn.input({ shape: [10, 10, 2] }),
    layers.randomFlip(),
    layers.randomRotation({ factor: 0.1 }),
    layers.globalMaxPooling2d(),
  ],
};

const fitting =
  (stack, optimizer, runEagerly = false) =>
  async () => {
    tfn.setSeed(1);
    using model = tfn.sequential([
      ...STACKS[stack](),
      layers.dense({ units: 3, activation: "softmax" }),
    ]);
    using x = stack === "recurrent layers" ? idsOf(EXAMPLES, 7) : noise([EXAMPLES, 10, 10, 2]);
    using y = tfn.tensor(Array.from({ length: EXAMPLES }, (_, at) => at % 3));
    model.compile({
      optimizer,
      loss: "sparseCategoricalCrossentropy",
      metrics: ["accuracy"],
      runEagerly,
    });
    const { history } = await model.fit(x, y, {
      epochs: 3,
      batchSize: 8,
      validationSplit: 0.25,
      verbose: false,
    });
    using predicted = await model.predict(x, { batchSize: 10 });
    // The random state may lie on the GPU, where it would look like a leak.
    tfn.setSeed(1);
    return [history.loss, history.val_loss, [...(await predicted.data())]];
  };

test.each(Object.keys(STACKS))("%s, with Adam", (stack) =>
  expectAsOnCpu(fitting(stack, "adam"), {}, 1e-3),
);

test.each(["sgd", "rmsprop", "adagrad", "adamw"])("a CNN, with %s", (optimizer) =>
  expectAsOnCpu(fitting("a CNN", optimizer), {}, 1e-3),
);

test.each(["a CNN", "recurrent layers"])("%s, op by op", (stack) =>
  expectAsOnCpu(fitting(stack, "sgd", true), {}, 1e-3),
);

test("a loop of the user's own, eager and under jit", () =>
  expectAsOnCpu(async () => {
    using x = noise([16, 5]);
    using w = tfn.tidy(() => tfn.variable(noise([5, 3], 2)));
    using adam = tfn.train.adam({ learningRate: 0.1 });
    const step = () => adam.minimize(() => tfn.mean(tfn.square(tfn.sub(tfn.matMul(x, w), 1))), [w]);
    using compiled = tfn.jit(step);
    for (const each of [step, step, compiled, compiled, step]) tfn.dispose(each());
    return [[...(await w.data())]];
  }));
