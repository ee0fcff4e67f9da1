/** Runs one model on the addon that models threads, and prints the median run's `Parts`. */
import { readFileSync } from "node:fs";
import * as tfn from "tfn";
import { median } from "../measure.ts";

export interface Parts {
  readonly jobs: number;
  /** Outside shared jobs: TypeScript, handing the run to its thread, and small commands. */
  readonly serialMs: number;
  readonly slowestSharesMs: number;
}

const WARM_UP_RUNS = 5;
const LEAST_RUNS = 15;
const BUDGET_MS = 400;

const [path, threads] = process.argv.slice(2);
const totals = (): Float64Array =>
  new Float64Array(Uint8Array.from(readFileSync(process.env.TFN_TOTALS as string)).buffer);

await tfn.init({ backend: "native", threads: Number(threads) });
const model = await tfn.loadModel(`${path}/saved_model`);
const [{ name, shape, dtype }] = JSON.parse(readFileSync(`${path}/meta.json`, "utf8")).inputs;
const { buffer } = Uint8Array.from(readFileSync(`${path}/${name}.bin`));
const values = dtype === "int32" ? new Int32Array(buffer) : new Float32Array(buffer);

async function run(): Promise<Parts> {
  const [before, start] = [totals(), performance.now()];
  using x = tfn.tensor(values, shape);
  using y = (await model.run({ [name]: x })).y;
  y.dataSync();
  const ms = performance.now() - start;
  const [jobs, sharedMs, slowestSharesMs] = totals().map((total, index) => total - before[index]);
  return { jobs, serialMs: ms - sharedMs, slowestSharesMs };
}

for (let left = WARM_UP_RUNS; left > 0; left--) await run();
const runs: Parts[] = [];
const end = performance.now() + BUDGET_MS;
while (runs.length < LEAST_RUNS || performance.now() < end) runs.push(await run());
const parts: Parts = {
  jobs: runs[0].jobs,
  serialMs: median(runs.map(({ serialMs }) => serialMs)),
  slowestSharesMs: median(runs.map(({ slowestSharesMs }) => slowestSharesMs)),
};
console.log(JSON.stringify(parts));
