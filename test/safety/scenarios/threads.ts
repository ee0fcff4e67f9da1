import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import * as tfn from "tfn";
import { fixture, growthOver, size } from "./measure.ts";

const DENSE = fixture("models/dense_exported/saved_model");

export async function answer() {
  using model = await tfn.loadModel(DENSE);
  return (await model.run([[3, 4]])).output_0.dataSync()[0];
}

/** Keeps every entry at 1 / 512, so the answer is known however long it runs. */
const slow = (steps) =>
  tfn.jit((x) => Array.from({ length: steps }).reduce((y) => tfn.matMul(y, x), x));
const uniform = () => tfn.fill([512, 512], 1 / 512);

/** Returns with runs in flight, for ever. */
export async function busy() {
  const [power, x] = [slow(8), uniform()];
  const again = () => power.run([x]).then((y) => y.dispose() ?? again());
  (await power.run([x])).dispose();
  void again();
  void again();
  await setTimeout(5);
  return true;
}

const spawn = (backend, name) =>
  new Worker(new URL("main.ts", import.meta.url), {
    workerData: ["threads", backend, name],
    execArgv: ["--conditions=tfn-source"],
  });

async function answerOfWorker(backend) {
  const worker = spawn(backend, "answer");
  const [[{ answer }]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
  return answer;
}

export async function workers(backend) {
  const answers = new Set([await answer()]);
  const inTurn = async () => answers.add(await answerOfWorker(backend));
  async function atOnce() {
    const doomed = spawn(backend, "busy");
    const others = Promise.all(Array.from({ length: size(1, 3) }, inTurn));
    await once(doomed, "message");
    await Promise.all([doomed.terminate(), others]);
  }
  const growths = {
    inTurn: await growthOver(size(1, 20), inTurn),
    // glibc keeps an arena for each thread that ran at once, so the first of these rounds costs more.
    atOnce: await growthOver(size(1, 6), atOnce),
  };
  return { answers: [...answers.add(await answer())], ...growths };
}

/** Nothing but the run itself refers to the function, the model or their inputs. */
export async function collectedMidRun() {
  const runs = [
    slow(size(4, 40)).run([uniform()]),
    tfn.loadModel(DENSE).then(async (model) => (await model.run(tfn.tensor([[3, 4]]))).output_0),
  ];
  const collecting = setInterval(gc, 1);
  const results = await Promise.all(runs);
  clearInterval(collecting);
  return results.map((result) => result.dataSync()[0]);
}

export async function concurrentRuns() {
  using model = await tfn.loadModel(DENSE);
  const runs = Array.from({ length: 100 }, (_, index) => model.run([[index, 1]]));
  const results = await Promise.all(runs);
  return results.every(({ output_0 }, index) => output_0.dataSync()[0] === index + 2.5);
}

/** Counts turns, since a busy machine makes any timer late. `latest` is in milliseconds. */
export async function timersDuringRun() {
  const [power, x] = [slow(size(20, 200)), uniform()];
  (await power.run([x])).dispose();
  let [turns, latest, last] = [0, 0, performance.now()];
  const start = last;
  const timer = setInterval(
    () => {
      latest = Math.max(latest, performance.now() - last - size(1, 10));
      [turns, last] = [turns + 1, performance.now()];
    },
    size(1, 10),
  );
  await power.run([x]);
  clearInterval(timer);
  return { turns, latest: Math.round(latest), duration: Math.round(performance.now() - start) };
}

export async function exitMidRun(backend) {
  await Promise.all([busy(), once(spawn(backend, "busy"), "message")]);
  console.log('"exiting"');
  process.exit(0);
}
