/** An image classifier on tfn. */
import * as tfn from "tfn";
import type { Classifier } from "./server.ts";

export interface ClassifierOptions extends tfn.ServingOptions {
  /** What an image's 0 and 255 become. */
  readonly pixelRange: readonly number[];
}

/** It bounds the memory and the time that one upload can take. */
const MAX_PIXELS = 2 ** 24;

/** A batch of one image, of the model's height and width. */
export const preprocess = (
  bytes: Uint8Array,
  size: tfn.ImageSize,
  [low, high]: readonly number[],
  signal?: AbortSignal,
): Promise<tfn.Tensor> =>
  tfn.decodeImage(bytes, {
    channels: 3,
    size,
    range: [low, high],
    batch: true,
    expandAnimations: false,
    maxPixels: MAX_PIXELS,
    signal,
  });

export async function loadClassifier(
  path: string,
  options: ClassifierOptions,
): Promise<Classifier> {
  const { pixelRange, ...serving } = options;
  const model = await tfn.loadModel(path, serving);
  const scoresOf = async (batch: tfn.Tensor, signal?: AbortSignal): Promise<Float32Array> => {
    using outputs = await model.run(batch, { signal });
    return (await Object.values(outputs)[0].data()) as Float32Array;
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
        using batch = await preprocess(bytes, [height, width], pixelRange, signal);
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
