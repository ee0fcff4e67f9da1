/** Sizes that the conformance cases are too small for, and what an op promises. */
import { liveConstants } from "@tfn/core/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import {
  callsDuring,
  dataOf,
  encoder,
  expectAsOnCpu,
  idsOf,
  mobileBlocks,
  noise,
} from "./support.ts";

const eager =
  (body, ...shapes) =>
  () =>
    dataOf(tfn.tidy(() => body(...shapes.map((shape, seed) => noise(shape, seed + 1)))));

const gradientsOf =
  (body) =>
  (...inputs) =>
    tfn.grads((...xs) => tfn.sum(tfn.sin(body(...xs))))(inputs);

const attend = (q, k, v, mask) => {
  const scores = tfn.mul(tfn.matMul(q, k, false, true), 0.3);
  return tfn.matMul(tfn.softmax(tfn.where(tfn.greater(mask, -0.5), scores, -Infinity)), v);
};

test.each([
  ["tiles of 128", (a, b) => tfn.matMul(a, b), [1413, 514], [514, 1409]],
  ["tiles of 64, transposed", (a, b) => tfn.matMul(a, b, true, true), [3, 77, 333], [3, 301, 77]],
  ["tiles of 32", (a, b) => tfn.matMul(a, b), [170, 259], [259, 165]],
  ["one row, transposed", (a, b) => tfn.matMul(a, b, false, true), [3, 1, 301], [3, 37, 301]],
  ["a long sum", (a, b) => tfn.matMul(a, b), [2, 70001], [70001, 3]],
  [
    "a convolution's gradients",
    gradientsOf((x, w) => tfn.conv2d(x, w, 2, "same")),
    [3, 41, 39, 12],
    [3, 3, 6, 20],
  ],
  [
    "a depthwise one's",
    gradientsOf((x, w) => tfn.depthwiseConv2d(x, w, 2, "same")),
    [3, 41, 39, 7],
    [5, 3, 7, 1],
  ],
  [
    "attention",
    (...xs) => tfn.jit(attend)(...xs),
    [2, 3, 37, 70],
    [2, 3, 99, 70],
    [2, 3, 99, 67],
    [2, 1, 37, 99],
  ],
  [
    "long reductions",
    (x) => [tfn.max(x), tfn.mean(tfn.abs(x), 0), tfn.sum(x, 1), tfn.argMax(x, 0)],
    [300007, 3],
  ],
  ["long rows", (x) => [tfn.softmax(x), tfn.cumsum(x, 1), tfn.argMin(x, 1)], [2, 100003]],
  ["a long sort", (x) => Object.values(tfn.topk(tfn.round(tfn.mul(x, 500)), 5000)), [2, 10001]],
  [
    "many updates",
    (x) => tfn.unsortedSegmentSum(x, tfn.mod(tfn.range(0, 70000, 1, "int32"), 1001), 1001),
    [70000, 2],
  ],
  [
    "Fourier transforms",
    (x, y) => [x, y].map((each) => tfn.abs(tfn.spectral.rfft(each))),
    [3, 4096],
    [2, 2 * 3 * 331],
  ],
])("%s", (_, body, ...shapes) => expectAsOnCpu(eager(body, ...shapes), {}, 3e-5));

test.each([
  ["an encoder", encoder, (size) => idsOf(1 + (size % 3), size)],
  ["a CNN", mobileBlocks, (size) => noise([1 + (size % 3), size, size + 1, 3])],
])("%s at changing sizes", (_, create, inputOf) =>
  expectAsOnCpu(async () => {
    using model = create();
    const results = [];
    for (const size of [5, 6, 1, 33, 130, 16, 5]) {
      using x = inputOf(size);
      results.push(...(await dataOf(await model.run(x))));
    }
    tfn.setSeed(1);
    return results;
  }),
);

describe.each(["int8", "float16"])("%s weights", (precision) => {
  const { layers } = tfn;
  async function fileOf() {
    tfn.setSeed(2);
    using source = tfn.sequential([
      tfn.input({ shape: [6], dtype: "int32" }),
      layers.embedding({ inputDim: 50, outputDim: 130 }),
      layers.conv1d({ filters: 101, kernelSize: 3, activation: "relu" }),
      layers.dense({ units: 203 }),
    ]);
    tfn.setSeed(2);
    return await tfn.modelToBytes(source, "saved_model", { precision });
  }

  test("stay narrow, and give what they do on the CPU", async () => {
    const file = await fileOf();
    const outcomes = [];
    for (const [backend, options] of [
      ["webgpu", { precision: "float32" }],
      ["webgpu", {}],
      ["wasm", {}],
    ]) {
      await tfn.init({ backend });
      using model = await tfn.loadModel(file, options);
      const before = liveConstants.bytes;
      const values = await dataOf(await model.run(idsOf(2, 6)));
      outcomes.push({ values, bytes: liveConstants.bytes - before });
    }
    const [wide, narrow, onCpu] = outcomes;
    expect(narrow.values[0]).toEqual(onCpu.values[0].map((value) => expect.closeTo(value, 5)));
    expect(narrow.bytes / wide.bytes).toBeLessThan(precision === "int8" ? 0.3 : 0.55);
  });
});

