import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";

beforeAll(() => tfn.init({ backend: "wasm", threads: 1 }));

const x = [[1, 2]];

async function fit(layerOptions, ...args) {
  const layer = tfn.layers.dense({ units: 2, ...layerOptions });
  using model = tfn.sequential([tfn.input({ shape: [2] }), layer]);
  model.compile({ loss: "mse" });
  await model.fit(...args);
}

class Misspelt {
  onEpochEnds() {}
}

test.each([
  [/mean "sampleWeight"/, () => fit({}, () => [{ x, y: x, sample_weight: [1] }], {})],
  [/mean "sampleWeight"/, () => fit({}, x, x, { validationData: { x, y: x, sampleWeights: [1] } })],
  [/mean "onEpochEnd"/, () => fit({}, x, x, { callbacks: new Misspelt() })],
  [/shuffle must be a boolean/, () => fit({}, x, x, { shuffle: "false" })],
  [/verbose must be true or false/, () => fit({}, x, x, { verbose: "silent" })],
  [
    /mean "stddev"/,
    () => fit({ kernelInitializer: { className: "RandomNormal", config: { stdev: 1 } } }, x, x),
  ],
  [/has no option "l2"/, () => fit({ kernelRegularizer: { l2: 1 } }, x, x)],
  [/\{ layers, name \}/, async () => tfn.sequential([], { name: "a" })],
  [/no option "flushMillis"/, async () => tfn.summaryWriter(scratchFolder(), { flushMillis: 1 })],
  [/no option "memory"/, () => tfn.profile(() => 1, { memory: true })],
])("what would be ignored is refused: %s", (message, call) =>
  expect(call()).rejects.toThrow(message),
);

test("a callback's class may have helpers of its own", async () => {
  class Counter {
    epochs = 0;
    onEpochEnd() {
      this.onImprovement();
    }
    onImprovement() {
      this.epochs++;
    }
  }
  const counter = new Counter();
  await fit({}, x, x, { callbacks: counter });
  expect(counter.epochs).toBe(1);
});

test("a custom layer's initialiser may come from a file with Keras 2's dtype in it", () => {
  const shift = tfn.registerLayer("Shift", {
    options: { biasInitializer: "zeros" },
    build(layer, [shape]) {
      const initializer = layer.config.biasInitializer;
      const bias = layer.addWeight("bias", shape.slice(-1), { initializer });
      return ([input]) => tfn.add(input, bias);
    },
  });
  using model = tfn.sequential([tfn.input({ shape: [2] }), shift()]);
  const json = tfn.modelToConfig(model);
  const ones = { class_name: "Ones", config: { dtype: "float32" } };
  json.config.layers.at(-1).config.bias_initializer = ones;
  using read = tfn.modelFromConfig(json);
  expect(read.weights[0].arraySync()).toEqual([1, 1]);
});
