// Usage: main.ts FILE BACKEND SCENARIO... Prints each scenario's result by its name.
import { isMainThread, parentPort, workerData } from "node:worker_threads";

const EVENTS = [
  "uncaughtException",
  "unhandledRejection",
  "exit",
  "beforeExit",
  "SIGINT",
  "SIGTERM",
];
const handlers = () => EVENTS.map((event) => process.listenerCount(event)).join();
const [file, backend, ...names] = isMainThread ? process.argv.slice(2) : workerData;

const before = handlers();
const { init } = await import("tfn");
await init({ backend, threads: 2 });
const scenarios = await import(`./${file}.ts`);
const results = {};
for (const name of names) results[name] = await scenarios[name](backend);
if (!isMainThread) parentPort.postMessage(results);
else if (handlers() !== before) throw new Error(`Handlers were added: ${handlers()} of ${EVENTS}`);
else console.log(JSON.stringify(results));
