import { type Tensor, TfnError } from "@tfn/core";
import { type Executable, throwIfAborted, track, untracked, withBackend } from "@tfn/core/internal";
import type { Machine } from "../plan/plan.ts";
import { finishLater, finishNow, Pacer } from "../plan/task.ts";
import type { Runner } from "./compiled-graph.ts";

/** Asynchronous runs take turns, so only one arena is alive and state changes in call order. */
export class RunQueue {
  private last: Promise<unknown> = Promise.resolve();
  private unfinished = 0;

  /**
   * A job that is cancelled while it waits rejects at once, and never starts. One that cannot be
   * cancelled, and has nobody to wait for, starts within this call.
   */
  add<Result>(
    job: () => Result | Promise<Result>,
    signal: AbortSignal | undefined,
  ): Result | Promise<Result> {
    if (this.unfinished === 0 && !signal) {
      const outcome = job();
      if (outcome instanceof Promise) this.append(outcome);
      return outcome;
    }
    return new Promise((resolve, reject) => {
      const cancel = (): void =>
        reject(new TfnError("CANCELLED", "Cancelled.", { cause: signal?.reason }));
      signal?.addEventListener("abort", cancel);
      const turn = this.last.then(() => {
        signal?.removeEventListener("abort", cancel);
        throwIfAborted(signal);
        return job();
      });
      this.append(turn);
      turn.then(resolve, reject);
    });
  }

  private append(outcome: Promise<unknown>): void {
    const finish = (): void => void this.unfinished--;
    this.unfinished++;
    this.last = outcome.then(finish, finish);
  }
}

export class KernelExecutable implements Executable {
  private readonly machine: Machine;
  private readonly queue: RunQueue;
  private readonly runner: Runner;
  private readonly preload: () => Promise<unknown>;
  private isLoaded = false;
  private runsInFlight = 0;
  private isDisposed = false;

  constructor(machine: Machine, queue: RunQueue, runner: Runner, preload: () => Promise<unknown>) {
    this.machine = machine;
    this.queue = queue;
    this.runner = runner;
    this.preload = preload;
  }

  runSync(inputs: readonly Tensor[]): Tensor[] {
    this.checkAlive();
    const results = withBackend(this.machine.backend, () =>
      untracked(() => finishNow(this.runner.run(inputs, undefined))),
    );
    results.forEach(track);
    return results;
  }

  async run(inputs: readonly Tensor[], signal?: AbortSignal): Promise<Tensor[]> {
    this.checkAlive();
    throwIfAborted(signal);
    const { backend, device } = this.machine;
    const held: Tensor[] = [];
    this.runsInFlight++;
    try {
      untracked(() => {
        for (const input of inputs) held.push(input.share());
      });
      const start = (): Tensor[] | Promise<Tensor[]> => {
        this.isLoaded = true;
        return finishLater(this.runner.run(held, new Pacer(device, signal)), backend);
      };
      const outcome = this.queue.add(
        this.isLoaded ? start : () => this.preload().then(start),
        signal,
      );
      return outcome instanceof Promise ? await outcome : outcome;
    } finally {
      for (const input of held) input.dispose();
      if (--this.runsInFlight === 0 && this.isDisposed) this.runner.dispose();
    }
  }

  dispose(): void {
    if (!this.isDisposed && this.runsInFlight === 0) this.runner.dispose();
    this.isDisposed = true;
  }

  private checkAlive(): void {
    if (this.isDisposed)
      throw new TfnError("DISPOSED", "A compiled graph was run after it had been disposed.");
  }
}
