import { fileURLToPath } from "node:url";
import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";
import { weightsOf } from "./engines.ts";

const { layers } = tfn;
const X = [
  [0, 1],
  [1, 0],
  [2, 2],
  [3, 1],
];
const Y = [1, 2, 3, 4];

beforeAll(() => tfn.init({ backend: "wasm", threads: 1 }));

/** Several weights have one shape, so slots that went to the wrong one would still fit. */
function build(extra = []) {
  const base = tfn.sequential([
    layers.dense({ units: 2, inputShape: [2] }),
    layers.batchNormalization(),
    layers.batchNormalization({ scale: false, center: false }),
    layers.dense({ units: 2 }),
  ]);
  return tfn.sequential([tfn.input({ shape: [2] }), ...extra, base, layers.dense({ units: 1 })]);
}

const baseOf = (model) => model.layers.at(-2);
const compile = (model) => model.compile({ optimizer: "adam", loss: "mse" });
const train = (model) => model.fit(X, Y, { epochs: 2, batchSize: 2 });
const flagsOf = (model) =>
  [baseOf(model), ...baseOf(model).layers, ...model.weights].map(({ trainable }) => trainable);

function fineTune(model) {
  const base = baseOf(model);
  base.trainable = false;
  base.layers.at(-1).trainable = true;
  model.weights.at(-1).trainable = false;
}

test.each([
  ["a new model", () => {}],
  ["one that was frozen otherwise", (model) => (model.layers.at(-1).trainable = false)],
  ["one that has trained everything", train],
])("fine-tuning resumes exactly in %s", async (_, prepare) => {
  using model = build();
  fineTune(model);
  compile(model);
  await train(model);
  const bytes = await tfn.checkpointToBytes({ model });
  const history = await train(model);

  using resumed = build();
  compile(resumed);
  await prepare(resumed);
  await tfn.loadCheckpoint({ model: resumed }, bytes);
  expect(flagsOf(resumed)).toEqual(flagsOf(model));
  expect(await train(resumed)).toEqual(history);
  // What was frozen starts from fresh slots when its turn comes.
  for (const each of [model, resumed]) {
    each.trainable = true;
    tfn.setSeed(1);
    await train(each);
  }
  expect(weightsOf(resumed)).toEqual(weightsOf(model));
});

test("a model with other weightless layers, compiled afterwards, leaves alone what was frozen", async () => {
  using model = build();
  fineTune(model);
  using resumed = build([layers.activation({ activation: "linear" })]);
  await tfn.loadCheckpoint({ model: resumed }, await tfn.checkpointToBytes({ model }));
  compile(resumed);
  await train(resumed);
  const [before, after] = [model, resumed].map(weightsOf);
  const hasChanged = after.map((values, index) => String(values) !== String(before[index]));
  expect(hasChanged).toEqual(model.weights.map(({ trainable }) => trainable));
});

test("plain variables get their flags back, unless the checkpoint is refused", async () => {
  using a = tfn.variable(1, { trainable: false });
  using b = tfn.variable(2);
  using wide = tfn.variable([1, 2]);
  const bytes = await tfn.checkpointToBytes({ a, rest: [b] });
  [a.trainable, b.trainable] = [true, false];
  await expect(tfn.loadCheckpoint({ a, rest: [wide] }, bytes)).rejects.toThrow(/Nothing was/);
  expect(a.trainable).toBe(true);
  await tfn.loadCheckpoint({ a, rest: [b] }, bytes);
  expect([a.trainable, b.trainable]).toEqual([false, true]);
});

test("a checkpoint of release 0.1, which has no flags, changes none", async () => {
  const at = (name) => fileURLToPath(new URL(`../fixtures/saved/0.1/${name}`, import.meta.url));
  using model = await tfn.loadModel(at("model.keras"));
  model.layers.at(-1).trainable = false;
  const before = model.weights.map(({ trainable }) => trainable);
  await tfn.loadCheckpoint({ model }, at("checkpoint"));
  expect(model.weights.map(({ trainable }) => trainable)).toEqual(before);
});

test("a checkpoint of release 0.1, which ignored LoRA, fills a model that has factors", async () => {
  const at = (name) => fileURLToPath(new URL(`../fixtures/saved/0.1/${name}`, import.meta.url));
  using plain = await tfn.loadModel(at("model.keras"));
  const config = tfn.modelToConfig(plain);
  for (const layer of config.config.layers)
    if (layer.class_name === "Dense") layer.config.lora_rank = 2;
  using adapted = tfn.modelFromConfig(config);
  const factors = adapted.weights.filter(({ name }) => name.includes("lora_"));
  for (const factor of factors) tfn.tidy(() => factor.assign(tfn.onesLike(factor)));
  adapted.compile({ optimizer: "adam", loss: "mse" });
  for (const model of [plain, adapted]) await tfn.loadCheckpoint({ model }, at("checkpoint"));
  const valuesOf = (weights) => weights.map((weight) => weight.arraySync());
  const others = adapted.weights.filter((weight) => !factors.includes(weight));
  expect(valuesOf(others)).toEqual(valuesOf(plain.weights));
  expect(factors.slice(0, 2).map((factor) => factor.dataSync()[0])).toEqual([1, 0]);
});
