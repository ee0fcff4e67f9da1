import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { backend, dispose, profile, type Tensor, TfnError } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import {
  describeTensor,
  inputKeyFor,
  type ModelOutputs,
  type Signature,
} from "@tfn/models/internal";
import type { Model } from "../node.ts";
import { errorsOf } from "./bench-precision.ts";
import { type BenchReport, formatReport, percentileOf, summarize } from "./bench-report.ts";
import { fetched } from "./fetched.ts";
import { type FreeSizes, madeUpTensor, withSizes } from "./made-up.ts";
import { withProgress } from "./progress.ts";
import { readInputs } from "./read-inputs.ts";
import { type CallFlags, loadWithFlags, openModel } from "./set-up.ts";

export type NamedShape = readonly [name: string, shape: readonly number[]];

interface BenchFlags extends CallFlags, FreeSizes {
  readonly shape?: readonly NamedShape[];
  readonly runs?: number;
  readonly warmup?: number;
  readonly trace?: string;
  readonly json?: boolean;
}

/** Repeat at least `least` times, and then until `most` times or `ms` have passed. */
interface Budget {
  readonly least: number;
  readonly most: number;
  readonly ms: number;
}

/** Long enough for V8 to optimise WebAssembly. */
const WARM_UP: Budget = { least: 1, most: 20, ms: 2000 };
const TIMED: Budget = { least: 5, most: 1000, ms: 3000 };
const PROFILED: Budget = { least: 1, most: 10, ms: 1000 };

const exactly = (count: number): Budget => ({ least: count, most: count, ms: 0 });

/** Gives each run's milliseconds. */
async function repeat(run: () => Promise<void>, { least, most, ms }: Budget): Promise<number[]> {
  const times: number[] = [];
  const deadline = performance.now() + ms;
  while (times.length < least || (times.length < most && performance.now() < deadline)) {
    const startMs = performance.now();
    await run();
    times.push(performance.now() - startMs);
  }
  return times;
}

/** Makes every input that was not given, unless it has a default and no --shape. */
function makeUpInputs(
  infos: Signature["inputs"],
  given: Readonly<Record<string, Tensor>>,
  flags: BenchFlags,
): Record<string, Tensor> {
  const shapes = new Map(flags.shape?.map(([name, shape]) => [inputKeyFor(infos, name), shape]));
  const made = new Map<string, Tensor>();
  for (const [name, { dtype, shape, optional }] of Object.entries(infos)) {
    const isGiven = Object.hasOwn(given, name);
    if (isGiven && shapes.has(name))
      invalid(`Input ${JSON.stringify(name)} has both a value and a --shape. Give one of them.`);
    if (isGiven || (optional && !shapes.has(name))) continue;
    const sizes =
      shapes.get(name) ??
      (shape && withSizes(shape, flags)) ??
      invalid(
        `The model does not say how many axes ${JSON.stringify(name)} has. Give a value, or a shape such as --shape ${name}=1,10.`,
      );
    made.set(name, madeUpTensor(dtype, sizes));
  }
  return Object.fromEntries(made);
}

function blameMadeUp(error: unknown, madeUp: Readonly<Record<string, Tensor>>): unknown {
  const inputs = Object.entries(madeUp).map(([name, input]) => `${name} ${describeTensor(input)}`);
  if (!(error instanceof TfnError) || inputs.length === 0) return error;
  const advice = `These inputs were made up: ${inputs.join(", ")}. Give real ones, or other sizes with --shape.`;
  return new TfnError(error.code, `${error.message}\n${advice}`, { cause: error });
}

export async function bench(
  where: string,
  args: readonly string[],
  flags: BenchFlags,
): Promise<void> {
  using opened = await openModel(where, flags);
  const { model, signature, loadMs } = opened;
  const infos = model.signatures[signature].inputs;
  const given = await readInputs([...args, ...(flags.input ?? [])], infos, {
    signature,
    pixelRange: flags.pixelRange,
  });
  const madeUp = makeUpInputs(infos, given, flags);
  const inputs = { ...given, ...madeUp };
  const call = (callee: Model): Promise<ModelOutputs> =>
    fetched(callee.run(inputs, { signature, outputs: flags.output }));
  const run = async (callee = model): Promise<void> => dispose(await call(callee));
  const time = (label: string, callee: Model): Promise<number[]> =>
    withProgress(label, async () => {
      const again = (): Promise<void> => run(callee);
      await repeat(again, flags.warmup === undefined ? WARM_UP : exactly(flags.warmup));
      return repeat(again, flags.runs === undefined ? TIMED : exactly(flags.runs));
    });

  const startMs = performance.now();
  const first = await withProgress("First run", () => call(model)).catch((error) =>
    Promise.reject(blameMadeUp(error, madeUp)),
  );
  const firstRunMs = performance.now() - startMs;
  const times = await time("Timing", model);
  // Apart from the timed runs, because timing each op slows them.
  const profiled = await withProgress("Profiling", () => profile(() => repeat(run, PROFILED)));

  /** First runs are compared, since a model may keep state. */
  async function compare(): Promise<BenchReport["float32"]> {
    using wide = await loadWithFlags(where, { ...flags, precision: "float32" });
    const errors = errorsOf(first, await withProgress("First run in float32", () => call(wide)));
    return { p50Ms: percentileOf(await time("Timing float32", wide), 50), errors };
  }

  const { precision } = flags;
  const report: BenchReport = {
    backend: backend(),
    signature,
    inputs: Object.entries(inputs).map(([name, { dtype, shape }]) => {
      return { name, dtype, shape, isMadeUp: Object.hasOwn(madeUp, name) };
    }),
    loadMs,
    firstRunMs,
    ...summarize(times, profiled),
    ...(precision && { precision }),
    ...(precision && precision !== "float32" && { float32: await compare() }),
  };
  console.log(flags.json ? JSON.stringify(report, null, 2) : formatReport(report));
  if (flags.trace) {
    await mkdir(dirname(flags.trace), { recursive: true });
    await writeFile(flags.trace, profiled.toTrace());
    console.error(`Wrote ${flags.trace}. Open it at https://ui.perfetto.dev.`);
  }
}
