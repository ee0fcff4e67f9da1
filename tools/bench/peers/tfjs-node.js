import { requirePeer } from "./installed.js";
import { tfjsPeer } from "./tfjs.js";

export function open({ options }) {
  // tfjs-node calls a helper that Node 24 no longer has.
  requirePeer("node:util").isNullOrUndefined ??= (value) => value === null || value === undefined;
  const tf = requirePeer("@tensorflow/tfjs-node");
  tf.enableProdMode();
  const loadModel = ({ name, format }, path) => {
    if (options?.savedModel) return tf.node.loadSavedModel(`models/${name}/saved_model`);
    return format === "tfjs_layers"
      ? tf.loadLayersModel(`file://${path}`)
      : tf.loadGraphModel(`file://${path}`);
  };
  return tfjsPeer(tf, { loadModel });
}
