/** Ops between fixed grids run on integers, and give what their float32 form gives. */
import * as tfn from "@tfn/core";
import { expect, test } from "vitest";
import { onEachKindOfKernel } from "./backends.ts";
import {
  errorOf,
  expectSameLevels,
  grid,
  levels,
  ops,
  randomLevels,
  reals,
  runBothWays,
  scalesFor,
  uniform,
} from "./support.ts";

const IN_FLOAT32 = /Gemm|Conv|Winograd|^Depthwise|^Pool$|Elementwise|Reduce|Dequantize/;
const integers = (numbers) => tfn.tensor(numbers, undefined, "int32");

async function expectOnLevels(body, ...inputs) {
  const { got, want, commands } = await runBothWays(body, ...inputs);
  expectSameLevels(got, want);
  expect(commands.filter((command) => IN_FLOAT32.test(command))).toEqual([]);
  return commands;
}

const X = { int8: grid(0.0213, -19), uint8: grid(0.0213, 101) };
const Y = { int8: grid(0.0377, -60), uint8: grid(0.0377, 90) };

/** As TFLite has them: int8 by channel, and uint8 with one zero point. */
function weightsOf(shape, dtype, channels, depth, innerAxes = 0) {
  const stored = randomLevels(shape, dtype);
  const size = 0.01 / Math.sqrt(depth);
  const form =
    dtype === "int8" ? { scales: scalesFor(channels, size), innerAxes } : grid(size, 139);
  return () => reals(stored, form);
}

const CONVOLUTIONS = [
  { image: [2, 9, 11, 19], filter: [3, 3, 19, 21] },
  { image: [1, 23, 20, 3], filter: [7, 7, 3, 70], strides: [2, 2] },
  { image: [1, 17, 16, 40], filter: [1, 1, 40, 133] },
  { image: [3, 7, 7, 6], filter: [1, 1, 6, 48], strides: [2, 3], padding: "VALID" },
  { image: [1, 12, 9, 5], filter: [3, 2, 5, 9], dilations: [2, 3] },
  { image: [2, 6, 5, 12], filter: [3, 3, 4, 18] },
];

const DEPTHWISE = [
  { image: [2, 9, 70, 19], filter: [3, 3, 19, 1] },
  { image: [1, 12, 13, 144], filter: [3, 3, 144, 1], strides: [2, 2] },
  { image: [1, 8, 7, 70], filter: [5, 5, 70, 1] },
  { image: [1, 14, 9, 8], filter: [10, 2, 8, 1], padding: "VALID" },
  { image: [1, 9, 9, 12], filter: [3, 4, 12, 1], dilations: [2, 2] },
  { image: [1, 7, 9, 6], filter: [3, 3, 6, 3] },
];

const attrsOf = ({ strides = [1, 1], dilations = [1, 1], padding = "SAME" }) => ({
  strides: [1, ...strides, 1],
  dilations: [1, ...dilations, 1],
  padding,
});

