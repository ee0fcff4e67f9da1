import { cancelled, type Usage } from "@tfn/core/internal";

/** Runs that take longer than this are all alike to the scheduler, and get equal shares. */
const LONGEST_SHORT_RUN_MS = 64;

/** Gives milliseconds, and never goes back. */
export type Clock = () => number;

/** What the scheduler knows of one asynchronous run. */
export class Run {
  readonly signal: AbortSignal | undefined;
  /** What runs like it have taken, or 0. */
  expectedMs = 0;
  plans = 0;
  private waitedMs = 0;
  private plannedMs = 0;
  private readonly now: Clock;
  private readonly start: number;
  private waitStart: number | undefined;
  /** While it plans, how long it had run before. */
  private ranBeforePlan: number | undefined;

  constructor(now: Clock, start: number, signal: AbortSignal | undefined) {
    this.now = now;
    this.start = start;
    this.signal = signal;
  }

  /** Its time so far, less that spent waiting for others and on plans that are made. */
  get busyMs(): number {
    return (this.waitStart ?? this.now()) - this.start - this.waitedMs - this.plannedMs;
  }

  /** The same, less that spent on a plan in the making. */
  get ranMs(): number {
    return this.ranBeforePlan ?? this.busyMs;
  }

  /** The lower, the sooner it is served. A plan that takes long counts against it meanwhile. */
  get rank(): number {
    return Math.min(Math.max(this.busyMs, this.expectedMs), LONGEST_SHORT_RUN_MS);
  }

  addTo(usage: Usage): void {
    usage.plans += this.plans;
    usage.planningMs += this.plannedMs;
    usage.runningMs = this.busyMs;
  }

  /** Gives the function to call when the plan is made. Plans within a plan count as part of it. */
  beginPlan(): () => void {
    if (this.ranBeforePlan !== undefined) return () => {};
    const before = this.busyMs;
    this.ranBeforePlan = before;
    return () => {
      this.plannedMs += this.busyMs - before;
      this.ranBeforePlan = undefined;
    };
  }

  /** Settles as `work` does, or rejects as soon as the run is cancelled. */
  unlessCancelled<Result>(work: Promise<Result>): Promise<Result> {
    const { signal } = this;
    if (!signal) return work;
    return new Promise((resolve, reject) => {
      const cancel = (): void => reject(cancelled(signal));
      if (signal.aborted) cancel();
      signal.addEventListener("abort", cancel);
      work.then(resolve, reject).then(() => signal.removeEventListener("abort", cancel));
    });
  }

  /** As `unlessCancelled`, for time that the run loses to others. */
  async waitFor(turn: Promise<unknown>): Promise<void> {
    const waitStart = this.now();
    this.waitStart = waitStart;
    try {
      await this.unlessCancelled(turn);
    } finally {
      this.waitedMs += this.now() - waitStart;
      this.waitStart = undefined;
    }
  }
}
