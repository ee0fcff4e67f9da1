import * as tfn from "@tfn/core";
import { expect, test } from "vitest";
import { EAGER_BACKENDS, evaluate, failure, onEachBackend } from "./backends.ts";

onEachBackend(() => {
  const refusal = failure("INVALID_ARGUMENT", /^div: .*`cast\(.*`floorDiv`/);

  test.each(["uint8", "int16", "int32", "int64"])("div refuses %s, on either side", (dtype) => {
    using x = tfn.tensor([51, 255], null, dtype);
    using compiled = tfn.jit((value) => tfn.div(value, 255));
    const calls = [() => tfn.div(x, 255), () => tfn.div(255, x), () => tfn.div(x, x)];
    for (const call of [...calls, () => compiled(x)]) expect(call).toThrow(refusal);
    expect(evaluate(() => tfn.floorDiv(x, 102))).toEqual([0, 2]);
    expect(evaluate(() => tfn.div(tfn.cast(x, "float32"), 102))).toEqual([0.5, 2.5]);
  });

  test("no other way of scaling an image rounds it to black", () => {
    using image = tfn.tensor([51, 255], null, "uint8");
    expect(() => tfn.div(Uint8Array.of(51), 255)).toThrow(refusal);
    expect(() => tfn.divNoNan(image, 255)).toThrow(failure("INVALID_ARGUMENT", /uint8/));
    expect(() => tfn.reciprocal(image)).toThrow(failure("INVALID_ARGUMENT", /uint8/));
    expect(() => tfn.mul(image, 1 / 255)).toThrow(failure("INVALID_ARGUMENT", /uint8/));
  });

  test("the raw op keeps TensorFlow's meaning", () => {
    using x = tfn.tensor([-7, 7], null, "int32");
    expect(evaluate(() => tfn.raw.Div({ x, y: 2 }))).toEqual([-3, 3]);
  });
}, EAGER_BACKENDS);
