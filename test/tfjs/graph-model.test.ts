import { createRequire } from "node:module";
import * as tf from "@tfn/tfjs";
import { expect, test } from "vitest";
import { dense, noisy, positives, reshaped } from "./graphs.ts";
import { checkLeaks, countKernels, onEachBackend } from "./support.ts";

async function load(artifacts) {
  const model = await tf.loadGraphModel(tf.io.fromMemory(artifacts));
  return Object.assign(model, { [Symbol.dispose]: () => model.dispose() });
}

onEachBackend(() => {
  checkLeaks();

  test("is a GraphModel, and runs compiled for any shape and output", async () => {
    using model = await load(dense());
    const [one, two] = [tf.ones([1, 2, 2]), tf.ones([2, 2, 2])];
    expect(model).toBeInstanceOf(tf.GraphModel);
    expect(model.predict(one).arraySync()).toEqual([[10, 0]]);
    expect(await countKernels(() => model.predict(one))).toBe(0);
    expect(model.predict({ x: two }).shape).toEqual([2, 2]);
    const [product, flat] = await model.executeAsync(one, ["product", "flat"]);
    expect([product.arraySync(), flat.shape]).toEqual([[[10, -2]], [1, 4]]);
    expect(model.execute({ product: product.neg() }, "y").arraySync()).toEqual([[0, 2]]);
  });

  test("a library that imports the converter itself gets a compiled model", async () => {
    const beside = createRequire(import.meta.resolve("@tensorflow/tfjs"));
    const model = await beside("@tensorflow/tfjs-converter").loadGraphModel(
      tf.io.fromMemory(dense()),
    );
    const x = tf.ones([1, 2, 2]);
    expect(model.predict(x).arraySync()).toEqual([[10, 0]]);
    expect(await countKernels(() => model.predict(x))).toBe(0);
    model.dispose();
  });

  test("refuses what TF.js refuses, and stays compiled", async () => {
    using model = await load(dense());
    const x = tf.ones([1, 2, 2]);
    model.predict(x);
    expect(() => model.predict(tf.ones([1, 3, 2]))).toThrow(/must be \[-1,2,2\]/);
    expect(() => model.predict(x.toInt())).toThrow(/must be float32/);
    expect(() => model.execute(x, "absent")).toThrow(/not found in the graph/);
    await expect(model.executeAsync({ z: x })).rejects.toThrow(/not part of graph/);
    expect(await countKernels(() => model.predict(x))).toBe(0);
  });

  test("can be differentiated and profiled", async () => {
    using model = await load(dense());
    const x = tf.ones([1, 2, 2]);
    const gradient = tf.grad((x) => model.predict(x).sum())(x);
    expect([...gradient.dataSync()]).toEqual([1, 2, 3, 4]);
    expect((await tf.profile(() => model.predict(x))).kernelNames).toContain("Relu");
  });

  test("runs shapes that depend on data through tfn's importer", async () => {
    using model = await load(positives());
    const x = tf.tensor([1, -1, 2]);
    let found: tf.Tensor;
    const kernels = await countKernels(async () => {
      found = await model.executeAsync(x);
    });
    expect([found.dtype, found.arraySync(), kernels]).toEqual(["int32", [[0], [2]], 0]);
  });

  test("never holds random numbers or values that decide a shape", async () => {
    using random = await load(noisy());
    const draw = () => random.predict(tf.zeros([8])).arraySync();
    expect(draw()).not.toEqual(draw());
    using model = await load(reshaped());
    const shapeFor = (sizes) => model.predict({ x: tf.ones([4]), sizes: tf.tensor(sizes) }).shape;
    expect([...shapeFor([1, 4]), ...shapeFor([2, 2])]).toEqual([1, 4, 2, 2]);
  });
});
