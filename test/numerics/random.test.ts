import * as tfn from "@tfn/core";
import { withBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { expect, test } from "vitest";
import { onEachBackend } from "../api/backends.ts";

const backends = [createNativeBackend({ threads: 1 }), await createWasmBackend({ threads: 1 })];
const numbers = (draw) => tfn.tidy(() => Array.from(draw().dataSync(), Number));

function expectSameOnBoth(draw) {
  const [native, wasm] = backends.map((backend) => withBackend(backend, draw));
  expect(wasm).toEqual(native.map((value) => expect.closeTo(value, 5)));
}

const LOGITS = [
  [0, 1, 2],
  [-Infinity, 0.5, 0],
];

test.each([
  ["RandomUniform", [[7]], { dtype: "float32" }],
  ["RandomUniform", [[3]], { dtype: "float64" }],
  ["RandomUniformInt", [[5], -3, 90], {}],
  ["RandomStandardNormal", [[5]], { dtype: "float32" }],
  ["TruncatedNormal", [[9]], { dtype: "float32" }],
  ["RandomGamma", [[3], [0.5, 1, 4]], {}],
  ["RandomShuffle", [[1, 2, 3, 4, 5, 6, 7]], {}],
  ["Multinomial", [LOGITS, 7], {}],
])("successive calls of a seeded %s equal TensorFlow's", (op, inputs, attrs) => {
  const draw = () => numbers(() => tfn.executeOp(op, inputs, { ...attrs, seed: 5, seed2: -9 })[0]);
  expectSameOnBoth(() => [...draw(), ...draw(), ...draw()]);
});

test("both backends draw the same numbers after setSeed", () => {
  const draws = [
    () => tfn.randomUniform([5], -2, 3),
    () => tfn.randomUniformInt([5], 0, 100),
    () => tfn.randomNormal([5], 1, 2),
    () => tfn.truncatedNormal([5]),
    () => tfn.multinomial(tfn.randomNormal([40, 300]), 3),
    () => tfn.randomShuffle([1, 2, 3, 4, 5]),
    () => tfn.dropout([1, 2, 3, 4, 5, 6], 0.5),
  ];
  expectSameOnBoth(() => {
    tfn.setSeed(3);
    return draws.flatMap(numbers);
  });
});

onEachBackend(() => {
  test("an unseeded stateful op never repeats", () => {
    const draw = () => numbers(() => tfn.raw.RandomUniform({ shape: [4], dtype: "float32" }));
    expect(draw()).not.toEqual(draw());
  });

  test("jit draws what eager calls draw, afresh on each call", () => {
    const noise = () => tfn.add(tfn.randomUniform([4]), tfn.dropout(tfn.ones([4]), 0.5));
    using compiled = tfn.jit(noise);
    const [eager, traced] = [noise, compiled].map((draw) => {
      tfn.setSeed(1);
      return [numbers(draw), numbers(draw)];
    });
    expect(traced).toEqual(eager);
    expect(traced[0]).not.toEqual(traced[1]);
    expect(compiled.traceCount).toBe(1);
  });

  test("a saved state repeats the draws after it, and a given seed leaves it alone", () => {
    const saved = tfn.getRandomState();
    const first = numbers(() => tfn.randomNormal([3]));
    tfn.setRandomState(saved);
    const seeded = () => numbers(() => tfn.randomNormal([3], 0, 1, "float32", 7));
    expect(seeded()).toEqual(seeded());
    expect(numbers(() => tfn.randomNormal([3]))).toEqual(first);
  });

  test("dropout keeps the mean, and shares a mask along an axis of 1", () => {
    const kept = numbers(() => tfn.dropout(tfn.ones([20_000]), 0.2, null, 1));
    expect(new Set(kept)).toEqual(new Set([0, 1.25]));
    expect(kept.reduce((a, b) => a + b) / kept.length).toBeCloseTo(1, 1);
    const shared = numbers(() => tfn.dropout(tfn.ones([2, 9]), 0.5, [1, null], 1));
    expect(shared.slice(9)).toEqual(shared.slice(0, 9));
    expect(() => tfn.dropout([1], 1)).toThrow(/rate/);
  });

  test("multinomial follows its probabilities", () => {
    const drawn = numbers(() => tfn.multinomial([0.75, 0, 0.25], 20_000, 1, true));
    expect(new Set(drawn)).toEqual(new Set([0, 2]));
    expect(drawn.filter((index) => index === 0).length / drawn.length).toBeCloseTo(0.75, 1);
  });
});

test("randomGamma is the same on both backends, with a mean of alpha over beta", () => {
  const draw = (count) => numbers(() => tfn.randomGamma([count], 3, 4, "float32", 7));
  expectSameOnBoth(() => draw(9));
  const values = withBackend(backends[1], () => draw(4000));
  expect(values.reduce((sum, value) => sum + value) / 4000).toBeCloseTo(0.75, 1);
});
