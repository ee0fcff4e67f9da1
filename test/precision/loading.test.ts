/** `loadModel` with a precision. */
import { halfBits, narrowValueOf } from "@tfn/core/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import {
  failure,
  fixture,
  onBothBackends,
  runOnce,
  useBackend,
  valuesOf,
} from "../models/support.ts";
import { tfjsProduct } from "./narrow-files.ts";
import { IDS, mixedModel, noise, relativeError, savedWith } from "./support.ts";

const heldAs = (variable) => narrowValueOf(variable)?.levels.dtype ?? variable.dtype;
const MATRIX = { shape: [null, 64] };

onBothBackends(() => {
  test.each(["keras", "saved_model"])("a %s model shrinks, and stays near", async (format) => {
    using source = mixedModel();
    const bytes = await tfn.modelToBytes(source, format);
    const want = valuesOf(await source.run(IDS)).y;
    const whole = 4 * source.countParams();
    for (const [precision, share, least, most] of [
      [undefined, 1.01, 0, 1e-5],
      ["float16", 0.52, 1e-5, 2e-3],
      ["int8", 0.3, 1e-3, 3e-2],
    ]) {
      const before = tfn.memory().bytes;
      using model = await tfn.loadModel(bytes, { precision });
      for (const results of [await model.run(IDS), undefined]) {
        if (results) expect(tfn.memory().bytes - before).toBeLessThan(share * whole);
        const error = relativeError(valuesOf(results ?? model.apply(IDS)).y, want);
        expect(error).toBeGreaterThanOrEqual(least);
        expect(error).toBeLessThan(most);
      }
    }
  });
});

