import * as tfn from "tfn";
import { gelu, generate, networkOf, opRunner, take, toTensor } from "./workloads.js";

const namesOf = (arrays) => arrays.map(({ name }) => name);
const feedsOf = (inputs) =>
  Object.fromEntries(inputs.map((input) => [input.name, toTensor(tfn, input)]));

function modelRunner(model, work, inputs) {
  const outputs =
    work.kind === "model"
      ? Object.keys(Object.values(model.signatures)[0].outputs)
      : namesOf(work.outputs);
  return {
    async step() {
      const feeds = feedsOf(inputs);
      const results = await model.run(feeds, { outputs, signature: work.signature });
      tfn.dispose(feeds);
      return outputs.map((name) => take(results[name]));
    },
  };
}

function sizesRunner(model, work, _, calls) {
  const call = {
    run: () => (feeds) => model.run(feeds),
    predict:
      () =>
      async ({ x }) => ({ y: await model.predict(x) }),
    jit: () => tfn.jit((feeds) => model.apply(feeds), { constantWeights: true, freeAxes: "all" }),
  }[work.call]();
  return {
    on(inputs) {
      const feeds = feedsOf(inputs);
      return {
        step: async () => tfn.dispose(await call(feeds)),
        async read() {
          const results = await call(feeds);
          return namesOf(calls[0].outputs).map((name) => take(results[name]));
        },
        close: () => tfn.dispose(feeds),
      };
    },
  };
}

function generator(model, work, [text, empty]) {
  async function next(tokens, past) {
    const ids = tfn.tensor(tokens, [1, tokens.length]);
    const { logits, present } = await model.run({ ids, past });
    tfn.dispose([ids, past]);
    return [take(logits), present];
  }
  return {
    async step() {
      const { best, past } = await generate(work, text.data, toTensor(tfn, empty), next);
      past.dispose();
      return best;
    },
  };
}

function lengthsFitter(model, _work, _inputs, calls) {
  const batches = calls.map(({ inputs }) => {
    const { labels, ...x } = feedsOf(inputs);
    return { x, y: labels };
  });
  const loss = { name: "sparseCategoricalCrossentropy", fromLogits: true };
  model.compile({ optimizer: "adam", loss });
  return { step: async () => (await model.fit(() => batches, { verbose: false })).history.loss[0] };
}

const RUNNERS = { sizes: sizesRunner, generate: generator, lengths: lengthsFitter };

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

export async function open({ options, threads }) {
  await tfn.init({ ...options, threads });
  if (tfn.backend().threads !== threads) throw new Error(`got ${tfn.backend().threads} threads`);
  return {
    async prepare(work, inputs, weights, calls) {
      if (work.kind === "train") return trainer(work, inputs, weights);
      if (work.kind === "op" || work.kind === "kernel")
        return opRunner(
          tfn,
          work,
          inputs,
          tfn.jit((x) => gelu(tfn, x)),
        );
      const path = work.model ?? `models/${work.name}/saved_model`;
      const model = await tfn.loadModel(
        path,
        work.narrowed && { precision: work.narrowed.precision },
      );
      const runner = (RUNNERS[work.kind] ?? modelRunner)(model, work, inputs, calls);
      return { ...runner, close: () => model.dispose() };
    },
  };
}
