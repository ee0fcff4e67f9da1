/** Times a training step alone and on workers, all on this machine, in a network of their own. */
import { spawnSync } from "node:child_process";
import * as tfn from "tfn";
import { enterLoopback, ISOLATED, startWorker } from "../../../test/servers/loopback.ts";

if (process.argv[2] !== "isolated") {
  const again = [process.execPath, ...process.execArgv, import.meta.filename, "isolated"];
  const { status } = spawnSync(ISOLATED[0], [...ISOLATED.slice(1), ...again], { stdio: "inherit" });
  process.exit(status ?? 1);
}
enterLoopback();

const STEPS = 6;

const workers = await Promise.all([startWorker(), startWorker()]);
// The workers compute with libtensorflow and one thread each, so the lone process does too.
await tfn.init({ backend: "native", engine: "libtensorflow", threads: 1 });
using cluster = await tfn.joinCluster({
  workers: workers.map(({ address }) => address),
  listenOnAllInterfaces: true,
});
const dense = (units: number) => tfn.layers.dense({ units, activation: "relu" });
const conv = (filters: number) => tfn.layers.conv2d({ filters, kernelSize: 3, activation: "relu" });
const pool = () => tfn.layers.globalAveragePooling2d();
const WORKLOADS = [
  {
    name: "Convolutional",
    batch: [64, 32, 32, 3],
    layers: () => [...[32, 64, 64].map(conv), pool()],
  },
  { name: "Dense", batch: [2048, 512], layers: () => [512, 512, 512].map(dense) },
  { name: "Dense", batch: [2, 512], layers: () => [512, 512, 512].map(dense) },
];

async function medianStepMs(
  model: tfn.Model,
  devices: readonly string[],
  [batchSize, ...shape]: number[],
): Promise<string> {
  using x = tfn.randomNormal([batchSize * STEPS, ...shape]);
  using y = tfn.ones([batchSize * STEPS, 1]);
  const ends: number[] = [];
  const callbacks = { onBatchEnd: () => ends.push(performance.now()) };
  const options = { batchSize, callbacks, verbose: false };
  await (devices.length > 0 ? tfn.fitOn(devices, model, x, y, options) : model.fit(x, y, options));
  const steps = ends.slice(1).map((end, at) => end - ends[at]);
  return steps.sort((a, b) => a - b)[steps.length >> 1].toFixed(1);
}

console.log("| Model | Weights | Batch | Alone, ms | 1 worker, ms | 2 workers, ms |");
console.log("| --- | --- | --- | --- | --- | --- |");
for (const { name, batch, layers } of WORKLOADS) {
  using model = tfn.sequential([tfn.input({ shape: batch.slice(1) }), ...layers(), dense(1)]);
  model.compile({ optimizer: "sgd", loss: "mse" });
  const row = [name, model.variables.reduce((total, { size }) => total + size, 0), batch[0]];
  for (const count of [0, 1, 2])
    row.push(await medianStepMs(model, cluster.devices.slice(0, count), batch));
  console.log(`| ${row.join(" | ")} |`);
}
