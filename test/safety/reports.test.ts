/** Wrong results that users of similar libraries have reported. */
import { crc32, deflateSync } from "node:zlib";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, onEachBackend, valuesOf } from "../api/backends.ts";

const int32 = (values) => tfn.tensor(values, null, "int32");

function pngChunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const chunk = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(body), chunk.length - 4);
  return chunk;
}

onEachBackend(() => {
  /** The values that `body` gives, which must be the same eagerly and compiled. */
  function run(body, makeInputs) {
    return tfn.tidy(() => {
      using compiled = tfn.jit(body);
      const inputs = makeInputs();
      const values = valuesOf(body(...inputs));
      expect(valuesOf(compiled(...inputs))).toEqual(values);
      return values;
    });
  }

  test("SAME padding with a stride larger than the image", () => {
    const conv = (input, filter) =>
      tfn.raw.Conv2D({ input, filter, strides: [1, 5, 2, 1], padding: "SAME" });
    const sixes = [6, 6, 6];
    expect(run(conv, () => [tfn.ones([1, 3, 3, 3]), tfn.ones([2, 1, 3, 3])])).toEqual([
      [[sixes, sixes]],
    ]);
  });

  test("NaN in pow and maximum", () => {
    const pair = () => [tfn.tensor([1, NaN]), tfn.tensor([NaN, 0])];
    expect(run(tfn.pow, pair)).toEqual([1, 1]);
    expect(run(tfn.maximum, pair)).toEqual([NaN, NaN]);
  });

  test("a mean of large values is within an ulp", () => {
    const values = [1e9, 9e8, 3e8, 431331904, 5e8, 5e8];
    const exact = values.reduce((sum, value) => sum + value) / 6;
    const mean = valuesOf(tfn.tidy(() => tfn.mean(tfn.tensor(values))));
    expect(Math.abs(mean - exact)).toBeLessThanOrEqual(64);
  });

  test("integers are never read as floats, wrap around, and keep their sign", () => {
    expect(run(tfn.abs, () => [int32([-3, 16777217])])).toEqual([3, 16777217]);
    expect(run(tfn.square, () => [int32(2147483647)])).toBe(1);
    const widen = (x) => tfn.cast(x, "int64");
    expect(run(widen, () => [int32([-1, 5])])).toEqual([-1, 5]);
  });

  test("float64 keeps its low bits", () => {
    const excess = (x) => tfn.sub(x, 1);
    expect(run(excess, () => [tfn.tensor(1 + 1e-10, null, "float64")])).toBeCloseTo(1e-10, 15);
  });

  test("an index out of range is an error", () => {
    const gather = (indices) => tfn.raw.GatherNd({ params: [1, 2, 3], indices });
    using compiled = tfn.jit(gather);
    using indices = int32([[5]]);
    for (const call of [gather, compiled]) {
      expect(() => call(indices)).toThrow(failure("INVALID_ARGUMENT", /\b5\b/));
    }
  });

  test("a product uses the weights that were assigned last", () => {
    using weights = tfn.variable([[1], [2]]);
    const product = () => tfn.matMul([[3, 4]], weights);
    using packed = tfn.jit(product, { constantWeights: true });
    expect(valuesOf([product(), packed()])).toEqual([[[11]], [[11]]]);
    weights.assign([[2], [0]]);
    expect(valuesOf([product(), packed()])).toEqual([[[6]], [[6]]]);
  });

  test("a PNG's gamma and colour profile change no pixel, and alpha is not multiplied in", async () => {
    const HEADER_END = 33;
    const pixels = [[[200, 100, 50, 10]], [[1, 128, 255, 0]]];
    using image = tfn.tensor(pixels, null, "uint8");
    const plain = await tfn.encodePng(image);
    const tagged = Buffer.concat([
      plain.subarray(0, HEADER_END),
      pngChunk("gAMA", Buffer.from([0, 1, 0x86, 0xa0])),
      pngChunk("iCCP", Buffer.concat([Buffer.from("wide\0\0"), deflateSync(Buffer.alloc(132))])),
      plain.subarray(HEADER_END),
    ]);
    expect(valuesOf(await tfn.decodeImage(tagged))).toEqual(pixels);
  });
});
