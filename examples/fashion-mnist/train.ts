/** The part that Node and the page share. */
import * as tfn from "tfn";

/** Gives one of the data set's files, unzipped. */
export type ReadFile = (name: string) => Promise<Uint8Array>;

export interface Settings {
  readonly epochs?: number | undefined;
  /** Trains and tests on only so many images. */
  readonly limit?: number | undefined;
  readonly callbacks?: tfn.Callback[] | undefined;
}

const SIDE = 28;
const IMAGES_HEADER_BYTES = 16;
const LABELS_HEADER_BYTES = 8;

/** The images stay bytes. `fit` turns one batch at a time into floats. */
async function readPart(read: ReadFile, part: string, limit: number): Promise<tfn.Tensor[]> {
  const images = (await read(`${part}-images-idx3-ubyte.gz`)).subarray(IMAGES_HEADER_BYTES);
  const labels = (await read(`${part}-labels-idx1-ubyte.gz`)).subarray(LABELS_HEADER_BYTES);
  const count = Math.min(labels.length, limit);
  return [
    tfn.tensor(images.subarray(0, count * SIDE * SIDE), [count, SIDE, SIDE, 1], "uint8"),
    tfn.tensor(labels.subarray(0, count), [count], "uint8"),
  ];
}

function createModel(): tfn.Sequential {
  const { layers } = tfn;
  return tfn.sequential([
    tfn.input({ shape: [SIDE, SIDE, 1], name: "image" }),
    layers.rescaling({ scale: 1 / 255 }),
    layers.conv2d({ filters: 16, kernelSize: 3, activation: "relu" }),
    layers.maxPooling2d({ poolSize: 2 }),
    layers.conv2d({ filters: 32, kernelSize: 3, activation: "relu" }),
    layers.maxPooling2d({ poolSize: 2 }),
    layers.flatten(),
    layers.dense({ units: 96, activation: "relu" }),
    layers.dropout({ rate: 0.2 }),
    layers.dense({ units: 10, activation: "softmax", name: "probabilities" }),
  ]);
}

/** Gives the trained model, which belongs to the caller, and its accuracy on the test images. */
export async function train(
  read: ReadFile,
  { epochs = 3, limit = Infinity, callbacks = [] }: Settings = {},
): Promise<{ model: tfn.Sequential; accuracy: number }> {
  const [images, labels] = await readPart(read, "train", limit);
  const [testImages, testLabels] = await readPart(read, "t10k", limit);
  tfn.setSeed(0);
  const model = createModel();
  model.compile({
    optimizer: "adam",
    loss: "sparseCategoricalCrossentropy",
    metrics: ["accuracy"],
  });
  const slowingDown = tfn.callbacks.learningRateScheduler((epoch) => 0.004 * (1 - epoch / epochs));
  await model.fit(images, labels, {
    epochs,
    batchSize: 64,
    callbacks: [slowingDown, ...callbacks],
  });
  const { accuracy } = await model.evaluate(testImages, testLabels, { batchSize: 250 });
  tfn.dispose([images, labels, testImages, testLabels]);
  return { model, accuracy };
}

/** The accuracy on the test images of the model as `loadModel` gives it in that precision. */
export async function accuracyIn(
  precision: tfn.Precision,
  model: tfn.Sequential,
  read: ReadFile,
): Promise<number> {
  const [images, labels] = await readPart(read, "t10k", Infinity);
  using narrow = await tfn.loadModel(await tfn.modelToBytes(model, "keras"), { precision });
  // Not `evaluate`, which computes in float32 as `fit` does.
  using chances = (await narrow.predict(images, { batchSize: 250 })) as tfn.Tensor;
  using share = tfn.tidy(() => {
    const isRight = tfn.equal(tfn.cast(tfn.argMax(chances, 1), "uint8"), labels);
    return tfn.mean(tfn.cast(isRight, "float32"));
  });
  tfn.dispose([images, labels]);
  return Number((await share.data())[0]);
}
