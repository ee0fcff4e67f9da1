/** A model is traced once for all its sizes, and code of the user's keeps its meaning there. */
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { failure, near, valuesOf } from "../api/backends.ts";
import { onEngines, weightsOf } from "./engines.ts";

const { layers } = tfn;

/** It reads no size, so it runs only when its model is traced. */
function traceCounter() {
  const counter = { traces: 0, layer: undefined };
  counter.layer = tfn.registerLayer("TraceCounter", {
    keepsMask: true,
    casts: "nothing",
    build: () => (inputs) => {
      counter.traces++;
      return inputs;
    },
  })();
  return counter;
}

const custom = (forward) =>
  tfn.registerLayer("Custom", {
    build(layer, [shape]) {
      const table = layer.addWeight("table", [10, shape[2]], { initializer: "glorot_uniform" });
      return ([x]) => forward(x, table);
    },
  })();

const SIZES = [
  [2, 6],
  [3, 7],
  [4, 9],
];

const batchesOf = (inputShape, outputShape, sizes = SIZES) =>
  sizes.map(([batch, length], seed) => {
    const fill = (shape) => [batch, ...shape.map((size, axis) => size ?? length + axis)];
    return {
      x: tfn.randomUniform(fill(inputShape), 0, 1, "float32", seed),
      y: tfn.randomUniform(fill(outputShape), 0, 1, "float32", seed + 9),
    };
  });

/** Trains, evaluates and predicts on changing sizes, compiled and op by op, and gives the number of traces. */
async function tracesOf(stack, inputShape, outputShape, options = {}) {
  const batches = batchesOf(inputShape, outputShape);
  const outcomes = [];
  let traces = 0;
  for (const runEagerly of [true, false]) {
    tfn.setSeed(3);
    const counter = traceCounter();
    using model = tfn.sequential([tfn.input({ shape: inputShape }), counter.layer, ...stack()]);
    model.compile({ optimizer: "sgd", loss: "mse", ...options, runEagerly });
    counter.traces = 0;
    const { history } = await model.fit(batches);
    const logs = await model.evaluate(batches);
    const predictions = [];
    for (const { x } of batches)
      predictions.push(valuesOf(runEagerly ? model.call(x) : await model.predict(x)));
    outcomes.push([history, logs, predictions, weightsOf(model)]);
    traces = counter.traces;
  }
  tfn.dispose(batches);
  expect(outcomes[1]).toEqual(near(outcomes[0], 3));
  return traces;
}

const POSITIONS = {
  slice: (x, table) => tfn.add(x, tfn.slice(table, 0, x.shape[1])),
  subscript: (x, table) => tfn.add(x, tfn.slice(table, `:${x.shape[1]}`)),
  range(x, table) {
    if (x.shape[1] > 10) throw new Error("too long");
    return tfn.add(x, tfn.gather(table, tfn.range(0, x.shape[1], 1, "int32")));
  },
  "range of floats": (x) => tfn.add(x, tfn.expandDims(tfn.sin(tfn.range(0, x.shape[1])), 1)),
  arithmetic: (x, table) => tfn.add(x, tfn.slice(table, tfn.sizes.sub(10, x.shape[1]))),
};

