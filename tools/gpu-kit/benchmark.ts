/** Times tfn and TF.js on one adapter, in turns, once both agree with tfn on the CPU. */
import { type Backend, setBackend } from "@tfn/core/internal";
import { median, medianMs } from "../bench/measure.ts";
import { type Contender, TFN } from "./libraries.ts";
import { type Step, WORKS } from "./works.ts";

const ROUNDS = 3;
const BUDGET_MS = 500;
/** As a share of the largest value. */
const TOLERANCE = 1e-3;

export interface Timing {
  /** With tracing, uploads and the compiling of any shaders that no earlier work used. */
  readonly firstMs: number;
  readonly ms: number;
}

async function firstCall(who: string, step: Step, wanted: ArrayLike<number>): Promise<number> {
  const start = performance.now();
  const got = await step();
  const ms = performance.now() - start;
  const values = Array.from(wanted);
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const at = values.findIndex((value, at) => !(Math.abs(got[at] - value) < TOLERANCE * largest));
  if (at >= 0) throw new Error(`${who} gives ${got[at]} at ${at}, and the CPU ${values[at]}.`);
  return ms;
}

export async function race(name: string, gpu: Backend, tfjs: Contender): Promise<Timing[]> {
  setBackend(gpu.beside as Backend);
  const wanted = await WORKS[name](TFN)();
  setBackend(gpu);
  const runners = [];
  for (const [who, library] of Object.entries({ tfn: TFN, "TF.js": tfjs })) {
    const step = WORKS[name](library);
    runners.push({ step, firstMs: await firstCall(who, step, wanted), times: [] as number[] });
  }
  for (let round = 0; round < ROUNDS; round++)
    for (const { step, times } of runners) times.push(await medianMs(step, BUDGET_MS));
  return runners.map(({ firstMs, times }) => ({ firstMs, ms: median(times) }));
}
