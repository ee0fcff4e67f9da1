import type { Run } from "./run.ts";

/** Runs that wait for something, in the order in which they came. */
export class Line {
  private readonly callers = new Map<Run, () => void>();

  get isEmpty(): boolean {
    return this.callers.size === 0;
  }

  get first(): Run | undefined {
    return this.callers.keys().next().value;
  }

  /** The earliest of those with the lowest rank. */
  shortest(except?: Run): Run | undefined {
    let best: Run | undefined;
    for (const run of this.callers.keys())
      if (run !== except && (!best || run.rank < best.rank)) best = run;
    return best;
  }

  has(run: Run): boolean {
    return this.callers.has(run);
  }

  /** Resolves when the run is called. */
  join(run: Run): Promise<void> {
    return new Promise((resolve) => this.callers.set(run, resolve));
  }

  call(run: Run): void {
    this.callers.get(run)?.();
    this.callers.delete(run);
  }

  leave(run: Run): void {
    this.callers.delete(run);
  }
}
