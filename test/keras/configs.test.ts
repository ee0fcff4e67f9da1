/** What is read from a config, what is refused, and what is written. */
import * as tfn from "tfn";
import { init, loadModel, modelToBytes } from "tfn";
import { beforeAll, describe, expect, test } from "vitest";
import { evaluate, failure, near } from "../api/backends.ts";

const { layers } = tfn;

beforeAll(() => init({ backend: "wasm" }));

const configOf = (build) => {
  const x = tfn.input({ shape: [2], name: "x" });
  using model = tfn.model({ inputs: x, outputs: build(x), name: "whole" });
  return tfn.modelToConfig(model);
};

/** One dense layer of ones, after `edit` has had the layer's entry and the whole. */
function edited(edit) {
  const json = configOf((x) =>
    layers.dense({ units: 1, name: "d", kernelInitializer: "ones" }).apply(x),
  );
  edit(json.config.layers[1], json);
  return json;
}

const withOptions = (options, version?) =>
  edited(({ config }, json) => {
    Object.assign(config, options);
    json.keras_version = version;
  });

function resultOf(json, values = [[1, 2]]) {
  using model = tfn.modelFromConfig(json);
  return evaluate(() => model.call(tfn.tensor(values)));
}

function activityPenalty(json) {
  using model = tfn.modelFromConfig(json);
  return evaluate(() => {
    const losses = [];
    model.call(tfn.ones([4, 2]), { losses });
    return losses[0];
  });
}

const pythonFunction = (name, module = "builtins") => ({
  module,
  class_name: "function",
  config: name,
});

