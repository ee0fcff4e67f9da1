// Whole programs, run against the built packages by process.test.ts. Each prints one result.
import { once } from "node:events";
import { setImmediate, setTimeout } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { raw, tensor } from "@tfn/core";
import { setBackend, trace } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";

const [name, argument] = isMainThread ? process.argv.slice(2) : workerData;
const backend = createNativeBackend({ threads: 2 });
setBackend(backend);

const graphOf = (body) =>
  trace([{ dtype: "float32", shape: null }], ([x]) => [body(x)], { keepDynamic: true }).graph;

function loopForever(signal) {
  const cond = graphOf((x) => raw.Equal({ x, y: x }));
  const body = graphOf((x) => raw.Neg({ x }));
  const loop = graphOf((x) => raw.While({ input: [x], cond, body })[0]);
  return backend.compile(loop).run([tensor(1)], signal);
}

const spawn = (...scenario) => new Worker(new URL(import.meta.url), { workerData: scenario });

async function resultOf(worker) {
  const [[result]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
  return result;
}

const SCENARIOS = {
  async square(value) {
    const [y] = await backend
      .compile(graphOf((x) => raw.Square({ x })))
      .run([tensor(Number(value))]);
    return y.arraySync();
  },

  /** Arithmetic alone misses a clash of C++ runtimes; error messages and the loader do not. */
  async smoke(folder) {
    const session = await backend.loadSavedModel(folder, ["serve"]);
    const [y] = await session.run(new Map([["x", tensor(3)]]), ["square"]);
    const failure = await session.run(new Map(), ["square"]).catch(({ code }) => code);
    const text = raw.StringFormat({ inputs: [[1.5, 2]] }).arraySync();
    return [y.arraySync(), failure, text];
  },

  async exitMidRun() {
    for (let run = 0; run < 6; run++) loopForever();
    await setTimeout(200);
    console.log('"exiting"');
    process.exit(0);
  },

  async cancelledRun() {
    const controller = new AbortController();
    const run = loopForever(controller.signal).catch(({ code }) => code);
    await setTimeout(50);
    controller.abort();
    return run;
  },

  async busy() {
    loopForever();
    await setTimeout(100);
    return "busy";
  },

  async exitWithBusyWorker() {
    await once(spawn("busy"), "message");
    console.log('"exiting"');
    process.exit(0);
  },

  async workers() {
    const results = [];
    for (let value = 0; value < 4; value++) results.push(await resultOf(spawn("square", value)));
    const busy = spawn("busy");
    const together = [4, 5, 6].map((value) => resultOf(spawn("square", value)));
    await once(busy, "message");
    await busy.terminate();
    return [...results, ...(await Promise.all(together)), await SCENARIOS.square(7)];
  },

  /** Makes 2 GB of garbage, and reports whether the collector kept up. */
  async neverDispose() {
    for (let round = 0; round < 500; round++) {
      raw.Fill({ dims: [2 ** 20], value: 1 });
      await setImmediate();
    }
    return process.resourceUsage().maxRSS < 2 ** 20;
  },
};

const result = await SCENARIOS[name](argument);
if (isMainThread) console.log(JSON.stringify(result));
else parentPort.postMessage(result);
