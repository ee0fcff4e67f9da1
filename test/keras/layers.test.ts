import { activeBackend, tracesOnExamples } from "@tfn/core/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { onEachBackend } from "../api/backends.ts";
import { expectKeras, jsonOf, load, mapValues, tensorOf } from "./fixtures.ts";

const FAMILIES =
  "core convolution recurrent attention normalization shapes preprocessing operations numpy_operations network_operations rare_layers structure".split(
    " ",
  );

/** A model, its inputs, and what Keras gives for them. */
async function open(family, extension = "keras") {
  const expected = jsonOf(`${family}.json`);
  const model = await load(`${family}.${extension}`);
  const inputs = mapValues(expected.inputs, tensorOf);
  const close = () => {
    model.dispose();
    tfn.dispose(inputs);
  };
  return { model, inputs, expected, [Symbol.dispose]: close };
}

const firstSample = ({ dtype, shape, values }) => ({
  dtype,
  shape: shape.with(0, 1),
  values: values.slice(0, values.length / shape[0]),
});

onEachBackend(() => {
  describe.each(FAMILIES)("%s layers match Keras", (family) => {
    test("op by op", async () => {
      using file = await open(family);
      expectKeras(file.model.apply(file.inputs), file.expected.outputs);
    });

    test("compiled", async () => {
      using file = await open(family);
      const { model, inputs, expected } = file;
      expectKeras(await model.run(inputs), expected.outputs);
      for (const [name, { dtype, shape }] of Object.entries(
        model.signatures.serving_default.outputs,
      )) {
        const wanted = expected.outputs[name];
        const filled = shape.map((size, axis) => (size < 0 ? wanted.shape[axis] : size));
        expect([name, dtype, shape[0], filled]).toEqual([name, wanted.dtype, -1, wanted.shape]);
      }
    });

    test("in a trace that meets another batch size", async () => {
      using file = await open(family);
      const { model, inputs, expected } = file;
      const types = Object.values(inputs).map(({ dtype, shape }) => ({
        dtype,
        shape: shape.with(0, -1),
      }));
      const [example] = tracesOnExamples(types, (values) => model.call(values), {
        freezeVariables: true,
      });
      const { traced } = example;
      expect(example.isSymbolic).toBe(true);
      const executable = activeBackend().compile(traced.graph);
      const samples = Object.values(expected.inputs).map(firstSample).map(tensorOf);
      const results = executable.runSync([...samples, ...traced.captures]);
      for (const held of [executable, traced, ...samples]) held.dispose();
      const names = Object.keys(expected.outputs);
      expectKeras(
        Object.fromEntries(names.map((name, at) => [name, results[at]])),
        mapValues(expected.outputs, firstSample),
      );
    });

    test("rebuilt from their config, with Keras's order of layers and weights", async () => {
      using file = await open(family);
      const { model, inputs, expected } = file;
      const config = tfn.modelToConfig(model);
      using twin = tfn.modelFromConfig(config);
      expect(tfn.modelToConfig(twin)).toEqual(config);
      twin.setWeights(model.weights);
      expectKeras(twin.apply(inputs), expected.outputs);
      using rewired = tfn.model({ inputs: twin.inputs, outputs: twin.outputs });
      const names = rewired.layers
        .map(({ name }) => name)
        .filter((name) => expected.layers.includes(name));
      expect(names).toEqual(expected.layers);
      expect(model.weights.map(({ shape }) => shape)).toEqual(expected.weightShapes);
    });
  });

  test.each([false, true])(
    "training updates statistics and gives Keras's penalties (jit: %s)",
    async (isCompiled) => {
      using file = await open("normalization");
      const { model, inputs, expected } = file;
      const step = (given) =>
        tfn.tidy(() => {
          const losses = [];
          const outputs = model.apply(given, { training: true, losses });
          return { outputs, penalty: tfn.addN([...losses, model.weightPenalty()]) };
        });
      using compiled = tfn.jit(step);
      const { outputs, penalty } = (isCompiled ? compiled : step)(inputs);
      expectKeras(outputs, expected.training.outputs);
      expectKeras(
        { penalty },
        { penalty: { dtype: "float32", shape: [], values: [expected.training.penalty] } },
      );
      expectKeras(model.getWeights(), expected.training.weights);
    },
  );

  test("a half-precision model takes and gives Keras's dtypes, and keeps them in its config", async () => {
    using file = await open("half_precision");
    const { model, inputs, expected } = file;
    // Keras rounds after every step, and tfn only at the end.
    const margin = 2e-2;
    expectKeras(await model.run(inputs), expected.outputs, margin);
    using wider = tfn.cast(inputs.in0, "float32");
    expectKeras(model.apply({ ...inputs, in0: wider }), expected.outputs, margin);
    const dtypesOf = (tensors) => mapValues(tensors, ({ dtype }) => dtype);
    const signature = model.signatures.serving_default;
    expect(mapValues(signature, dtypesOf)).toEqual(
      mapValues({ inputs, outputs: expected.outputs }, dtypesOf),
    );
    using twin = tfn.modelFromConfig(tfn.modelToConfig(model));
    expect(twin.signatures).toEqual(model.signatures);
  });

  test("int8 and int4 models match Keras", async () => {
    using file = await open("quantized");
    expectKeras(await file.model.run(file.inputs), file.expected.outputs);
    expect(() => tfn.modelToConfig(file.model)).toThrow(/Save a SavedModel/);
  });

  describe.each(["structure", "structure_keras2", "functions_keras2", "text_model"])(
    "%s",
    (family) => {
      test.each(["keras", "h5", "model.json"])("loads from %s", async (extension) => {
        using file = await open(family, extension);
        expectKeras(await file.model.run(file.inputs), file.expected.outputs);
      });
    },
  );
});