onEachKindOfKernel(() => {
  // A matrix unit takes all the rows at once, then a few at a time, and then none.
  test.each([64, 5003, 17_000])("multiplies matrices of depth %i", async (depth) => {
    const weights = weightsOf([depth, 17], "int8", 17, depth);
    const centred = grid(0.0213, 0);
    const body = (x) => levels(tfn.matMul(reals(x, centred), weights()), "int8", Y.int8);
    await expectOnLevels(body, randomLevels([110, depth], "int8"));
  });

  for (const dtype of ["int8", "uint8"] as const) {
    const between =
      (body) =>
      (...inputs) =>
        levels(body(...inputs.map((input) => reals(input, X[dtype]))), dtype, Y[dtype]);

    test.each(CONVOLUTIONS)(`convolves ${dtype} $image by $filter`, async (own) => {
      const [height, width, channels, filters] = own.filter;
      const weights = weightsOf(own.filter, dtype, filters, height * width * channels);
      const bias = uniform([filters]);
      const convolve = (x) => ops.one("Conv2D", [x, weights()], attrsOf(own));
      const body = between((x) => tfn.clipByValue(tfn.add(convolve(x), bias), -1, 3));
      await expectOnLevels(body, randomLevels(own.image, dtype));
    });

    test.each(DEPTHWISE)(`convolves each channel of ${dtype} $image by $filter`, async (own) => {
      const [height, width, channels, multiplier] = own.filter;
      const filters = channels * multiplier;
      const weights = weightsOf([height, width, filters], dtype, filters, height * width);
      const filter = () => tfn.reshape(weights(), own.filter);
      const body = between((x) => ops.one("DepthwiseConv2dNative", [x, filter()], attrsOf(own)));
      await expectOnLevels(body, randomLevels(own.image, dtype));
    });

    test(`computes only the ${dtype} pixels that strided convolutions read`, async () => {
      const convolution = (size, strides) => {
        const weights = weightsOf([size, size, 20, 20], dtype, 20, size * size * 20);
        return (x) => ops.one("Conv2D", [x, weights()], attrsOf({ strides }));
      };
      const [wide, narrow] = [convolution(3, [1, 1]), convolution(1, [1, 1])];
      const [left, right] = [convolution(1, [2, 3]), convolution(1, [2, 3])];
      const rounded = (x) => reals(levels(x, dtype, Y[dtype]), Y[dtype]);
      const body = between((x) => {
        const sum = rounded(tfn.relu(tfn.add(rounded(narrow(rounded(wide(x)))), x)));
        return tfn.sub(rounded(left(sum)), rounded(right(sum)));
      });
      // The pool picks the pixels of the shortcut.
      const commands = await expectOnLevels(body, randomLevels([2, 9, 11, 20], dtype));
      expect(commands).toContain("PoolLevels");
    });

    test(`multiplies ${dtype} matrices of every height`, async () => {
      const weights = weightsOf([150, 67], dtype, 150, 67, 1);
      const body = between((x) => ops.one("MatMul", [x, weights()], { transpose_b: true }));
      for (const rows of [1, 2, 3, 4, 5, 6, 7, 8, 16, 17, 33, 250])
        await expectOnLevels(body, randomLevels([rows, 67], dtype));
    });

    test(`multiplies two ${dtype} activations`, async () => {
      const product = (a, b) => ops.one("BatchMatMulV2", [a, b], { adj_y: true });
      const operands = [randomLevels([2, 3, 9, 2], dtype), randomLevels([3, 21, 2], dtype)];
      await expectOnLevels(between(product), ...operands);
    });

    test(`gives float32 from ${dtype}, with a whole epilogue`, async () => {
      const weights = weightsOf([33, 50], dtype, 50, 33);
      const bias = uniform([50]);
      const body = (x, residual) =>
        tfn.tanh(tfn.add(tfn.add(tfn.matMul(reals(x, X[dtype]), weights()), bias), residual));
      const inputs = [randomLevels([31, 33], dtype), uniform([31, 50])];
      const { got, want, commands } = await runBothWays(body, ...inputs);
      expect(errorOf(got, want)).toBeLessThan(1e-5);
      expect(commands.at(-1)).toBe("NarrowProduct");
    });

    test(`folds ${dtype} padding into a convolution`, async () => {
      const weights = weightsOf([3, 3, 9, 1], dtype, 9, 9, 1);
      const filler = tfn.tensor(X[dtype].zeroPoints[0], [], dtype);
      const pads = integers([
        [0, 0],
        [0, 1],
        [2, 1],
        [0, 0],
      ]);
      const attrs = attrsOf({ strides: [2, 2], padding: "VALID" });
      const convolve = between((x) => ops.one("DepthwiseConv2dNative", [x, weights()], attrs));
      const body = (x) => convolve(ops.one("PadV2", [levels(x, dtype, X[dtype]), pads, filler]));
      const commands = await expectOnLevels(body, uniform([1, 10, 8, 9], -3, 3));
      expect(commands.slice(0, 2)).toEqual(["Quantize", "IntegerDepthwise"]);
    });

    test.each([
      ["AddV2", [3, 5, 41], [3, 5, 41]],
      ["Sub", [41], [3, 5, 41]],
      ["Sub", [3, 5, 41], [3, 5, 1]],
      ["Mul", [3, 5, 70], [3, 1, 70]],
      ["Mul", [1], [333]],
    ])(`does %s of ${dtype} %j and %j`, async (op, a, b) => {
      const body = between((left, right) => tfn.relu6(ops.one(op, [left, right])));
      const operands = [a, b].map((shape) =>
        shape.join() === "1" ? tfn.tensor([60], [1], dtype) : randomLevels(shape, dtype),
      );
      await expectOnLevels(body, ...operands);
    });

    test(`looks functions of one ${dtype} operand up in one table`, async () => {
      const swish = between((x) => tfn.mul(x, tfn.sigmoid(x)));
      const root = between((x) => tfn.sqrt(tfn.add(tfn.square(x), 0.5)));
      const { got, want, commands } = await runBothWays(
        (x) => root(swish(x)),
        randomLevels([7, 143], dtype),
      );
      expect(got).toEqual(want);
      expect(commands).toEqual(Array(dtype === "int8" ? 3 : 1).fill("LookUp"));
    });

    test(`pools ${dtype}`, async () => {
      const attrs = { ksize: [1, 3, 2, 1], strides: [1, 2, 1, 1], padding: "SAME" };
      const x = randomLevels([2, 7, 6, 75], dtype);
      await expectOnLevels((own) => ops.one("MaxPool", [between((y) => y)(own)], attrs), x);
      await expectOnLevels(
        between((own) => ops.one("AvgPool", [own], attrs)),
        x,
      );
      await expectOnLevels(
        between((own) => tfn.mean(own, [1, 2])),
        x,
      );
    });
  }

  test("quantises to the bit, ties and infinities included", async () => {
    const x = tfn.tensor([0.25, 0.75, -0.25, -0.75, 1e9, -1e30, Infinity, -Infinity, 3.1]);
    const { got, want, commands } = await runBothWays((x) => levels(x, "int8", grid(0.5, 3)), x);
    expect(got).toEqual(want);
    expect(commands).toContain("Quantize");
  });

  test("does not saturate on the largest products", async () => {
    const weights = tfn.fill([4096, 20], -128, "int8");
    const body = (x) => tfn.matMul(reals(x, grid(0.5, 0)), reals(weights, grid(2, 0)));
    const { got, commands } = await runBothWays(body, tfn.fill([7, 4096], 255, "uint8"));
    expect(new Set(got)).toEqual(new Set([-128 * 255 * 4096]));
    expect(commands).toEqual(["NarrowProduct"]);
  });
});
