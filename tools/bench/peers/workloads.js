// The workloads on an API with TF.js's names, which tfn shares. An adapter supplies what differs.
import { KERNELS } from "./kernels.js";

export function take(tensor) {
  const data = tensor.dataSync();
  tensor.dispose();
  return data;
}

export const gelu = (tf, x) => {
  const cubic = tf.add(x, tf.mul(tf.mul(tf.mul(x, x), x), 0.044715));
  return tf.mul(tf.mul(x, 0.5), tf.add(tf.tanh(tf.mul(cubic, 0.7978845608)), 1));
};

/** `dense` and `conv` take (x, weights, bias, activation). */
export function networkOf(name, tf, { dense, conv }) {
  if (name === "train_mlp") {
    return (x, w) =>
      dense(dense(dense(x, w[0], w[1], "relu"), w[2], w[3], "relu"), w[4], w[5], "linear");
  }
  const block = (x, filter, bias) => tf.maxPool(conv(x, filter, bias, "relu"), 2, 2, "valid");
  return (x, w) =>
    dense(tf.reshape(block(block(x, w[0], w[1]), w[2], w[3]), [64, -1]), w[4], w[5], "linear");
}

// TF.js has no uint8, and holds such inputs as int32.
export const toTensor = (tf, { data, shape, dtype }) =>
  tf.tensor(data, shape, dtype === "uint8" && tf.version_core ? "int32" : dtype);

export function opRunner(tf, work, inputs, runGelu) {
  const tensors = inputs.map((input) => toTensor(tf, input));
  const [a, b] = tensors;
  const ops = {
    add4: () => tf.add(a, b),
    matmul1024: () => tf.matMul(a, b),
    matmul128: () => tf.matMul(a, b),
    softmax1024: () => tf.softmax(a),
    gelu1m: () => runGelu(a),
  };
  const kernel = KERNELS[work.name.split("/")[0]]?.[1];
  const run = kernel ? () => kernel(tf, a, b) : ops[work.name];
  return { step: () => run().dispose(), read: () => take(run()), close: () => tf.dispose(tensors) };
}

/**
 * Each step's best logit, as python/decoder.py has it. `step(ids, past)` gives `[logits, present]`,
 * and frees `past`.
 */
export async function generate(work, text, cache, step) {
  const best = new Float32Array(work.outputs[0].shape[0]);
  let [start, past] = [0, cache];
  for (let index = 0; index < best.length; index++) {
    const end = text.length - best.length + index + 1;
    const [logits, present] = await step(text.slice(start, end), past);
    best[index] = largestOf(logits);
    [start, past] = [end, present];
  }
  return { best, past };
}

function largestOf(values) {
  let largest = values[0];
  for (let index = 1; index < values.length; index++) largest = Math.max(largest, values[index]);
  return largest;
}
