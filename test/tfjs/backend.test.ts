import * as tf from "@tfn/tfjs";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { checkLeaks, expectClose, noise, onCpu, onEachBackend } from "./support.ts";

const ints = (values) => tf.tensor(values, undefined, "int32");

/** Meanings of TF.js's that its specs leave out. */
const CASES = {
  "integer division by zero": () => tf.floorDiv(ints([7, -7, 3]), ints([2, 2, 0])),
  "integer remainder by zero": () => tf.mod(ints([7, -7, 3]), ints([3, 3, 0])),
  "negative integer powers": () => tf.pow(ints([2, 1, -1, 3]), ints([-1, -3, -3, 19])),
  "a cast of NaN to int32": () => tf.cast([Number.NaN, -2.7, 2.7], "int32"),
  "a convolution that rounds up": () =>
    tf.conv2d(noise([1, 6, 6, 2]), noise([3, 3, 2, 3], 2), 2, 1, "NHWC", 1, "ceil"),
  "a dilated depthwise convolution": () =>
    tf.depthwiseConv2d(noise([1, 7, 7, 2]), noise([3, 3, 2, 2], 2), 1, "same", "NHWC", 2),
  "a depthwise convolution with uneven strides": () =>
    tf.depthwiseConv2d(noise([1, 7, 7, 2]), noise([3, 3, 2, 1], 2), [1, 2], "valid"),
  "a fused convolution with channels first": () =>
    tf.fused.conv2d({
      x: noise([1, 2, 5, 5]),
      filter: noise([3, 3, 2, 4], 2),
      bias: noise([4], 3),
      strides: 1,
      pad: "same",
      dataFormat: "NCHW",
      activation: "relu",
    }),
  "a padded average": () => tf.avgPool(noise([1, 5, 5, 2]), 3, 2, 1, "ceil"),
  "positions in a padded pool": () => tf.maxPoolWithArgmax(noise([2, 4, 4, 2]), 3, 2, 1).indexes,
  "a rotation filled with a colour": () =>
    tf.image.rotateWithOffset(noise([1, 7, 9, 3]), 0.4, [1, 2, 3]),
  "a range of fractions": () => tf.range(1, 0, -0.125),
};

onEachBackend((backend) => {
  checkLeaks();

  test.each(Object.keys(CASES))("%s is as on the cpu backend", async (name) => {
    const run = () => {
      const result = CASES[name]();
      return { dtype: result.dtype, shape: result.shape, data: result.dataSync() };
    };
    const [got, wanted] = [run(), await onCpu(run)];
    expect([got.dtype, got.shape]).toEqual([wanted.dtype, wanted.shape]);
    expectClose(got.data, wanted.data);
  });

  test("answers to the names of the backends that it replaces", async () => {
    for (const name of ["tensorflow", "wasm"]) expect(await tf.setBackend(name)).toBe(true);
    expect([tf.getBackend(), tfn.backend().name]).toEqual(["tfn", backend]);
  });

  test("tensors move to another backend and back", async () => {
    const x = tf.tensor([1, 2, 3, 4]).reshape([2, 2]);
    const doubled = await onCpu(() => x.add(x));
    expect(doubled.matMul(x).arraySync()).toEqual([
      [14, 20],
      [30, 44],
    ]);
  });

  test("tfn's tidy leaves TF.js's tensors alone", () => {
    let made: tf.Tensor[] = [];
    tfn.tidy(() => {
      made = [tf.tensor([1, -2]), tf.add([1, 2], 1), tf.step([1, -2])];
    });
    expect(tf.addN(made).arraySync()).toEqual([4, 1]);
  });

  test("an error is an exception, and memory stays exact", () => {
    const x = tf.tensor([1, 2, 3]);
    const before = tf.memory();
    expect(() => tf.gather(x, [5])).toThrow(/5 is not in/);
    expect(() => tf.add(x, [1, 2])).toThrow(/broadcast/);
    expect(tf.memory()).toEqual(before);
    expect(before.unreliable).toBe(false);
  });
});
