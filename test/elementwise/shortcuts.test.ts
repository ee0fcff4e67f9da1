/** The kernels' quick ways for common shapes, against plain loops, on two threads. */
import * as tfn from "@tfn/core";
import { fromHost, halfBits, setBackend, widenHalves } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { beforeAll, describe, expect, test } from "vitest";

const BACKENDS = {
  relaxed: () => createWasmBackend({ threads: 2 }),
  simd: () => createWasmBackend({ threads: 2, simd: "simd" }),
  native: () => createNativeBackend({ threads: 2 }),
};

const noise = (size, seed = 1) =>
  Float32Array.from({ length: size }, (_, i) => 4 * Math.sin(i * i * 0.37 + seed));
const valuesOf = (body) => tfn.tidy(() => body().dataSync());
const firstDifference = (got, wanted) =>
  got.length === wanted.length ? got.findIndex((x, i) => !Object.is(x, wanted[i])) : "length";

describe.each(Object.keys(BACKENDS))("%s", (name) => {
  beforeAll(async () => setBackend(await BACKENDS[name]()));

  test("every float16 widens exactly, and floats round to the nearest, ties to even", () => {
    const data = Uint16Array.from({ length: 1 << 16 }, (_, bits) => bits);
    const wide = widenHalves("float16", data);
    const cast = tfn.jit((x, dtype) => tfn.cast(x, dtype));
    const halves = () => fromHost({ dtype: "float16", shape: [data.length], data });
    expect(
      firstDifference(
        valuesOf(() => cast(halves(), "float32")),
        wide,
      ),
    ).toBe(-1);
    for (const share of [0, 0.499, 0.5, 0.501]) {
      const between = wide.map(
        (x, i) => x + share * ((i & 0x7fff) === 0x7bff ? x / 2047 : wide[i + 1] - x) || x,
      );
      const wanted = widenHalves(
        "float16",
        Uint16Array.from(between, (x) => halfBits("float16", x)),
      );
      expect(
        firstDifference(
          valuesOf(() => cast(tfn.tensor(between), "float16")),
          wanted,
        ),
      ).toBe(-1);
    }
  });

  test.each([
    [301, 197],
    [37, 2051],
    [3, 70001],
  ])("ragged rows spill over no result: %i by %i", (rows, columns) => {
    const [x, column] = [noise(rows * columns), noise(rows, 2)];
    const got = valuesOf(() =>
      tfn.mul(tfn.tensor(x, [rows, columns]), tfn.tensor(column, [rows, 1])),
    );
    expect(
      firstDifference(
        got,
        x.map((value, i) => value * column[Math.floor(i / columns)]),
      ),
    ).toBe(-1);
  });

  test("paired steps round as the ops do one by one", () => {
    const { add, sub, mul, div, sqrt, square, abs } = tfn;
    const update = (w, g, m, v) => {
      const first = add(m, mul(sub(g, m), 0.1));
      const second = add(v, mul(sub(square(g), v), 0.001));
      const step = sub(w, div(mul(mul(first, 0.3), g), add(sqrt(abs(second)), 1e-7)));
      return sub(mul(sub(step, mul(g, m)), v), mul(add(w, m), mul(square(v), 3)));
    };
    const inputs = () => [1, 2, 3, 4].map((seed) => tfn.tensor(noise(10007, seed)));
    expect(
      firstDifference(
        valuesOf(() => tfn.jit(update)(...inputs())),
        valuesOf(() => update(...inputs())),
      ),
    ).toBe(-1);
  });

  test.each([2, 3, 4, 10])("rows of %i are reduced and reversed", (length) => {
    const rows = Array.from({ length: 2003 }, (_, row) => [...noise(length, row).map(Math.round)]);
    const of = (op) => [...valuesOf(() => op(tfn.tensor(rows), 1))].map((x) => Number(x) + 0);
    const each = (fold) => rows.flatMap(fold).map((x) => x + 0);
    expect(of(tfn.sum)).toEqual(each((row) => row.reduce((a, b) => a + b)));
    expect(of(tfn.max)).toEqual(each((row) => Math.max(...row)));
    expect(of(tfn.argMin)).toEqual(each((row) => row.indexOf(Math.min(...row))));
    expect(of(tfn.reverse)).toEqual(each((row) => row.toReversed()));
  });

  test("a 3 by 3 max pool is a pool down and then one across", () => {
    const image = () => tfn.tensor(noise(2 * 19 * 23 * 32), [2, 19, 23, 32]);
    for (const stride of [1, 2]) {
      const down = () => tfn.maxPool(image(), [3, 1], [stride, 1], "same");
      const wanted = valuesOf(() => tfn.maxPool(down(), [1, 3], [1, stride], "same"));
      expect(
        firstDifference(
          valuesOf(() => tfn.maxPool(image(), 3, stride, "same")),
          wanted,
        ),
      ).toBe(-1);
    }
  });

  test.each([
    [6, 8, 3],
    [7, 9, 8],
    [4, 5, 21],
  ])(
    "a 2 by 2 max pool's gradient goes to the first largest: %i, %i, %i",
    (height, width, channels) => {
      const shape = [3, height, width, channels];
      const x = noise(3 * height * width * channels).map(Math.round);
      const dy = noise(3 * (height >> 1) * (width >> 1) * channels, 2);
      const wanted = new Float32Array(x.length);
      let next = 0;
      for (let at = 0; at < x.length; at++) {
        const [row, column] = [
          Math.floor(at / channels / width) % height,
          Math.floor(at / channels) % width,
        ];
        if (row % 2 || column % 2 || row === height - 1 || column === width - 1) continue;
        const box = [0, 1, width, width + 1].map((pixel) => at + pixel * channels);
        wanted[box.reduce((best, place) => (x[place] > x[best] ? place : best))] = dy[next++];
      }
      const gradient = tfn.jit(
        tfn.grad((input) => {
          const pooled = tfn.maxPool(input, 2, 2, "valid");
          return tfn.sum(tfn.mul(pooled, tfn.tensor(dy, pooled.shape)));
        }),
      );
      expect(
        firstDifference(
          valuesOf(() => gradient(tfn.tensor(x, shape))),
          wanted,
        ),
      ).toBe(-1);
    },
  );

  test("softmax keeps its digits far below the largest logit, and gives 0 beyond", () => {
    const logits = Float32Array.from({ length: 4096 }, (_, i) => -i / 40);
    const total = logits.reduce((sum, x) => sum + Math.exp(x), 0);
    valuesOf(() => tfn.softmax(tfn.tensor(logits))).forEach((got, i) => {
      const wanted = Math.exp(logits[i]) / total;
      if (logits[i] > -80) expect(Math.abs(got / wanted - 1)).toBeLessThan(5e-6);
      if (logits[i] < -88) expect(got).toBe(0);
    });
  });
});
