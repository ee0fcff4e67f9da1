/** Scenarios that need a process of their own. The first argument picks one. */
import { join } from "node:path";
import * as tfn from "tfn";
import { beforeEachFileCall } from "./file-calls.ts";
import { CHECKPOINT, KINDS } from "./versions.ts";

const SCENARIOS = {
  /** Is killed in the middle of replacing a checkpoint's files by those of version 2. */
  async killedWhileSaving(path) {
    await tfn.init({ backend: "wasm", threads: 1 });
    beforeEachFileCall((call, _from, to) => {
      if (call === "rename" && to.endsWith(".data-00000-of-00001"))
        process.kill(process.pid, "SIGKILL");
    });
    await CHECKPOINT.save(2, path);
  },

  /** Saves one version after another, as both kinds, until its input is closed. */
  async keepsSaving(folder) {
    await tfn.init({ backend: "wasm", threads: 1 });
    process.stdin.on("end", () => process.exit()).resume();
    for (let version = 1; ; version = (version % 9) + 1) {
      for (const [name, kind] of Object.entries(KINDS))
        await kind.save(version, join(folder, name));
      console.log(version);
    }
  },

  async savesTwice(folder) {
    await tfn.init({ backend: "wasm", threads: 1 });
    const paths = [join(folder, "checkpoint"), join(folder, "checkpoint.zip")];
    for (const version of [1, 2]) for (const path of paths) await CHECKPOINT.save(version, path);
    const forbidden = await CHECKPOINT.versionAt(`${folder}-other`).catch(({ code }) => code);
    console.log([...(await Promise.all(paths.map(CHECKPOINT.versionAt))), forbidden].join(" "));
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
