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

const [BATCH, STEPS, FEATURES] = [2048, 8, 512];

const workers = await Promise.all([startWorker(), startWorker()]);
// The workers compute with libtensorflow and one thread each, so the lone process does too.
await tfn.init({ backend: "native", engine: "libtensorflow", threads: 1 });
using cluster = await tfn.joinCluster({
  workers: workers.map(({ address }) => address),
  listenOnAllInterfaces: true,
});
using model = tfn.sequential([
  tfn.input({ shape: [FEATURES] }),
  ...[512, 512, 512, 1].map((units) => tfn.layers.dense({ units, activation: "relu" })),
]);
model.compile({ optimizer: "sgd", loss: "mse" });
console.log(`${model.variables.reduce((total, { size }) => total + size, 0)} weights`);

async function medianStepMs(devices: readonly string[], batchSize: number): Promise<string> {
  using x = tfn.randomNormal([batchSize * STEPS, FEATURES]);
  using y = tfn.ones([batchSize * STEPS, 1]);
  const ends: number[] = [];
  const callbacks = { onBatchEnd: () => ends.push(performance.now()) };
  const options = { batchSize, callbacks, verbose: false };
  await (devices.length > 0 ? tfn.fitOn(devices, model, x, y, options) : model.fit(x, y, options));
  const steps = ends.slice(1).map((end, at) => end - ends[at]);
  return steps.sort((a, b) => a - b)[steps.length >> 1].toFixed(1);
}

console.log(
  `| Workers | Step of ${BATCH} examples, ms | Step of 2 examples, ms |\n| --- | --- | --- |`,
);
for (const count of [0, 1, 2]) {
  const devices = cluster.devices.slice(0, count);
  console.log(
    `| ${count} | ${await medianStepMs(devices, BATCH)} | ${await medianStepMs(devices, 2)} |`,
  );
}
