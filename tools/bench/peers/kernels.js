// One op from each kernel family, written once: tfn and TF.js share these names. `n` is the side of
// a square input, and the work is proportional to n * n (times log n for sorting and transforms).
const matrix = (n) => [[n, n]];
const pair = (n) => [
  [n, n],
  [n, n],
];
const image = (n) => [1, n / 4, n / 4, 16];
const rows = (n) => ({ shape: [n], below: n });

/** Each family gives its inputs' shapes (`below` makes one of indices), and the op. */
export const KERNELS = {
  add: [pair, (tf, a, b) => tf.add(a, b)],
  broadcast: [
    (n) => [
      [n, n],
      [n, 1],
    ],
    (tf, a, b) => tf.mul(a, b),
  ],
  compare: [pair, (tf, a, b) => tf.less(a, b)],
  tanh: [matrix, (tf, x) => tf.tanh(x)],
  sin: [matrix, (tf, x) => tf.sin(x)],
  cast: [matrix, (tf, x) => tf.cast(x, "int32")],
  sumRows: [matrix, (tf, x) => tf.sum(x, 1)],
  maxColumns: [matrix, (tf, x) => tf.max(x, 0)],
  argMax: [matrix, (tf, x) => tf.argMax(x, 1)],
  cumsum: [matrix, (tf, x) => tf.cumsum(x, 1)],
  softmax: [matrix, (tf, x) => tf.softmax(x)],
  transpose: [matrix, (tf, x) => tf.transpose(x)],
  slice: [matrix, (tf, x) => tf.slice(x, [1, 1], [x.shape[0] - 2, x.shape[1] - 2])],
  concat: [pair, (tf, a, b) => tf.concat([a, b], 1)],
  pad: [
    matrix,
    (tf, x) =>
      tf.pad(x, [
        [1, 2],
        [2, 1],
      ]),
  ],
  tile: [matrix, (tf, x) => tf.tile(x, [1, 2])],
  gather: [(n) => [[n, n], rows(n)], (tf, x, indices) => tf.gather(x, indices)],
  scatter: [
    (n) => [{ shape: [n, 1], below: n }, [n, n]],
    (tf, indices, x) => tf.scatterND(indices, x, x.shape),
  ],
  oneHot: [(n) => [rows(n)], (tf, indices) => tf.oneHot(indices, indices.size)],
  topk: [matrix, (tf, x) => first(tf.topk(x, 8))],
  matMul: [
    (n) => [
      [n, 64],
      [64, n],
    ],
    (tf, a, b) => tf.matMul(a, b),
  ],
  conv: [(n) => [image(n), [3, 3, 16, 16]], (tf, x, filter) => tf.conv2d(x, filter, 1, "same")],
  convTranspose: [
    (n) => [image(n), [3, 3, 16, 16]],
    (tf, x, filter) =>
      tf.conv2dTranspose(x, filter, [1, 2 * x.shape[1], 2 * x.shape[2], 16], 2, "same"),
  ],
  depthwise: [
    (n) => [image(n), [3, 3, 16, 1]],
    (tf, x, filter) => tf.depthwiseConv2d(x, filter, 1, "same"),
  ],
  maxPool: [(n) => [image(n)], (tf, x) => tf.maxPool(x, 3, 2, "same")],
  avgPool: [(n) => [image(n)], (tf, x) => tf.avgPool(x, 2, 2, "valid")],
  resize: [
    (n) => [image(n)],
    (tf, x) => tf.image.resizeBilinear(x, [2 * x.shape[1], 2 * x.shape[2]]),
  ],
  // tfjs-backend-wasm lacks these, so they show only how time grows.
  sort: [matrix, (tf, x) => tf.sort(x)],
  fft: [matrix, (tf, x) => tf.tidy(() => tf.abs(tf.rfft(x)))],
  random: [matrix, (tf, x) => tf.tidy(() => tf.less(tf.randomUniform(x.shape), 1))],
};

/** Each has about ten times the elements of the one before, but for the first. */
export const SIDES = [16, 320, 1012];

function first({ values, indices }) {
  indices.dispose();
  return values;
}
