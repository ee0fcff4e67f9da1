import * as tfn from "tfn";
import { loadModel } from "tfn";
import { describe, expect, test } from "vitest";
import { failure, near, onEachBackend, valuesOf } from "../api/backends.ts";
import { bytesOf, jsonOf, load } from "./fixtures.ts";

/** Loads the dense model's TF.js form after `change` has edited its JSON. */
function loadEdited(change) {
  const json = jsonOf("dense.model.json");
  change(json, json.modelTopology.model_config.config.layers);
  return loadModel({
    "model.json": Buffer.from(JSON.stringify(json)),
    "weights.bin": bytesOf("dense.weights.bin"),
  });
}

async function expectRefusal(loading, code, pattern) {
  const before = tfn.memory();
  await expect(loading()).rejects.toEqual(failure(code, pattern));
  expect(tfn.memory()).toEqual(before);
}

onEachBackend(() => {
  test.each(["keras", "h5", "model.json"])(
    "a Keras 3 dense model in %s gives 11.5",
    async (extension) => {
      const { models } = tfn.memory();
      const model = await load(`dense.${extension}`);
      expect(model.format).toBe(extension === "model.json" ? "tfjs_layers" : "keras");
      expect(model.signatures).toEqual({
        serving_default: {
          inputs: { x: { dtype: "float32", shape: [-1, 2] } },
          outputs: { y: { dtype: "float32", shape: [-1, 1] } },
        },
      });
      expect(valuesOf(await model.run({ x: [[3, 4]] }))).toEqual({ y: [[11.5]] });
      expect(tfn.memory().models).toBe(models + 1);
      model.dispose();
      model.dispose();
      expect(tfn.memory().models).toBe(models);
      await expect(model.run({ x: [[3, 4]] })).rejects.toEqual(failure("DISPOSED", /model/));
    },
  );

  test("a Normalization layer gives [1, 2] for [3, 8]", async () => {
    using model = await load("normalize.keras");
    expect(valuesOf(await model.run([[3, 8]]))).toEqual(near({ y: [[1, 2]] }));
  });

  test("an assigned weight is used by the next run", async () => {
    using model = await load("dense.keras");
    tfn.dispose(await model.run([[3, 4]]));
    model.variables[1].assign([1.5]);
    expect(valuesOf(await model.run([[3, 4]]))).toEqual({ y: [[12.5]] });
  });

  test("loading draws no random numbers", async () => {
    const before = tfn.getRandomState();
    using _ = await load("recurrent.keras");
    expect(tfn.getRandomState()).toEqual(before);
  });

  test("one output needs only its own inputs", async () => {
    using model = await load("text_model.keras");
    const { inputs, outputs } = jsonOf("text_model.json");
    using steps = tfn.tensor(inputs.in1.values, inputs.in1.shape);
    const results = valuesOf(await model.run({ in1: steps }, { outputs: ["out_stock_gru"] }));
    expect(Object.keys(results)).toEqual(["out_stock_gru"]);
    expect(results.out_stock_gru.flat()).toEqual(near(outputs.out_stock_gru.values));
    await expect(model.run({ in1: steps })).rejects.toEqual(
      failure("INVALID_ARGUMENT", /"in0".*missing/),
    );
  });

  describe("refuses, and frees what it had made of", () => {
    test("a Lambda", () =>
      expectRefusal(
        () => load("lambda.keras"),
        "UNSUPPORTED",
        /config\.json: layer "double" is a Lambda.*model\.export/,
      ));

    test("an unknown layer", () =>
      expectRefusal(
        () => loadEdited((_, [, dense]) => Object.assign(dense, { class_name: "__proto__" })),
        "UNSUPPORTED",
        /model\.json: layer "y" is of class __proto__.*registerLayer/,
      ));

    test("a user's class that has a built-in's name", () =>
      expectRefusal(
        () => loadEdited((_, [, dense]) => Object.assign(dense, { module: "mine" })),
        "UNSUPPORTED",
        /class Dense/,
      ));

    test("a subclassed model", () =>
      expectRefusal(
        () =>
          loadEdited(({ modelTopology }) =>
            Object.assign(modelTopology.model_config, { class_name: "Net" }),
          ),
        "UNSUPPORTED",
        /Python class Net/,
      ));

    test("weights that do not fit", () =>
      expectRefusal(
        () => loadEdited((_, [, dense]) => Object.assign(dense.config, { units: 2 ** 30 })),
        "INVALID_FILE",
        /nothing for y\/kernel, of shape \[2, 1073741824\]/,
      ));

    test("a truncated HDF5 file", async () => {
      const whole = bytesOf("dense.h5");
      for (const length of [100, 2000, 6000]) {
        await expectRefusal(
          () => loadModel({ "cut.h5": whole.subarray(0, length) }),
          "INVALID_FILE",
          /cut\.h5/,
        );
      }
    });
  });

  test("a registered layer gets its options, its weights and its inner layer's", async () => {
    tfn.registerLayer("Gain", {
      options: { shiftBy: 0 },
      build(layer, [shape]) {
        const gain = layer.addWeight("gain", shape.slice(-1));
        const inner = layer.addLayer("inner", tfn.layers.dense({ units: 1, useBias: false }));
        return ([x]) => tfn.add(inner.call(tfn.mul(x, gain)), layer.config.shiftBy);
      },
    });
    using model = await load("custom.keras");
    expect(valuesOf(await model.run([[1, 2]]))).toEqual({ y: [[9.5]] });
  });
});
