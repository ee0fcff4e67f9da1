import { getThreadsCount, setThreadsCount, setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import { loadGraphModel } from "@tensorflow/tfjs-converter";
import * as tf from "@tensorflow/tfjs-core";
import { tfjsPeer } from "./tfjs.js";

export async function open({ threads }) {
  tf.enableProdMode();
  setWasmPaths("/node_modules/@tensorflow/tfjs-backend-wasm/dist/");
  if (threads === 1) tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  else {
    // It uses at most half of the cores that the page reports.
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 * threads });
    setThreadsCount(threads);
  }
  if (!(await tf.setBackend("wasm"))) throw new Error("the wasm backend did not start");
  if (threads > 1 && getThreadsCount() !== threads)
    throw new Error(`got ${getThreadsCount()} threads`);
  return tfjsPeer(tf, {
    loadModel: async ({ format }, path) =>
      format === "tfjs_layers"
        ? (await import("@tensorflow/tfjs-layers")).loadLayersModel(`/${path}`)
        : loadGraphModel(`/${path}`),
    loadLayers: () => import("@tensorflow/tfjs-layers"),
    loadGradients: () => import("@tensorflow/tfjs-core/dist/register_all_gradients"),
  });
}
