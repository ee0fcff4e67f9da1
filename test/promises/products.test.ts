/** "What an op promises", for matrix products and what is fused with them. */
import * as tfn from "@tfn/core";
import { withBackend } from "@tfn/core/internal";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  BACKENDS,
  type BackendName,
  exactly,
  firstDifference,
  mapped,
  noise,
  operand,
  type Program,
  places,
  run,
  runs,
  WILD,
} from "./dense-support.ts";

const size = (most: number) =>
  fc.oneof(fc.integer({ min: 1, max: 14 }), fc.integer({ min: 15, max: most }), fc.constant(most));

const products = fc.record({
  m: size(128),
  k: size(600),
  n: size(256),
  flipsB: fc.boolean(),
  /** As after a ReLU, for the kernel that skips zeros. */
  zeros: fc.constantFrom(0, 0.45, 0.9),
  seed: fc.nat(),
});
type Drawn = typeof products extends fc.Arbitrary<infer T> ? T : never;
type Element = (row: number, column: number) => number;

function operandsOf({ m, k, n, flipsB, zeros, seed }: Drawn, left: Element, right: Element) {
  const isZero = (index: number) => Math.abs(noise(seed + 9, index)) < zeros;
  return [
    operand([m, k], (i) => (isZero(i) ? 0 : left(Math.floor(i / k), i % k))),
    flipsB
      ? operand([n, k], (i) => right(i % k, Math.floor(i / k)))
      : operand([k, n], (i) => right(Math.floor(i / n), i % n)),
  ];
}

const random =
  (seed: number): Element =>
  (row, column) =>
    noise(seed, row * 1024 + column);

const productOf =
  ({ flipsB }: Drawn): Program =>
  (a, b) =>
    tfn.matMul(a, b, false, flipsB);

test("a product's error is bounded term by term, however it is scaled", async () => {
  const spread = fc.constantFrom(0, 3, 7);
  await fc.assert(
    fc.property(
      places,
      products,
      fc.tuple(spread, spread, spread, spread),
      (place, drawn, spreads) => {
        const { seed, k } = drawn;
        const scale = (axis: number, index: number) =>
          10 ** (spreads[axis] * noise(seed + axis + 2, index) ** 9);
        const operands = operandsOf(
          drawn,
          (i, p) => random(seed)(i, p) * scale(0, i) * scale(1, p),
          // Some columns all but ignore a large feature.
          (p, j) =>
            (random(seed + 1)(p, j) * scale(2, j) * scale(3, p)) / (j % 3 ? 1 : scale(1, p)),
        );
        const program = productOf(drawn);
        const want = exactly(program, operands);
        const sizes = exactly(
          program,
          operands.map((x) => mapped(x, Math.abs)),
        );
        const isOff = (got: number, i: number) =>
          !(Math.abs(got - want[i]) <= k * 2 ** -24 * sizes[i]);
        expect(run(place, program, operands).findIndex(isOff)).toBe(-1);
      },
    ),
    runs(60),
  );
});

test("products of small whole numbers are exact", async () => {
  await fc.assert(
    fc.property(places, products, (place, drawn) => {
      const whole =
        (seed: number): Element =>
        (i, j) =>
          Math.round(150 * random(seed)(i, j));
      const operands = operandsOf(drawn, whole(drawn.seed), whole(drawn.seed + 1));
      const want = exactly(productOf(drawn), operands);
      expect(run(place, productOf(drawn), operands).findIndex((got, i) => got !== want[i])).toBe(
        -1,
      );
    }),
    runs(40),
  );
});

test("other rows and columns change no bit of an element", async () => {
  await fc.assert(
    fc.property(
      places,
      products,
      fc.constantFrom(...WILD),
      fc.boolean(),
      (place, drawn, wild, spoilsColumns) => {
        const { n, seed } = drawn;
        const isKept = (line: number) => noise(seed + 3, line) > 0.3;
        const [a, b] = operandsOf(drawn, random(seed), random(seed + 1));
        const spoiltA = mapped(a, (value, i) => (isKept(Math.floor(i / drawn.k)) ? value : wild));
        const [, spoiltB] = operandsOf(drawn, random(seed), (p, j) =>
          isKept(j) ? random(seed + 1)(p, j) : wild,
        );
        const want = run(place, productOf(drawn), [a, b]);
        const got = run(place, productOf(drawn), spoilsColumns ? [a, spoiltB] : [spoiltA, b]);
        expect(
          firstDifference(want, got, (i) => isKept(spoilsColumns ? i % n : Math.floor(i / n))),
        ).toBe(-1);
      },
    ),
    runs(100),
  );
});

test("a row's bits do not depend on the number of rows, or of threads", async () => {
  const route = "jit with fixed weights";
  await fc.assert(
    fc.property(places, products, (place, drawn) => {
      const [a, b] = operandsOf(drawn, random(drawn.seed), random(drawn.seed + 1));
      const program = productOf(drawn);
      const first = operand([1, drawn.k], (i) => a.values[i]);
      const [alone, together] = [first, a].map((x) => run({ ...place, route }, program, [x, b]));
      expect(firstDifference(alone, together)).toBe(-1);
      const [single, shared] = (["wasm", "wasm on three threads"] as const).map((backend) =>
        run({ ...place, backend }, program, [a, b]),
      );
      expect(firstDifference(single, shared)).toBe(-1);
    }),
    runs(60),
  );
});

