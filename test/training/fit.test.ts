import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, near, valuesOf } from "../api/backends.ts";
import { onEngines, weightsOf } from "./engines.ts";

const { layers } = tfn;
const X = [[1], [2], [3], [4]];
const Y = [[2], [4], [6], [8]];

/** y = w * x, from w = 1. */
function line(options = {}) {
  const model = tfn.sequential([
    layers.dense({ units: 1, useBias: false, kernelInitializer: "ones", inputShape: [1] }),
  ]);
  model.compile({ optimizer: "sgd", loss: "mse", ...options });
  return model;
}

function classifier(loss, units = 3, activation = "softmax") {
  const model = tfn.sequential([layers.dense({ units, activation, inputShape: [1] })]);
  model.compile({ optimizer: "adam", loss });
  return model;
}

const slopeOf = (model) => model.variables[0].arraySync()[0][0];

async function* batches() {
  for (const start of [0, 2]) {
    using x = tfn.tensor(X.slice(start, start + 2));
    yield { x, y: Y.slice(start, start + 2) };
  }
}

onEngines(["wasm", "native"], () => {
  test("a model without an input builds, trains, evaluates and predicts", async () => {
    using model = tfn.sequential([layers.dense({ units: 1 })]);
    using optimizer = tfn.train.sgd(0.05);
    model.compile({ optimizer, loss: tfn.losses.meanSquaredError, metrics: ["mae"] });
    const { epoch, history } = await model.fit(X, Y, { epochs: 400 });
    expect([epoch.length, Object.keys(history)]).toEqual([400, ["loss", "mae"]]);
    expect(await model.evaluate(X, Y, { batchSize: 3 })).toEqual(near({ loss: 0, mae: 0 }, 2));
    expect(valuesOf(await model.predict(X, { batchSize: 3 }))).toEqual(near(Y, 1));
  });

  test("tensors, iterables and eager steps all take the same steps", async () => {
    const runs = [
      (model) => model.fit(X, Y, { epochs: 3, batchSize: 2, shuffle: false }),
      (model) => model.fit(batches, { epochs: 3 }),
      (model) => model.fit(batches, { epochs: 2, stepsPerEpoch: 3 }),
      (model) =>
        model.fit(
          [0, 2].map((at) => ({ xs: X.slice(at, at + 2), ys: Y.slice(at, at + 2) })),
          { epochs: 3 },
        ),
    ];
    for (const runEagerly of [false, true]) {
      for (const run of runs) {
        using model = line({ runEagerly });
        await run(model);
        expect(slopeOf(model)).toBeCloseTo(2 - (0.95 * 0.75) ** 3, 5);
      }
    }
  });

  test("evaluate and predict take iterables, and weigh a short batch by its size", async () => {
    using model = line({
      metrics: [
        function error(y, p) {
          return tfn.mean(tfn.sub(y, p));
        },
      ],
    });
    expect(await model.evaluate(batches())).toEqual({ loss: 7.5, error: 2.5 });
    expect(await model.evaluate(X, Y, { batchSize: 3 })).toEqual(near({ loss: 7.5, error: 2.5 }));
    expect(valuesOf(await model.predict(batches))).toEqual(X);
  });

  test("inputs may be disposed as soon as the call returns", async () => {
    using model = line();
    const [x, y] = [tfn.tensor(X), tfn.tensor(Y)];
    const fitting = model.fit(x, y, { validationData: [x, y] });
    tfn.dispose([x, y]);
    expect((await fitting).history).toEqual(near({ loss: [7.5], val_loss: [7.5 * 0.85 ** 2] }));
  });

  test("each epoch sees every example once, in an order that the seed decides", async () => {
    const orders = async () => {
      const seen = [];
      const loss = (y, p) => {
        seen.push(...y.dataSync());
        return tfn.squaredDifference(y, p);
      };
      using model = line({ loss, runEagerly: true });
      const values = Array.from({ length: 9 }, (_, index) => [index]);
      tfn.setSeed(5);
      await model.fit(values, values, { epochs: 2, batchSize: 4 });
      return [seen.slice(0, 9), seen.slice(9)];
    };
    const [first, second] = await orders();
    expect(first).not.toEqual(second);
    expect(second.toSorted()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
    expect(await orders()).toEqual([first, second]);
  });

  test("freezing takes effect without compiling again", async () => {
    using model = tfn.sequential([
      layers.dense({ units: 2, inputShape: [1], name: "base" }),
      layers.batchNormalization({ name: "norm" }),
      layers.dense({ units: 1 }),
    ]);
    model.compile({ optimizer: "adam", loss: "mse" });
    await model.fit(X, Y);
    for (const name of ["base", "norm"]) model.getLayer(name).trainable = false;
    const before = weightsOf(model);
    await model.fit(X, Y);
    expect(weightsOf(model).slice(0, 6)).toEqual(before.slice(0, 6));
    expect(weightsOf(model)[6]).not.toEqual(before[6]);
    model.trainable = false;
    await expect(model.fit(X, Y)).rejects.toEqual(failure("NO_GRADIENT", /frozen/));
  });

  test("a layer that is added after compile is used", async () => {
    using model = line();
    const measure = async () => [await model.evaluate(X, Y), valuesOf(await model.predict(X))];
    expect(await measure()).toEqual([{ loss: 7.5 }, X]);
    model.add(layers.rescaling({ scale: 2 }));
    expect(await measure()).toEqual([{ loss: 0 }, Y]);
  });

  test("a gradient that is NaN is told from a loss that is", async () => {
    using model = line({ loss: (y, p) => tfn.sqrt(tfn.squaredDifference(y, p)) });
    await expect(model.fit(X, X, { epochs: 2 })).rejects.toEqual(
      failure("NOT_FINITE", /step 2.*kernel was not finite before it/),
    );
  });

  test("a stateful layer carries its state from batch to batch", async () => {
    using model = tfn.sequential([
      tfn.input({ shape: [1, 1], batchSize: 1 }),
      layers.simpleRNN({ units: 1, activation: "linear", stateful: true }),
    ]);
    model.setWeights([[[1]], [[1]], [0]]);
    using optimizer = tfn.train.sgd(0);
    model.compile({ optimizer, loss: "mae" });
    const steps = X.map((row) => [row]);
    expect((await model.fit(steps, [1, 3, 6, 10], { shuffle: false })).history.loss).toEqual([0]);
    expect(valuesOf(await model.predict(steps)).flat()).toEqual([11, 13, 16, 20]);
  });

  test("a model with a text layer trains", async () => {
    const text = layers.textVectorization({ vocabulary: ["good", "bad"], outputMode: "count" });
    using model = tfn.sequential([
      tfn.input({ shape: [1], dtype: "string" }),
      text,
      layers.dense({ units: 1, activation: "sigmoid" }),
    ]);
    using optimizer = tfn.train.adam(0.3);
    model.compile({ optimizer, loss: "binaryCrossentropy", metrics: ["accuracy"] });
    const { history } = await model.fit([["so good"], ["so bad"]], [1, 0], { epochs: 12 });
    expect(history.accuracy.at(-1)).toBe(1);
  });

  test("a NaN loss stops fit at its step, and that step is undone", async () => {
    using model = line();
    const options = { batchSize: 2, shuffle: false };
    await expect(model.fit(X.with(3, [NaN]), Y, options)).rejects.toEqual(
      failure("NOT_FINITE", /NaN at step 2 \(epoch 1, batch 2\)/),
    );
    expect(slopeOf(model)).toBeCloseTo(1.05, 6);
    expect(model.optimizer.iterations.arraySync()).toBe(1n);
    const { history } = await model.fit(X.with(3, [NaN]), Y, { ...options, stopOnNaN: false });
    expect(history.loss).toEqual([NaN]);
  });

  test.each([
    ["sparseCategoricalCrossentropy", [0, 1, 3, 2], /hold 3 in example 2.*0 to 2, for 3 classes/],
    ["sparseCategoricalCrossentropy", [0, 1.5, 1, 2], /1.5 in example 1.*whole numbers/],
    ["sparseCategoricalCrossentropy", X.map(() => [0, 1, 0]), /one-hot.*categoricalCrossentropy/],
    ["categoricalCrossentropy", [0, 1, 1, 0], /shape \[4\].*sparseCategoricalCrossentropy/],
    ["categoricalCrossentropy", [0, 1, 2, 0], /hold 2.*sparseCategoricalCrossentropy/],
    ["binaryCrossentropy", X.map(() => [0, -1, 0]), /hold -1 in example 0.*from 0 to 1/],
    ["mse", [1, 2, 3, 4], /labels have shape \[4\].*\[4, 3\]/],
    ["mse", [[1, 2, 3]], /labels have 1 examples.*inputs have 4/],
    ["mse", ["a", "b", "c", "d"], /are string/],
    ["mse", undefined, /no labels/],
  ])("%s refuses the labels %j", async (loss, labels, message) => {
    using model = classifier(loss);
    const before = weightsOf(model);
    await expect(model.fit(X, labels)).rejects.toEqual(failure("INVALID_ARGUMENT", message));
    expect(weightsOf(model)).toEqual(before);
  });

  test.each([
    [(model) => model.fit(X, Y, { epoch: 2 }), /no option "epoch"/],
    [(model) => model.fit(X, Y, { batchSize: 0 }), /batchSize must be a whole number/],
    [(model) => model.fit(X, Y, { validationSplit: 0.9 }), /too few/],
    [(model) => model.fit(X, Y, { classWeight: { a: 1 } }), /class numbers/],
    [(model) => model.fit(X, Y, { classWeight: new Map([[0, 2]]) }), /plain object/],
    [(model) => model.fit([[1, 2]], [[1]]), /must be float32 \[\?, 1\]/],
    [(model) => model.fit(batches(), { epochs: 2 }), /read only once/],
    [(model) => model.fit(X, Y, { callbacks: tfn.callbacks.earlyStopping() }), /no "val_loss"/],
    [(model) => model.predict({ wrong: X }), /names "wrong"/],
  ])("bad call %# names its cause", async (call, message) => {
    using model = line();
    await expect(call(model)).rejects.toEqual(failure("INVALID_ARGUMENT", message));
  });

  test("timers run during fit, and can abort it", async () => {
    using model = line();
    const controller = new AbortController();
    let isClosed = false;
    function* endless() {
      setTimeout(() => controller.abort(), 30);
      try {
        for (;;) yield [X, Y];
      } finally {
        isClosed = true;
      }
    }
    const fitting = model.fit(endless, { signal: controller.signal });
    await expect(model.fit(X, Y)).rejects.toEqual(failure("FAILED_PRECONDITION", /already/));
    await expect(fitting).rejects.toEqual(failure("CANCELLED", /Cancelled/));
    expect(isClosed).toBe(true);
  });

  test("disposing a model in the middle of fit ends it cleanly", async () => {
    const model = line();
    const callbacks = { onBatchEnd: () => model.dispose() };
    await expect(model.fit(X, Y, { batchSize: 1, callbacks })).rejects.toEqual(
      failure("FAILED_PRECONDITION", /disposed/),
    );
  });

  test("early stopping goes back to the best epoch", async () => {
    using model = line();
    const callbacks = [tfn.callbacks.earlyStopping({ patience: 2, restoreBestWeights: true })];
    // The slope passes 1.28 in the second epoch, on its way to 2.
    const validationData = { x: [[1]], y: [[1.28]] };
    const { epoch } = await model.fit(X, Y, { epochs: 20, validationData, callbacks });
    expect(epoch).toEqual([0, 1, 2, 3]);
    expect(slopeOf(model)).toBeCloseTo(2 - 0.85 ** 2, 5);
  });

  test("the learning rate falls on a plateau", async () => {
    using model = line();
    const callbacks = tfn.callbacks.reduceLROnPlateau({
      monitor: "loss",
      patience: 2,
      factor: 0.5,
    });
    const { history } = await model.fit(X, X, { epochs: 6, callbacks });
    expect(history.learning_rate).toEqual(near([0.01, 0.01, 0.01, 0.005, 0.005, 0.0025], 6));
  });
});
