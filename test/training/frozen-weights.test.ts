/** Frozen weights are compiled into a step, which must not change what it computes. */
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";

const { layers } = tfn;

const noise = (shape, scale = 1) => tfn.mul(tfn.randomNormal(shape, 0, 1, "float32", 1), scale);

const CASES = {
  "unscaled features": {
    base: () => [
      tfn.input({ shape: [3] }),
      layers.dense({ units: 8 }),
      layers.batchNormalization(),
    ],
    batches: () => [5, 2, 9].map((size) => noise([size, 3], [1e-6, 1, 1e7])),
  },
  "masks and new lengths": {
    base: () => [tfn.input({ shape: [null, 2] }), layers.masking(), layers.gru({ units: 4 })],
    batches: () =>
      [3, 7, 1, 12].map((length) =>
        tfn.pad(noise([4, length, 2]), [
          [0, 0],
          [0, 2],
          [0, 0],
        ]),
      ),
  },
  "new picture sizes, and NaN": {
    base: () => [
      tfn.input({ shape: [null, null, 3] }),
      layers.conv2d({ filters: 16, kernelSize: 1 }),
      layers.batchNormalization(),
      layers.reLU({ maxValue: 6 }),
      layers.depthwiseConv2d({ kernelSize: 3, padding: "same" }),
      layers.conv2d({ filters: 8, kernelSize: 1 }),
      layers.globalAveragePooling2d(),
    ],
    batches: () => [
      noise([2, 9, 9, 3], 255),
      noise([3, 17, 5, 3], 255),
      noise([2, 6, 6, 3], [1, NaN, 1]),
    ],
  },
};

async function lossesOf({ base, batches }, runEagerly) {
  tfn.setSeed(1);
  const frozen = tfn.sequential(base());
  frozen.trainable = false;
  const input = tfn.input({
    shape: frozen.inputs[0].shape.slice(1).map((n) => (n < 0 ? null : n)),
  });
  // A layer before it takes the gradient through the frozen ones.
  const before = layers.dense({
    units: input.shape.at(-1),
    useBias: false,
    kernelInitializer: "identity",
  });
  using model = tfn.sequential([input, before, frozen, layers.dense({ units: 1 })]);
  using optimizer = tfn.train.adam(0.01);
  model.compile({ optimizer, loss: "meanAbsoluteError", runEagerly });
  const [all, losses] = [tfn.tidy(batches), []];
  for (const x of all) {
    const y = Array(x.shape[0]).fill([1]);
    losses.push(
      (await model.trainOnBatch(x, y, { stopOnNaN: false })).loss,
      (await model.evaluate(x, y)).loss,
    );
  }
  tfn.dispose(all);
  return losses;
}

describe.each(["native", "wasm"])("on %s", (backend) => {
  test.each(Object.keys(CASES))("%s give the losses of eager steps", async (name) => {
    await tfn.init({ backend, threads: 1 });
    const [found, wanted] = [await lossesOf(CASES[name], false), await lossesOf(CASES[name], true)];
    expect(found.map(Number.isNaN)).toEqual(wanted.map(Number.isNaN));
    const gaps = found.map((loss, at) => Math.abs(loss / wanted[at] - 1) || 0);
    expect(Math.max(...gaps)).toBeLessThan(1e-4);
  });
});
