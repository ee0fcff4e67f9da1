/** Wrong results that users of similar libraries have reported. */
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { withBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, near, onEachBackend, valuesOf } from "../api/backends.ts";
import { scratchFolder } from "../support/scratch.ts";

const int32 = (values) => tfn.tensor(values, null, "int32");

function pngChunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const chunk = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(body), chunk.length - 4);
  return chunk;
}

const BINARY_OPS =
  `AddV2 Sub Mul MulNoNan RealDiv DivNoNan FloorDiv FloorMod Mod TruncateDiv TruncateMod
  Pow Maximum Minimum SquaredDifference Atan2 Xdivy Xlogy Xlog1py NextAfter Igamma Igammac Zeta Polygamma
  Equal NotEqual Less LessEqual Greater GreaterEqual`.split(/\s+/);
const SPECIAL = [NaN, Infinity, -Infinity, 0, -0, 1, -1];

onEachBackend(() => {
  test.each(BINARY_OPS)("%s agrees with libtensorflow on each pair of special values", (op) => {
    const cross = () =>
      valuesOf(tfn.tidy(() => tfn.executeOp(op, [SPECIAL.map((x) => [x]), SPECIAL])[0]));
    const expected = withBackend(createNativeBackend({ engine: "libtensorflow" }), cross);
    // Adding zero drops a zero's sign, which in TensorFlow depends on the lane.
    const unsigned = (rows) => rows.flat().map((value) => value + 0);
    expect(unsigned(cross())).toEqual(near(unsigned(expected), 5));
  });
}, ["wasm"]);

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

  test("training with momentum, and saving the optimizer, leave no tensor behind", async () => {
    using weights = tfn.variable([1, 2]);
    using optimizer = tfn.train.sgd({ learningRate: 0.1, momentum: 0.9 });
    const step = () => optimizer.minimize(() => tfn.sum(weights), [weights]).dispose();
    step();
    const { tensors } = tfn.memory();
    step();
    await tfn.saveCheckpoint({ variables: [weights], optimizer }, join(scratchFolder(), "state"));
    expect(tfn.memory().tensors).toBe(tensors);
    expect(weights.dataSync()[0]).toBeCloseTo(1 - 0.1 - 0.19);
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