const FACTORS = [0, -0, 3, -1 / 3, 1e-30, 1e30, 1e-38, 3e38, Infinity, Number.NaN];
const STEPS = {
  residual: (y: tfn.Tensor) => tfn.add(y, tfn.fill(y.shape, 1 / 3)),
  add: tfn.add,
  sub: tfn.sub,
  mul: tfn.mul,
  div: tfn.div,
  maximum: tfn.maximum,
};

test("a bias, a scale and a clamp give under jit the bits that they give eagerly", async () => {
  const steps = fc.uniqueArray(fc.constantFrom(...(Object.keys(STEPS) as (keyof typeof STEPS)[])), {
    minLength: 1,
  });
  const powers = fc.constantFrom(1e-20, 1, 1e20);
  await fc.assert(
    fc.property(places, products, steps, powers, ({ backend }, given, names, power) => {
      // Large enough that native's eager product is ours too.
      const drawn = { ...given, m: 70, k: 60, flipsB: false };
      const [a, b] = operandsOf(
        drawn,
        (i, p) => random(drawn.seed)(i, p) / power,
        (p, j) => random(drawn.seed + 1)(p, j) * power,
      );
      const columns = names.map((_, step) =>
        operand(
          [drawn.n],
          (j) => FACTORS[Math.floor(Math.abs(noise(drawn.seed + step, j)) * FACTORS.length)],
        ),
      );
      const program: Program = (x, w, ...numbers) =>
        names.reduce((y, name, step) => STEPS[name](y, numbers[step]), tfn.matMul(x, w));
      const [want, got] = (["eager", "jit with fixed weights"] as const).map((route) =>
        run({ backend, route }, program, [a, b, ...columns]),
      );
      // TensorFlow's maximum of two zeros may be either.
      expect(firstDifference(got, want, (i) => got[i] !== want[i])).toBe(-1);
    }),
    runs(100),
  );
});

describe.each(Object.keys(BACKENDS) as BackendName[])("on %s", (backend) => {
  const place = { backend, route: "jit with fixed weights" } as const;

  test("two huge features do not drown the columns that all but ignore them", () => {
    const isHuge = (feature: number) => feature === 3 || feature === 140;
    const x = operand([128, 256], (i) => noise(1, i) + (isHuge(i % 256) ? 1.7e6 : 0));
    const isIgnored = (i: number) => isHuge(Math.floor(i / 256)) && i % 8 === 0;
    const w = operand([256, 256], (i) => (isIgnored(i) ? 1e-7 : noise(2, i)));
    const product: Program = (a, b) => tfn.matMul(a, b);
    const want = exactly(product, [x, w]);
    const sizes = exactly(product, [mapped(x, Math.abs), mapped(w, Math.abs)]);
    const isOff = (got: number, i: number) =>
      !(Math.abs(got - want[i]) <= 256 * 2 ** -24 * sizes[i]);
    expect(run(place, product, [x, w]).findIndex(isOff)).toBe(-1);
  });

  test("a product divided by zero is infinite", () => {
    const [x, w] = [operand([2, 3], () => 1), operand([3, 4], (i) => (i < 4 ? -1 : 1))];
    const got = run(place, (a, b) => tfn.tanh(tfn.div(tfn.matMul(a, b), 0)), [x, w]);
    expect([...got]).toEqual(new Array(8).fill(1));
  });

  test("a query's attention reads neither other queries nor other examples", () => {
    const attend: Program = (q, k, v) =>
      tfn.matMul(tfn.softmax(tfn.mul(tfn.matMul(q, k, false, true), 0.125)), v);
    const [q, k, v] = [1, 2, 3].map((seed) => operand([3, 37, 24], (i) => noise(seed, i)));
    const inSecond = (i: number) => Math.floor(i / (37 * 24)) === 1;
    const isKept = (i: number) => inSecond(i) && Math.floor(i / 24) % 2 === 0;
    const want = run(place, attend, [q, k, v]);
    for (const wild of WILD) {
      const others = [k, v].map((x) => mapped(x, (value, i) => (inSecond(i) ? value : wild)));
      const got = run(place, attend, [
        mapped(q, (value, i) => (isKept(i) ? value : wild)),
        ...others,
      ]);
      expect(firstDifference(want, got, isKept)).toBe(-1);
    }
  });
});

test("native kernels flush denormals, and leave JavaScript's arithmetic alone", () => {
  const square = tfn.jit((x: tfn.Tensor) => tfn.mul(x, x));
  const [squares] = withBackend(BACKENDS.native, () =>
    tfn.tidy(() => [square(tfn.fill([1 << 18], 1e-20)).dataSync() as Float32Array]),
  );
  expect(squares.every((value) => value === 0)).toBe(true);
  expect(Math.fround(1e-40 + squares[0])).toBeGreaterThan(0);
});
