// The workloads in TF.js, on whichever backend is active.
import { gelu, networkOf, opRunner, take, toTensor } from "./workloads.js";

async function caseRunner(tf, work, inputs, model) {
  const names = work.outputs.map(({ name }) => name);
  const runWith = (execute) => async () => {
    const feeds = Object.fromEntries(inputs.map((input) => [input.name, toTensor(tf, input)]));
    const results = [await execute(feeds)].flat();
    tf.dispose(feeds);
    return results.map(take);
  };
  const close = () => model.dispose();
  if (work.format === "tfjs_layers")
    return { step: runWith((feeds) => model.predict(Object.values(feeds))), close };
  // `execute` is the faster, but refuses loops and dynamic shapes.
  const step = runWith((feeds) => model.execute(feeds, names));
  const accepts = await step().then(
    () => true,
    () => false,
  );
  return { step: accepts ? step : runWith((feeds) => model.executeAsync(feeds, names)), close };
}

function trainer(tf, work, inputs, weights) {
  const network = networkOf(work.name, tf, {
    dense: (a, b, bias, activation) => tf.fused.matMul({ a, b, bias, activation }),
    conv: (x, filter, bias, activation) =>
      tf.fused.conv2d({ x, filter, bias, strides: 1, pad: "valid", activation }),
  });
  const [x, labels] = inputs.map((input) => toTensor(tf, input));
  const variables = weights.map((weight) => tf.variable(toTensor(tf, weight)));
  const adam = tf.train.adam(1e-3, 0.9, 0.999, 1e-8);
  const loss = () => tf.losses.softmaxCrossEntropy(labels, network(x, variables));
  return { step: () => take(adam.minimize(loss, true, variables))[0] };
}

const BATCHES = 8;

async function fitter(tf, { layers, sequential }, inputs, weights) {
  const [x, labels] = inputs.map((input) => tf.concat(Array(BATCHES).fill(toTensor(tf, input))));
  const kernels = weights.filter(({ shape }) => shape.length > 1).map(({ shape }) => shape);
  const model = sequential();
  model.add(layers.inputLayer({ inputShape: x.shape.slice(1) }));
  for (const shape of kernels) {
    const activation = shape === kernels.at(-1) ? "softmax" : "relu";
    if (shape.length === 4) {
      model.add(layers.conv2d({ filters: shape[3], kernelSize: shape[0], activation }));
      model.add(layers.maxPooling2d({ poolSize: 2 }));
      continue;
    }
    if (model.outputs[0].shape.length > 2) model.add(layers.flatten());
    model.add(layers.dense({ units: shape[1], activation }));
  }
  model.compile({ optimizer: "adam", loss: "categoricalCrossentropy", metrics: ["accuracy"] });
  const options = { batchSize: x.shape[0] / BATCHES, verbose: 0, yieldEvery: "never" };
  const step = async () => (await model.fit(x, labels, options)).history.loss;
  const [[first], [second]] = [await step(), await step()];
  if (!(second < first)) throw new Error(`the loss went from ${first} to ${second}`);
  return { step, close: () => model.dispose() };
}

export const tfjsPeer = (tf, { loadModel, loadGradients, loadLayers = () => tf }) => ({
  async prepare(work, inputs, weights) {
    if (work.kind === "op" || work.kind === "kernel")
      return opRunner(tf, work, inputs, (x) => tf.tidy(() => gelu(tf, x)));
    if (work.kind === "fit") return fitter(tf, await loadLayers(), inputs, weights);
    if (work.kind === "train") {
      await loadGradients?.();
      return trainer(tf, work, inputs, weights);
    }
    const model = await loadModel(work, work.model ?? `models/${work.name}/tfjs/model.json`);
    if (work.kind === "case") return caseRunner(tf, work, inputs, model);
    // The read stays outside tidy, which would walk every element of a returned array.
    return {
      step: () => take(tf.tidy(() => model.predict(toTensor(tf, inputs[0])))),
      close: () => model.dispose(),
    };
  },
});
