/** Models that TF.js builds and saves give what TF.js gives, where that is not what Keras would. */
import * as tf from "@tensorflow/tfjs";
import { loadModel } from "tfn";
import { beforeAll, test, vi } from "vitest";
import { onEachBackend } from "../api/backends.ts";
import { expectKeras } from "./fixtures.ts";

const L = tf.layers;

const wave = (shape, phase = 0) =>
  tf.sin(tf.range(phase, phase + tf.util.sizeFromShape(shape)).mul(1.7)).reshape(shape);
const ids = () => tf.tensor([1, 0, 4, 2, 0, 0, 3, 3, 0, 1], [2, 5]);
const image = () => wave([2, 5, 4, 2]);
const sequence = () => wave([2, 4, 3]);

const chain =
  (...layers) =>
  (x) =>
    layers.reduce((y, layer) => layer.apply(y), x);
const padded = () => L.embedding({ inputDim: 5, outputDim: 3, maskZero: true });
// The default, an orthogonal matrix, is slow to draw.
const cell = { units: 2, recurrentInitializer: "zeros" };
const steps = { ...cell, returnSequences: true };

const nested = (wire) => (x) => {
  const inputs = tf.input({ shape: x.shape.slice(1) });
  return tf.model({ inputs, outputs: wire(inputs) }).apply(x);
};

const CASES = {
  "training in a nested model's call": [
    sequence,
    () => nested((x) => L.batchNormalization().apply(x, { training: true })),
  ],
  "a mask made inside a nested model": [
    ids,
    () => (x) => L.gru(steps).apply(nested(chain(padded()))(x)),
  ],
  "a mask that enters a nested model": [
    ids,
    () => (x) => L.gru(steps).apply(nested(chain(L.gru(steps)))(padded().apply(x))),
  ],
  "bilinear upsampling": [
    image,
    () => chain(L.upSampling2d({ size: [2, 3], interpolation: "bilinear" })),
  ],
  "a dilated depthwise convolution": [
    image,
    () => chain(L.depthwiseConv2d({ kernelSize: 2, dilationRate: 2 })),
  ],
  "other convolutions and pools": [
    image,
    () =>
      chain(
        L.separableConv2d({ filters: 2, kernelSize: 2, dilationRate: 2, padding: "same" }),
        L.conv2dTranspose({ filters: 2, kernelSize: 2, strides: 2, activation: "hardSigmoid" }),
        L.zeroPadding2d({ padding: 1 }),
        L.cropping2D({ cropping: [1, 2] }),
        L.batchNormalization(),
        L.prelu({ sharedAxes: [1] }),
        L.averagePooling2d({ poolSize: 2, padding: "same" }),
        L.layerNormalization({ axis: [2, 1] }),
        L.globalMaxPooling2d({}),
      ),
  ],
  "activations and noise": [
    sequence,
    () =>
      chain(
        L.spatialDropout1d({ rate: 0.5 }),
        L.gaussianNoise({ stddev: 1 }),
        L.alphaDropout({ rate: 0.5 }),
        L.leakyReLU({ alpha: 0.1 }),
        L.elu(),
        L.timeDistributed({ layer: L.dense({ units: 3, activation: "swish" }) }),
        L.thresholdedReLU({ theta: 0.1 }),
        L.reLU({ maxValue: 0.5 }),
        L.softmax({ axis: -1 }),
      ),
  ],
  "pooling of a masked sequence": [ids, () => chain(padded(), L.globalAveragePooling1d())],
  "a masked bidirectional layer": [
    ids,
    () => chain(padded(), L.bidirectional({ layer: L.lstm(steps) })),
  ],
  "a mask past layers that would end it": [
    ids,
    () => chain(padded(), L.conv1d({ filters: 2, kernelSize: 2 }), L.leakyReLU(), L.gru(steps)),
  ],
  "a mask past a vector": [
    ids,
    () => chain(padded(), L.gru({ ...cell }), L.repeatVector({ n: 5 }), L.simpleRNN(steps)),
  ],
  "pooled vectors joined": [
    ids,
    () => (x) => {
      const words = padded().apply(x);
      const pools = [L.globalAveragePooling1d(), L.globalMaxPooling1d()];
      return L.concatenate().apply(pools.map((pool) => pool.apply(words)));
    },
  ],
  "an initial state under a mask": [
    ids,
    () => (x) => L.gru(steps).apply([padded().apply(x), L.dense({ units: 2 }).apply(x)]),
  ],
  "stacked cells' states": [
    sequence,
    () =>
      chain(
        L.rnn({
          cell: [L.lstmCell({ ...cell }), L.gruCell({ ...cell, units: 3 })],
          returnState: true,
        }),
      ),
  ],
  "a convolutional LSTM": [
    () => wave([2, 2, 3, 3, 1]),
    () => chain(L.convLstm2d({ filters: 2, kernelSize: 2, recurrentInitializer: "zeros" })),
  ],
  "the cosine of short vectors": [
    () => wave([2, 3]).mul(1e-4),
    () => (x) => L.dot({ axes: 1, normalize: true }).apply([x, x]),
  ],
};

// TF.js prints advice, and warns that it saves an initial state only as an input.
beforeAll(() => void vi.spyOn(console, "warn").mockImplementation(() => {}));

const described = (y) => ({ dtype: y.dtype, shape: y.shape, values: [...y.dataSync()] });

/** The files that TF.js saves, and what it computes. */
async function madeByTfjs(example, wire) {
  const x = example();
  const input = tf.input({ shape: x.shape.slice(1) });
  const model = tf.model({ inputs: input, outputs: wire()(input) });
  model.setWeights(
    model.weights.map(({ shape, name }, at) =>
      wave(shape, at).add(name.includes("variance") ? 2 : 0),
    ),
  );
  const saved = await model.save(tf.io.withSaveHandler(async (artifacts) => artifacts));
  const weightsManifest = [{ paths: ["weights.bin"], weights: saved.weightSpecs }];
  const json = JSON.stringify({
    format: saved.format,
    modelTopology: saved.modelTopology,
    weightsManifest,
  });
  const files = {
    "model.json": new TextEncoder().encode(json),
    "weights.bin": new Uint8Array(saved.weightData),
  };
  return { files, x: x.arraySync(), outputs: [model.predict(x)].flat().map(described) };
}

onEachBackend(() => {
  test.each(Object.keys(CASES))("%s", async (name) => {
    const { files, x, outputs } = await madeByTfjs(...CASES[name]);
    using model = await loadModel(files);
    expectKeras(Object.values(await model.run(x)), outputs);
  });
});
