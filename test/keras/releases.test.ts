/** Files from earlier releases of Keras, whose keys and rules were not today's. */
import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";
import { evaluate, failure, near } from "../api/backends.ts";

const { layers } = tfn;

beforeAll(() => tfn.init({ backend: "wasm" }));

/** The config of what `wire` makes, with `options` added to its last layer's. */
function configOf(version, shape, wire, options = {}) {
  const inputs = tfn.input({ shape });
  using model = tfn.model({ inputs, outputs: wire(inputs) });
  const json = { ...tfn.modelToConfig(model), keras_version: version };
  Object.assign(json.config.layers.at(-1).config, options);
  return json;
}

function resultOf(json, values) {
  using model = tfn.modelFromConfig(json);
  return evaluate(() => model.call(tfn.tensor(values))).flat(9);
}

/** Two steps of data, and one of padding. */
const STEPS = [[[1], [3], [0]]];
const masked = (wire) => (x) => wire(layers.masking().apply(x));
const mean = (x) => layers.globalAveragePooling1d().apply(x);

/** With keys that tell nothing, it gives the mean of the steps that it sees. */
function withAttention(version, wire) {
  const options = { numHeads: 1, keyDim: 1, dropout: 0.1, kernelInitializer: "ones" };
  const attend = (x) => {
    const blank = layers.dense({ units: 1, kernelInitializer: "zeros" }).apply(x);
    return layers.multiHeadAttention(options).apply([blank, x, blank]);
  };
  return configOf(
    version,
    [3, 1],
    masked((x) => wire(attend(x), x)),
  );
}

test.each([
  ["2.9.0", [4 / 3, 4 / 3, 4 / 3]],
  ["2.10.0", [2, 2, 4 / 3]],
  ["3.9.2", [2, 2, 4 / 3]],
  ["3.10.0", [2, 2, 0]],
])("attention under a mask, in Keras %s", (version, expected) => {
  expect(
    resultOf(
      withAttention(version, (y) => y),
      STEPS,
    ),
  ).toEqual(near(expected));
});

test.each([
  ["3.7.0", (3 + 5) / 2],
  ["3.8.0", (3 + 5 + 4 / 3) / 3],
])("the mask of an attention's input afterwards, in Keras %s", (version, expected) => {
  const json = withAttention(version, (y, x) => mean(layers.add().apply([y, x])));
  expect(resultOf(json, STEPS)).toEqual(near([expected]));
});

test.each([
  ["3.3.3", 8 / 3],
  ["3.4.0", 4],
])("merged masks in Keras %s, which a saved copy keeps", (version, expected) => {
  const json = configOf(
    version,
    [3, 1],
    masked((x) => mean(layers.add().apply([x, x]))),
  );
  using model = tfn.modelFromConfig(json);
  for (const config of [json, tfn.modelToConfig(model)])
    expect(resultOf(config, STEPS)).toEqual(near([expected]));
});

test.each([
  ["2.2.4", [1, 4, 4, 3, 4, 0]],
  ["2.2.4-tf", [1, 4, 4, 3, 0, 0]],
])("a bidirectional layer's masked steps, in Keras %s", (version, expected) => {
  const summing = { kernelInitializer: "ones", recurrentInitializer: "ones", activation: "linear" };
  const layer = layers.simpleRNN({ units: 1, returnSequences: true, ...summing });
  const json = configOf(
    version,
    [3, 1],
    masked((x) => layers.bidirectional({ layer }).apply(x)),
  );
  expect(resultOf(json, STEPS)).toEqual(expected);
});

test("Keras 2.2's wrapped NumPy numbers", () => {
  const options = { max_value: { type: "ndarray", value: 6 } };
  const json = configOf("2.2.2", [2], (x) => layers.reLU().apply(x), options);
  expect(resultOf(json, [[2, 9]])).toEqual([2, 6]);
});

test("RandomRotation's unused value_range", () => {
  const rotate = (x) => layers.randomRotation({ factor: 0.1 }).apply(x);
  const json = configOf("3.5.0", [1, 2, 1], rotate, { value_range: [0, 255] });
  expect(resultOf(json, [[[[1], [2]]]])).toEqual([1, 2]);
});

test("the earlier names of threshold's options", () => {
  const json = configOf("3.10.0", [2], (x) => layers.reLU({ name: "t" }).apply(x));
  const config = { name: "t", threshold_value: 2, value: 7 };
  Object.assign(json.config.layers[1], {
    module: "keras.src.ops.nn",
    class_name: "Threshold",
    config,
  });
  expect(resultOf(json, [[1, 3]])).toEqual([7, 3]);
});

test("a registered layer's option that misses its key is refused", () => {
  const scaled = tfn.registerLayer("Scaled", {
    options: { factor: 1 },
    build:
      ({ config }) =>
      ([x]) =>
        tfn.mul(x, config.factor),
  });
  const json = configOf("3.15.1", [1], (x) => scaled({ factor: 2 }).apply(x), { by_how_much: 3 });
  expect(resultOf(json, [[1]])).toEqual([2]);
  delete json.config.layers[1].config.factor;
  expect(() => tfn.modelFromConfig(json)).toThrow(failure("UNSUPPORTED", /byHowMuch.*factor/));
});
