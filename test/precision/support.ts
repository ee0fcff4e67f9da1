import * as tfn from "tfn";

/** Seeded numbers between -1 and 1, each then given to `change` with its index. */
export function noise(shape, seed = 1, change = (value, _index) => value) {
  using values = tfn.randomUniform(shape, -1, 1, "float32", seed);
  return tfn.tensor(values.dataSync().map(change), shape);
}

/** The error's length over that of `want`. */
export function relativeError(got, want) {
  const [a, b] = [got, want].map((values) => [values].flat(Infinity));
  if (a.length !== b.length) return Infinity;
  return Math.hypot(...a.map((value, at) => value - b[at])) / Math.hypot(...b);
}

/** A zipped SavedModel of `call(x, w)`. It takes over `weight`, which becomes a variable or a constant. */
export async function savedWith(weight, input, call, { isVariable = true } = {}) {
  using value = weight;
  using w = isVariable ? tfn.variable(value, { name: "w" }) : value.share();
  const saved = { inputs: { x: input }, call: ({ x }) => ({ y: call(x, w) }) };
  return await tfn.modelToBytes(saved, "saved_model");
}

/** Has a weight of each kind that layers have: a table, filters of three kinds, and kernels. */
export function mixedModel() {
  tfn.setSeed(3);
  const { layers } = tfn;
  const ids = tfn.input({ shape: [6], dtype: "int32", name: "ids" });
  const embedded = layers.embedding({ inputDim: 200, outputDim: 128 }).apply(ids);
  const attended = layers
    .multiHeadAttention({ numHeads: 4, keyDim: 8 })
    .apply([embedded, embedded]);
  const y = [
    layers.layerNormalization(),
    layers.reshape({ targetShape: [2, 3, 128] }),
    layers.depthwiseConv2d({ kernelSize: 3, padding: "same" }),
    layers.conv2d({ filters: 32, kernelSize: 2, padding: "same", activation: "relu" }),
    layers.conv2dTranspose({ filters: 24, kernelSize: 2 }),
    layers.flatten(),
    layers.dense({ units: 40, name: "y" }),
  ].reduce((x, layer) => layer.apply(x), layers.add().apply([embedded, attended]));
  // The random state then holds nothing on a backend, where it would count as a leak.
  tfn.setSeed(3);
  return tfn.model({ inputs: ids, outputs: y });
}

export const IDS = [[0, 5, 199, 42, 7, 100]];
