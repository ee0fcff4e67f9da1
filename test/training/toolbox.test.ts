/** Losses, metrics, optimizers and compiled files, against what Keras 3 did in tools/fixtures/toolbox.py. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { failure, near, valuesOf } from "../api/backends.ts";

const FOLDER = join(import.meta.dirname, "../fixtures/toolbox");
const EXPECTED = JSON.parse(readFileSync(join(FOLDER, "expected.json"), "utf8"));
const { layers } = tfn;

const penalty = tfn.registerLayer("Custom>Penalty", {
  build:
    () =>
    ([x], { addLoss }) => {
      addLoss(tfn.mul(tfn.mean(tfn.square(x)), 0.1));
      return x;
    },
});

async function expectNextSteps(model, { x, y, logs, weights }) {
  for (const wanted of logs) expect(await model.trainOnBatch(x, y)).toEqual(near(wanted, 3));
  expect(valuesOf(model.getWeights())).toEqual(near(weights, 4));
}

const reloaded = async (model, options?) =>
  tfn.loadLayersModel(await tfn.modelToBytes(model, "keras", options));
const dense = () => tfn.sequential([tfn.input({ shape: [3] }), layers.dense({ units: 1 })]);

describe.each(["native", "wasm"])("%s", (backend) => {
  test.beforeEach(async () => void (await tfn.init({ backend, threads: 1 })));

  test.each(Object.keys(EXPECTED.saved))(
    "%s goes on as in Keras, and so does its copy",
    async (name) => {
      using model = await tfn.loadLayersModel(join(FOLDER, `${name}.keras`));
      using copy = await reloaded(model);
      if (process.env.TFN_TOOLBOX_COPIES)
        await tfn.saveModel(model, join(process.env.TFN_TOOLBOX_COPIES, `${name}.keras`));
      await expectNextSteps(model, EXPECTED.saved[name]);
      await expectNextSteps(copy, EXPECTED.saved[name]);
    },
  );

  test("a step of one's own", async () => {
    using model = dense();
    model.setWeights(EXPECTED.ownStep.start);
    using optimizer = tfn.train.sgd(0.1);
    const errorOf = ({ x, y }) => tfn.losses.meanSquaredError(y, model.call(x));
    model.compile({
      optimizer,
      trainStep(batch) {
        const { value, grads } = tfn.variableGrads(() => errorOf(batch), model.trainableWeights);
        optimizer.applyGradients(
          Array.from(grads, ([weight, gradient]) => [weight, tfn.div(gradient, 2)]),
        );
        return { error: value };
      },
      testStep: (batch) => ({ twice: tfn.mul(errorOf(batch), 2) }),
    });
    await expectNextSteps(model, EXPECTED.ownStep);
    const { x, y } = EXPECTED.ownStep;
    const { twice } = await model.evaluate(x, y, { batchSize: 5 });
    expect(await model.trainOnBatch(x, y)).toEqual(near({ error: twice / 2 }));
  });

  test("LoRA on a model that has run already", async () => {
    using model = tfn.sequential([
      tfn.input({ shape: [4], dtype: "int32" }),
      layers.embedding({ inputDim: 5, outputDim: 3 }),
      layers.conv1d({ filters: 2, kernelSize: 2 }),
      layers.flatten(),
      layers.dense({ units: 1 }),
    ]);
    const { x, start } = EXPECTED.lora;
    const run = async (each) => valuesOf(Object.values(await each.run(x)));
    const before = await run(model);
    model.enableLora(2, { loraAlpha: 4 });
    expect(await run(model)).toEqual(near(before));
    expect(() => model.enableLora(2)).toThrow(/has LoRA already/);
    model.setWeights(start);
    using optimizer = tfn.train.sgd(0.1);
    model.compile({ optimizer, loss: "mse" });
    await expectNextSteps(model, EXPECTED.lora);
    using merged = await reloaded(model);
    expect(await run(merged)).toEqual(near(await run(model)));
    expect(await run(model)).not.toEqual(near(before));
  });

  test("a layer's loss needs no other, and batches count by their sizes", async () => {
    using model = tfn.sequential([
      tfn.input({ shape: [1] }),
      layers.dense({ units: 1, kernelInitializer: "ones" }),
      penalty(),
    ]);
    model.compile({ optimizer: "sgd" });
    expect(await model.evaluate([[1], [1], [4]], null, { batchSize: 2 })).toEqual(
      near({ loss: 0.6 }),
    );
    const { history } = await model.fit([[1], [2]], null, { epochs: 2 });
    expect(history.loss[1]).toBeLessThan(history.loss[0]);
  });

  test("R² of labels that lie far from 0", async () => {
    using model = tfn.sequential([
      tfn.input({ shape: [1] }),
      layers.dense({ units: 1, kernelInitializer: "ones" }),
    ]);
    model.compile({ loss: "mse", metrics: ["r2Score"] });
    const far = (values) => values.map((value) => [1e6 + value]);
    const { r2Score } = await model.evaluate(far([1, 2, 3, 5]), far([1, 2, 3, 4]), {
      batchSize: 3,
    });
    expect(r2Score).toBeCloseTo(0.8, 2);
  });

  test("CTC of labels that cannot fit is infinite", () => {
    using logits = tfn.zeros([2, 2, 3]);
    const losses = tfn.losses.ctc(
      [
        [1, 1],
        [1, 2],
      ],
      logits,
      { reduction: "none" },
    );
    expect(valuesOf(losses)).toEqual(near([Infinity, Math.log(9)]));
  });
});

describe("a compiled file", () => {
  test.beforeEach(async () => void (await tfn.init({ backend: "wasm", threads: 1 })));
  const FILE = join(FOLDER, "nadam_r2.keras");

  test("has no optimizer on the backend until it is asked for", async () => {
    using plain = await tfn.loadModel(FILE, { compile: false });
    const before = tfn.memory().tensors;
    using model = await tfn.loadModel(FILE);
    expect(tfn.memory().tensors - before).toBe(model.variables.length);
    expect(model.optimizer.iterations.arraySync()).toBe(2n);
    expect(plain.optimizer).toBeUndefined();
  });

  test("takes a checkpoint that has no optimizer, and one that has", async () => {
    using plain = await tfn.loadModel(FILE, { compile: false });
    using model = await tfn.loadModel(FILE);
    await tfn.loadCheckpoint({ model }, await tfn.checkpointToBytes({ model: plain }));
    await model.trainOnBatch(EXPECTED.saved.nadam_r2.x, EXPECTED.saved.nadam_r2.y);
    using again = await tfn.loadModel(FILE);
    await tfn.loadCheckpoint({ model: again }, await tfn.checkpointToBytes({ model }));
    expect(valuesOf(again.optimizer.variables)).toEqual(valuesOf(model.optimizer.variables));
  });

  test("with settings that tfn lacks runs, and says why it does not train", async () => {
    const { unzipSync } = await import("fflate");
    const files = unzipSync(readFileSync(FILE));
    files["config.json"] = Buffer.from(
      Buffer.from(files["config.json"]).toString().replace('"Nadam"', '"Muon"'),
    );
    using model = await tfn.loadModel(files);
    tfn.dispose(await model.run([[1, 2, 3]]));
    await expect(model.fit([[1, 2, 3]], [[1, 2]])).rejects.toEqual(
      failure("UNSUPPORTED", /Muon.*compile/),
    );
    model.compile({ loss: "mse" });
    await model.fit([[1, 2, 3]], [[1, 2]]);
  });

  test.each([
    ["a loss that is a function", { loss: (y, p) => tfn.sub(y, p) }, {}],
    ["includeOptimizer: false", { loss: "mse" }, { includeOptimizer: false }],
    ["a precision", { loss: "mse" }, { precision: "float16" }],
  ])("is written without its settings, given %s", async (_, settings, options) => {
    using model = dense();
    model.compile(settings);
    using copy = await reloaded(model, options);
    expect(copy.optimizer).toBeUndefined();
  });
});
