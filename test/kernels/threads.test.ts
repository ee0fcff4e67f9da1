/** Sizes large enough to be shared out, which the conformance cases mostly are not. */
import * as tfn from "@tfn/core";
import { sizeOf, withBackend } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { expect, test } from "vitest";

const [alone, shared, plain] = await Promise.all([
  createWasmBackend({ threads: 1 }),
  createWasmBackend({ threads: 3 }),
  createWasmBackend({ threads: 2, simd: "simd" }),
]);

const SAME = { strides: [1, 1, 1, 1], padding: "SAME" };
const HALVING = { strides: [1, 2, 2, 1], padding: "SAME" };
const op = (name: string, inputs: tfn.OpInput[], attrs: tfn.OpAttrs = SAME) =>
  tfn.executeOp(name, inputs, attrs)[0];

type Body = (x: tfn.Tensor, ...weights: tfn.Tensor[]) => tfn.Tensor;

/** A name, the shapes of the input and the weights, and what to do with them. */
const WORK: [string, string, Body][] = [
  ["a tall product", "701x130 130x37", (x, w) => tfn.matMul(x, w)],
  ["a wide, deep product", "13x1100 1100x421", (x, w) => tfn.relu(tfn.matMul(x, w))],
  ["a large product", "521x264 264x288", (x, w) => tfn.matMul(x, w)],
  [
    "a product that skips zeros",
    "141x1100 1100x72",
    (x, w) => tfn.matMul(tfn.relu(tfn.sub(x, 0.1)), w),
  ],
  ["many tiny products", "3x700x4x5 700x5x3", (x, w) => tfn.matMul(x, w)],
  ["a transposed product", "300x90 170x300", (x, w) => tfn.matMul(x, w, true, true)],
  ["a product that is cut into steps", "300x700 700x810", (x, w) => tfn.matMul(x, w)],
  ["one row", "1x300 300x1003", (x, w) => tfn.matMul(x, w)],
  ["attention", "5x70x9 5x9x50 5x50x11", (q, k, v) => tfn.matMul(tfn.softmax(tfn.matMul(q, k)), v)],
  ["a convolution by lines", "1x61x63x3 3x3x3x17", (x, w) => op("Conv2D", [x, w], HALVING)],
  ["a convolution by patches", "2x9x9x70 5x5x70x45", (x, w) => op("Conv2D", [x, w])],
  ["Winograd, shared", "1x30x41x130 3x3x130x90", (x, w) => op("Conv2D", [x, w])],
  ["Winograd, private", "3x41x39x20 3x3x20x18", (x, w) => op("Conv2D", [x, w])],
  [
    "a bottleneck",
    "2x50x33x5 1x1x5x42 3x3x42x1 1x1x42x7",
    (x, u, v, w) => op("Conv2D", [op("DepthwiseConv2dNative", [op("Conv2D", [x, u]), v]), w]),
  ],
  [
    "a transposed convolution",
    "2x20x21x19 3x3x10x19",
    (dy, w) => op("Conv2DBackpropInput", [[2, 40, 41, 10], w, dy], HALVING),
  ],
  [
    "a transposed convolution with a large filter",
    "2x9x8x60 3x3x50x60",
    (dy, w) => op("Conv2DBackpropInput", [[2, 18, 15, 50], w, dy], HALVING),
  ],
  [
    "a filter's gradient",
    "4x30x30x5 4x30x30x9",
    (x, dy) => op("Conv2DBackpropFilter", [x, [3, 3, 5, 9], dy]),
  ],
  ["a pool", "2x61x50x7", (x) => op("MaxPool", [x], { ...HALVING, ksize: [1, 3, 3, 1] })],
];

function noise(sizes: string, seed: number): tfn.Tensor {
  const shape = sizes.split("x").map(Number);
  return tfn.tensor(
    Float32Array.from({ length: sizeOf(shape) }, (_, i) => Math.sin(i * i + seed)),
    shape,
  );
}

const distance = (a: Float32Array, b: Float32Array) =>
  a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);

test.each(WORK)("%s is the same on any threads, and close with plain SIMD", (_, shapes, body) => {
  const [want, threaded, unfused] = [alone, shared, plain].map((backend) =>
    withBackend(backend, () =>
      tfn.tidy(() => {
        const [x, ...weights] = shapes.split(" ").map(noise);
        const compiled = tfn.jit((input: tfn.Tensor) => body(input, ...weights));
        return [body(x, ...weights), compiled(x), compiled(x)].map(
          (y) => y.dataSync() as Float32Array,
        );
      }),
    ),
  );
  const largest = distance(want[0], new Float32Array(want[0].length));
  expect(largest).toBeGreaterThan(0.1);
  want.forEach((values, run) => {
    expect(distance(values, threaded[run])).toBe(0);
    expect(distance(want[0], unfused[run])).toBeLessThan(1e-5 * largest);
  });
});
