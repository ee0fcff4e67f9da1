import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";

beforeAll(() => tfn.init({ backend: "wasm", threads: 1 }));

test.each([
  [/branch of cond must be a function/, (x) => tfn.cond(true, () => x, x)],
  [/body of whileLoop must be a function/, (x) => tfn.whileLoop(() => true, x, [x])],
  [/batchShape must be an array/, () => tfn.eye(2, 2, 3)],
  [/noiseShape must be an array/, (x) => tfn.dropout(x, 0.5, { seed: 1 })],
  [/equation must be a string/, (x) => tfn.einsum(x, x)],
  [/interpolation must be a string/, (x) => tfn.image.transform(x, x, {})],
  [/sizes must be an array/, (x) => tfn.split(x)],
  [/begin must be an array/, (x) => tfn.stridedSlice(x, 0, 1)],
  [/permutation must be an array/, (x) => tfn.transpose(x, 1)],
  [/tidy takes a function/, (x) => tfn.tidy("name", () => x)],
  [/loss to differentiate must be a function/, (x) => tfn.variableGrads(x)],
  [/withData takes a tensor/, () => tfn.withData([1], () => {})],
  [/callback must be a function/, (x) => tfn.withData(x)],
  [/only a tensor can carry a mask/, (x) => tfn.withMask([1], x)],
  [/configureRuns takes a model/, () => tfn.configureRuns({ maxQueue: 1 })],
  [/modelToConfig takes a model/, (x) => tfn.modelToConfig(x)],
  [/saved optimizer must be an object/, () => tfn.train.fromConfig(null)],
])("an argument of the wrong type is named: %s", (message, call) => {
  using x = tfn.ones([2, 2]);
  const before = tfn.memory();
  expect(() => call(x)).toThrow(
    expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringMatching(message) }),
  );
  expect(tfn.memory()).toEqual(before);
});
