/** Scenarios that need a process of their own. The first argument picks one. */
import fs from "node:fs/promises";
import * as tfn from "tfn";

const SCENARIOS = {
  /** Is killed after the given number of changes to the disk, or else saves w = 2. */
  async killedWhileSaving(path, changes) {
    await tfn.init({ backend: "wasm", threads: 1 });
    let left = Number(changes);
    for (const name of ["open", "writeFile", "rename", "rm"]) {
      const original = fs[name];
      fs[name] = async (...args) => {
        const result = await original(...args);
        if (--left === 0) process.kill(process.pid, "SIGKILL");
        return result;
      };
    }
    const w = tfn.variable([2, 2]);
    await tfn.saveModel({ inputs: { x: { shape: [] } }, call: ({ x }) => tfn.mul(x, w) }, path);
  },

  /** Prints the tensor count and the resident bytes at each tenth of the steps. */
  async memory(options, steps) {
    await tfn.init(JSON.parse(options));
    const { layers } = tfn;
    const model = tfn.sequential([
      layers.conv2d({ filters: 4, kernelSize: 3, inputShape: [8, 8, 1] }),
      layers.batchNormalization(),
      layers.flatten(),
      layers.dense({ units: 64, activation: "relu" }),
      layers.dropout({ rate: 0.2 }),
      layers.dense({ units: 4, activation: "softmax" }),
    ]);
    model.compile({ optimizer: "adam", loss: "sparseCategoricalCrossentropy", metrics: ["acc"] });
    const samples = [];
    const onEpochEnd = () => {
      globalThis.gc();
      samples.push({ ...tfn.memory(), rss: process.memoryUsage().rss });
    };
    await model.fit(tfn.randomNormal([100, 8, 8, 1]), tfn.randomUniformInt([100], 0, 4), {
      epochs: 10,
      batchSize: 16,
      stepsPerEpoch: steps / 10,
      validationSplit: 0.2,
      callbacks: { onEpochEnd },
    });
    console.log(JSON.stringify(samples));
  },
};

await SCENARIOS[process.argv[2]](...process.argv.slice(3));