onEngines(["wasm"], () => {
  describe("one trace each serves fit, evaluate and predict", () => {
    test("of an image model", async () => {
      const stack = () => [
        layers.randomRotation({ factor: 0.1 }),
        layers.conv2d({ filters: 2, kernelSize: 3, strides: 2, padding: "same" }),
        layers.batchNormalization(),
        layers.conv2dTranspose({ filters: 2, kernelSize: 2, strides: 2 }),
        layers.separableConv2d({ filters: 2, kernelSize: 2, dilationRate: 2, padding: "same" }),
        layers.maxPooling2d({ poolSize: 2 }),
        layers.upSampling2d({ interpolation: "bilinear" }),
        layers.spatialDropout2d({ rate: 0.2 }),
        layers.globalAveragePooling2d(),
        layers.dense({
          units: 2,
          activation: "softmax",
          activityRegularizer: tfn.regularizers.l2(),
        }),
      ];
      const options = { metrics: ["accuracy", "auc"] };
      expect(await tracesOf(stack, [null, null, 1], [2], options)).toBe(3);
    });

    test.each(Object.keys(POSITIONS))(
      "of a custom layer that uses its length: %s",
      async (name) => {
        const stack = () => [layers.dense({ units: 2 }), custom(POSITIONS[name])];
        expect(await tracesOf(stack, [null, 2], [null, 2])).toBe(3);
      },
    );
  });

  test("a layer, an activation, a loss and a metric may treat a size as any number", async () => {
    const scaled = (x) => tfn.mul(x, x.shape[1] === 7 ? 2 : 1);
    const loss = (y, p) => scaled(tfn.squaredDifference(y, p));
    const straightThrough = (x) => {
      const length = x.shape[1];
      const gradFunc = (dy) => tfn.mul(dy, length === 7 ? 5 : 1);
      return tfn.customGrad((value) => ({ value, gradFunc }))(x);
    };
    const dense = (options = {}) => layers.dense({ units: 2, ...options });
    const cases = [
      [() => [dense(), custom(scaled)]],
      [() => [dense(), custom((x) => tfn.div(x, Math.sqrt(x.shape[1])))]],
      [() => [dense(), custom(straightThrough)]],
      [() => [dense({ activation: scaled })]],
      [() => [dense({ activityRegularizer: (x) => tfn.sum(scaled(x)) })]],
      [() => [dense()], { loss }],
      [() => [dense()], { metrics: [loss] }],
    ];
    for (const [stack, options] of cases) await tracesOf(stack, [null, 2], [null, 2], options);
  });

  test.each(Object.keys(POSITIONS))("a custom layer is saved for any length: %s", async (name) => {
    using model = tfn.sequential([tfn.input({ shape: [null, 2] }), custom(POSITIONS[name])]);
    expect(model.outputs[0].shape).toEqual([-1, -1, 2]);
    using loaded = await tfn.loadModel(await tfn.modelToBytes(model, "saved_model"));
    expect(loaded.signatures).toEqual(model.signatures);
    for (const shape of [
      [1, 1, 2],
      [3, 10, 2],
    ]) {
      using x = tfn.randomNormal(shape);
      expect(valuesOf(await loaded.run(x))).toEqual(near(valuesOf(model.apply(x))));
    }
  });

  test("a saved function that compares its inputs' lengths refuses others", async () => {
    const call = ({ a, b }) => {
      if (a.shape[1] !== b.shape[1]) throw new Error("unequal");
      return tfn.concat([a, b], 1);
    };
    const inputs = { a: { shape: [1, null] }, b: { shape: [1, null] } };
    using loaded = await tfn.loadModel(await tfn.modelToBytes({ inputs, call }, "saved_model"));
    expect(valuesOf(await loaded.run({ a: [[1]], b: [[2]] }))).toEqual({ output: [[1, 2]] });
    await expect(loaded.run({ a: [[1]], b: [[2, 3]] })).rejects.toThrow(/same size along axis 1/);
  });

  test.each([null, 4])(
    "text of length %s is vectorised without making fit eager",
    async (length) => {
      const text = layers.textVectorization({ maxTokens: 6, outputSequenceLength: length });
      text.adapt(["good good bad"]);
      const counter = traceCounter();
      using model = tfn.sequential([
        tfn.input({ shape: [1], dtype: "string" }),
        text,
        layers.embedding({ inputDim: 6, outputDim: 2, maskZero: true }),
        counter.layer,
        layers.globalAveragePooling1d(),
        layers.dense({ units: 1 }),
      ]);
      model.compile({ optimizer: "sgd", loss: "mse" });
      const texts = [["so good"], ["bad"], ["very very good"], ["so bad"]];
      counter.traces = 0;
      await model.fit(texts, [1, 0, 1, 0], { batchSize: 2, epochs: 3, shuffle: false });
      expect(counter.traces).toBe(1);
      for (const sample of ["good", "very very so bad"]) {
        text.adapt([sample]);
        using x = tfn.tensor(texts);
        expect(valuesOf(await model.predict(x))).toEqual(near(valuesOf(model.call(x))));
      }
    },
  );

  describe("a model of many layers is traced in slices", () => {
    const deep = () =>
      tfn.sequential([
        tfn.input({ shape: [1] }),
        ...Array.from({ length: 30 }, () => layers.dense({ units: 1, kernelInitializer: "ones" })),
      ]);

    test("and each run still sees the weights from the moment of its call", async () => {
      const model = deep();
      const first = model.run([[1], [2]]);
      model.variables[0].assign([[3]]);
      const second = model.run([[1], [2]]);
      model.dispose();
      const results = (await Promise.all([first, second])).map(valuesOf).flatMap(Object.values);
      expect(results.flat(2)).toEqual([1, 2, 3, 6]);
      expect(model.isDisposed).toBe(true);
    });

    test("and may be cancelled meanwhile", async () => {
      using model = deep();
      const controller = new AbortController();
      const stopping = tfn.registerLayer("Stop", {
        build: () => (inputs) => {
          if (model.optimizer) controller.abort();
          return inputs;
        },
      });
      model.add(stopping());
      model.compile({ optimizer: "adam", loss: "mse" });
      const before = weightsOf(model);
      await expect(
        model.fit([[1], [2]], [[0], [0]], { signal: controller.signal }),
      ).rejects.toEqual(failure("CANCELLED"));
      expect(weightsOf(model)).toEqual(before);
    });
  });
});

test.each(["conv2d", "conv2dTranspose", "separableConv2d"])(
  "jit traces %s once, though its channels are named free",
  async (name) => {
    await tfn.init({ backend: "wasm", threads: 1 });
    const layer = layers[name]({ filters: 2, kernelSize: 3 });
    using model = tfn.sequential([tfn.input({ shape: [null, null, 3] }), layer]);
    using compiled = tfn.jit((x) => model.apply(x), { freeAxes: "all" });
    for (const side of [8, 12, 16]) tfn.tidy(() => void compiled(tfn.ones([1, side, 20, 3])));
    expect(compiled.traceCount).toBe(1);
    expect(() => tfn.tidy(() => compiled(tfn.ones([1, 8, 20, 4])))).toThrow(/3\]/);
  },
);
