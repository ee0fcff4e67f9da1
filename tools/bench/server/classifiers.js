// The example's classifier, on tfn and on each peer. Every one decodes, resizes and scales.
import * as tfn from "tfn";
import { loadClassifier, preprocess } from "../../../examples/server/classifier.ts";
import { requirePeer } from "../peers/installed.js";
import { open as openTfjsNode } from "../peers/tfjs-node.js";

const SIZE = [224, 224];
const pixelRange = [0, 1];

const onTfn = (backend) => async (folder) => {
  await tfn.init({ backend });
  return loadClassifier(`${folder}/saved_model`, { pixelRange });
};

export const CLASSIFIERS = {
  "tfn-native": onTfn("native"),
  "tfn-wasm": onTfn("wasm"),

  async "tfjs-node"(folder) {
    openTfjsNode({});
    const tf = requirePeer("@tensorflow/tfjs-node");
    const model = await tf.node.loadSavedModel(`${folder}/saved_model`);
    return {
      async classify(bytes) {
        const scores = tf.tidy(() => {
          const batch = tf.node.decodeImage(bytes, 3).expandDims(0);
          return model.predict(tf.image.resizeBilinear(batch, SIZE, false, true).div(255));
        });
        return scores.data().finally(() => scores.dispose());
      },
      dispose: () => model.dispose(),
    };
  },

  // It has no image decoder, so it borrows tfn's.
  async "ort-node"(folder) {
    await tfn.init({ backend: "wasm", threads: 1 });
    const ort = requirePeer("onnxruntime-node");
    const session = await ort.InferenceSession.create(`${folder}/model.onnx`);
    return {
      async classify(bytes) {
        using batch = await preprocess(bytes, SIZE, pixelRange);
        const input = new ort.Tensor("float32", batch.dataSync(), batch.shape);
        const outputs = await session.run({ [session.inputNames[0]]: input });
        return outputs[session.outputNames[0]].data;
      },
      dispose: () => session.release(),
    };
  },
};
