// Run by cluster.test.ts. TensorFlow listens on every interface, so this needs a network of its own.
import { deepStrictEqual, equal, ok, rejects, throws } from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { pathTo } from "../support/command-line.ts";
import { enterLoopback, startWorker } from "./loopback.ts";
import { FIT, lesson } from "./training.ts";

enterLoopback();
const checkpoint = join(process.argv[2], "checkpoint");
const step = (name) => console.log(name);
function sameCurve(actual, expected) {
  equal(actual.length, expected.length);
  ok(
    actual.every((loss, at) => Math.abs(loss - expected[at]) < 1e-4),
    `${actual} is not ${expected}`,
  );
}

step("consent");
await tfn.init({ backend: "native", threads: 1 });
await rejects(tfn.joinCluster({ workers: ["127.0.0.1:2222"] }), { code: "PERMISSION_DENIED" });
await rejects(tfn.joinCluster({ workers: ["here"], listenOnAllInterfaces: true }), /host:port/);
for (const table of ["tcp", "tcp6"].map((name) => `/proc/net/${name}`).filter(existsSync))
  equal(readFileSync(table, "utf8").trim().split("\n").length, 1, "a port is open");

const [first, second] = await Promise.all([startWorker(), startWorker()]);
const joinAll = (...workers) =>
  tfn.joinCluster({
    workers: workers.map(({ address }) => address),
    listenOnAllInterfaces: true,
    timeoutMs: 120_000,
  });
const cluster = await joinAll(first, second);
const [one, two] = cluster.devices;
deepStrictEqual(cluster.devices, [`${first.address}/cpu:0`, `${second.address}/cpu:0`]);

{
  step("tensors and functions");
  using x = tfn.tidy(() => tfn.toDevice(tfn.tensor([1, 2, 3, 4]), one));
  using square = tfn.jit((value) => tfn.matMul(value, value));
  using y = tfn.withDevice(one, () => tfn.tidy(() => square(tfn.reshape(x, [2, 2]))));
  using z = await tfn.withDevice(two, () => square.run([y]));
  deepStrictEqual([x, y, z].map(tfn.deviceOf), [one, one, two]);
  deepStrictEqual([...(await z.data())], [199, 290, 435, 634]);

  step("an op's error");
  throws(() => tfn.withDevice(one, () => tfn.gather(x, [9])), { code: "INVALID_ARGUMENT" });
  deepStrictEqual(tfn.withDevice(one, () => tfn.sum(x)).arraySync(), 10);

  step("a failure among concurrent runs");
  using pick = tfn.jit((at) => tfn.gather(x, at));
  const picks = Array.from({ length: 24 }, (_, at) => (at % 4 === 1 ? 9 : at % 4));
  const runs = picks.map((at) =>
    tfn.withDevice(one, () => pick.run([tfn.tensor(at, null, "int32")])),
  );
  deepStrictEqual(
    (await Promise.allSettled(runs)).map(({ value, reason }) => value?.arraySync() ?? reason.code),
    picks.map((at) => (at === 9 ? "INVALID_ARGUMENT" : at + 1)),
  );

  step("a model");
  using model = await tfn.loadModel(pathTo("test/fixtures/models/dense_exported"), { device: two });
  const { output_0: output } = await model.run([[3, 4]]);
  deepStrictEqual([tfn.deviceOf(output), await output.array()], [two, [[11.5]]]);
}

step("the loss curve");
using alone = lesson();
const { loss } = (await alone.model.fit(alone.x, alone.y, FIT)).history;
using split = lesson();
const { model, optimizer, x, y } = split;
const early = [];
const callbacks = {
  async onEpochEnd(epoch, logs) {
    early.push(logs.loss);
    await tfn.saveCheckpoint({ model, optimizer }, checkpoint, { metadata: { epoch } });
  },
  onBatchEnd: (batch) => early.length === 2 && batch === 1 && second.kill(),
};
await rejects(tfn.fitOn(cluster.devices, model, x, y, { ...FIT, callbacks }), {
  code: "IO",
  message: new RegExp(`On ${two}`),
});
sameCurve(early, loss.slice(0, 2));

step("going on with the survivor");
await tfn.fitOn([one], model, x, y, { ...FIT, epochs: 1 });
cluster.dispose();

step("resuming after a worker's death");
using resumed = lesson();
const { epoch } = await tfn.loadCheckpoint(
  { model: resumed.model, optimizer: resumed.optimizer },
  checkpoint,
);
using repaired = await joinAll(first, await startWorker());
const rest = await tfn.fitOn(repaired.devices, resumed.model, resumed.x, resumed.y, {
  ...FIT,
  initialEpoch: epoch + 1,
});
sameCurve(rest.history.loss, loss.slice(2));

step("joining a dead worker");
const missing = { workers: [second.address], listenOnAllInterfaces: true, timeoutMs: 2000 };
await rejects(tfn.joinCluster(missing), { code: "IO", message: /Is `tfn worker` running/ });
step("done");
