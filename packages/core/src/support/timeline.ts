/** Where the backends note what they run, while somebody is profiling. */

/** Who ran an op: tfn's compiled kernels, TypeScript, or libtensorflow. */
export type ProfileEngine = "kernel" | "host" | "libtensorflow";

/** One step of work, timed on the clock of `performance.now`. */
export interface ProfileEvent {
  /** A TensorFlow op, a fused group of them, or "(graph)" for a whole graph in libtensorflow. */
  readonly op: string;
  readonly engine: ProfileEngine;
  /** The node's name in its graph, where that is known. */
  readonly node?: string | undefined;
  /** Which of tfn's kernels ran. */
  readonly command?: string | undefined;
  readonly startMs: number;
  readonly durationMs: number;
  /** The duration, less that of the events inside this one. */
  readonly selfMs: number;
}

export type EventLabel = Omit<ProfileEvent, "startMs" | "durationMs" | "selfMs">;

/** What libtensorflow runs in one piece, so that its ops cannot be told apart. */
export const WHOLE_GRAPH: EventLabel = { op: "(graph)", engine: "libtensorflow" };

/** One for each profile in progress. They may overlap in any order. */
const timelines: ProfileEvent[][] = [];

export const isProfiling = (): boolean => timelines.length > 0;

/** The self time of every synchronous event so far. */
let attributedMs = 0;

function note(label: EventLabel, startMs: number, innerMs: number): number {
  const durationMs = performance.now() - startMs;
  const event = { ...label, startMs, durationMs, selfMs: Math.max(durationMs - innerMs, 0) };
  for (const timeline of timelines) timeline.push(event);
  return event.selfMs;
}

export function timed<Result>(label: EventLabel, work: () => Result): Result {
  if (!isProfiling()) return work();
  const before = attributedMs;
  const startMs = performance.now();
  try {
    return work();
  } finally {
    const selfMs = note(label, startMs, attributedMs - before);
    attributedMs += selfMs;
  }
}

/** For work on another thread, which has no events inside it. */
export function timedAsync<Result>(
  label: EventLabel,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!isProfiling()) return work();
  const startMs = performance.now();
  return work().finally(() => note(label, startMs, 0));
}

/** Adds to `timeline` every event that ends before `work` settles. */
export async function recordInto<Result>(
  timeline: ProfileEvent[],
  work: () => Result,
): Promise<Awaited<Result>> {
  timelines.push(timeline);
  try {
    return await work();
  } finally {
    timelines.splice(timelines.indexOf(timeline), 1);
  }
}