describe("which weights are rounded, and how", () => {
  useBackend("wasm");

  async function loaded(weight, precision, call = tfn.matMul, input = MATRIX) {
    const want = weight.dataSync();
    using model = await tfn.loadModel(await savedWith(weight, input, call), { precision });
    const [w] = model.variables;
    return { want, got: w.dataSync(), held: heldAs(w) };
  }

  const image = { shape: [1, 8, 8, 16] };
  const ids = { shape: [null], dtype: "int32" };
  test.each([
    ["a product", [64, 32], 1, MATRIX, tfn.matMul],
    ["a transposed one", [32, 64], 64, MATRIX, (x, w) => tfn.matMul(x, w, false, true)],
    ["a transpose", [32, 64], 64, MATRIX, (x, w) => tfn.matMul(x, tfn.transpose(w))],
    ["a left operand", [32, 64], 64, { shape: [64, 3] }, (x, w) => tfn.matMul(w, x)],
    ["a reshape", [64, 4, 8], 1, MATRIX, (x, w) => tfn.matMul(x, tfn.reshape(w, [64, -1]))],
    ["an einsum", [4, 8, 64], 64, MATRIX, (x, w) => tfn.einsum("bd,hkd->bhk", x, w)],
    ["a convolution", [2, 2, 16, 32], 1, image, (x, w) => tfn.conv2d(x, w, 1, "same")],
    ["a table", [32, 64], 64, ids, (x, w) => tfn.gather(w, x)],
  ])("each channel of %s has a scale of its own", async (_, shape, run, input, call) => {
    const scaleAt = (at) => 10 ** ((Math.floor(at / run) % 32) - 16);
    const weight = () => noise(shape, 1, (value, at) => value * scaleAt(at));
    for (const [precision, step] of [
      ["int8", 1 / 127],
      ["float16", 2 ** -11],
    ]) {
      const { want, got, held } = await loaded(weight(), precision, call, input);
      expect(held).toBe(precision);
      const errors = want.map((value, at) => Math.abs(got[at] - value) / scaleAt(at));
      expect(Math.max(...errors)).toBeLessThan(step);
    }
  });

  test("the errors of a product's channel cancel, and zeros stay zeros", async () => {
    const weight = noise([256, 32], 1, (value, at) => (at % 3 ? value : 0));
    const { want, got } = await loaded(weight, "int8", tfn.matMul, { shape: [1, 256] });
    const sums = new Float64Array(32);
    for (const [at, value] of want.entries()) sums[at % 32] += 127 * (got[at] - value);
    // Rounding to the nearest would leave about 3.8 steps.
    expect(Math.hypot(...sums) / Math.sqrt(32)).toBeLessThan(1.5);
    expect(got.filter((value, at) => want[at] === 0 && value !== 0)).toHaveLength(0);
  });

  test("halves are the nearest, subnormal ones and ties too", async () => {
    const edges = [65504, -65504, 1 + 2 ** -11, 1 + 3 * 2 ** -11, 2 ** -25, 3 * 2 ** -25, -0];
    const weight = noise([64, 64], 2, (value, at) => edges[at] ?? value * 2 ** -(at % 29));
    const want = [...weight.dataSync()].map((value) => halfBits("float16", value));
    const bytes = await savedWith(weight, { shape: [64, 64] }, (x, w) =>
      tfn.matMul(tfn.matMul(x, x), w),
    );
    using model = await tfn.loadModel(bytes, { precision: "float16" });
    expect([...narrowValueOf(model.variables[0]).levels.data]).toEqual(want);
  });

  test.each(["int8", "float16"])("%s leaves what it would spoil", async (precision) => {
    const withOne = (odd) => noise([64, 32], 1, (value, at) => (at === 99 ? odd : value));
    for (const make of [
      () => withOne(NaN),
      () => withOne(-Infinity),
      () => noise([64, 8]),
      () => noise([64, 32], 1, (value, at) => (at < 32 ? value * 1e-12 : value)),
    ]) {
      const { want, got, held } = await loaded(make(), precision);
      expect([held, got]).toEqual(["float32", want]);
    }
    const boxes = await loaded(noise([512, 4]), precision, (x, w) => tfn.gather(w, x), ids);
    expect(boxes.held).toBe("float32");
  });

  test.each(["int8", "float16"])("%s keeps zeros, and the largest floats", async (precision) => {
    const scales = [0, 3e38, 1e-36, 1];
    const weight = noise([64, 32], 1, (value, at) => value * scales[at % 4]);
    const { want, got } = await loaded(weight, precision);
    const isNear = (value, at) => Math.abs(got[at] - value) <= 0.02 * scales[at % 4];
    expect(want.every(isNear)).toBe(true);
  });

  test("a first layer keeps a feature whose values are huge and whose weights are small", async () => {
    const weight = noise([64, 32], 1, (value, at) => (at < 32 ? value * 1e-5 : value));
    const bytes = await savedWith(weight, MATRIX, tfn.matMul);
    using x = noise([2, 64], 2, (value, at) => (at % 64 ? value : value * 1e6));
    const [want, got] = [await runOnce(bytes, x), await runOnce(bytes, x, { precision: "int8" })];
    expect(relativeError(got.y, want.y)).toBeLessThan(2e-3);
  });

  test("a variable that runs assign is not rounded", async () => {
    const step = (x, w) => tfn.matMul(x, w.assignAdd(tfn.fill([64, 32], 1e-4)));
    const bytes = await savedWith(noise([64, 32]), MATRIX, step);
    using x = noise([1, 64]);
    expect(await runOnce(bytes, x, { precision: "int8" })).toEqual(await runOnce(bytes, x));
  });

  test("a narrow variable can be read, trained and assigned", async () => {
    const bytes = await savedWith(noise([64, 32]), MATRIX, tfn.matMul);
    using model = await tfn.loadModel(bytes, { precision: "int8" });
    const [w] = model.variables;
    using x = tfn.ones([1, 64]);
    expect([w.dtype, w.shape]).toEqual(["float32", [64, 32]]);
    model.compile({ optimizer: "sgd", loss: "mean_squared_error" });
    using y = tfn.zeros([1, 32]);
    const { history } = await model.fit(x, y, { epochs: 2, shuffle: false, verbose: 0 });
    expect(history.loss[1]).toBeLessThan(history.loss[0]);
    tfn.tidy(() => w.assign(tfn.fill([64, 32], 1 / 3)));
    expect(valuesOf(await model.run(x)).y[0][0]).toBeCloseTo(64 / 3, 4);
  });

  test("constants are rounded too, whichever tensor is asked for", async () => {
    using w = noise([64, 32]);
    using x = noise([1, 64], 2);
    const files = tfjsProduct(w.dataSync(), { shape: [64, 32] });
    using model = await tfn.loadModel(files, { precision: "int8" });
    const { y } = valuesOf(await model.run(x));
    const { product } = valuesOf(await model.run(x, { outputs: ["product"] }));
    expect(product[0].map((value) => -value)).toEqual(y[0]);
    const error = relativeError(y, (await runOnce(files, x)).y);
    expect(error).toBeGreaterThan(1e-3);
    expect(error).toBeLessThan(2e-2);
  });

  test("refuses a precision that is unknown, or that its loader cannot give", async () => {
    await expect(tfn.loadModel(fixture("dense_saved"), { precision: "fp16" })).rejects.toEqual(
      failure("INVALID_ARGUMENT", /no precision "fp16".*float32, float16, int8/),
    );
    const options = { precision: "int8", loader: "libtensorflow" };
    await expect(tfn.loadModel(fixture("dense_saved"), options)).rejects.toEqual(
      failure("UNSUPPORTED", /precision/),
    );
  });
});
