// Placement on a second, virtual CPU. `npm run test:gpu` runs the same tests on a GPU.
import { activeBackend } from "@tfn/core/internal";
import * as tfn from "tfn";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { near } from "../api/backends.ts";
import { liveCounts } from "../models/case.ts";
import { fixture, valuesOf } from "../models/support.ts";
import { pathTo } from "../support/command-line.ts";
import { FIT, lesson } from "./training.ts";

const DEVICE = process.env.TFN_DEVICE || "cpu:1";
const onHost = () => tfn.init({ backend: "native", device: "cpu", virtualCpus: 2 });
await tfn.init({ backend: "native", device: DEVICE, virtualCpus: 2 });
const { addon } = activeBackend().runtime;

let before;
beforeEach(async () => {
  await onHost();
  tfn.setSeed(0);
  before = liveCounts();
});
afterEach(async () => {
  vi.restoreAllMocks();
  await onHost();
  tfn.setSeed(0);
  expect(liveCounts()).toEqual(before);
});

test("devices are listed, and one that does not exist is refused", async () => {
  expect(tfn.listDevices().map(({ name }) => name)).toEqual(
    expect.arrayContaining(["cpu:0", DEVICE]),
  );
  expect(() => tfn.withDevice("tpu", () => {})).toThrow(/no device "tpu". The devices: cpu:0, /);
  await expect(tfn.init({ device: "gpu:99" })).rejects.toMatchObject({
    code: "BACKEND_UNAVAILABLE",
  });
  await expect(tfn.init({ device: "gpu", backend: "wasm" })).rejects.toThrow(/needs the native/);
  expect(tfn.backend()).toMatchObject({ name: "native", device: "cpu" });
});

test("a tensor is copied to a device and back", async () => {
  using x = tfn.tensor([1, 2, 3]);
  using there = tfn.toDevice(x, DEVICE);
  using back = tfn.toDevice(there, "cpu");
  expect([x, there, back].map(tfn.deviceOf)).toEqual(["cpu:0", DEVICE, "cpu:0"]);
  expect(back.arraySync()).toEqual([1, 2, 3]);
});

test("results stay on the device through ops, reshapes and jit, and data() is a job", async () => {
  await tfn.init({ device: DEVICE });
  const copies = ["tensorDataSync", "viewTensor", "lendTensor"].map((name) =>
    vi.spyOn(addon, name),
  );
  const fetch = vi.spyOn(addon, "fetchTensor");
  using square = tfn.jit((x) => tfn.matMul(x, x));
  using first = tfn.tidy(() => square(tfn.reshape(tfn.add([1, 2, 3, 4], 1), [2, 2])));
  using second = await square.run([first]);
  expect([first, second].map(tfn.deviceOf)).toEqual([DEVICE, DEVICE]);
  for (const copy of copies) expect(copy).not.toHaveBeenCalled();
  expect([...(await first.data())]).toEqual([16, 21, 28, 37]);
  expect(fetch).toHaveBeenCalledOnce();
});

test("ops take tensors from other devices, and gradients cross them", () => {
  const loss = (x) => tfn.sum(tfn.withDevice(DEVICE, () => tfn.square(tfn.toDevice(x, DEVICE))));
  using x = tfn.tensor([1, 2]);
  expect(valuesOf(tfn.tidy(() => tfn.grad(loss)(x)))).toEqual([2, 4]);
  expect(() => tfn.withDevice(DEVICE, async () => {})).toThrow(/async/);
});

test.each([
  [fixture("dense_exported"), [1, 2]],
  [pathTo("test/fixtures/keras/dense.keras"), undefined],
])("a model runs on the device that it was loaded on", async (path, size) => {
  using local = await tfn.loadModel(path);
  using placed = await tfn.loadModel(path, { device: DEVICE });
  const [{ shape }] = Object.values(local.signatures.serving_default.inputs);
  using x = tfn.ones(size ?? shape.map(Math.abs));
  const outputs = await placed.run(x);
  expect(Object.values(outputs).map(tfn.deviceOf)).toEqual([DEVICE]);
  expect(valuesOf(outputs)).toEqual(near(valuesOf(await local.run(x))));
});

test("TF32 is off unless asked for", async () => {
  const set = vi.spyOn(addon, "setTf32");
  await tfn.init({ device: DEVICE, tf32: true });
  await tfn.init({ device: DEVICE });
  expect(set.mock.results.map(({ value }) => value)).toEqual([true, false]);
  // TF32 would round these to 1.
  const corner = tfn.tidy(
    () => tfn.matMul(tfn.fill([64, 64], 1 + 2 ** -12), tfn.eye(64)).dataSync()[0],
  );
  expect(corner).toBe(1 + 2 ** -12);
});

test("a cap on memory is refused if it is bad, or comes too late", async () => {
  await expect(tfn.init({ gpuMemoryLimitMiB: -1 })).rejects.toThrow(/at least 1/);
  const late = tfn.init({ gpuMemoryLimitMiB: 512 });
  await expect(late).rejects.toThrow(/Pass it to the first init/);
});

test("training on two devices follows training on one", async () => {
  using alone = lesson();
  const { history } = await alone.model.fit(alone.x, alone.y, { ...FIT, validationSplit: 0.2 });
  using split = lesson();
  const options = { ...FIT, validationSplit: 0.2 };
  const together = await tfn.fitOn(["cpu", DEVICE], split.model, split.x, split.y, options);
  expect(together.history).toEqual(near(history));
  expect(history.loss.at(-1)).toBeLessThan(history.loss[0]);
});

test("shards draw their own dropout, and average their moving statistics", async () => {
  const norm = tfn.layers.batchNormalization({ momentum: 0 });
  using model = tfn.sequential([
    tfn.input({ shape: [64] }),
    tfn.layers.dropout({ rate: 0.5 }),
    norm,
  ]);
  model.compile({ optimizer: "sgd", loss: "mse" });
  using x = tfn.ones([2, 64]);
  await tfn.fitOn(["cpu", DEVICE], model, x, x, { verbose: false });
  // Each shard's mean is 0 or 2. With the same draws in both, no average would be 1.
  const mean = model.variables.find(({ name }) => name.includes("moving_mean"));
  expect(new Set(mean.dataSync())).toEqual(new Set([0, 1, 2]));
});

test("shards with unequal amounts of padding still give the whole batch's loss", async () => {
  using x = tfn.tensor(
    [
      [1, 2, 3],
      [3, 1, 2],
      [2, 0, 0],
      [1, 0, 0],
    ],
    null,
    "int32",
  );
  async function curve(fit) {
    tfn.setSeed(1);
    using model = tfn.sequential([
      tfn.input({ shape: [3], dtype: "int32" }),
      tfn.layers.embedding({ inputDim: 4, outputDim: 2, maskZero: true }),
      tfn.layers.dense({ units: 4, activation: "softmax" }),
    ]);
    model.compile({ optimizer: "sgd", loss: "sparse_categorical_crossentropy" });
    return (await fit(model, [x, x, { epochs: 3, shuffle: false, verbose: false }])).history.loss;
  }
  const alone = await curve((model, args) => model.fit(...args));
  expect(await curve((model, args) => tfn.fitOn(["cpu", DEVICE], model, ...args))).toEqual(
    near(alone, 5),
  );
});
