/** What tfn writes as a TF.js graph model, run by TF.js itself. */
import { join } from "node:path";
import * as tf from "@tensorflow/tfjs";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { failure, fixture } from "../models/support.ts";
import { scratchFolder } from "../support/scratch.ts";
import { errorOf, openInTfjs, resultsOf } from "./case-runs.ts";
import { IDS, mixedModel, noise } from "./support.ts";

tf.enableProdMode();
await tfn.init({ backend: "wasm", threads: 1 });
const { layers } = tfn;

/** The largest error of TF.js, over `inputs`, against `reference(path)`. */
async function errorInTfjs(source, inputs, reference, precision?) {
  const folder = scratchFolder();
  await tfn.saveModel(source, join(folder, "model.json"), { precision });
  using theirs = await openInTfjs(folder);
  const [got, want] = [[], []];
  for (const each of inputs) {
    want.push(resultsOf(await reference(each, folder)));
    got.push(await theirs.run(each, Object.keys(want[0])));
  }
  return errorOf(got, want);
}

test.each(["float32", "float16", "int8"])("TF.js reads the same %s weights", async (precision) => {
  using source = mixedModel();
  using ids = tfn.tensor(IDS, [1, 6], "int32");
  async function widened(inputs, folder) {
    using model = await tfn.loadModel(folder, { precision: "float32" });
    return await model.run(inputs);
  }
  expect(await errorInTfjs(source, [{ ids }], widened, precision)).toBeLessThan(1e-5);
});

const op = (name, inputs, attrs?) => tfn.executeOp(name, inputs, attrs)[0];
const integers = (x) => tfn.cast(tfn.mul(x, 9), "int32");
const halfZeros = (x) => tfn.relu(x);
const window = { strides: [1, 1, 1, 1], padding: "SAME" };

/** Each takes [batch, 4, 4, 6]. */
const RESPELLED = {
  "a grouped convolution": (x) => op("Conv2D", [x, noise([2, 2, 2, 9])], window),
  SpaceToDepth: (x) => op("SpaceToDepth", [x], { block_size: 2 }),
  "a slice with steps that drops an axis": (x) =>
    op("StridedSlice", [x, [0, -2, 3], [0, -1, 0], [1, 1, -2]], {
      begin_mask: 1,
      end_mask: 1,
      shrink_axis_mask: 2,
    }),
  "a Select of rows": (x) => op("Select", [tfn.greater(tfn.sum(x, [1, 2, 3]), 0), x, tfn.neg(x)]),
  "OneHot along an inner axis": (x) => op("OneHot", [integers(x), 5, 1.5, -1.5], { axis: 1 }),
  "an einsum with an ellipsis": (x) => tfn.einsum("...c,cde->...ed", x, noise([6, 2, 3])),
  "an einsum with a batch": (x) => tfn.einsum("bqhd,bkhd->bhqk", x, tfn.exp(x)),
  "an einsum to a scalar": (x) => tfn.einsum("abcd,abcd->", x, x),
  "integer Div": (x) => op("Div", [integers(x), -4]),
  "float FloorDiv": (x) => op("FloorDiv", [x, 0.3]),
  "integer DepthToSpace": (x) =>
    op("DepthToSpace", [integers(tfn.reshape(x, [-1, 2, 4, 12]))], { block_size: 2 }),
  "integer Mean": (x) => op("Mean", [integers(x), [3]]),
  ClipByValue: (x) => op("ClipByValue", [x, -0.5, tfn.abs(tfn.reverse(x, [1]))]),
  Rint: (x) => op("Rint", [tfn.div(tfn.cast(integers(x), "float32"), 2)]),
  Erfc: (x) => op("Erfc", [x]),
  Softsign: (x) => op("Softsign", [x]),
  L2Loss: (x) => op("L2Loss", [x]),
  MulNoNan: (x) => op("MulNoNan", [tfn.log(x), halfZeros(x)]),
  Xdivy: (x) => op("Xdivy", [halfZeros(x), halfZeros(tfn.mul(x, 2))]),
  Xlogy: (x) => op("Xlogy", [halfZeros(x), x]),
};

const REFUSED = {
  "Conv2DBackpropInput with dilations": (x) =>
    op("Conv2DBackpropInput", [[1, 4, 4, 2], noise([2, 2, 2, 6]), x], {
      ...window,
      dilations: [1, 2, 2, 1],
    }),
  "Einsum of a diagonal": (x) => op("Einsum", [[x]], { equation: "aiic->aic" }),
  "StringSplit into bytes": (x) =>
    op("StringSplit", [op("AsString", [tfn.reshape(x, [-1])]), tfn.tensor("")]),
  MatrixInverse: (x) => op("MatrixInverse", [tfn.transpose(x, [0, 3, 1, 2])]),
};

describe("an op that TF.js lacks or runs otherwise", () => {
  const functionOf = (body, batch) => ({
    inputs: { x: { shape: [batch, 4, 4, 6] } },
    call: ({ x }) => ({ y: body(x) }),
  });

  test.each(Object.entries(RESPELLED))("is written with others: %s", async (_, body) => {
    const source = functionOf(body, null);
    const inputs = [1, 3].map((batch) => ({ x: noise([batch, 4, 4, 6], batch) }));
    expect(await errorInTfjs(source, inputs, source.call)).toBeLessThan(1e-5);
  });

  test.each(Object.entries(REFUSED))("is refused by name: %s", async (name, body) => {
    await expect(tfn.modelToBytes(functionOf(body, 1), "tfjs_graph")).rejects.toEqual(
      failure("UNSUPPORTED", new RegExp(`TF.js cannot run (AsString, )?${name}\\.`)),
    );
  });
});

test("popping a list is refused, since TF.js gives no list back", async () => {
  using model = await tfn.loadModel(fixture("tflite_lists", "model.tflite"));
  await expect(tfn.modelToBytes(model, "tfjs_graph")).rejects.toEqual(
    failure("UNSUPPORTED", /TensorListPopBack/),
  );
});

const SEQUENCES = {
  "a masked LSTM": () => [
    layers.embedding({ inputDim: 9, outputDim: 4, maskZero: true }),
    layers.lstm({ units: 3, returnSequences: true }),
  ],
  "a bidirectional GRU": () => [
    layers.embedding({ inputDim: 9, outputDim: 4 }),
    layers.bidirectional({ layer: layers.gru({ units: 3 }) }),
  ],
  "two vocabularies of the same ids": () => [
    layers.integerLookup({ vocabulary: [3, 1] }),
    layers.integerLookup({ vocabulary: [2, 1] }),
    layers.embedding({ inputDim: 3, outputDim: 2 }),
  ],
  "a vocabulary": () => [
    layers.integerLookup({ vocabulary: [3, 1] }),
    layers.embedding({ inputDim: 3, outputDim: 2 }),
  ],
};

test.each(Object.keys(SEQUENCES))("TF.js runs %s at any length", async (name) => {
  const input = tfn.input({ shape: [null], dtype: "int32", name: "ids" });
  using model = tfn.sequential([input, ...SEQUENCES[name]()]);
  const inputs = [1, 2, 7].map((length) => ({
    ids: tfn.randomUniform([2, length], 0, 9, "int32", length),
  }));
  expect(await errorInTfjs(model, inputs, (each) => model.run(each))).toBeLessThan(1e-5);
});
