/** tfn's functions on symbolic tensors, and `layers.lambda`: each gives what it gives on values, in a file too. */
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, near, valuesOf } from "../api/backends.ts";

await tfn.init({ backend: "wasm", threads: 1 });
const VALUES = [
  [0.5, -1, 2, 3],
  [4, 0.25, -6, 7],
];

const FUNCTIONS = {
  arithmetic: (x) => tfn.div(1, tfn.add(tfn.mul(tfn.sub(2, x), x), 100)),
  constant: (x) => tfn.tidy(() => tfn.matMul(x, tfn.ones([4, 2]))),
  activations: (x) => tfn.softmax(tfn.add(tfn.gelu(x), tfn.silu(tfn.leakyRelu(x)))),
  reductions: (x) => tfn.sub(tfn.mean(x, 1, true), tfn.logSumExp(x, -1, true)),
  moments: (x) => tfn.moments(x, 1).variance,
  shapes: (x) =>
    tfn.transpose(
      tfn.pad(tfn.reshape(x, [-1, 2, 2]), [
        [0, 0],
        [1, 0],
        [0, 0],
      ]),
      [0, 2, 1],
    ),
  parts: (x) => tfn.concat(tfn.split(x, 2, 1).reverse(), 1),
  stacking: (x) => tfn.stack([tfn.slice(x, [0, 1], [-1, 2]), tfn.gather(x, [3, 0], 1)], 1),
  choosing: (x) => tfn.where(tfn.greater(x, 0), tfn.sqrt(tfn.abs(x)), tfn.clipByValue(x, -2, 2)),
  integers: (x) => tfn.cast(tfn.cumsum(tfn.oneHot(tfn.argMax(x, 1), 4), 1), "int32"),
  top: (x) => tfn.topk(x, 2).values,
};

const resultOf = async (model) => valuesOf(Object.values(await model.run(VALUES))[0]);

test.each(Object.keys(FUNCTIONS))("%s", async (name) => {
  const compute = FUNCTIONS[name];
  const wanted = near(valuesOf(tfn.tidy(() => compute(tfn.tensor(VALUES)))));
  for (const apply of [compute, (x) => tfn.layers.lambda(compute).apply(x)]) {
    const inputs = tfn.input({ shape: [4] });
    using model = tfn.model({ inputs, outputs: apply(inputs) });
    expect(await resultOf(model)).toEqual(wanted);
    using copy = await tfn.loadModel(await tfn.modelToBytes(model, "keras"));
    expect(await resultOf(copy)).toEqual(wanted);
    expect(JSON.stringify(tfn.modelToConfig(model))).not.toMatch(/"Lambda"|"module":"tfn"/);
  }
});

test("a lambda that draws numbers draws anew, and is saved only as a SavedModel", async () => {
  const noise = tfn.layers.lambda((x) => tfn.add(x, tfn.randomNormal(x.shape)), { name: "noise" });
  using model = tfn.sequential([tfn.input({ shape: [4] }), noise]);
  expect(await resultOf(model)).not.toEqual(await resultOf(model));
  await expect(tfn.modelToBytes(model, "keras")).rejects.toEqual(
    failure("UNSUPPORTED", /"noise".*random/),
  );
  await tfn.modelToBytes(model, "saved_model");
});

test("a variable is refused, since the model would not train it", () => {
  using scale = tfn.variable(2);
  expect(() => tfn.mul(tfn.input({ shape: [4] }), scale)).toThrow(/registerLayer/);
});
