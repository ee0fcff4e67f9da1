import * as tfn from "tfn";

/** Four numbers in, and the chances of three classes out. */
export function classifier() {
  const model = tfn.sequential([
    tfn.input({ shape: [4], name: "x" }),
    tfn.layers.dense({ units: 5, activation: "relu", name: "body" }),
    tfn.layers.dense({ units: 3, activation: "softmax", name: "head" }),
  ]);
  model.compile({ optimizer: "adam", loss: "sparseCategoricalCrossentropy" });
  return model;
}

export const x = tfn.randomUniform([6, 4], 0, 1, "float32", 1);
export const y = tfn.tensor([0, 1, 2, 0, 1, 2]);
