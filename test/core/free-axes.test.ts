import * as tfn from "@tfn/core";
import { expect, test } from "vitest";
import { near, onEachBackend, valuesOf } from "../api/backends.ts";

const { jit, sizes, tidy } = tfn;

const ramp = (...shape) =>
  tidy(() =>
    tfn.reshape(
      tfn.sin(
        tfn.range(
          0,
          shape.reduce((a, b) => a * b),
        ),
      ),
      shape,
    ),
  );

const SHAPES = [
  [2, 5],
  [3, 7],
  [5, 5],
  [4, 12],
  [2, 3],
  [3, 7],
];

/** Holds a compiled function to its eager results at each shape, and gives its number of traces. */
function tracesOf(fn, shapes = SHAPES, argumentsFor = (shape) => [ramp(...shape)]) {
  using compiled = jit(fn, { freeAxes: "all" });
  for (const shape of shapes) {
    tidy(() => {
      const args = argumentsFor(shape);
      expect(valuesOf(compiled(...args)), `${shape}`).toEqual(near(valuesOf(fn(...args))));
    });
  }
  return compiled.traceCount;
}

const TABLE = Array.from({ length: 16 }, (_, at) => at / 2);

onEachBackend(() => {
  test("a function that reads no size runs once", () => {
    let calls = 0;
    using f = jit(
      (x) => {
        calls++;
        return tfn.mean(tfn.softmax(x), 0);
      },
      { freeAxes: [0, 1] },
    );
    for (const shape of SHAPES) expect(tidy(() => f(ramp(...shape)).shape)).toEqual([shape[1]]);
    expect([calls, f.traceCount]).toEqual([1, 1]);
  });

  test.each(
    Object.entries({
      slice: (x) => tfn.add(x, tfn.slice(TABLE, 0, x.shape[1])),
      subscript: (x) => tfn.add(x, tfn.slice(TABLE, `:${x.shape[1]}`)),
      range: (x) => tfn.mul(x, tfn.range(0, x.shape[1])),
      operand: (x) => tfn.div(x, tfn.sqrt(x.shape[1])),
      "a rule that reads fractions": (x) => {
        const images = tfn.reshape(x, [1, ...x.shape, 1]);
        const resized = tfn.image.resize(images, [4, x.shape[1]], { antialias: true });
        return tfn.reshape(resized, [4, resized.shape[2]]);
      },
      count: (x) => tfn.div(tfn.sum(x), x.size),
      eye: (x) => tfn.matMul(x, tfn.eye(x.shape[1])),
      arithmetic: (x) => {
        const [batch, length] = x.shape;
        const half = tfn.slice(x, [0, 0], [-1, sizes.floorDiv(sizes.add(length, 1), 2)]);
        return [half, tfn.reshape(x, [sizes.mul(batch, length)])];
      },
      "a check that passes": (x) => {
        if (x.shape[1] > 100) throw new Error("too long");
        return tfn.neg(x);
      },
      gradient: tfn.grad((x) =>
        tfn.mean(tfn.square(tfn.slice(x, [0, 1], [-1, sizes.sub(x.shape[1], 1)]))),
      ),
    }),
  )("a free size serves in %s", (_, fn) => {
    expect(tracesOf(fn)).toBe(1);
  });

  const byLength = new Map([[7, 10]]);
  test.each(
    Object.entries({
      "===": (x) => tfn.mul(x, x.shape[1] === 7 ? 2 : 3),
      "=== at the first size": (x) => tfn.mul(x, x.shape[1] === 5 ? 2 : 3),
      "=== between axes": (x) => tfn.mul(x, x.shape[0] === x.shape[1] ? 2 : 3),
      "a Map's key": (x) => tfn.add(x, byLength.get(x.shape[1]) ?? 0),
      includes: (x) => (x.shape.includes(12) ? x : tfn.neg(x)),
      typeof: (x) => tfn.add(x, typeof x.shape[0] === "number" ? 1 : 2),
      isInteger: (x) => tfn.add(x, Number(Number.isInteger(x.size))),
      "new Array": (x) => tfn.tensor(new Array(x.shape[1]).fill(1)),
      arithmetic: (x) => tfn.div(tfn.slice(x, [0, x.shape[1] - 1]), Math.sqrt(x.shape[0])),
      "a branch": (x) => (x.shape[1] > 6 ? tfn.exp(x) : tfn.abs(x)),
      "a loop": (x) => tfn.addN(tfn.unstack(x, 1)),
      "a result": (x) => ({ x: tfn.neg(x), shape: [...x.shape], isOdd: x.shape[0] % 2 }),
      "a caught error": (x) => {
        try {
          return tfn.reshape(x, [-1, 2]);
        } catch {
          return tfn.neg(x);
        }
      },
      "a branch of cond": (x) =>
        tfn.cond(
          tfn.greater(tfn.sum(x), -99),
          () => tfn.mul(x, x.shape[1] === 7 ? 2 : 3),
          () => x,
        ),
      "a custom gradient": tfn.grad((x) =>
        tfn.sum(
          tfn.customGrad((y) => ({
            value: y,
            gradFunc: (dy) => tfn.mul(dy, dy.shape[1] === 7 ? 2 : 3),
          }))(x),
        ),
      ),
    }),
  )("JavaScript keeps its meaning in %s", (_, fn) => {
    tracesOf(fn);
  });

  test("an assignment that depends on a size happens at that size alone", () => {
    using last = tfn.variable(0);
    using f = jit(
      (x) => {
        const total = tfn.sum(tfn.onesLike(x));
        if (x.shape[1] === 7) last.assign(total);
      },
      { freeAxes: "all" },
    );
    for (const shape of SHAPES.slice(0, 4)) tidy(() => f(ramp(...shape)));
    expect(last.arraySync()).toBe(21);
  });

  test("a function that compares its inputs' sizes is soon traced for all sizes", () => {
    const fn = (a, b) => {
      if (a.shape[1] !== b.shape[1]) throw new Error("unequal");
      return tfn.add(a, b);
    };
    const shapes = [3, 4, 5, 6, 7, 8].map((length) => [2, length]);
    expect(tracesOf(fn, shapes, (shape) => [ramp(...shape), ramp(...shape)])).toBe(3);
  });

  test("sizes of 0 and 1 broadcast as ever", () => {
    const shapes = [3, 1, 4, 1].map((rows) => [rows, 4]);
    const fn = tfn.grad((x) => tfn.sum(tfn.mul(x, tfn.ones([1, 1, 4]))));
    expect(tracesOf(fn, [...shapes, [0, 4]])).toBe(3);
  });

  test("a size that does not fit gets the usual error", () => {
    using f = jit((x) => tfn.add(x, tfn.slice(TABLE, 0, x.shape[1])), { freeAxes: [1] });
    tidy(() => {
      f(ramp(2, 4));
      expect(() => f(ramp(2, 17))).toThrow(/Slice.*17/);
      expect(f(ramp(2, 16)).shape).toEqual([2, 16]);
    });
  });

  test("freeAxes mirrors the arguments", () => {
    const signatures = [];
    using f = jit((a, _b, _c) => tfn.neg(a), {
      freeAxes: [[-1], null, { cache: [0] }],
      onTrace: (signature) => signatures.push(signature),
    });
    tidy(() => {
      const x = ramp(2, 3);
      f(x, x, { cache: [x, x], other: x });
      expect(() => f(x, x, { cash: x })).toThrow(/no key of freeAxes "cache"/);
      expect(() => f(x, x, x)).toThrow(/no object/);
    });
    expect(signatures).toEqual([
      '(float32[2, ?], float32[2, 3], {"cache": (float32[?, 3], float32[?, 3]),"other": float32[2, 3]})',
    ]);
    for (const freeAxes of [1, true, "any", [0.5], [[0], 1]])
      expect(() => jit((x) => x, { freeAxes } as never)).toThrow(/freeAxes takes/);
  });

  test("tfn.sizes is arithmetic on whole numbers", () => {
    const { add, sub, mul, floorDiv, mod, min, max } = sizes;
    const results = [add, sub, mul, floorDiv, mod, min, max].map((each) => each(-7, 2));
    expect(results).toEqual([-5, -9, -14, -4, 1, -7, 2]);
    expect(() => mul(2, 0.5)).toThrow(/whole numbers, but got 0.5/);
    expect(() => mod(2, 0)).toThrow(/divide by 0/);
  });
}, ["native", "wasm"]);
