/** An image classifier on tfn. */
import * as tfn from "tfn";
import type { Classifier } from "./server.ts";

export interface ClassifierOptions extends tfn.ServingOptions {
  /** What an image's 0 and 255 become. */
  readonly pixelRange: readonly number[];
}

/** Decoding holds the event loop, so one huge image would delay every request. */
const MAX_PIXELS = 2 ** 24;

// Uploads come in every size, and one trace serves them all.
export const toBatch = tfn.jit(
  (image: tfn.Tensor, size: [number, number], [low, high]: readonly number[]) =>
    tfn.add(tfn.mul(tfn.image.resize(tfn.expandDims(image, 0), size), (high - low) / 255), low),
  { freeAxes: [0, 1] },
);

/** A batch of one image, of the model's height and width. */
export async function preprocess(
  bytes: Uint8Array,
  size: [height: number, width: number],
  pixelRange: readonly number[],
): Promise<tfn.Tensor> {
  const options = { channels: 3, expandAnimations: false, maxPixels: MAX_PIXELS } as const;
  using image = await tfn.decodeImage(bytes, options);
  return toBatch(image, size, pixelRange);
}

export async function loadClassifier(
  path: string,
  options: ClassifierOptions,
): Promise<Classifier> {
  const { pixelRange, ...serving } = options;
  const model = await tfn.loadModel(path, serving);
  const scoresOf = async (batch: tfn.Tensor, signal?: AbortSignal): Promise<Float32Array> => {
    const outputs = await model.run(batch, { signal });
    try {
      return (await Object.values(outputs)[0].data()) as Float32Array;
    } finally {
      tfn.dispose(outputs);
    }
  };
  try {
    const [{ shape }] = Object.values(model.signatures.serving_default.inputs);
    const [, height = 224, width = 224] = (shape ?? []).map((size) =>
      size > 0 ? size : undefined,
    );
    // The first run compiles, and no request should wait for that.
    using blank = tfn.zeros([1, height, width, 3]);
    await scoresOf(blank);
    return {
      async classify(bytes, signal) {
        using batch = await preprocess(bytes, [height, width], pixelRange);
        return await scoresOf(batch, signal);
      },
      stats: () => tfn.runStats(model),
      dispose: () => model.dispose(),
    };
  } catch (error) {
    model.dispose();
    throw error;
  }
}
