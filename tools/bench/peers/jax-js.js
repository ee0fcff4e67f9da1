// jax-js moves its arguments: an array that is used again is passed as x.ref.
import {
  blockUntilReady,
  defaultDevice,
  init,
  jit,
  lax,
  nn,
  numpy as np,
  valueAndGrad,
} from "@jax-js/jax";
import { ONNXModel } from "@jax-js/onnx";

const array = (a) => np.array(a.data, { shape: a.shape, dtype: a.dtype });
const refs = (xs) => xs.map((x) => x.ref);
const dense = (x, w, b) => np.matmul(x, w).add(b);
const block = (x, w, b) => {
  // NCHW, with the Keras kernel transposed to match
  const y = nn.relu(
    lax.conv(x, w.transpose([3, 2, 0, 1]), [1, 1], "VALID").add(b.reshape([-1, 1, 1])),
  );
  return lax.reduceWindow(y, np.max, [2, 2], [2, 2]);
};
const nets = {
  train_mlp: (x, w) => dense(nn.relu(dense(nn.relu(dense(x, w[0], w[1])), w[2], w[3])), w[4], w[5]),
  train_cnn: (x, w) =>
    dense(
      block(block(x.transpose([0, 3, 1, 2]), w[0], w[1]), w[2], w[3])
        .transpose([0, 2, 3, 1])
        .reshape([64, -1]),
      w[4],
      w[5],
    ),
};

function trainer(net, inputs, weights) {
  const loss = (w, x, labels) =>
    nn
      .logSoftmax(net(x, w))
      .mul(labels)
      .sum()
      .mul(-1 / 64);
  const update = jit(([w, m, v], rate, x, labels) => {
    const [value, grads] = valueAndGrad(loss)(refs(w), x, labels);
    m = m.map((a, k) => a.mul(0.9).add(grads[k].ref.mul(0.1)));
    v = v.map((a, k) => a.mul(0.999).add(np.square(grads[k]).mul(0.001)));
    w = w.map((a, k) => a.sub(m[k].ref.mul(rate.ref).div(np.sqrt(v[k].ref).add(1e-8))));
    rate.dispose();
    return [value, [w, m, v]];
  });
  const zeros = () => weights.map((w) => array({ ...w, data: new Float32Array(w.data.length) }));
  const batch = inputs.map(array);
  let state = [weights.map(array), zeros(), zeros()],
    t = 0,
    value;
  return async () => {
    t++;
    const rate = np.array(new Float32Array([(1e-3 * Math.sqrt(1 - 0.999 ** t)) / (1 - 0.9 ** t)]));
    [value, state] = update(state, rate, ...refs(batch));
    await blockUntilReady(state);
    return (await value.data())[0];
  };
}

export async function open(_job, io) {
  await init("wasm");
  defaultDevice("wasm");
  const ops = {
    add4: np.add,
    matmul1024: np.matmul,
    matmul128: np.matmul,
    softmax1024: jit((x) => nn.softmax(x)),
    gelu1m: jit((x) =>
      x.ref
        .mul(0.5)
        .mul(np.tanh(x.ref.add(x.ref.mul(x.ref).mul(x).mul(0.044715)).mul(0.7978845608)).add(1)),
    ),
  };
  return {
    async prepare(work, inputs, weights) {
      if (work.kind === "train") return { step: trainer(nets[work.name], inputs, weights) };
      if (work.kind === "op") {
        const xs = inputs.map(array),
          op = () => ops[work.name](...refs(xs));
        // Results are lazy: without blockUntilReady nothing is computed.
        return {
          step: async () => (await op().blockUntilReady()).dispose(),
          read: () => op().data(),
        };
      }
      const model = new ONNXModel(await io.bytes(`models/${work.name}/basic.onnx`));
      const run = jit((x0) => model.run({ x0 }).y);
      return { step: () => run(array(inputs[0])).data(), close: () => model.dispose() };
    },
  };
}
