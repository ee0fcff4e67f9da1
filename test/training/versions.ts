/** Numbered saves, made so that a mix of two cannot pass for either. */
import assert from "node:assert";
import * as tfn from "tfn";

export const CHECKPOINT = {
  async save(version, path) {
    using w = tfn.variable([version, version]);
    await tfn.saveCheckpoint({ w }, path, { metadata: version });
  },
  async versionAt(path) {
    using w = tfn.variable([0, 0]);
    const version = await tfn.loadCheckpoint({ w }, path);
    assert.deepEqual(w.arraySync(), [version, version]);
    return version;
  },
};

/** The graph holds the version as a constant, and the weights hold it too. */
export const MODEL = {
  async save(version, path) {
    using w = tfn.variable(version);
    const call = ({ x }) => ({ graph: tfn.add(x, version), weights: tfn.add(x, w) });
    await tfn.saveModel({ inputs: { x: { shape: [] } }, call }, path);
  },
  async versionAt(path, options) {
    using model = await tfn.loadModel(path, options);
    const outputs = await model.run(0);
    const [graph, weights] = [outputs.graph, outputs.weights].map((value) => value.arraySync());
    tfn.dispose(outputs);
    assert.equal(graph, weights);
    return graph;
  },
};

export const KINDS = {
  checkpoint: CHECKPOINT,
  "checkpoint.zip": CHECKPOINT,
  model: MODEL,
  "model.zip": MODEL,
};