describe("reading", () => {
  test.each([
    ["a layer's option", ({ config }) => Object.assign(config, { fancy: null })],
    ["a call's argument", ({ inbound_nodes: [call] }) => Object.assign(call.kwargs, { fancy: 1 })],
    ["a call's field", ({ inbound_nodes: [call] }) => Object.assign(call, { fancy: 1 })],
    ["a model's option", (_, { config }) => Object.assign(config, { fancy: 1 })],
    ["an input's option", (_, { config }) => Object.assign(config.layers[0].config, { fancy: 1 })],
    ["an initialiser's option", ({ config }) => (config.kernel_initializer.config.fancy = 1)],
    ["a policy's name", ({ config }) => (config.dtype = "fancy")],
    ["a policy's class", ({ config }) => (config.dtype = { class_name: "fancy", config: {} })],
  ])("%s that is not known is refused by name", (_, edit) => {
    expect(() => tfn.modelFromConfig(edited(edit))).toThrow(failure("UNSUPPORTED", /fancy/));
  });

  test("positional arguments bind as in Python", () => {
    const json = edited(({ inbound_nodes: [call] }) => call.args.push(null, null, null));
    expect(() => tfn.modelFromConfig(json)).toThrow(/4 arguments by position/);
    const twice = edited(({ inbound_nodes: [call] }) => (call.kwargs.inputs = call.args[0]));
    expect(() => tfn.modelFromConfig(twice)).toThrow(/given inputs twice/);
  });

  test.each([
    ["Swish", undefined],
    ["hardswish", undefined],
    ["gelu_new", undefined],
    ["hard_swish", "2.12.0"],
    [pythonFunction("mine>relu"), undefined],
    [pythonFunction("relu", "mine.activations"), undefined],
  ])("the activation %j of Keras %s is a user's own", (activation, version) => {
    expect(() => tfn.modelFromConfig(withOptions({ activation }, version))).toThrow(
      failure("UNSUPPORTED", /has the activation/),
    );
  });

  test("a registered layer stands in for a user's activation", () => {
    tfn.registerLayer("Doubled", {
      build:
        () =>
        ([x]) =>
          tfn.mul(x, 2),
    });
    expect(resultOf(withOptions({ activation: pythonFunction("mine>Doubled") }))).toEqual([[6]]);
  });

  test("Keras 2 takes a layer's name for that layer", () => {
    const json = withOptions({ activation: "LeakyReLU" }, "2.9.0");
    expect(resultOf(json, [[-4, -6]])).toEqual(near([[-3]], 5));
  });

  test.each([pythonFunction("l2"), { module: null, class_name: "L2", config: {} }])(
    "the regulariser %j lets a model run, but not train",
    (regularizer) => {
      const json = withOptions({ kernel_regularizer: regularizer });
      expect(resultOf(json)).toEqual([[3]]);
      using model = tfn.modelFromConfig(json);
      expect(() => model.weightPenalty()).toThrow(/no regularizer "Custom>[lL]2"/);
    },
  );

  test("Keras 3 once summed activity penalties over the batch, and saving keeps that", () => {
    const options = { activity_regularizer: { class_name: "L1", config: { l1: 1 } } };
    expect(activityPenalty(withOptions(options, "3.15.1"))).toBe(2);
    using early = tfn.modelFromConfig(withOptions(options, "3.8.0"));
    expect(activityPenalty(tfn.modelToConfig(early))).toBe(8);
  });

  test.each([
    ["3.15.1", "float64", "float64"],
    ["2.19.0", "float64", "float32"],
    ["2.19.0", "mixed_float16", "float32"],
  ])("in Keras %s, a %s wrapper of a float32 layer gives %s", (version, policy, dtype) => {
    const json = configOf((x) => {
      const steps = layers.repeatVector({ n: 2 }).apply(x);
      return layers.timeDistributed({ layer: layers.dense({ units: 1 }), name: "y" }).apply(steps);
    });
    json.config.layers[2].config.dtype = policy;
    using model = tfn.modelFromConfig({ ...json, keras_version: version });
    using again = tfn.modelFromConfig(tfn.modelToConfig(model));
    for (const { signatures } of [model, again])
      expect(signatures.serving_default.outputs.y.dtype).toBe(dtype);
  });

  test("an output of integers costs no activity penalty", () => {
    const activityRegularizer = tfn.regularizers.l1({ l1: 0.5 });
    const json = configOf((x) =>
      layers.discretization({ binBoundaries: [0], activityRegularizer }).apply(x),
    );
    expect(activityPenalty(json)).toBeUndefined();
  });

  test("the names and nested configs that release 0.1 wrote are still read", () => {
    const json = withOptions({
      activation: "re_lu",
      kernel_initializer: { class_name: "Ones", config: { copied: true } },
    });
    delete json.config.layers[0].config.sparse;
    expect(resultOf(json, [[-1, -2]])).toEqual([[0]]);
  });

  test("a nested sequential model's input has Python's name, and TF.js's too", async () => {
    const dense = { name: "first", units: 1, batch_input_shape: [null, 2] };
    const row = (name, inner) => ({ class_name: "Sequential", config: { name, layers: [inner] } });
    using model = tfn.modelFromConfig(
      row("outer", row("inner", { class_name: "Dense", config: dense })),
    );
    expect(Object.keys(model.signatures.serving_default.inputs)).toEqual(["inner_input"]);
    using y = (await model.run({ first_input: [[0, 0]] })).inner;
    expect(y.arraySync()).toEqual([[0]]);
  });
});

describe("Keras 2's calls", () => {
  const input = (name, shape = [1]) => ({
    class_name: "InputLayer",
    name,
    config: { name, batch_input_shape: [null, ...shape] },
  });
  const layer = (className, name, call, config = {}) => ({
    class_name: className,
    name,
    config: { name, ...config },
    inbound_nodes: [call],
  });
  const of = (name, call = 0) => [name, call, 0];
  const wiring = (layers, inputs, output) => ({
    layers,
    input_layers: inputs,
    output_layers: [output],
  });

  test("may give a nested model a dictionary", () => {
    const minus = layer("Subtract", "minus", [of("p"), of("q")]);
    const inner = wiring(
      [input("p"), input("q"), minus],
      { from: of("p"), args: of("q") },
      of("minus"),
    );
    const nested = layer("Functional", "inner", { args: of("a"), from: of("b") }, inner);
    const config = wiring([input("a"), input("b"), nested], [of("a"), of("b")], of("inner", 1));
    using model = tfn.modelFromConfig({ class_name: "Functional", config });
    expect(evaluate(() => model.call([tfn.tensor([[1]]), tfn.tensor([[5]])]))).toEqual([[4]]);
  });

  test("leave attention's inputs their masks, also once saved", () => {
    const layers = [
      input("x", [2, 1]),
      layer("Masking", "masked", [of("x")]),
      layer("MultiHeadAttention", "mixed", [[...of("masked"), { value: of("masked") }]], {
        num_heads: 1,
        key_dim: 1,
      }),
      layer("Add", "sum", [of("masked"), of("mixed")]),
    ];
    using model = tfn.modelFromConfig({
      class_name: "Functional",
      config: wiring(layers, [of("x")], of("sum")),
    });
    const written = tfn.modelToConfig(model).config.layers;
    expect(written.filter((entry) => entry.class_name === "Rescaling")).toHaveLength(2);
  });
});

