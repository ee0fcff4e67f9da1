import * as tfn from "tfn";
import { gelu, networkOf, opRunner, take, toTensor } from "./workloads.js";

async function modelRunner(work, inputs, path) {
  const model = await tfn.loadModel(path);
  const outputs =
    work.kind === "case"
      ? work.outputs.map(({ name }) => name)
      : Object.keys(Object.values(model.signatures)[0].outputs);
  return {
    async step() {
      const feeds = Object.fromEntries(inputs.map((input) => [input.name, toTensor(tfn, input)]));
      const results = await model.run(feeds, { outputs });
      tfn.dispose(feeds);
      return outputs.map((name) => take(results[name]));
    },
    close: () => model.dispose(),
  };
}

function trainer(work, inputs, weights) {
  const finish = (x, bias, activation) =>
    activation === "relu" ? tfn.relu(tfn.add(x, bias)) : tfn.add(x, bias);
  const network = networkOf(work.name, tfn, {
    dense: (x, kernel, bias, activation) => finish(tfn.matMul(x, kernel), bias, activation),
    conv: (x, filter, bias, activation) =>
      finish(tfn.conv2d(x, filter, 1, "valid"), bias, activation),
  });
  const [images, answers] = inputs.map((input) => toTensor(tfn, input));
  const variables = weights.map((weight) => tfn.variable(toTensor(tfn, weight)));
  const adam = tfn.train.adam({ learningRate: 1e-3, epsilon: 1e-8 });
  const loss = (x, labels) =>
    tfn.mean(
      tfn.raw.SoftmaxCrossEntropyWithLogits({ features: network(x, variables), labels }).loss,
    );
  const step = tfn.jit((x, labels) => adam.minimize(() => loss(x, labels), variables));
  return { step: () => take(step(images, answers))[0] };
}

export async function open({ options, threads, cold }) {
  await tfn.init({ ...options, threads });
  if (tfn.backend().threads !== threads) throw new Error(`got ${tfn.backend().threads} threads`);
  // A cold start is compared with TF.js on the same file.
  const file = cold ? "tfjs/model.json" : "saved_model";
  return {
    prepare(work, inputs, weights) {
      if (work.kind === "train") return trainer(work, inputs, weights);
      if (work.kind === "op" || work.kind === "kernel")
        return opRunner(
          tfn,
          work,
          inputs,
          tfn.jit((x) => gelu(tfn, x)),
        );
      return modelRunner(work, inputs, work.model ?? `models/${work.name}/${file}`);
    },
  };
}
