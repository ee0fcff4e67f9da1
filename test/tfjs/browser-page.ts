import * as tf from "@tfn/tfjs";
import { dense, positives } from "./graphs.ts";

/** A program for tfjs-backend-wasm, with only its import changed. */
export async function run() {
  tf.setWasmPaths("/nowhere/");
  await tf.setBackend("wasm");
  await tf.ready();
  const [graph, dynamic] = [dense(), positives()].map((model) => tf.loadGraphModelSync(model));
  const { layers } = tf;
  const model = tf.sequential({
    layers: [
      layers.conv2d({ inputShape: [4, 4, 1], filters: 2, kernelSize: 3 }),
      layers.flatten(),
      layers.dense({ units: 1, kernelInitializer: "zeros" }),
    ],
  });
  model.compile({ optimizer: "sgd", loss: "meanSquaredError" });
  const { history } = await model.fit(tf.ones([2, 4, 4, 1]), tf.ones([2, 1]), { epochs: 6 });
  const canvas = document.createElement("canvas");
  tf.browser.draw(tf.tensor([[[9, 8, 7]]], undefined, "int32"), canvas);
  return {
    backend: tf.getBackend(),
    predicted: await graph.predict(tf.ones([1, 2, 2])).array(),
    found: await (await dynamic.executeAsync(tf.tensor([-1, 1]))).array(),
    hasLearned: history.loss[5] < history.loss[0],
    pixels: await tf.browser.fromPixels(canvas).array(),
  };
}
