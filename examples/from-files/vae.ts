/** A variational autoencoder of small grey pictures. The decoder is saved. */
import * as tfn from "tfn";

const { layers } = tfn;
const LATENT = 2;

/** Draws a code, and adds the divergence of its distribution from a standard normal to the loss. */
const sampling = tfn.registerLayer("Sampling", {
  build:
    () =>
    ([mean, logVariance], { addLoss }) => {
      const terms = tfn.sub(
        tfn.add(tfn.square(mean), tfn.exp(logVariance)),
        tfn.add(logVariance, 1),
      );
      addLoss(tfn.mul(tfn.mean(tfn.sum(terms, 1)), 0.5));
      return tfn.add(
        mean,
        tfn.mul(tfn.exp(tfn.mul(logVariance, 0.5)), tfn.randomNormal(mean.shape)),
      );
    },
});

export async function vae(folder: string) {
  const pictures = await tfn.data.imageFolder(folder, {
    size: [28, 28],
    channels: 1,
    range: [0, 1],
  });
  const [training, validation] = pictures.map(({ x }) => ({ x, y: x })).split(0.8);

  const window = { kernelSize: 3, strides: 2, padding: "same", activation: "relu" } as const;
  const picture = tfn.input({ shape: [28, 28, 1] });
  const encoded = tfn
    .sequential([
      layers.conv2d({ filters: 32, ...window }),
      layers.conv2d({ filters: 64, ...window }),
      layers.flatten(),
      layers.dense({ units: 16, activation: "relu" }),
      layers.dense({ units: 2 * LATENT }),
    ])
    .apply(picture);
  const decoder = tfn.sequential([
    tfn.input({ shape: [LATENT] }),
    layers.dense({ units: 7 * 7 * 64, activation: "relu" }),
    layers.reshape({ targetShape: [7, 7, 64] }),
    layers.conv2dTranspose({ filters: 64, ...window }),
    layers.conv2dTranspose({ filters: 32, ...window }),
    layers.conv2d({ filters: 1, kernelSize: 3, padding: "same", activation: "sigmoid" }),
  ]);
  const model = tfn.model({
    inputs: picture,
    outputs: decoder.apply(sampling().apply(tfn.split(encoded, 2, 1))),
  });
  // The weight makes the mean over the pixels their sum.
  model.compile({ optimizer: "adam", loss: "binaryCrossentropy", lossWeights: [28 * 28] });
  return {
    model,
    training: training.shuffle().batch(128),
    validation: validation.batch(128),
    saved: decoder,
  };
}
