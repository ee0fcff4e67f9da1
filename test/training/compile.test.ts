import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, near, valuesOf } from "../api/backends.ts";
import { onEngines } from "./engines.ts";

const { layers } = tfn;

/** Its predictions are its inputs. */
function passing(shape, options, ...rest) {
  const model = tfn.sequential([tfn.input({ shape }), layers.identity(), ...rest]);
  model.compile(options);
  return model;
}

onEngines(["wasm"], () => {
  test.each([
    [{ loss: "msee" }, /no loss "msee". Did you mean "mse"/],
    [{ loss: "categorical_cross_entropi" }, /Did you mean "categoricalCrossentropy"/],
    [{ loss: [{ name: "hubber" }] }, /Did you mean "huber"/],
    [{ loss: { output: "constructor" } }, /no loss "constructor"/],
    [{ loss: { name: "huber", detla: 2 } }, /huber has no option "detla". Did you mean "delta"/],
    [{ loss: 3 }, /A loss is a name/],
    [{ optimizer: "adma" }, /no optimizer "adma". Did you mean "adam"/],
    [{ optimizer: tfn.train.adam }, /must come from tfn.train/],
    [{ metrics: ["acuracy"] }, /no metric "acuracy". Did you mean "accuracy"/],
    [{ weightedMetrics: { output: ["mae", "recal"] } }, /Did you mean "recall"/],
    [{ metrics: [[{ name: "f1Score", avrage: "macro" }]] }, /Did you mean "average"/],
    [{ metric: ["mae"] }, /compile has no option "metric". Did you mean "metrics"/],
    [{ loss: undefined }, /needs a loss/],
  ])("compile refuses %j at once, and keeps what it had", async (options, message) => {
    using model = passing([1], { loss: "mae" });
    expect(() => model.compile({ loss: "mse", ...options })).toThrow(
      failure("INVALID_ARGUMENT", message),
    );
    expect(await model.evaluate([[3]], [[0]])).toEqual({ loss: 3 });
  });

  test("ports in a dictionary go by their keys, or by their layers' names", async () => {
    const x = tfn.input({ shape: [1], name: "inputLayer" });
    const times = (scale, name) => layers.rescaling({ scale, name }).apply(x);
    const outputs = { double: times(2, "first"), triple: times(3, "second") };
    using model = tfn.model({ inputs: { x }, outputs });
    model.compile({ loss: { double: "mae", second: "mae" }, metrics: { first: "mse" } });
    const logs = { loss: 5, double_loss: 2, triple_loss: 3, double_mse: 4 };
    expect(await model.evaluate({ x: [[1]] }, { double: [0], triple: [0] })).toEqual(logs);
    expect(await model.evaluate({ inputLayer: [[1]] }, { first: [0], second: [0] })).toEqual(logs);
    const predicted = await model.predict({ inputLayer: [[1]] });
    expect(predicted.first).toBe(predicted.double);
    expect(valuesOf(predicted)).toEqual({ double: [[2]], triple: [[3]] });
    await expect(model.evaluate([[1]], { double: [0], first: [0] })).rejects.toEqual(
      failure("INVALID_ARGUMENT", /given twice/),
    );
  });

  test("an optimizer's config may hold nothing that would be ignored", () => {
    const read = (config) => () => tfn.train.fromConfig({ class_name: "SGD", config });
    expect(read({ lr: 0.5 })).toThrow(failure("INVALID_ARGUMENT", /no option "lr"/));
    expect(read({ decay: 0.1 })).toThrow(failure("UNSUPPORTED", /decay/));
  });

  test("fit refuses a callback's misspelt method", async () => {
    using model = passing([1], { loss: "mae" });
    await expect(model.fit([[1]], [[1]], { callbacks: { onEpochEnded() {} } })).rejects.toEqual(
      failure("INVALID_ARGUMENT", /Did you mean "onEpochEnd"/),
    );
  });

  test("a function's labels [n] do not broadcast against predictions [n, 1]", async () => {
    const error = (y, p) => tfn.abs(tfn.sub(y, p));
    using model = passing([1], { loss: error, metrics: [error] });
    expect(await model.evaluate([[1], [5]], [1, 5])).toEqual({ loss: 0, error: 0 });
  });

  test("logits are cut at 0, and a lone class's F1 has a threshold", async () => {
    const loss = { name: "binaryCrossentropy", fromLogits: true };
    using model = passing([1], { loss, metrics: ["accuracy", "recall", "f1Score", "auc"] });
    const { loss: _, ...figures } = await model.evaluate([[0.2], [-0.2], [-3]], [1, 0, 0]);
    expect(figures).toEqual({ accuracy: 1, recall: 1, f1Score: 1, auc: 1 });
  });

  test.each([
    ["softmaxCrossEntropy", Math.log(2)],
    ["sigmoidCrossEntropy", Math.log(1 + Math.exp(3)) - 1.5],
  ])("%s takes logits", async (loss, expected) => {
    using model = passing([2], { loss });
    expect(await model.evaluate([[3, 3]], [[0, 1]])).toEqual(near({ loss: expected }));
  });

  test("a class that a logit of minus infinity rules out is not in the top k", async () => {
    const metrics = [{ name: "sparseTopKCategoricalAccuracy", k: 1 }];
    using model = passing([3], { loss: (y) => tfn.mean(y), metrics });
    const logs = await model.evaluate([[1, 2, -Infinity]], [0]);
    expect(logs.sparseTopKCategoricalAccuracy).toBe(0);
  });

  test("a metric weighs each example alike, however long its batch's sequences are", async () => {
    using model = passing([-1, 1], { loss: "mae", metrics: ["mae"] });
    const batches = [
      { x: [[[1]]], y: [[0]] },
      { x: [[[3], [3], [3]]], y: [[0, 0, 0]] },
    ];
    expect(await model.evaluate(batches)).toEqual(near({ loss: 2, mae: 2 }));
  });
});
