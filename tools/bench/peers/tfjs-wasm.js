import { loadGraphModel } from "@tensorflow/tfjs-converter";
import * as tf from "@tensorflow/tfjs-core";
import { tfjsPeer } from "./tfjs.js";
import { startWasm } from "./tfjs-wasm-start.js";

export async function open({ threads }) {
  await startWasm(threads);
  return tfjsPeer(tf, {
    loadModel: async ({ format }, path) =>
      format === "tfjs_layers"
        ? (await import("@tensorflow/tfjs-layers")).loadLayersModel(`/${path}`)
        : loadGraphModel(`/${path}`),
    loadLayers: () => import("@tensorflow/tfjs-layers"),
    loadGradients: () => import("@tensorflow/tfjs-core/dist/register_all_gradients"),
  });
}
