/** A new head on a trained network, from a folder of pictures for each class. */
import * as tfn from "tfn";

const { layers } = tfn;

/** `base` is a .keras file that takes pixels from -1 to 1 and ends in a feature map, as Keras's MobileNetV2 does with no top. */
export async function transfer(folder: string, base: string) {
  const features = await tfn.loadLayersModel(base);
  features.trainable = false;
  const [, height, width] = features.inputs[0].shape;
  const photos = await tfn.data.imageFolder(folder, { size: [height, width] });
  const [training, validation] = photos.split(0.8);

  const model = tfn.sequential([
    tfn.input({ shape: [height, width, 3] }),
    layers.randomFlip({ mode: "horizontal" }),
    layers.rescaling({ scale: 1 / 127.5, offset: -1 }),
    features,
    layers.globalAveragePooling2d(),
    layers.dropout({ rate: 0.2 }),
    layers.dense({ units: photos.classNames.length, activation: "softmax" }),
  ]);
  model.compile({
    optimizer: "adam",
    loss: "sparseCategoricalCrossentropy",
    metrics: ["accuracy"],
  });
  return {
    model,
    training: training.shuffle().batch(32),
    validation: validation.batch(32),
    saved: model,
  };
}
