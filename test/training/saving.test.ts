import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { failure, near, valuesOf } from "../api/backends.ts";
import { filesOf } from "../keras/fixtures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { onEngines, weightsOf } from "./engines.ts";

const { layers } = tfn;
const FIXTURES = fileURLToPath(new URL("../fixtures/", import.meta.url));

const MODELS = {
  cnn: () => [
    tfn.input({ shape: [null, null, 1] }),
    layers.conv2d({ filters: 2, kernelSize: 2 }),
    layers.batchNormalization(),
    layers.globalAveragePooling2d(),
    layers.dense({ units: 2, activation: "softmax" }),
  ],
  recurrent: () => [
    tfn.input({ shape: [null], dtype: "int32" }),
    layers.embedding({ inputDim: 4, outputDim: 3, maskZero: true }),
    layers.bidirectional({ layer: layers.lstm({ units: 2 }) }),
  ],
  vocabulary: () => [
    tfn.input({ shape: [null], dtype: "int64" }),
    layers.integerLookup({ vocabulary: [3, 1] }),
    layers.embedding({ inputDim: 3, outputDim: 2 }),
  ],
};

const scaling = (w) => ({ inputs: { x: { shape: [null] } }, call: ({ x }) => tfn.mul(x, w) });

onEngines(["wasm", "native"], (engine) => {
  const loaders = engine === "native" ? ["importer", "libtensorflow"] : ["importer"];

  describe("models", () => {
    test.each(Object.keys(MODELS))("%s gives the same outputs, at any size", async (name) => {
      using model = tfn.sequential(MODELS[name]());
      const path = join(scratchFolder(), name);
      await Promise.all(["", ".keras", ".zip"].map((end) => tfn.saveModel(model, path + end)));
      const routes = [
        ...loaders.map((loader) => [path, { loader }]),
        [`${path}.keras`],
        [`${path}.zip`],
      ];
      for (const route of routes) {
        using loaded = await tfn.loadModel(...route);
        expect(loaded.signatures).toEqual(model.signatures);
        for (const size of [2, 5]) {
          const [{ dtype, shape }] = model.inputs;
          const sizes = shape.map((fixed, axis) => (fixed < 0 ? size + axis : fixed));
          using x = tfn.randomUniform(sizes, 0, 4, dtype);
          expect(valuesOf(await loaded.run(x))).toEqual(near(valuesOf(await model.run(x)), 5));
        }
      }
    });

    test("a function may read the batch's size, and assign variables", async () => {
      using total = tfn.variable(0, { name: "total", trainable: false });
      const inputs = { x: { shape: [null, 2, 2] } };
      const path = join(scratchFolder(), "model");
      const flatten = ({ x }) => ({ rows: tfn.reshape(x, [x.shape[0] * 2, 2]) });
      const count = ({ x }) => total.assignAdd(x.shape[0]).read();
      await tfn.saveModel(
        { flatten: { inputs, call: flatten }, count: { inputs, call: count } },
        path,
      );
      using x = tfn.ones([3, 2, 2]);
      for (const loader of loaders) {
        using loaded = await tfn.loadModel(path, { loader });
        const { rows } = valuesOf(await loaded.run(x, { signature: "flatten" }));
        expect(rows).toEqual(Array(6).fill([1, 1]));
        for (const output of [3, 6])
          expect(valuesOf(await loaded.run(x, { signature: "count" }))).toEqual({ output });
      }
      // State that runs have changed is saved as it stands.
      using used = await tfn.loadModel(path);
      tfn.dispose(await used.run(x, { signature: "count" }));
      using again = await tfn.loadModel(await tfn.modelToBytes(used, "saved_model"));
      expect(valuesOf(await again.run(x, { signature: "count" }))).toEqual({ output: 6 });
    });

    test.each([
      [({ x }) => tfn.mul(x, 1 / x.shape[0]), /an input of Mul/],
      [({ x }) => tfn.add(x, x.shape[1] - 1), /what it does.*tfn\.sizes/],
      [({ x }) => (x.shape[1] < 8 ? tfn.neg(x) : x), /what it does/],
      [({ x }) => (x.shape[0] > 100 ? tfn.neg(x) : x), /the list of its ops/],
    ])("a size that would be frozen in is refused (%#)", async (call, message) => {
      const saved = { inputs: { x: { shape: [null, null] } }, call };
      await expect(tfn.modelToBytes(saved, "saved_model")).rejects.toEqual(
        failure("TRACING", message),
      );
    });

    test("a save holds the weights from the moment of the call", async () => {
      using w = tfn.variable(2);
      const bytes = tfn.modelToBytes(scaling(w), "saved_model");
      w.assign(3);
      using loaded = await tfn.loadModel(await bytes);
      expect(weightsOf(loaded)).toEqual([2]);
    });
  });

  describe("fine-tuning", () => {
    test.each(["minimize", "fit"])("an imported y = w * x trains by %s, and saves", async (way) => {
      using w = tfn.variable(1, { name: "w" });
      const path = join(scratchFolder(), "model");
      await tfn.saveModel(scaling(w), path);
      using model = await tfn.loadModel(path);
      using optimizer = tfn.train.sgd(0.1);
      model.compile({ optimizer, loss: "mse" });
      const loss = () => tfn.sum(tfn.squaredDifference(model.apply([1]).output, 3));
      if (way === "fit") await model.fit([1], [3]);
      else optimizer.minimize(loss, model.variables).dispose();
      await tfn.saveModel(model, path);
      using reloaded = await tfn.loadModel(path);
      expect(reloaded.variables.map(({ name }) => name)).toEqual(["w"]);
      expect(valuesOf(await reloaded.run([1, 10]))).toEqual(near({ output: [1.4, 14] }));
    });

    test.each(["lstm", "transformer"])(
      "the SavedModel of the %s, partly frozen, trains as its layers do",
      async (name) => {
        const { x, y } = JSON.parse(
          readFileSync(join(FIXTURES, `training/${name}.json`), "utf8"),
        ).fit;
        // A graph's outputs carry no mask, so nothing is padded.
        const ids = x.map((row) => row.map((id) => id || 1));
        using original = await tfn.loadModel(join(FIXTURES, `training/${name}.keras`));
        using imported = await tfn.loadModel(await tfn.modelToBytes(original, "saved_model"));
        const curves = [];
        for (const model of [original, imported]) {
          const table = model.variables.find((variable) => variable.name.endsWith("embeddings"));
          const before = table.arraySync();
          table.trainable = false;
          model.compile({ optimizer: "adam", loss: "sparseCategoricalCrossentropy" });
          curves.push(
            (await model.fit(ids, y, { epochs: 4, batchSize: 24, shuffle: false })).history.loss,
          );
          expect(table.arraySync()).toEqual(before);
        }
        expect(curves[1]).toEqual(near(curves[0], 5));
        expect(curves[1][3]).toBeLessThan(curves[1][0]);
      },
    );
  });

  test("a graph whose shapes depend on the data is fine-tuned op by op", async () => {
    using w = tfn.variable(1);
    const call = ({ x }) => tfn.mul(tfn.unique(x).values, w);
    const bytes = await tfn.modelToBytes({ inputs: { x: { shape: [null] } }, call }, "saved_model");
    using model = await tfn.loadModel(bytes);
    model.compile({ optimizer: "sgd", loss: "mse" });
    await model.fit([1], [3]);
    expect(weightsOf(model)).toEqual(near([1.04]));
  });

  test("a TF.js layers model trains and saves", async () => {
    using model = await tfn.loadModel(filesOf("dense.model.json"));
    model.compile({ optimizer: "sgd", loss: "mse" });
    const { history } = await model.fit([[3, 4]], [0]);
    expect(history.loss).toEqual([11.5 ** 2]);
    using reloaded = await tfn.loadModel(await tfn.modelToBytes(model, "keras"));
    expect(valuesOf(await reloaded.predict([[3, 4]]))).toEqual(near([[11.5 * (1 - 0.52)]]));
  });

  describe("checkpoints", () => {
    const data = [
      [
        [0, 1],
        [1, 0],
        [2, 2],
        [3, 1],
      ],
      [1, 2, 3, 4],
    ];
    function noisy(units = 4) {
      const model = tfn.sequential([
        layers.dense({ units, inputShape: [2] }),
        layers.dropout({ rate: 0.3 }),
        layers.gaussianNoise({ stddev: 0.1, seed: 7 }),
        layers.batchNormalization(),
        layers.dense({ units: 1 }),
      ]);
      model.compile({ optimizer: "adam", loss: "mse" });
      return model;
    }

    test.each(["folder", "file.zip", "bytes"])(
      "training resumes exactly from a %s",
      async (name) => {
        using model = noisy();
        await model.fit(...data, { epochs: 2, batchSize: 2 });
        const [path, options] = [join(scratchFolder(), name), { metadata: { epoch: 2 } }];
        await tfn.saveCheckpoint({ model }, path, options);
        const from = name === "bytes" ? await tfn.checkpointToBytes({ model }, options) : path;
        const rest = { epochs: 5, initialEpoch: 2, batchSize: 2 };
        const history = await model.fit(...data, rest);

        using resumed = noisy();
        expect(await tfn.loadCheckpoint({ model: resumed }, from)).toEqual({ epoch: 2 });
        expect(await resumed.fit(...data, rest)).toEqual(history);
        expect(weightsOf(resumed)).toEqual(weightsOf(model));
      },
    );

    test("plain variables keep their slots, in whatever order those were made", async () => {
      using a = tfn.variable(1);
      using b = tfn.variable([2, 3]);
      using first = tfn.train.adam(0.1).build([b, a]);
      const step = (optimizer) =>
        optimizer.minimize(() => tfn.sum(tfn.mul(a, tfn.square(b)))).dispose();
      step(first);
      await expect(tfn.checkpointToBytes({ a, first })).rejects.toEqual(
        failure("INVALID_ARGUMENT", /Add the variable/),
      );
      const bytes = await tfn.checkpointToBytes({ weights: [a, b], optimizer: first });
      step(first);
      const expected = valuesOf([a, b]);
      using second = tfn.train.adam(0.5);
      await tfn.loadCheckpoint({ weights: [a, b], optimizer: second }, bytes);
      step(second);
      expect(valuesOf([a, b])).toEqual(expected);
    });

    test("one that does not fit changes nothing", async () => {
      using model = noisy();
      using wider = noisy(5);
      const bytes = await tfn.checkpointToBytes({ model });
      const before = weightsOf(wider);
      await expect(tfn.loadCheckpoint({ model: wider }, bytes)).rejects.toEqual(
        failure("INVALID_ARGUMENT", /saved as float32 \[2, 4\].*\[2, 5\]/),
      );
      await expect(tfn.loadCheckpoint({ other: wider }, bytes)).rejects.toEqual(
        failure("INVALID_ARGUMENT", /no other\/0.*holds "model"/),
      );
      await expect(tfn.loadCheckpoint({ model }, bytes.subarray(0, 500))).rejects.toEqual(
        failure("INVALID_FILE", /truncated/),
      );
      expect(weightsOf(wider)).toEqual(before);
    });
  });

  test.each(readdirSync(join(FIXTURES, "saved")))(
    "the files of release %s open",
    async (release) => {
      const at = (name) => join(FIXTURES, "saved", release, name);
      const { x, y, predictions, nextLosses } = JSON.parse(
        readFileSync(at("expected.json"), "utf8"),
      );
      for (const loader of loaders) {
        using graph = await tfn.loadModel(at("saved_model"), { loader });
        expect(valuesOf(await graph.predict(x))).toEqual(near(predictions, 5));
      }
      using model = await tfn.loadModel(at("model.keras"));
      expect(valuesOf(await model.predict(x))).toEqual(near(predictions, 5));
      using fresh = tfn.modelFromConfig(tfn.modelToConfig(model));
      fresh.compile({ optimizer: "adam", loss: "mse" });
      expect(await tfn.loadCheckpoint({ model: fresh }, at("checkpoint"))).toEqual({ epoch: 3 });
      const { history } = await fresh.fit(x, y, { epochs: 3, batchSize: 2 });
      expect(history.loss).toEqual(near(nextLosses, 3));
    },
  );
});
