/** Checks a peer's results, then times it. Runs in Node and in a page; bench.py keeps the same rules. */
import type { ArrayFile, Job, Row, Work } from "./work.ts";

type Elements = ArrayLike<number | bigint | string>;
export type Loaded = ArrayFile & { readonly data: Elements };

export interface Runner {
  /** What is timed. Gives one array, or one for each output. */
  step(): unknown;
  /** Gives the result to check, if `step` does not. */
  read?(): unknown;
  close?(): unknown;
}

export interface Io {
  bytes(path: string): Promise<Uint8Array<ArrayBuffer>>;
  report(row: Row): unknown;
}

export type Open = (
  job: Job,
  io: Io,
) => Promise<{ prepare(work: Work, inputs: Loaded[], weights: Loaded[]): Promise<Runner> }>;

const ARRAYS: Record<string, new (buffer: ArrayBuffer) => Elements> = {
  float32: Float32Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  bool: Uint8Array,
};
const LEAST_SAMPLES = 5;
const SAMPLE_MS = 2;

const load = (io: Io, files: readonly ArrayFile[]): Promise<Loaded[]> =>
  Promise.all(
    files.map(async (array) => ({
      ...array,
      data: array.values ?? new ARRAYS[array.dtype]((await io.bytes(array.file as string)).buffer),
    })),
  );

/** The largest difference, as a share of the largest expected value. */
function mismatch(got: Elements, wanted: Elements): number {
  if (got.length !== wanted.length) return Number.POSITIVE_INFINITY;
  let worst = 0;
  let scale = Number.MIN_VALUE;
  for (let index = 0; index < wanted.length; index++) {
    if (got[index] !== wanted[index])
      worst = Math.max(worst, Math.abs(Number(got[index]) - Number(wanted[index])));
    scale = Math.max(scale, Math.abs(Number(wanted[index])) || 0);
  }
  return worst / scale;
}

export async function medianMs(step: () => unknown, budgetMs: number): Promise<number> {
  const sample = async (count: number): Promise<number> => {
    const start = performance.now();
    for (let index = 0; index < count; index++) {
      const result = step();
      // A synchronous peer does not pay for a microtask.
      if (result instanceof Promise) await result;
    }
    return (performance.now() - start) / count;
  };
  let count = 1;
  const warmUntil = performance.now() + budgetMs / 2;
  do count = Math.ceil(SAMPLE_MS / Math.max(await sample(count), 0.0002));
  while (performance.now() < warmUntil);
  const samples: number[] = [];
  const until = performance.now() + budgetMs;
  while (samples.length < LEAST_SAMPLES || performance.now() < until)
    samples.push(await sample(count));
  return samples.sort((a, b) => a - b)[samples.length >> 1];
}

async function firstResults(work: Work, runner: Runner): Promise<Elements[]> {
  if (work.kind !== "train") {
    const result = await (runner.read ?? runner.step)();
    return (Array.isArray(result) ? result : [result]) as Elements[];
  }
  const losses: number[] = [];
  while (losses.length < work.outputs[0].shape[0]) losses.push((await runner.step()) as number);
  return [losses];
}

export async function measure(open: Open, job: Job, io: Io): Promise<void> {
  const peer = await open(job, io);
  for (const work of job.works) {
    const row: Row = { work: work.name };
    try {
      const runner = await peer.prepare(
        work,
        await load(io, work.inputs),
        await load(io, work.weights),
      );
      const results = await firstResults(work, runner);
      if (job.cold) row.firstResultAt = Date.now();
      (await load(io, work.outputs)).forEach(({ name, data }, index) => {
        const difference = mismatch(results[index], data);
        if (!(difference <= work.tolerance))
          throw new Error(`${name} is off by ${difference.toPrecision(2)}`);
      });
      if (!job.cold) row.ms = await medianMs(runner.step, job.budgetMs);
      await runner.close?.();
    } catch (error) {
      row.error = String((error as Error)?.message ?? error).slice(0, 200);
    }
    await io.report(row);
  }
}
