import * as tf from "@tfn/tfjs";
import { tfjsPeer } from "./tfjs.js";

export async function open({ options, threads }) {
  tf.enableProdMode();
  const started = await tf.init({ ...options, threads });
  if (started.threads !== threads) throw new Error(`got ${started.threads} threads`);
  await tf.ready();
  const prefix = tf.node ? "file://" : "/";
  const loadModel = ({ format }, path) =>
    (format === "tfjs_layers" ? tf.loadLayersModel : tf.loadGraphModel)(prefix + path);
  return tfjsPeer(tf, { loadModel });
}
