import {
  dispose,
  type Executable,
  type Tensor,
  TfnError,
  throwIfAborted,
  track,
  untracked,
  withBackend,
} from "@tfn/core/internal";
import type { Runner } from "./compiled-graph.ts";
import type { Machine } from "./plan.ts";
import { finishLater, finishNow, Pacer } from "./task.ts";

/** Asynchronous runs take turns, so only one arena is alive and state changes in call order. */
export class RunQueue {
  private last: Promise<unknown> = Promise.resolve();

  /** A job that is cancelled while it waits rejects at once, and never starts. */
  add<Result>(job: () => Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
    return new Promise((resolve, reject) => {
      const cancel = (): void =>
        reject(new TfnError("CANCELLED", "Cancelled.", { cause: signal?.reason }));
      signal?.addEventListener("abort", cancel);
      this.last = this.last.then(() => {
        signal?.removeEventListener("abort", cancel);
        return signal?.aborted ? cancel() : job().then(resolve, reject);
      });
    });
  }
}

export class KernelExecutable implements Executable {
  private readonly machine: Machine;
  private readonly queue: RunQueue;
  private readonly runner: Runner;
  private readonly preload: () => Promise<unknown>;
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
      return await this.queue.add(async () => {
        await this.preload();
        return finishLater(this.runner.run(held, new Pacer(device, signal)), backend);
      }, signal);
    } finally {
      dispose(held);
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
