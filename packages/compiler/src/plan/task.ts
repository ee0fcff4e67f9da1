/**
 * Planning and running are written once, as generators. Driven synchronously they never pause;
 * driven for `model.run` they pause for kernels on other threads, and to let the event loop turn.
 */

import { type Tensor, TfnError } from "@tfn/core";
import {
  type Backend,
  eagerly,
  throwIfAborted,
  untracked,
  whenReadable,
  withBackend,
} from "@tfn/core/internal";
import type { Device } from "./device.ts";

export type Task<Result> = Generator<Promise<unknown>, Result, void>;

/** The longest that an asynchronous run keeps its caller's thread, between steps. */
const SLICE_MS = 4;

/** Tells a task when to pause. A synchronous task has none. */
export class Pacer {
  private readonly device: Device;
  readonly signal: AbortSignal | undefined;
  private sliceEnd: number;

  constructor(device: Device, signal: AbortSignal | undefined) {
    this.device = device;
    this.signal = signal;
    this.sliceEnd = this.now() + SLICE_MS;
  }

  now(): number {
    return this.device.now?.() ?? performance.now();
  }

  get isDue(): boolean {
    return this.isDueAt(this.now());
  }

  isDueAt(time: number): boolean {
    return time > this.sliceEnd;
  }

  /** Pauses until the tensors can be read, if they cannot be at once. */
  *fetch(tensors: readonly Tensor[]): Task<void> {
    const fetching = whenReadable(tensors);
    if (fetching) yield* this.wait(fetching);
  }

  *wait(work: Promise<unknown> = this.device.breathe()): Task<void> {
    yield work;
    throwIfAborted(this.signal);
    this.sliceEnd = this.now() + SLICE_MS;
  }
}

export function finishNow<Result>(task: Task<Result>): Result {
  const step = task.next();
  if (!step.done) throw new TfnError("INTERNAL", "A synchronous task paused.");
  return step.value;
}

type Step<Result> = IteratorResult<Promise<unknown>, Result>;

/** Between pauses anything may have changed, so each step sets up its own surroundings. */
const resume = <Result>(backend: Backend, next: () => Step<Result>): Step<Result> =>
  withBackend(backend, () => untracked(() => eagerly(next)));

/** A task that never pauses gives its result at once. */
export function finishLater<Result>(
  task: Task<Result>,
  backend: Backend,
): Result | Promise<Result> {
  const first = resume(backend, () => task.next());
  return first.done ? first.value : finishFrom(first, task, backend);
}

async function finishFrom<Result>(
  paused: Step<Result>,
  task: Task<Result>,
  backend: Backend,
): Promise<Result> {
  let step = paused;
  while (!step.done) {
    step = await step.value.then(
      () => resume(backend, () => task.next()),
      (error) => resume(backend, () => task.throw(error)),
    );
  }
  return step.value;
}