describe("precision int8 rounds activations as the CPU does", () => {
  const { layers } = tfn;
  const conv = (options) => layers.conv2d({ filters: 75, padding: "same", ...options });
  const shifted = () =>
    layers.batchNormalization({ gammaInitializer: "randomNormal", betaInitializer: "ones" });

  test.each([
    ["one row", [1, 259], () => [layers.dense({ units: 131, activation: "relu" })]],
    ["odd rows", [3, 23, 259], () => [layers.dense({ units: 131 }), shifted()]],
    ["tiles of 128", [1400, 2052], () => [layers.dense({ units: 1410 })]],
    ["pixels", [2, 9, 7, 70], () => [conv({ kernelSize: 1, strides: 2 })]],
    ["padded images", [2, 31, 29, 12], () => [conv({ kernelSize: 3 }), shifted()]],
    ["odd groups", [2, 5, 6, 39], () => [conv({ kernelSize: 3, groups: 3 })]],
  ])("%s", async (_, shape, stack) => {
    await tfn.init({ backend: "wasm", threads: 1 });
    using source = tfn.sequential([tfn.input({ shape: shape.slice(1) }), ...stack()]);
    const file = await tfn.modelToBytes(source, "keras");
    async function resultOn(backend, precision) {
      await tfn.init({ backend });
      using model = await tfn.loadModel(file, { precision });
      using x = tfn.tidy(() => tfn.add(noise(shape), 0.7));
      return (await dataOf(await model.run(x)))[0];
    }
    const [wide, wanted] = [await resultOn("wasm", "float32"), await resultOn("wasm", "int8")];
    const got = await resultOn("webgpu", "int8");
    const distanceTo = (values) => values.reduce((sum, y, at) => sum + Math.abs(y - wanted[at]), 0);
    // A value that lies between two levels may go either way, so the results are not all the same.
    expect(distanceTo(got)).toBeLessThan(distanceTo(wide) / 50);
  });
});

describe("promises", () => {
  const ODD = [NaN, Infinity, -Infinity, 3e38];

  test.each([
    ["a product", (x) => tfn.matMul(x, noise([35, 21], 5)), [35]],
    ["a convolution", (x) => tfn.conv2d(x, noise([3, 3, 3, 5], 5), 1, "same"), [5, 5, 3]],
    [
      "a depthwise one",
      (x) => tfn.depthwiseConv2d(x, noise([3, 3, 3, 1], 5), 1, "same"),
      [5, 5, 3],
    ],
    ["attention", (x) => attend(x, x, x, tfn.ones([9, 9])), [9, 6]],
    ["softmax", (x) => tfn.softmax(x), [7]],
  ])("no example changes the bits of another in %s", async (_, body, shape) => {
    await tfn.init({ backend: "webgpu" });
    using fn = tfn.jit(body);
    const clean = noise([8, ...shape]);
    const size = clean.size / 8;
    const isKept = (at, each) => Math.floor(at / each) % 2 === 0;
    const spoilt = clean.dataSync().map((value, at) => (isKept(at, size) ? value : ODD[at % 4]));
    const [[a], [b]] = await Promise.all(
      [clean, tfn.tensor(spoilt, clean.shape)].map((x) => dataOf(fn(x))),
    );
    const kept = (values) => values.filter((_, at) => isKept(at, values.length / 8));
    expect(kept(b)).toEqual(kept(a));
  });

  test("a product's error is bounded term by term, at any scale", async () => {
    await tfn.init({ backend: "webgpu" });
    const [m, k, n] = [5, 301, 6];
    const a = noise([m, k])
      .dataSync()
      .map((value, at) => value * 2 ** (((at % k) * 7) % 40));
    const b = noise([k, n], 2)
      .dataSync()
      .map((value, at) => value * 2 ** (-9 * (at % n)));
    const [got] = await dataOf(tfn.matMul(tfn.tensor(a, [m, k]), tfn.tensor(b, [k, n])));
    got.forEach((value, at) => {
      const terms = Array.from(
        { length: k },
        (_, i) => a[Math.floor(at / n) * k + i] * b[i * n + (at % n)],
      );
      const [sum, size] = [terms, terms.map(Math.abs)].map((list) => list.reduce((x, y) => x + y));
      expect(Math.abs(value - sum)).toBeLessThanOrEqual(k * 2 ** -24 * size);
    });
  });
});

test("a recurrent layer turns within one submit", async () => {
  await tfn.init({ backend: "webgpu" });
  using model = tfn.sequential([tfn.input({ shape: [null, 4] }), tfn.layers.lstm({ units: 8 })]);
  const x = noise([2, 50, 4]);
  await model.run(x);
  expect(await callsDuring(() => model.run(x))).toMatchObject({ submits: 1, reads: 0 });
});
