import { invalid } from "../support/errors.ts";
import { checkNoOptions } from "../support/options.ts";
import { type ProfileEngine, type ProfileEvent, recordInto } from "../support/timeline.ts";

export type { ProfileEngine, ProfileEvent };

/** All the time that one engine spent on one op. */
export interface OpTime {
  readonly op: string;
  readonly engine: ProfileEngine;
  /** Which of tfn's kernels ran. An op that takes several has an entry for each. */
  readonly command?: string | undefined;
  readonly count: number;
  readonly totalMs: number;
}

/** What `profile` measured. */
export interface Profile<Result = unknown> {
  /** What the work gave. Tensors in it belong to the caller. */
  readonly result: Result;
  /** From the start of the work to its end. */
  readonly totalMs: number;
  /** The slowest first. With `otherMs` they add up to `totalMs`, unless runs overlapped. */
  readonly ops: readonly OpTime[];
  /** Time in no op: compiling, copying, waiting, and the work's own JavaScript. */
  readonly otherMs: number;
  /** In the order in which they began. */
  readonly events: readonly ProfileEvent[];
  /** The events as JSON in the Trace Event Format, which ui.perfetto.dev opens. */
  toTrace(): string;
}

function sumByOp(events: readonly ProfileEvent[]): OpTime[] {
  const sums = new Map<string, OpTime>();
  for (const { op, engine, command, selfMs } of events) {
    const key = `${engine} ${op} ${command}`;
    const { count, totalMs } = sums.get(key) ?? { count: 0, totalMs: 0 };
    sums.set(key, { op, engine, command, count: count + 1, totalMs: totalMs + selfMs });
  }
  return [...sums.values()].sort((a, b) => b.totalMs - a.totalMs);
}

function traceOf(events: readonly ProfileEvent[], originMs: number, totalMs: number): string {
  const nanoseconds = (ms: number): number => Math.round(1e6 * Math.max(ms - originMs, 0));
  // The slices of one track must nest, so runs that overlap get tracks of their own. Each track
  // is a stack of the ends of its open slices.
  const tracks: number[][] = [];
  const slices = events.map(({ op, engine, node, command, startMs, durationMs }) => {
    const [start, end] = [nanoseconds(startMs), nanoseconds(startMs + durationMs)];
    let tid = tracks.findIndex((open) => {
      while ((open.at(-1) ?? Infinity) <= start) open.pop();
      return (open.at(-1) ?? end) >= end;
    });
    if (tid < 0) tid = tracks.push([]) - 1;
    tracks[tid].push(end);
    const time = { ts: start / 1e3, dur: (end - start) / 1e3 };
    return {
      name: op,
      cat: engine,
      ph: "X",
      pid: 1,
      tid: tid + 2,
      ...time,
      args: { node, command },
    };
  });
  const whole = { name: "profile", ph: "X", pid: 1, tid: 1, ts: 0, dur: 1e3 * totalMs };
  const title = { name: "process_name", ph: "M", pid: 1, args: { name: "tfn" } };
  return JSON.stringify({ traceEvents: [title, whole, ...slices] });
}

/**
 * Times every op that this thread asks for until `work` settles, whether eager, compiled or in a
 * model. Meanwhile tfn's kernels run one at a time and hold the caller's thread. A first run also
 * compiles, so profile a later one.
 *
 * @example
 * const { result, ops } = await tfn.profile(() => tfn.matMul([[1, 2]], [[3], [4]]));
 * const [slowest] = ops; // its op, engine, count and totalMs
 * result.dispose();
 */
export async function profile<Result>(
  work: () => Result,
  ...none: []
): Promise<Profile<Awaited<Result>>> {
  checkNoOptions("profile", none);
  if (typeof work !== "function")
    invalid("profile takes a function that starts the work, such as () => model.run(inputs).");
  const events: ProfileEvent[] = [];
  const startMs = performance.now();
  const result = await recordInto(events, work);
  const totalMs = performance.now() - startMs;
  events.sort((a, b) => a.startMs - b.startMs || b.durationMs - a.durationMs);
  const ops = sumByOp(events);
  const inOpsMs = ops.reduce((sum, op) => sum + op.totalMs, 0);
  return {
    result,
    totalMs,
    ops,
    otherMs: Math.max(totalMs - inOpsMs, 0),
    events,
    toTrace: () => traceOf(events, startMs, totalMs),
  };
}