describe("writing", () => {
  test("a call's training stays fixed", () => {
    const json = configOf((x) => layers.dropout({ rate: 0.5 }).apply(x, { training: true }));
    using model = tfn.modelFromConfig(json);
    const values = evaluate(() => model.call(tfn.ones([1, 2]), { training: false }));
    expect(values[0]).not.toContain(1);
  });

  test("objects get Keras 3's classes and options, whatever was read", () => {
    const initializer = { class_name: "RandomNormal", config: { stddev: 1, dtype: "float32" } };
    const options = { kernel_initializer: initializer, kernel_constraint: "non_neg" };
    using model = tfn.modelFromConfig(withOptions(options, "2.2.4"));
    const { config } = tfn.modelToConfig(model).config.layers[1];
    expect(config.kernel_initializer.config).toEqual({ stddev: 1 });
    expect(config.kernel_constraint.class_name).toBe("NonNeg");
  });

  test("Keras 2's hard sigmoid is composed of layers, and read back", () => {
    using model = tfn.modelFromConfig(withOptions({ activation: "hard_sigmoid" }, "2.2.4"));
    const json = tfn.modelToConfig(model);
    expect(json.config.layers[1].config.activation.class_name).toBe("Pipeline");
    expect(resultOf(json, [[1, 0]])).toEqual(near([[0.7]], 6));
  });

  test("a mask that Keras 3 gave by position is not passed on, and stays by position", () => {
    const x = tfn.input({ shape: [2], name: "x" });
    const mask = tfn.input({ shape: [2], dtype: "bool", name: "mask" });
    using model = tfn.model({ inputs: [x, mask], outputs: layers.softmax().apply(x, { mask }) });
    const json = tfn.modelToConfig(model);
    const [call] = json.config.layers[2].inbound_nodes;
    call.args.push(call.kwargs.mask);
    call.kwargs = {};
    using read = tfn.modelFromConfig(json);
    const values = evaluate(() => {
      const y = read.call([tfn.tensor([[1, 2]]), tfn.tensor([[true, false]])]);
      expect(tfn.maskOf(y)).toBeUndefined();
      return y;
    });
    expect(values).toEqual([[1, 0]]);
    expect(tfn.modelToConfig(read).config.layers[2].inbound_nodes).toEqual([call]);
  });

  test("Keras 3 sees no slash in a name, and tfn does", () => {
    const json = configOf((x) => ["a/b", "a_b"].map((name) => layers.identity({ name }).apply(x)));
    expect(json.config.layers.map(({ config }) => config.name)).toEqual(["x", "a_b_", "a_b"]);
    using model = tfn.modelFromConfig(json);
    expect(model.layers.map(({ name }) => name)).toEqual(["a/b", "a_b"]);
  });

  test("a layer that a nested model shares has its calls numbered across both", () => {
    const json = configOf((x) => {
      const shared = layers.dense({ units: 2, name: "shared", kernelInitializer: "ones" });
      const inner = tfn.input({ shape: [2] });
      const nested = tfn.model({ inputs: inner, outputs: shared.apply(inner) });
      return shared.apply(shared.apply(nested.apply(x)));
    });
    expect(json.config.output_layers).toEqual(["shared", 2, 0]);
    expect(resultOf(json)).toEqual([[12, 12]]);
  });

  test("an activation that has weights is written as built", () => {
    const json = configOf((x) => layers.dense({ units: 3, activation: layers.prelu() }).apply(x));
    expect(json.config.layers[1].config.activation.build_config).toEqual({
      input_shape: [null, 3],
    });
  });

  test("a custom layer keeps its registered name", () => {
    tfn.registerLayer("Same", {
      build:
        () =>
        ([x]) =>
          x,
    });
    const names = { module: null, class_name: "Same", registered_name: "mine>Same" };
    using model = tfn.modelFromConfig(edited((entry) => Object.assign(entry, names)));
    expect(tfn.modelToConfig(model).config.layers[1]).toMatchObject(names);
  });

  test("layers stand in the order in which Keras 3 will look for their weights", () => {
    const json = configOf((x) => ({
      b: layers.dense({ units: 1, name: "second" }).apply(x),
      a: layers.dense({ units: 1, name: "first" }).apply(x),
    }));
    expect(json.config.layers.map(({ name }) => name)).toEqual(["x", "first", "second"]);
    expect(json.config.output_layers).toEqual({ b: ["second", 0, 0], a: ["first", 0, 0] });
  });
});

