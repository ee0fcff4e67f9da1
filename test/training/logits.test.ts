import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tfn from "tfn";
import { expect, onTestFinished, test } from "vitest";
import { evaluate, near } from "../api/backends.ts";
import { onEngines } from "./engines.ts";

const { layers } = tfn;
const SPARSE = "sparseCategoricalCrossentropy";

/** Its logits are 40 times its input, for the first class, and 0 for any other. */
const scores = (units, activation) =>
  layers.dense({
    units,
    activation,
    useBias: false,
    kernelInitializer: tfn.initializers.identity({ gain: 40 }),
  });

const HEADS = {
  "a softmax activation": [SPARSE, 1, () => [scores(3, "softmax")]],
  "a sigmoid activation": ["bce", 0, () => [scores(1, "sigmoid")]],
  "a Softmax layer": [SPARSE, 1, () => [scores(3), layers.softmax()]],
  "a nested model": [
    "bce",
    0,
    () => [tfn.sequential([scores(1), layers.activation({ activation: "sigmoid" })])],
  ],
  TimeDistributed: [SPARSE, 1, () => [layers.timeDistributed({ layer: scores(3, "softmax") })]],
  "a flattened sigmoid": ["bce", 0, () => [scores(1, "sigmoid"), layers.flatten()]],
};

async function expectConfidentMistake(model, loss, label, runEagerly) {
  model.compile({ optimizer: "sgd", loss, runEagerly });
  const [x, y] = [[[[1]]], [[label]]];
  expect(await model.evaluate(x, y)).toEqual(near({ loss: 40 }));
  expect((await model.fit(x, y)).history).toEqual(near({ loss: [40] }));
  expect(model.variables[0].dataSync()[0]).toBeCloseTo(39.99, 4);
}

onEngines(["wasm", "native"], () => {
  test.each(Object.entries(HEADS))("fit finds the logits of %s", async (_, [loss, label, head]) => {
    for (const runEagerly of [false, true]) {
      using model = tfn.sequential([tfn.input({ shape: [1, 1] }), ...head()]);
      await expectConfidentMistake(model, loss, label, runEagerly);
    }
  });

  test("fit finds the logits in a SavedModel's graph", async () => {
    const folder = mkdtempSync(join(tmpdir(), "tfn-logits-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const [loss, label, head] = HEADS.TimeDistributed;
    using built = tfn.sequential([tfn.input({ shape: [1, 1] }), ...head()]);
    await tfn.saveModel(built, join(folder, "model"));
    using model = await tfn.loadModel(join(folder, "model"));
    await expectConfidentMistake(model, loss, label, false);
  });

  test("probabilities that are regrouped after a softmax are taken as they are", async () => {
    const regrouped = [layers.softmax(), layers.flatten()];
    using model = tfn.sequential([tfn.input({ shape: [2, 2] }), ...regrouped]);
    model.compile({ loss: SPARSE });
    const logits = [0, 9].map((offset) => [offset, offset]);
    expect(await model.evaluate([logits], [0])).toEqual(near({ loss: Math.log(4) }));
  });

  test("a layer's mask passes into and out of a compiled function", () => {
    using masking = layers.masking();
    using pooling = layers.globalAveragePooling1d();
    const [mask, pool] = [(x) => masking.call(x), (x) => pooling.call(x)];
    using compiledMask = tfn.jit(mask);
    using compiledPool = tfn.jit(pool);
    using nested = tfn.jit((x) => compiledPool(compiledMask(x)));
    const runs = [(x) => pool(compiledMask(x)), (x) => compiledPool(mask(x)), nested];
    for (const run of runs) expect(evaluate(() => run(tfn.tensor([[[4], [0]]])))).toEqual([[4]]);
    expect(evaluate(() => compiledPool(tfn.tensor([[[4], [0]]])))).toEqual([[2]]);
  });
});
