/** Products that save multiplications must be as accurate as those that do not, element by element. */
import * as tfn from "@tfn/core";
import { withBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { describe, expect, test } from "vitest";

const backends = {
  wasm: await createWasmBackend({ threads: 2 }),
  native: createNativeBackend({ engine: "auto" }),
};

type Element = (row: number, column: number) => number;

const noise: Element = (row, column) => Math.sin((row * 131 + column) ** 2 + row);
const whole = (row: number, column: number, most: number) =>
  Math.ceil((most * (noise(row, column) + 1)) / 2);
const [M, K, N] = [101, 296, 288];
const HALF = K / 2;

const matrix = (rows: number, columns: number, element: Element) =>
  Float32Array.from({ length: rows * columns }, (_, i) =>
    element(Math.floor(i / columns), i % columns),
  );

/** A name, the two operands, and the error allowed as a share of the sum of the terms' sizes. */
const PRODUCTS: [string, Element, Element, number?][] = [
  ["noise", noise, noise],
  ["positive numbers", (i, k) => 100 + noise(i, k), (k, j) => 3 + noise(k, j)],
  ["rows of any size", (i, k) => noise(i, k) * 10 ** ((i % 9) * 5 - 25), noise],
  ["columns of any size", noise, (k, j) => noise(k, j) * 10 ** ((j % 9) * 5 - 30)],
  ["empty rows and columns", (i, k) => (i % 7) * noise(i, k), (k, j) => (j % 5) * noise(k, j)],
  [
    "a large feature with small weights",
    (i, k) => noise(i, k) * (k === 3 ? 1e7 : 1),
    (k, j) => noise(k, j) * (k === 3 ? 1e-7 : 1),
  ],
  [
    "a loud and a quiet band",
    (i, k) => noise(i, k) * (k % HALF < 70 ? 1e6 : 1),
    (k, j) => (Math.abs(k - j) < 9 ? noise(k, j) : 0),
  ],
  [
    "a timestamp that one column ignores",
    (i, k) => (k === 7 ? 1.7e9 + i : noise(i, k)),
    (k, j) => (k === 7 && j === 5 ? 0 : noise(k + 1, j)),
  ],
  [
    "huge features that some columns ignore",
    (i, k) => (k > 260 ? -1e9 : noise(i, k)),
    (k, j) => (k > 260 && j < 100 ? 0 : noise(k + 1, j)),
  ],
  ["counts and signs", (i, k) => whole(i, k, 9999), (k, j) => (noise(k, j) > 0 ? 1 : -1), 0],
  ["a mask and counts", (i, k) => Number(noise(i, k) > 0.9), (k, j) => whole(k, j, 19999), 0],
  ["counts and eighths", (i, k) => whole(i, k, 4095), (k, j) => whole(k, j, 8) / 8, 0],
  ["rows that select", (i, k) => Number(k === (i * 7) % K), noise, 0],
  ["an infinity", (i, k) => (i === 40 && k === 5 ? Infinity : noise(i, k)), noise],
  ["a NaN", (i, k) => (i === 9 && k === HALF ? NaN : noise(i, k)), noise],
  ["mostly zeros", (i, k) => Math.max(noise(i, k) - 0.5, 0), (k, j) => (k ? noise(k, j) : 0)],
  [
    "zeros and an infinite weight",
    (i, k) => Math.max(noise(i, k) - 0.5, 0),
    (k, j) => (k === 200 && j === 70 ? Infinity : noise(k, j)),
  ],
];

describe.each(Object.entries(backends))("on %s", (_, backend) => {
  const run = (body: () => tfn.Tensor) =>
    withBackend(backend, () => tfn.tidy(body).dataSync() as Float32Array);

  test.each(PRODUCTS.map(([name, left, right, share = 1e-6]) => ({ name, left, right, share })))(
    "a product of $name is accurate",
    ({ left, right, share }) => {
      const [a, b] = [matrix(M, K, left), matrix(K, N, right)];
      const got = run(() => {
        const weights = tfn.tensor(b, [K, N]);
        return tfn.jit((x: tfn.Tensor) => tfn.matMul(x, weights))(tfn.tensor(a, [M, K]));
      });
      const wrong = got.findIndex((value, index) => {
        const [row, column] = [Math.floor(index / N), index % N];
        let [sum, size] = [0, 0];
        for (let k = 0; k < K; k++) {
          const term = a[row * K + k] * b[k * N + column];
          sum += term;
          size += Math.abs(term);
        }
        if (!Number.isFinite(sum)) return !Object.is(value, sum);
        return !(Math.abs(value - sum) <= share * size + 1e-36);
      });
      expect(wrong).toBe(-1);
    },
  );

  test("a deep stack of 3x3 convolutions is close to the same in float64", () => {
    const stack = (dtype: tfn.DType) => {
      const tensor = (shape: number[], scale: number) =>
        tfn.cast(
          tfn.tensor(
            matrix(shape[0] * shape[1], shape[2] * shape[3], (i, j) => scale * noise(i, j)),
            shape,
          ),
          dtype,
        );
      const filter = tensor([3, 3, 32, 32], 1 / 100);
      const layers = (x: tfn.Tensor) => {
        for (let layer = 0; layer < 36; layer++) x = tfn.add(x, tfn.conv2d(x, filter, 1, "same"));
        return x;
      };
      return tfn.jit(layers)(tensor([1, 11, 16, 32], 1));
    };
    const [got, want] = [run(() => stack("float32")), run(() => stack("float64"))];
    const largest = Math.max(...want.map(Math.abs));
    expect(Math.max(...want.map((value, i) => Math.abs(value - got[i])))).toBeLessThan(
      2e-6 * largest,
    );
  });
});

test("native kernels flush denormals, and leave JavaScript's arithmetic alone", () => {
  const square = tfn.jit((x: tfn.Tensor) => tfn.mul(x, x));
  const [squares] = withBackend(backends.native, () =>
    tfn.tidy(() => [square(tfn.fill([1 << 18], 1e-20)).dataSync() as Float32Array]),
  );
  expect(squares.every((value) => value === 0)).toBe(true);
  expect(Math.fround(1e-40 + squares[0])).toBeGreaterThan(0);
});
