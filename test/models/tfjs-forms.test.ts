/** Forms of graph that TF.js runs and TensorFlow would not, and those that neither understands. */
import { expect, test } from "vitest";
import { failure, runOnce, useBackend } from "./support.ts";

useBackend("wasm");

const text = (value) => ({ s: btoa(value) });
const bytes = (value) => [...Buffer.from(value)];
const steps = (...names) => ({ list: { s: names.map(btoa) } });

async function resultOf(op, inputs, attr) {
  const names = Object.keys(inputs);
  const node = [
    ...names.map((name) => ({ name, op: "Placeholder", attr: { dtype: { type: 1 } } })),
    { name: "paddings", op: "Const", attr: { dtype: { type: "DT_INT32" } } },
    { name: "y", op, input: op === "Pad" ? [...names, "paddings"] : names, attr },
  ];
  const weights = [{ name: "paddings", dtype: "int32", shape: [1, 2] }];
  const json = { modelTopology: { node }, weightsManifest: [{ paths: ["w.bin"], weights }] };
  const files = { "model.json": Buffer.from(JSON.stringify(json)), "w.bin": Int32Array.of(1, 0) };
  return (await runOnce(files, inputs, { outputs: ["y"] })).y;
}

const PRODUCT = {
  x: [[1], [-2]],
  w: [[1, 2]],
};

test.each([
  [
    "a string as bytes",
    ["BiasAdd", { x: [[[1], [2]]], b: [10, 20] }, { data_format: { s: bytes("NCHW") } }],
    [[[11], [22]]],
  ],
  [
    "a list of strings as bytes, and a matrix as a bias",
    [
      "_FusedMatMul",
      { ...PRODUCT, b: [[10], [3]] },
      { fused_ops: { list: { s: [bytes("BiasAdd"), bytes("Relu")] } } },
    ],
    [
      [11, 12],
      [1, 0],
    ],
  ],
  [
    "an activation with no bias",
    [
      "FusedDepthwiseConv2dNative",
      { x: [[[[1], [-2]]]], w: [[[[3]]]] },
      {
        fused_ops: steps("NoOp", "Relu"),
        strides: { list: { i: [1, 1, 1, 1] } },
        padding: text("SAME"),
      },
    ],
    [[[[3], [0]]]],
  ],
  ["Squeeze's axis", ["Squeeze", { x: [[[5]]] }, { axis: { list: { i: ["0"] } } }], [[5]]],
  ["Pad's constant_value", ["Pad", { x: [5] }, { constant_value: { f: 7 } }], [7, 5]],
  [
    "attributes that say nothing",
    ["Neg", { x: [5] }, { newer: { b: false }, Tidx: { type: 3 }, _note: text("a") }],
    [-5],
  ],
])("%s", async (_, call, expected) => expect(await resultOf(...call)).toEqual(expected));

test.each([
  [["Neg", { x: [5] }, { twice: { b: true } }], /node y \(Neg\) has the attribute twice/],
  [["LeakyRelu", { x: [5] }, { alpha: { i: "1" } }], /attribute alpha.*in this form/],
  [["_FusedMatMul", { ...PRODUCT, b: [1, 1] }, { fused_ops: steps("Relu") }], /do not use/],
  [["Conv1D", { x: [[[1]]], w: [[[1]]] }, { data_format: text("NCW") }], /NCW/],
])("refuses what it would drop (%#)", (call, pattern) =>
  expect(resultOf(...call)).rejects.toEqual(failure("UNSUPPORTED", pattern)),
);
