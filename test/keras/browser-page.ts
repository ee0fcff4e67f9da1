import { init, input, layers, loadModel, sequential } from "tfn";

export async function run(files: Record<string, Uint8Array>, x: number[][]) {
  await init();
  using model = await loadModel(files);
  using result = (await model.run(x)).y;
  return result.arraySync();
}

/** Gives the bias of a model's last layer, once it has taken the weights at a URL. */
export async function biasFrom(bytes: Uint8Array) {
  await init();
  const dense = [5, 2].map((units) => layers.dense({ units }));
  using model = sequential([input({ shape: [2, 2] }), ...dense]);
  await model.loadWeights(URL.createObjectURL(new Blob([bytes as BlobPart])));
  return model.weights[3].arraySync();
}
