import { profileKernels } from "@tfn/compiler";
import * as tfn from "@tfn/core";
import { fromHost, op, setBackend } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { beforeAll, expect, test } from "vitest";
import { cases } from "../conformance/cases/elementwise-fusions.ts";
import { materialize } from "../conformance/inputs.ts";

beforeAll(async () => setBackend(await createWasmBackend({ threads: 2 })));

test.each(cases)(
  "$name compiles to $kernels",
  async ({ inputs, constants = [], program, kernels }) => {
    const tensorsOf = (list) =>
      list.map((input, seed) => fromHost(materialize(input, "float32", seed)));
    const [args, weights] = [tensorsOf(inputs), tensorsOf(constants)];
    const compiled = tfn.jit((...given) => program(tfn, ...given, ...weights));
    compiled(...args);
    const events = await profileKernels(() => compiled(...args));
    expect(events.map((event) => event.op)).toEqual(kernels);
  },
);

test.each([
  [[1 << 22], [0]],
  [[1 << 20, 3], [0]],
  [
    [1 << 10, 5, 1 << 10],
    [0, 2],
  ],
])("the mean of %j over %j loses no digits", (shape, axes) => {
  const means = op("Mean", [op("Fill", [shape, 0.1]), axes]).host();
  for (const mean of means) expect(Math.abs(mean / Math.fround(0.1) - 1)).toBeLessThan(1e-6);
});

const FUNCTIONS = {
  Exp: Math.exp,
  Expm1: Math.expm1,
  Log: Math.log,
  Log1p: Math.log1p,
  Sin: Math.sin,
  Cos: Math.cos,
  Tan: Math.tan,
  Asin: Math.asin,
  Acos: Math.acos,
  Atan: Math.atan,
  Sinh: Math.sinh,
  Cosh: Math.cosh,
  Tanh: Math.tanh,
  Asinh: Math.asinh,
  Acosh: Math.acosh,
  Atanh: Math.atanh,
};

/** Normal floats of every size and both signs, spread evenly over the bit patterns. */
const SWEEP = new Float32Array(
  Uint32Array.from({ length: 1 << 16 }, (_, i) => i * 65537).buffer,
).filter((x) => Math.abs(x) >= 2 ** -126);

function worstUlps(got, wanted) {
  let worst = 0;
  wanted.forEach((exact, i) => {
    const size = Math.abs(exact);
    if (Object.is(got[i], Math.fround(exact)) || (size < 2 ** -125 && Math.abs(got[i]) < 2 ** -125))
      return;
    worst = Math.max(worst, Math.abs(got[i] - exact) / (size * 2 ** -23));
  });
  return worst;
}

test.each([...Object.keys(FUNCTIONS), "Erf", "Erfc", "Sigmoid"])(
  "float32 %s is within 5 ulps everywhere",
  (name) => {
    const wide = Float64Array.from(SWEEP);
    const wanted = FUNCTIONS[name] ? wide.map(FUNCTIONS[name]) : op(name, [wide]).host();
    expect(worstUlps(op(name, [SWEEP]).host(), wanted)).toBeLessThan(5);
  },
);

test("Erfinv and Ndtri keep their digits at the ends of their ranges", () => {
  const tails = Float64Array.of(2 ** -50, 2 ** -20, 0.25);
  const erfinv = op("Erfc", [op("Erfinv", [tails.map((tail) => 1 - tail)])]);
  const ndtri = op("Erfc", [
    op("Mul", [op("Ndtri", [tails.map((tail) => tail / 2)]), -Math.SQRT1_2]),
  ]);
  for (const roundTrip of [erfinv, ndtri]) {
    roundTrip.host().forEach((tail, i) => void expect(tail / tails[i]).toBeCloseTo(1, 13));
  }
});

test.each([0.5, -1.5, 2.2, 3, -7, 41])("float32 Pow to %d is within an ulp everywhere", (power) => {
  const wanted = Float64Array.from(SWEEP, (x) => x ** Math.fround(power));
  expect(worstUlps(op("Pow", [SWEEP, power]).host(), wanted)).toBeLessThan(1);
});
