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
  type Work,
  whenReadable,
  withBackend,
} from "@tfn/core/internal";
import type { Run } from "../schedule/run.ts";
import type { Scheduler } from "../schedule/scheduler.ts";
import { type Fault, PAUSED, type Replay } from "./device.ts";

export type Task<Result> = Generator<Promise<unknown>, Result, void>;

/** Tells a task when to pause, and for what. A synchronous task has none. */
export class Pacer {
  readonly signal: AbortSignal | undefined;
  private readonly scheduler: Scheduler;
  private readonly run: Run;

  constructor(scheduler: Scheduler, run: Run) {
    this.scheduler = scheduler;
    this.run = run;
    this.signal = run.signal;
  }

  /** A clock that stands still while the run waits for others. */
  get busyMs(): number {
    return this.run.busyMs;
  }

  get isDue(): boolean {
    return this.scheduler.isDue;
  }

  /** Pauses until the tensors can be read, if they cannot be at once. */
  *fetch(tensors: readonly Tensor[]): Task<void> {
    const fetching = whenReadable(tensors);
    if (fetching) yield* this.wait(fetching);
  }

  /** Pauses for `work`, or else to let the event loop turn. */
  *wait(work?: Promise<unknown>): Task<void> {
    if (!work) return yield* this.waitFor(this.scheduler.nextSlice(this.run));
    yield work;
    throwIfAborted(this.signal);
    this.scheduler.startSlice();
  }

  /** Pauses for a turn that depends on other runs. */
  *waitFor(turn: Promise<unknown>): Task<void> {
    yield this.run.waitFor(turn);
    throwIfAborted(this.signal);
  }

  countPlan(): void {
    this.run.plans++;
  }

  /** Counts the task as the making of a plan, whose time says nothing of later runs. */
  *planning<Result>(task: Task<Result>): Task<Result> {
    const end = this.run.beginPlan();
    try {
      return yield* task;
    } finally {
      end();
    }
  }

  /** Starts the task once there is room for its arena. */
  *withRoom<Result>(arenaBytes: number, task: Task<Result>): Task<Result> {
    const room = this.scheduler.roomFor(arenaBytes);
    const turn = room.enter(this.run);
    try {
      if (turn) yield* this.waitFor(turn);
      return yield* task;
    } finally {
      room.leave(this.run);
    }
  }

  /** Sees a replay through, in as many turns on the kernels' threads as it takes. */
  *complete(replay: Replay): Task<Fault | undefined> {
    const { run } = this;
    const { threads } = this.scheduler;
    try {
      for (;;) {
        const turn = threads.request(run);
        if (turn) yield* this.waitFor(turn);
        let outcome: Awaited<ReturnType<Replay["go"]>>;
        const going = replay.go().then((given) => {
          outcome = given;
        });
        threads.started(() => replay.pause());
        yield* this.wait(run.unlessCancelled(going));
        if (outcome !== PAUSED) return outcome;
      }
    } finally {
      replay.dispose();
      threads.leave(run);
    }
  }
}

/** Lets the event loop turn between the work's steps. A cancelled run unwinds it. */
export function* paced<Result>(work: Work<Result>, pacer: Pacer | undefined): Task<Result> {
  try {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      if (pacer?.isDue) yield* pacer.wait();
    }
  } finally {
    work.return(undefined as Result);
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
