/** What the conformance cases cannot show: calls with no oracle, and which kernels a graph gets. */
import { profileKernels } from "@tfn/compiler";
import * as tfn from "@tfn/core";
import { setBackend, sizeOf } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { beforeAll, describe, expect, test } from "vitest";
import { isProgram, type ProgramCase } from "../conformance/case.ts";
import { loadFamilies } from "../conformance/suite.ts";

beforeAll(async () => setBackend(await createWasmBackend({ threads: 2 })));

/** Small integers, so that sums are exact in any order. */
const pattern = (shape: readonly number[], dtype: tfn.DType = "float32", seed = shape[0]) =>
  tfn.tensor(
    Array.from({ length: sizeOf(shape) }, (_, i) => ((i * i + 3 * i + seed) % 7) - 3),
    shape,
    dtype,
  );
const op = (name: string, inputs: tfn.OpInput[], attrs: tfn.OpAttrs) =>
  tfn.executeOp(name, inputs, attrs)[0];
const valuesOf = (x: tfn.Tensor) => Array.from(x.dataSync() as Float32Array, (value) => value + 0);
const dot = (a: tfn.Tensor, b: tfn.Tensor) => valuesOf(tfn.sum(tfn.mul(a, b)))[0];

describe.each(["float32", "float64"] as const)("in %s", (dtype) => {
  const dilated = { strides: [1, 2, 3, 1], dilations: [1, 3, 2, 1], padding: "SAME" };
  const volume = { strides: [1, 1, 2, 1, 1], dilations: [1, 2, 1, 2, 1], padding: "SAME" };

  test.each([
    ["Conv2D", [2, 19, 23, 5], [3, 2, 5, 6], dilated],
    ["Conv2D", [2, 19, 23, 12], [3, 3, 4, 15], dilated],
    ["Conv2D", [9, 30, 31, 6], [3, 3, 3, 4], { ...dilated, strides: [1, 1, 1, 1] }],
    ["DepthwiseConv2dNative", [2, 19, 23, 9], [3, 4, 9, 2], dilated],
    ["DepthwiseConv2dNative", [2, 19, 23, 9], [3, 3, 9, 1], { ...dilated, strides: [1, 3, 2, 1] }],
    ["Conv3D", [2, 6, 7, 8, 4], [3, 2, 2, 2, 6], volume],
  ])("the gradients of a dilated %s of %j by %j are its adjoints", (name, image, filter, attrs) => {
    tfn.tidy(() => {
      const [x, w] = [pattern(image, dtype), pattern(filter, dtype)];
      const y = op(name, [x, w], attrs);
      const dy = pattern(y.shape, dtype);
      const version = name === "Conv3D" ? "V2" : "";
      const dx = op(`${name}BackpropInput${version}`, [image, w, dy], attrs);
      const dw = op(`${name}BackpropFilter${version}`, [x, filter, dy], attrs);
      expect(dot(y, dy)).not.toBe(0);
      expect([dot(x, dx), dot(w, dw)]).toEqual([dot(y, dy), dot(y, dy)]);
    });
  });
});

test.each([
  ["Conv2D", [[2, 3, 4, 5]], {}],
  ["DepthwiseConv2dNative", [[2, 3, 4, 2]], {}],
  ["MaxPool", [], { ksize: [1, 2, 2, 1] }],
])("%s gives the same with channels first", (name, filters, extra: { ksize?: number[] }) => {
  tfn.tidy(() => {
    const [x, weights] = [pattern([2, 6, 7, 4]), filters.map((shape) => pattern(shape))];
    const last = op(name, [x, ...weights], { ...extra, strides: [1, 2, 1, 1], padding: "SAME" });
    const first = op(name, [tfn.transpose(x, [0, 3, 1, 2]), ...weights], {
      ...(extra.ksize && { ksize: [1, 1, 2, 2] }),
      strides: [1, 1, 2, 1],
      padding: "SAME",
      data_format: "NCHW",
    });
    expect(valuesOf(tfn.transpose(first, [0, 2, 3, 1]))).toEqual(valuesOf(last));
  });
});

test("a large batch goes through convolutions in slices, with the same result", async () => {
  const [stem, depthwise, project] = [
    [3, 3, 2, 32],
    [3, 3, 32, 1],
    [1, 1, 34, 2],
  ].map((shape) => pattern(shape));
  const network = (x: tfn.Tensor) => {
    const wide = tfn.relu(tfn.conv2d(x, stem, 1, "same"));
    const small = tfn.maxPool(tfn.depthwiseConv2d(wide, depthwise, 1, "same"), 2, 2, "same");
    const large = op("ResizeNearestNeighbor", [small, [90, 84]], {});
    return tfn.add(tfn.conv2d(tfn.concat([large, x], -1), project, 1, "same"), x);
  };
  using x = pattern([11, 90, 84, 2]);
  const compiled = tfn.jit(network);
  const [want, got] = [network, compiled].map((run) => tfn.tidy(() => run(x)));
  expect(valuesOf(tfn.max(tfn.abs(tfn.sub(got, want))))).toEqual([0]);
  const events = await profileKernels(() => compiled(x).dispose());
  // The loop takes the whole slices, and the commands after it the images that are left.
  expect(events.slice(0, 2).map(({ command }) => command)).toEqual(["Loop", "Conv"]);
});

const families = await loadFamilies(["products", "convolutions"]);
const programs = families.flatMap(({ cases }) => cases.filter(isProgram) as ProgramCase[]);

test.each([
  ["a dense layer with batch norm", "Gemm"],
  ["products followed by swish", "Gemm Gemm Gemm"],
  ["transposes around a batched product", "Gemm"],
  ["attention with the mask [2,1,1,19]", "PackMatrix PackMatrix Attention"],
  ["attention that selects", "Elementwise PackMatrix PackMatrix Attention"],
  ["attention that shifts", "PackMatrix PackMatrix Attention"],
  ["an unrolled recurrence", "Gemm Copy Copy Copy Gemm Gemm"],
  ["3x3 convolution of [2,", "Winograd"],
  ["3x3 convolution of [1,", "Winograd"],
  ["a dilated convolution", "Depthwise"],
  ["a transposed convolution", "ConvTransposeByPhases"],
  ["a residual block", "Conv Pool Gemm Gemm Gemm"],
  ["expand, 3x3", "Bottleneck"],
  ["expand, 5x5", "Bottleneck"],
])("%s... runs as %s", async (start, commands) => {
  const { inputs, constants = [], program } = programs.find(({ name }) => name.startsWith(start))!;
  const [xs, weights] = [inputs, constants].map((list) =>
    list.map(({ shape }, i) => pattern(shape!, "float32", i)),
  );
  const compiled = tfn.jit((...args: tfn.Tensor[]) => program(tfn, ...args, ...weights));
  const run = () => tfn.tidy(() => void compiled(...xs));
  run();
  const events = await profileKernels(run);
  expect(events.map(({ command }) => command).join(" ")).toBe(commands);
});
