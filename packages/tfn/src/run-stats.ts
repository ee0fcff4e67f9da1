/** What a server watches of a model's runs. */

import type { Usage } from "@tfn/core/internal";

/** A model's calls of `run` so far. All but `queueDepth` only grow. */
export interface RunStats {
  /** The calls that are waiting or running now, which `maxQueue` bounds. */
  readonly queueDepth: number;
  readonly succeeded: number;
  readonly failed: number;
  readonly cancelled: number;
  /** The calls that found the queue full. */
  readonly refused: number;
  /** For each number of calls that were served as one, how often that was. Without batching it is 1. */
  readonly batchSizes: Readonly<Record<number, number>>;
  /** How often a part of the graph was fused and assembled. A new size usually needs no new plan. */
  readonly plans: number;
  readonly planningMs: number;
  /** A batch counts once. */
  readonly runningMs: number;
  /** The rest of the time of the calls that succeeded: for a batch to fill, and for other runs. */
  readonly waitingMs: number;
}

/** In ms. `performance` would cost the first run the milliseconds that Node takes to load it. */
export const now = (): number => process.uptime() * 1000;

export class RunCounts {
  private readonly totals = {
    succeeded: 0,
    failed: 0,
    cancelled: 0,
    refused: 0,
    plans: 0,
    planningMs: 0,
    runningMs: 0,
    waitingMs: 0,
  };
  private readonly batchSizes: Record<number, number> = {};

  readonly noteSuccess = (): void => {
    this.totals.succeeded++;
  };

  readonly noteError = (error: { code?: unknown } | undefined): void => {
    this.totals[error?.code === "CANCELLED" ? "cancelled" : "failed"]++;
  };

  noteRefusal(): void {
    this.totals.refused++;
  }

  noteUsage({ plans, planningMs, runningMs = 0 }: Usage): void {
    this.totals.plans += plans;
    this.totals.planningMs += planningMs;
    this.totals.runningMs += runningMs;
  }

  /** A run that began at `start` has just succeeded, for calls that came at `arrivals`. */
  noteRun(usage: Usage, start: number, arrivals: readonly number[]): void {
    const end = now();
    // libtensorflow does not say how much of its time it waited.
    usage.runningMs ??= end - start - usage.planningMs;
    this.noteUsage(usage);
    for (const arrival of arrivals)
      this.totals.waitingMs += Math.max(0, end - arrival - usage.planningMs - usage.runningMs);
    this.batchSizes[arrivals.length] = (this.batchSizes[arrivals.length] ?? 0) + 1;
  }

  snapshot(queueDepth: number): RunStats {
    return { queueDepth, ...this.totals, batchSizes: { ...this.batchSizes } };
  }
}