describe("names", () => {
  function keyed() {
    const [p, q] = ["p", "q"].map((name) => tfn.input({ shape: [1], name }));
    const gap = layers.subtract({ name: "minus" }).apply([p, q]);
    return tfn.model({ inputs: { from: p, less: q }, outputs: { gap } });
  }

  test("a dictionary's keys are listed, and the layers' names still work", async () => {
    using model = keyed();
    const { inputs, outputs } = model.signatures.serving_default;
    expect([inputs, outputs].map(Object.keys)).toEqual([["from", "less"], ["gap"]]);
    const results = await model.run({ p: [[5]], less: [[2]] });
    expect(Object.keys(results)).toEqual(["gap"]);
    expect(results.minus.arraySync()).toEqual([[3]]);
    const asked = await model.run({ from: [[5]], q: [[1]] }, { outputs: ["minus"] });
    expect(Object.keys(asked)).toEqual(["minus"]);
    tfn.dispose([results, asked]);
    await expect(model.run({ p: [[1]], from: [[1]], q: [[1]] })).rejects.toThrow(/given twice/);
  });

  test.each(["keras", "saved_model"])("the keys survive saving as %s", async (format) => {
    using model = keyed();
    using again = await loadModel(await modelToBytes(model, format));
    using gap = (await again.run({ from: [[5]], less: [[2]] })).gap;
    expect(gap.arraySync()).toEqual([[3]]);
  });

  test.each(["gap", "minus"])("compile and evaluate know the output as %s", async (name) => {
    using model = keyed();
    model.compile({ loss: { [name]: "mse" } });
    expect((await model.evaluate({ p: [[5]], less: [[2]] }, { [name]: [[1]] })).loss).toBe(4);
  });

  test("a nested model takes its inputs by their keys", () => {
    const [a, b] = ["a", "b"].map((name) => tfn.input({ shape: [1], name }));
    using model = tfn.model({ inputs: [a, b], outputs: keyed().apply({ less: a, from: b }) });
    expect(evaluate(() => model.call([tfn.tensor([[1]]), tfn.tensor([[5]])]))).toEqual([[4]]);
  });
});

test.each([
  ["input", () => tfn.input({ shape: [1], dtpye: "int32" })],
  ["model", () => tfn.model({ input: [] })],
  ["sequential", () => tfn.sequential({ layer: [] })],
  ["registerLayer", () => tfn.registerLayer("Odd", { build() {}, keepMask: true })],
  ["HeNormal", () => tfn.initializers.heNormal({ sead: 1 })],
  ["addWeight", () => layers.identity().addWeight("w", [1], { initialiser: "ones" })],
  [
    "Dropout",
    () => layers.dropout({ rate: 0.5 }).apply(tfn.input({ shape: [1] }), { train: true }),
  ],
])("%s refuses a misspelt option", (owner, call) => {
  expect(call).toThrow(failure("INVALID_ARGUMENT", new RegExp(`${owner} has no option`)));
});
