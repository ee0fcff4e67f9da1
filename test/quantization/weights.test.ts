/** Narrow weights with float32 activations, which are either left alone or quantised as they come. */
import * as tfn from "@tfn/core";
import { liveConstants } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { onEachKindOfKernel } from "./backends.ts";
import { errorOf, ops, randomLevels, reals, runBothWays, scalesFor, uniform } from "./support.ts";

const FORMATS = {
  float16: (shape) => [tfn.cast(uniform(shape), "float16"), undefined],
  int8: (shape) => [randomLevels(shape, "int8"), { scales: scalesFor(shape.at(-1), 0.01) }],
  uint8: (shape) => [randomLevels(shape, "uint8"), { scales: [0.01], offsets: [-1.234] }],
  int16: (shape) => [randomLevels(shape, "int16"), { scales: [1e-4], zeroPoints: [77] }],
  uint16: (shape) => [
    randomLevels(shape, "uint16"),
    { scales: [1e-4], zeroPoints: scalesFor(shape.at(-1), 16000) },
  ],
};

function weightsOf(format, shape, quantizesActivations = false) {
  const [stored, form] = FORMATS[format](shape);
  return () => reals(stored, form && { ...form, quantizesActivations });
}

const conv = (x, filter, stride = 1) =>
  ops.one("Conv2D", [x, filter], { strides: [1, stride, stride, 1], padding: "SAME" });

/** The bytes that plans keep for `body`. */
function heldBytes(body, x): number {
  const before = liveConstants.bytes;
  using compiled = tfn.jit(body);
  tfn.dispose(compiled(x));
  return liveConstants.bytes - before;
}

onEachKindOfKernel(() => {
  for (const format of Object.keys(FORMATS)) {
    const bytes = format.endsWith("16") ? 2 : 1;

    test(`multiplies by ${format} weights in float32, and keeps them narrow`, async () => {
      const weights = weightsOf(format, [301, 170]);
      const bias = uniform([170]);
      const body = (x) => tfn.relu(tfn.add(tfn.matMul(x, weights()), bias));
      for (const rows of [1, 3, 5, 71]) {
        const { got, want, commands } = await runBothWays(body, uniform([rows, 301]));
        expect(errorOf(got, want)).toBeLessThan(2e-6);
        expect(commands).toEqual(["NarrowProduct"]);
      }
      expect(heldBytes(body, uniform([1, 301]))).toBeLessThan(301 * 170 * bytes * 1.2);
    });

    test(`gathers from a table of ${format}, and keeps it narrow`, async () => {
      const table = weightsOf(format, [45, 900]);
      const ids = tfn.tensor([44, 0, 7, 7], [2, 2], "int32");
      const rows = (own) => tfn.gather(tfn.transpose(table()), own);
      for (const body of [rows, (own) => tfn.gather(table(), own)]) {
        const { got, want } = await runBothWays(body, ids);
        expect(got).toEqual(want);
        expect(heldBytes(body, ids)).toBeLessThan(45 * 900 * bytes * 1.2);
      }
    });
  }

  test("widens every half exactly", async () => {
    const bits = Uint16Array.from({ length: 65536 }, (_, index) => index);
    const table = ops.one("Bitcast", [tfn.tensor(bits, [2, 32768], "uint16")], { type: "float16" });
    const body = (ids) => tfn.gather(reals(table), ids);
    const { got, want } = await runBothWays(body, tfn.tensor([0, 1], [2], "int32"));
    expect(got.findIndex((number, at) => !Object.is(number, want[at]))).toBe(-1);
  });

  test("convolves by a large float16 filter", async () => {
    const filter = weightsOf("float16", [3, 3, 341, 342]);
    const { got, want, commands } = await runBothWays(
      (x) => conv(x, filter()),
      uniform([1, 3, 4, 341]),
    );
    expect(errorOf(got, want)).toBeLessThan(4e-6);
    expect(commands.at(-1)).toBe("NarrowProduct");
  });

  test("follows the channels through slices, reshapes and transposes", async () => {
    const weights = weightsOf("int8", [130, 384]);
    const bodies = [
      (x) => tfn.matMul(x, tfn.split(weights(), 3, 1)[1]),
      (x) => tfn.matMul(x, tfn.reverse(weights(), [1])),
      (x) => tfn.einsum("ab,bcd->cad", x, tfn.reshape(weights(), [130, 4, 96])),
      (x) => tfn.einsum("ab,cb->ac", x, tfn.transpose(weights())),
    ];
    for (const body of bodies) {
      const { got, want, commands } = await runBothWays(body, uniform([6, 130]));
      expect(errorOf(got, want)).toBeLessThan(2e-6);
      expect(commands).toEqual(["NarrowProduct"]);
    }
    // Here the scale changes along the sum.
    const across = (x) => tfn.matMul(x, tfn.transpose(weights()));
    const { got, want } = await runBothWays(across, uniform([6, 384]));
    expect(errorOf(got, want)).toBeLessThan(2e-6);
  });

  const DYNAMIC = {
    row: { x: [9, 131], weights: [131, 70], apply: tfn.matMul },
    pixel: { x: [3, 5, 4, 67], weights: [1, 1, 67, 70], apply: (x, w) => conv(x, w, 2) },
    image: { x: [3, 6, 5, 21], weights: [3, 3, 21, 37], apply: conv },
    "large image": { x: [2, 41, 40, 21], weights: [3, 3, 21, 22], apply: conv },
  };

  for (const [name, { x: shape, weights: weightShape, apply }] of Object.entries(DYNAMIC)) {
    test.each(["int8", "uint8"])(`quantises each ${name} alone, for %s weights`, async (format) => {
      const weights = weightsOf(format, weightShape, true);
      const body = (x) => tfn.leakyRelu(apply(x, weights()));
      const x = uniform(shape, -0.4, 1);
      const { got, want, commands } = await runBothWays(body, x);
      expect(commands[0]).toBe("QuantizeRows");
      expect(errorOf(got, want)).toBeLessThan(0.01);

      const first = got.length / shape[0];
      for (const odd of [1e30, -Infinity, Infinity, Number.NaN]) {
        const data = Float32Array.from(x.dataSync());
        data[0] = odd;
        const spoilt = await runBothWays(body, tfn.tensor(data, shape));
        expect(spoilt.got.slice(first).every((y, at) => y === got[first + at])).toBe(true);
        expect(Number.isFinite(spoilt.got[0])).toBe(Number.isFinite(odd));
      }
    });
  }

  test("quantises rows of zeros, and tiny and huge ones", async () => {
    const weights = weightsOf("int8", [100, 50], true);
    const sizes = [0, 1e-30, 1e30, -1];
    const x = tfn.mul(uniform([4, 100], 0, 1), tfn.tensor(sizes, [4, 1]));
    const { got, want } = await runBothWays((own) => tfn.matMul(own, weights()), x);
    const row = (all, index) => all.slice(50 * index, 50 * (index + 1));
    expect(row(got, 0).map(Math.abs)).toEqual(Array(50).fill(0));
    for (const index of [1, 2, 3])
      expect(errorOf(row(got, index), row(want, index))).toBeLessThan(0.01);
  });
});
