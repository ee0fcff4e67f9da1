import * as tfn from "tfn";

/** The same small classifier and data every time. 50 examples leave an uneven last batch. */
export function lesson() {
  tfn.setSeed(7);
  const model = tfn.sequential([
    tfn.input({ shape: [4] }),
    tfn.layers.dense({ units: 8, activation: "tanh" }),
    tfn.layers.dense({ units: 3, activation: "softmax" }),
  ]);
  const optimizer = tfn.train.adam({ learningRate: 0.05 });
  model.compile({ optimizer, loss: "sparse_categorical_crossentropy", metrics: ["accuracy"] });
  const x = tfn.randomNormal([50, 4]);
  const y = tfn.tidy(() => tfn.argMax(tfn.slice(x, [0, 0], [50, 3]), 1));
  const dispose = () => {
    for (const held of [model, optimizer, x, y]) held.dispose();
  };
  return { model, optimizer, x, y, [Symbol.dispose]: dispose };
}

export const FIT = { epochs: 4, batchSize: 15, verbose: false };
