// One op from each kernel family, written once: tfn and TF.js share these names. `n` is the side of
// a square input, and the work is proportional to n * n (times log n for sorting and transforms).
const matrix = (n) => [[n, n]];
const pair = (n) => [
  [n, n],
  [n, n],
];
const image = (n) => [1, n / 4, n / 4, 16];
const rgb = (n) => [1, n / 2, n / 2, 3];
const classes = (n) => [[(n * n) / 8, 10]];
const integers = (n) => ({ shape: [n, n], below: 256 });
const scaled = (x, factor) => x.shape.slice(1, 3).map((size) => Math.round(size * factor));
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
  resize: [(n) => [image(n)], (tf, x) => tf.image.resizeBilinear(x, scaled(x, 2))],
  // Other shapes of those families: short rows, few channels, scalars and other axes.
  scale: [(n) => [[n, n], []], (tf, x, factor) => tf.mul(x, factor)],
  bias: [(n) => [[n, n], [n]], (tf, x, bias) => tf.add(x, bias)],
  biasRgb: [(n) => [rgb(n), [3]], (tf, x, mean) => tf.sub(x, mean)],
  broadcastShort: [(n) => [rgb(n), [1, n / 2, n / 2, 1]], (tf, x, mask) => tf.mul(x, mask)],
  addIntegers: [(n) => [integers(n), integers(n)], (tf, a, b) => tf.add(a, b)],
  castIntegers: [(n) => [integers(n)], (tf, x) => tf.cast(x, "float32")],
  div: [pair, (tf, a, b) => tf.div(a, b)],
  maximum: [pair, (tf, a, b) => tf.maximum(a, b)],
  relu: [matrix, (tf, x) => tf.relu(x)],
  leakyRelu: [matrix, (tf, x) => tf.leakyRelu(x, 0.1)],
  clip: [matrix, (tf, x) => tf.clipByValue(x, -1, 1)],
  square: [matrix, (tf, x) => tf.square(x)],
  exp: [matrix, (tf, x) => tf.exp(x)],
  sigmoid: [matrix, (tf, x) => tf.sigmoid(x)],
  where: [pair, (tf, a, b) => tf.tidy(() => tf.where(tf.less(a, b), a, b))],
  zerosLike: [matrix, (tf, x) => tf.zerosLike(x)],
  meanImage: [(n) => [image(n)], (tf, x) => tf.mean(x, [1, 2])],
  sumShort: [(n) => [rgb(n)], (tf, x) => tf.sum(x, -1)],
  argMaxShort: [classes, (tf, x) => tf.argMax(x, 1)],
  softmaxShort: [classes, (tf, x) => tf.softmax(x)],
  channelsFirst: [(n) => [rgb(n)], (tf, x) => tf.transpose(x, [0, 3, 1, 2])],
  reverse: [matrix, (tf, x) => tf.reverse(x, 1)],
  sliceRows: [matrix, (tf, x) => tf.slice(x, [1, 0], [x.shape[0] / 2, x.shape[1]])],
  stack: [pair, (tf, a, b) => tf.stack([a, b], 2)],
  gatherColumns: [(n) => [[n, n], rows(n)], (tf, x, indices) => tf.gather(x, indices, 1)],
  vectorMatrix: [(n) => [[1, n], ...matrix(n)], (tf, a, b) => tf.matMul(a, b)],
  fewRows: [(n) => [[8, n], ...matrix(n)], (tf, a, b) => tf.matMul(a, b)],
  matMulTransposed: [(n) => [[32, n], ...matrix(n)], (tf, a, b) => tf.matMul(a, b, false, true)],
  batchMatMul: [(n) => Array(2).fill([(n * n) / 16, 4, 4]), (tf, a, b) => tf.matMul(a, b)],
  convRgb: [(n) => [rgb(n), [3, 3, 3, 8]], (tf, x, filter) => tf.conv2d(x, filter, 2, "same")],
  convPointwise: [(n) => [image(n), [1, 1, 16, 24]], (tf, x, w) => tf.conv2d(x, w, 1, "valid")],
  maxPoolRgb: [(n) => [rgb(n)], (tf, x) => tf.maxPool(x, 2, 2, "valid")],
  shrinkRgb: [(n) => [rgb(n)], (tf, x) => tf.image.resizeBilinear(x, scaled(x, 0.7))],
  resizeNearest: [(n) => [rgb(n)], (tf, x) => tf.image.resizeNearestNeighbor(x, scaled(x, 2))],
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
