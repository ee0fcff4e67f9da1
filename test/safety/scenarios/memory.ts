import { readFileSync } from "node:fs";
import * as tfn from "tfn";
import {
  census,
  codeOf,
  fixture,
  growthOver,
  mostGarbageOf,
  peakOver,
  size,
  untouched,
  zerosFor,
} from "./measure.ts";

const MODELS = ["models/convolutional/saved_model", "models/vocabulary/saved_model"].map(fixture);
const IMAGES = ["rgb.png", "subsampled.jpg"].map((name) => readFileSync(fixture(`images/${name}`)));

export async function decodeRunDispose() {
  using model = await tfn.loadModel(MODELS[0]);
  const [, height, width] = model.signatures.serving_default.inputs.image.shape;
  // The thread for long runs starts with the first of them, which a busy machine can make any round.
  using negate = tfn.jit(tfn.neg);
  using long = tfn.zeros([1 << 20]);
  (await negate.run([long])).dispose();
  return await growthOver(size(100, 5000), async (round) => {
    using pixels = await tfn.decodeImage(IMAGES[round % 2], { channels: 3 });
    // A megabyte on the way, so that one lost tensor a round shows.
    using large = tfn.image.resize(pixels, [300, 300]);
    using image = tfn.tidy(() => tfn.expandDims(tfn.image.resize(large, [height, width]), 0));
    const results = await model.run({ image });
    await Object.values(results)[0].data();
    tfn.dispose(results);
  });
}

export async function loadDispose(backend) {
  const loads = [
    ...MODELS.map((path) => [path, {}]),
    [fixture("keras/dense.keras"), {}],
    [fixture("models/tfjs_fused/model"), {}],
    ...(backend === "native" ? [[MODELS[0], { loader: "libtensorflow" }]] : []),
  ];
  return growthOver(size(4, 200), async () => {
    for (const [path, options] of loads) {
      using model = await tfn.loadModel(path, options);
      const inputs = zerosFor(model);
      tfn.dispose([inputs, await model.run(inputs)]);
    }
  });
}

/** One size, over and over, is what strands memory in glibc's heap. */
export const largeTensors = () =>
  peakOver(size(150, 3000), async (round) => {
    using pixels = await tfn.decodeImage(IMAGES[round % 2]);
    using large = tfn.fill([1000, 1000, 3], 1);
    tfn.dispose([tfn.slice(large, [0, 0, 0], [8, 8, 3]), tfn.cast(pixels, "float32")]);
  });

/** Ten ops a round, and no two rounds alike. */
export const changingOps = () =>
  growthOver(size(300, 100_000), (round) =>
    tfn.tidy(() => {
      const x = tfn.fill([1 + (round % 61), 1 + (round % 67)], round);
      const y = tfn.raw.LeakyRelu({ features: tfn.add(x, 1), alpha: round / 2 ** 20 });
      const z = tfn.matMul(y, tfn.transpose(tfn.abs(y)));
      tfn.sum(tfn.concat([z, tfn.neg(z)], round % 2), round % 2).dataSync();
    }),
  );

export const failingCalls = () =>
  growthOver(size(100, 5000), async (round) => {
    using x = tfn.zeros([256, 1024]);
    using gather = tfn.jit((values, at) => tfn.gather(tfn.exp(values), at));
    using at = tfn.tensor([256 + round], null, "int32");
    const codes = [
      await codeOf(() => tfn.gather(x, at)),
      await codeOf(() => tfn.matMul(x, x)),
      await codeOf(() => gather(x, at)),
      await codeOf(() => gather.run([x, at])),
    ];
    if (codes.some((code) => code !== "INVALID_ARGUMENT")) throw new Error(`${codes}`);
  });

/** Each of these drops 4 MiB a round. */
export const neverDisposeTensors = () => mostGarbageOf(() => tfn.fill([2 ** 20], 1));

export const neverDisposeFunctions = () =>
  mostGarbageOf(async (round) => {
    const weights = tfn.fill([1024, 1024], round);
    await tfn.jit((x) => tfn.matMul(x, weights)).run([tfn.ones([1, 1024])]);
  });

export async function neverDisposeModels() {
  const shape = "tensor_shape { dim { size: 1024 } dim { size: 1024 } }";
  const type = 'attr { key: "dtype" value { type: DT_FLOAT } }';
  const graph = Buffer.from(`node { name: "x" op: "Placeholder" ${type} }
    node { name: "w" op: "Const" ${type} attr { key: "value" value { tensor { dtype: DT_FLOAT ${shape} float_val: 2 } } } }
    node { name: "y" op: "MatMul" input: ["x", "w"] }`);
  return mostGarbageOf(async () => {
    await (await tfn.loadModel({ "graph.pbtxt": graph })).run(tfn.ones([1, 1024]));
  });
}

/** With 3.25 GiB in use, WebAssembly's memory has little room for garbage. */
export async function neverDisposeNearCap() {
  const inUse = Array.from({ length: 13 }, () => untouched("uint8", [2 ** 28]));
  const garbage = await mostGarbageOf(() => untouched("uint8", [2 ** 24]));
  tfn.dispose(inUse);
  return garbage;
}

/** Just over 2^31 elements. Only libtensorflow reaches them all. */
export async function pastTheKernels() {
  using x = untouched("uint8", [2 ** 19 + 1, 2 ** 12]);
  const calls = [
    (all) => tfn.slice(all, "::-1, 7"),
    (all) => tfn.gather(all, [2 ** 19, 0]),
    (all) => tfn.max(all),
    (all) => tfn.neg(tfn.cast(all, "int32")),
  ];
  const compiled = await Promise.all(calls.map((call) => codeOf(() => tfn.jit(call)(x))));
  const eager = await codeOf(() => calls[1](x).dispose());
  return { compiled: [...new Set(compiled)], eager };
}

export async function tooLarge() {
  const { tensors } = await census();
  using x = tfn.ones([2 ** 20, 1]);
  using row = tfn.reshape(x, [1, -1]);
  using compiled = tfn.jit((a, b) => tfn.softmax(tfn.add(a, b)));
  const calls = [
    () => tfn.zeros([2 ** 20, 2 ** 20]),
    () => tfn.add(x, row),
    () => tfn.matMul(x, row),
    () => tfn.fill([2 ** 20, 2 ** 20], "text"),
    () => compiled(x, row),
    () => compiled.run([x, row]),
  ];
  const codes = [];
  for (const call of calls) codes.push(await codeOf(call));
  const next = tfn.tidy(() => tfn.sum(x).arraySync());
  return { codes: [...new Set(codes)], next, leaked: (await census()).tensors - tensors - 2 };
}
