import * as tfn from "tfn";

/** Learns where a bright square is, then saves and loads in every format. */
export async function trainAndSave() {
  await tfn.init();
  tfn.setSeed(1);
  const labels = tfn.randomUniformInt([128], 0, 4);
  const corners = tfn.reshape(tfn.cast(tfn.oneHot(labels, 4), "float32"), [128, 2, 2, 1]);
  const images = tfn.add(
    tfn.image.resizeNearestNeighbor(corners, [8, 8]),
    tfn.randomNormal([128, 8, 8, 1], 0, 0.2),
  );
  const create = () =>
    tfn.sequential([
      tfn.layers.conv2d({ filters: 4, kernelSize: 3, activation: "relu", inputShape: [8, 8, 1] }),
      tfn.layers.flatten(),
      tfn.layers.dense({ units: 4, activation: "softmax" }),
    ]);
  const setup = { optimizer: "adam", loss: "sparseCategoricalCrossentropy", metrics: ["accuracy"] };
  const model = create();
  model.compile(setup);
  // Training goes on until the page has drawn three times.
  let frames = 0;
  const count = () => ++frames < 3 && requestAnimationFrame(count);
  const onEpochEnd = (epoch) => {
    if (epoch === 0) requestAnimationFrame(count);
    model.stopTraining = epoch >= 10 && frames === 3;
  };
  await model.fit(images, labels, { epochs: 5000, batchSize: 8, callbacks: { onEpochEnd } });

  const restored = create();
  restored.compile(setup);
  await tfn.loadCheckpoint({ model: restored }, await tfn.checkpointToBytes({ model }));
  const models = [model, restored];
  for (const format of ["keras", "saved_model"])
    models.push(await tfn.loadModel(await tfn.modelToBytes(model, format)));
  const results = [];
  for (const each of models) {
    each.compile(setup);
    results.push(await each.evaluate(images, labels));
  }
  return { frames, results };
}
