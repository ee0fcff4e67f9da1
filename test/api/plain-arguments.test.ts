import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";
import { failure } from "./backends.ts";

beforeAll(() => tfn.init({ backend: "wasm", threads: 1 }));

test.each([
  ["keepDims", (given) => tfn.logSumExp([1], 0, given)],
  ["conjugate", (given) => tfn.transpose([[1]], null, given)],
  ["padEnd", (given) => tfn.signal.frame([1, 2], 1, 1, given)],
  ["normalized", (given) => tfn.multinomial([1, 2], 1, 0, given)],
  ["maxval", (given) => tfn.randomUniform([1], 0, given)],
  ["radians", (given) => tfn.image.rotateWithOffset([[[1]]], given)],
])("an object of options in place of %s is refused (%#)", (name, call) => {
  expect(() => call({ [name]: false })).toThrow(failure("INVALID_ARGUMENT", `${name} must be a`));
});
