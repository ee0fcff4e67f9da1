/** Function layers. tools/keras-sweep checks every function; these check the mechanisms. */
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { onEachBackend } from "../api/backends.ts";
import { expectKeras, jsonOf, load, mapValues, tensorOf } from "./fixtures.ts";

async function expectFixture(family, outputsOf) {
  const expected = jsonOf(`${family}.json`);
  using model = await load(`${family}.keras`);
  const inputs = mapValues(expected.inputs, tensorOf);
  expectKeras(await outputsOf(model, inputs), expected.outputs);
  tfn.dispose(inputs);
}

/** Keras 2's config of a model that passes an input of [batch, 4] through one function layer. */
const keras2Config = (class_name, config, call) => ({
  class_name: "Functional",
  config: {
    name: "model",
    layers: [
      {
        class_name: "InputLayer",
        name: "x",
        config: { name: "x", batch_input_shape: [null, 4], dtype: "float32" },
        inbound_nodes: [],
      },
      { class_name, name: "f", config: { name: "f", ...config }, inbound_nodes: [call] },
    ],
    input_layers: [["x", 0, 0]],
    output_layers: [["f", 0, 0]],
  },
});

const calling = (path, named = {}) =>
  tfn.modelFromConfig(keras2Config("TFOpLambda", { function: path }, ["x", 0, 0, named]));

const withNode = (op, attr = {}) =>
  tfn.modelFromConfig(
    keras2Config("TensorFlowOpLayer", { node_def: { op, attr }, constants: {} }, [["x", 0, 0, {}]]),
  );

const refusal = (words) =>
  expect.objectContaining({ code: "UNSUPPORTED", message: expect.stringContaining(words) });

onEachBackend(() => {
  test.each(["tf_arguments", "tf_sizes", "operation_options"])("%s match Python", (family) =>
    expectFixture(family, (model, inputs) => model.run(inputs)),
  );

  test("TensorFlow's functions are written as keras.ops that mean the same", () =>
    expectFixture("tf_arguments", (model, inputs) => {
      const config = tfn.modelToConfig(model);
      expect(JSON.stringify(config)).not.toMatch(/"class_name":"(tf\.|TFOp|TensorFlowOp)/);
      using twin = tfn.modelFromConfig(config);
      twin.setWeights(model.weights);
      return twin.apply(inputs);
    }));

  test("a size that varies is unknown, and one that does not is known", async () => {
    using model = await load("tf_sizes.keras");
    const { outputs } = model.signatures.serving_default;
    expect(mapValues(outputs, ({ shape }) => shape)).toEqual({
      out_halved: [-1, -1, 2],
      out_padded: [-1, -1, 2],
      out_mask: [-1, -1],
      out_longest: [-1, -1],
      out_picked: [-1, 3],
      out_cut: [-1, -1, 2],
    });
    expect(() => tfn.modelToConfig(model)).toThrow(refusal("a size that may vary"));
  });

  test("a reshape may fit only one size of batch", () => {
    using model = calling("reshape", { shape: [7, 2, 2] });
    expect(model.outputs[0].shape).toEqual([7, 2, 2]);
  });

  test("a random function draws afresh at each run", async () => {
    using model = calling("nn.dropout", { rate: 0.5, seed: 1 });
    using ones = tfn.ones([16, 4]);
    using first = (await model.run(ones)).f;
    using second = (await model.run(ones)).f;
    expect(new Set(first.dataSync())).toEqual(new Set([0, 2]));
    expect(second.dataSync()).not.toEqual(first.dataSync());
  });

  describe("refuses by name", () => {
    test.each([
      ["an unknown argument", () => calling("nn.softmax", { temperature: 2 }), "temperature"],
      ["an argument that it lacks", () => calling("zeros_like", { layout: "mesh" }), "layout"],
      ["an unknown function", () => calling("math.cube"), "tf.math.cube"],
      ["a function whose operands were not saved", () => calling("meshgrid"), "lost its operands"],
      ["an op that reads files", () => withNode("MatchingFiles"), "MatchingFiles"],
      ["an unknown attribute", () => withNode("Relu", { slope: { f: 1 } }), "slope"],
    ])("%s", (_, read, words) => expect(read).toThrow(refusal(words)));

    test("an option that a keras.ops function lacks", () => {
      expect(() => tfn.layers.operation("Sum", { axes: 1 })).toThrow(/no option "axes"/);
    });
  });
});
