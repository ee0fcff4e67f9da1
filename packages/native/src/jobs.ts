import { TfnError } from "@tfn/core";
import { throwIfAborted } from "@tfn/core/internal";
import type { Addon, JobCallback, JobId } from "./addon.ts";
import { translate } from "./status.ts";

/** Runs one of the addon's jobs. It starts before this returns. */
export async function runJob<Raw>(
  addon: Addon,
  start: (done: JobCallback<Raw>) => JobId,
  signal?: AbortSignal,
): Promise<Raw> {
  throwIfAborted(signal);
  let cancel = (): void => {};
  try {
    return await new Promise<Raw>((resolve, reject) => {
      const job = start((error, raw) => (error ? reject(error) : resolve(raw)));
      cancel = () => {
        addon.cancelJob(job);
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", cancel);
    });
  } catch (error) {
    throwIfAborted(signal);
    throw translate(error);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

/** Frees something once it has been disposed of and the runs begun before that have settled. */
export class InFlight {
  private holders = 1;
  private isDisposed = false;
  private readonly noun: string;
  private readonly free: () => void;

  constructor(noun: string, free: () => void) {
    this.noun = noun;
    this.free = free;
  }

  checkAlive(): void {
    if (this.isDisposed)
      throw new TfnError("DISPOSED", `A ${this.noun} was used after it had been disposed.`);
  }

  async hold<T>(run: () => Promise<T>): Promise<T> {
    this.checkAlive();
    this.holders++;
    try {
      return await run();
    } finally {
      this.release();
    }
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.release();
  }

  private release(): void {
    if (--this.holders === 0) this.free();
  }
}
