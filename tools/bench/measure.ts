/** Checks a peer's results, then times it. Runs in Node and in a page; bench.py keeps the same rules. */
import type { ArrayFile, Call, Job, Kind, Row, Work } from "./work.ts";

type Elements = ArrayLike<number | bigint | string>;
export type Loaded = ArrayFile & { readonly data: Elements };

export interface Runner {
  /** What is timed. Gives one array, or one for each output. */
  step(): unknown;
  /** Gives the result to check, if `step` does not. */
  read?(): unknown;
  /** For sizes: the same model, with these inputs made ready. */
  on?(inputs: readonly Loaded[]): Runner;
  close?(): unknown;
}

export interface Io {
  bytes(path: string): Promise<Uint8Array<ArrayBuffer>>;
  report(row: Row): unknown;
}

type Calls = readonly Call<Loaded>[];

export type Open = (
  job: Job,
  io: Io,
) => Promise<{
  prepare(work: Work, inputs: Loaded[], weights: Loaded[], calls: Calls): Promise<Runner>;
}>;

const ARRAYS: Record<string, new (buffer: ArrayBuffer) => Elements> = {
  float32: Float32Array,
  int32: Int32Array,
  int64: BigInt64Array,
  int16: Int16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  bool: Uint8Array,
};
const LEAST_SAMPLES = 5;
const SAMPLE_MS = 2;
const PASSES = 4;

const load = (io: Io, files: readonly ArrayFile[]): Promise<Loaded[]> =>
  Promise.all(
    files.map(async (array) => ({
      ...array,
      data: array.values ?? new ARRAYS[array.dtype]((await io.bytes(array.file as string)).buffer),
    })),
  );

const loadCall = async (io: Io, { inputs, outputs }: Call): Promise<Call<Loaded>> => ({
  inputs: await load(io, inputs),
  outputs: await load(io, outputs),
});

/** Throws if a result is wrong. Gives the largest difference, as a share of the largest value. */
function check(work: Work, results: unknown, outputs: readonly Loaded[]): number {
  const arrays = (Array.isArray(results) ? results : [results]) as Elements[];
  const shares = outputs.map(({ name, dtype, data: wanted, only }, output) => {
    const got = arrays[output];
    if (got.length !== wanted.length) throw new Error(`${name} has ${got.length} values`);
    let worst = 0;
    let scale = Number.MIN_VALUE;
    for (const index of only ?? Array(wanted.length).keys()) {
      if (got[index] !== wanted[index])
        worst = Math.max(worst, Math.abs(Number(got[index]) - Number(wanted[index])));
      scale = Math.max(scale, Math.abs(Number(wanted[index])) || 0);
    }
    const isQuantized = work.steps !== undefined && dtype !== "float32";
    if (!(worst <= (isQuantized ? work.steps : work.tolerance * scale)))
      throw new Error(`${name} is off by ${(worst / scale).toPrecision(2)}`);
    return worst / scale;
  });
  return Math.max(0, ...shares);
}

export const median = (values: readonly number[]): number =>
  [...values].sort((a, b) => a - b)[values.length >> 1];

async function timed(step: () => unknown): Promise<{ ms: number; result: unknown }> {
  const start = performance.now();
  const result = await step();
  return { ms: performance.now() - start, result };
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
  return median(samples);
}

interface Trial {
  readonly job: Job;
  readonly work: Work;
  readonly runner: Runner;
  readonly calls: Calls;
  /** Loaded late, so that a cold start does not pay for them. */
  expected(): Promise<Loaded[]>;
}

type Figures = Omit<Row, "work">;

async function firstResults(work: Work, runner: Runner): Promise<unknown> {
  if (work.kind !== "train") return (runner.read ?? runner.step)();
  const losses: number[] = [];
  while (losses.length < work.outputs[0].shape[0]) losses.push((await runner.step()) as number);
  return [losses];
}

async function repeatedly({ job, work, runner, expected }: Trial): Promise<Figures> {
  const results = await firstResults(work, runner);
  const firstResultAt = Date.now();
  const offBy = check(work, results, await expected());
  if (job.cold) return { offBy, firstResultAt };
  return { offBy, ms: await medianMs(runner.step, job.budgetMs) };
}

async function atChangingSizes({ job, work, runner, calls }: Trial): Promise<Figures> {
  for (const { inputs, outputs } of calls) {
    const call = runner.on!(inputs);
    check(work, await call.read!(), outputs);
    call.close?.();
  }
  const timeAt = async (shapes: readonly (readonly number[])[]): Promise<number> => {
    const inputs = calls.at(-1)!.inputs.map((largest, index): Loaded => {
      const size = shapes[index].reduce((product, side) => product * side, 1);
      const data = (largest.data as Float32Array).slice(0, size);
      return { ...largest, shape: shapes[index], data };
    });
    const call = runner.on!(inputs);
    const { ms } = await timed(call.step);
    call.close?.();
    return ms;
  };
  const [repeated, ...fresh] = work.shapes!;
  const [again, first]: number[][] = [[], []];
  const until = performance.now() + job.budgetMs;
  while (again.length < fresh.length || performance.now() < until)
    again.push(await timeAt(repeated));
  for (const shapes of fresh) first.push(await timeAt(shapes));
  // The earlier half was the warm-up.
  return { firstMs: median(first), ms: median(again.slice(again.length >> 1)) };
}

/** The first pass is what counts, so here the check comes afterwards. */
async function inPasses({ work, runner, calls, expected }: Trial): Promise<Figures> {
  const passes = [];
  while (passes.length < PASSES) passes.push(await timed(runner.step));
  const results = passes.map(({ result }) => result);
  const offBy = check(work, work.kind === "lengths" ? [results] : results[0], await expected());
  const [firstMs, ...later] = passes.map(({ ms }) => ms / (calls.length || 1));
  return { offBy, firstMs, ms: median(later) };
}

const METHODS: Partial<Record<Kind, (trial: Trial) => Promise<Figures>>> = {
  sizes: atChangingSizes,
  generate: inPasses,
  lengths: inPasses,
};

export async function measure(open: Open, job: Job, io: Io): Promise<void> {
  const peer = await open(job, io);
  for (const work of job.works) {
    const row: Row = { work: work.name };
    try {
      const [inputs, weights] = [await load(io, work.inputs), await load(io, work.weights)];
      const calls = await Promise.all((work.calls ?? []).map((call) => loadCall(io, call)));
      const runner = await peer.prepare(work, inputs, weights, calls);
      const method = METHODS[work.kind] ?? repeatedly;
      const expected = (): Promise<Loaded[]> => load(io, work.outputs);
      Object.assign(row, await method({ job, work, runner, calls, expected }));
      await runner.close?.();
    } catch (error) {
      row.error = String((error as Error)?.message ?? error).slice(0, 200);
    }
    await io.report(row);
    // The rest get a fresh start: after a failure, LiteRT.js may hang on a sound file.
    if (row.error) return;
  }
}
