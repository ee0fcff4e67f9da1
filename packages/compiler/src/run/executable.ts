import { type Tensor, TfnError } from "@tfn/core";
import {
  type Backend,
  type Executable,
  throwIfAborted,
  track,
  type Usage,
  untracked,
  type Work,
  withBackend,
} from "@tfn/core/internal";
import { finishLater, finishNow, Pacer, type Task } from "../plan/task.ts";
import type { Admission } from "../schedule/admission.ts";
import { Run } from "../schedule/run.ts";
import type { Scheduler } from "../schedule/scheduler.ts";
import type { Runner } from "./compiled-graph.ts";

export interface Built {
  readonly runner: Runner;
  /** Loads the host ops that the graph needs. Absent once that is done. */
  preload: (() => Promise<unknown>) | undefined;
}

interface Parts {
  readonly backend: Backend;
  readonly scheduler: Scheduler;
  readonly admission: Admission;
  /** Left to the first run, which can pause. It holds nothing until it returns. */
  readonly build: () => Work<Built>;
}

export class KernelExecutable implements Executable {
  private readonly backend: Backend;
  private readonly scheduler: Scheduler;
  private readonly admission: Admission;
  private readonly build: Parts["build"];
  private building: Work<Built> | undefined;
  private built: Built | undefined;
  private runsInFlight = 0;
  private isDisposed = false;

  constructor({ backend, scheduler, admission, build }: Parts) {
    this.backend = backend;
    this.scheduler = scheduler;
    this.admission = admission;
    this.build = build;
  }

  runSync(inputs: readonly Tensor[]): Tensor[] {
    this.checkAlive();
    const results = withBackend(this.backend, () =>
      untracked(() => {
        const { runner } = this.built ?? finishNow(this.finishBuilding(undefined));
        return finishNow(runner.run(inputs, undefined));
      }),
    );
    results.forEach(track);
    return results;
  }

  async run(inputs: readonly Tensor[], signal?: AbortSignal, usage?: Usage): Promise<Tensor[]> {
    this.checkAlive();
    throwIfAborted(signal);
    const outcome = finishLater(this.runInTurn(inputs, signal, usage), this.backend);
    return outcome instanceof Promise ? await outcome : outcome;
  }

  dispose(): void {
    if (!this.isDisposed && this.runsInFlight === 0) this.built?.runner.dispose();
    this.isDisposed = true;
  }

  private *runInTurn(
    inputs: readonly Tensor[],
    signal: AbortSignal | undefined,
    usage: Usage | undefined,
  ): Task<Tensor[]> {
    const { scheduler, admission } = this;
    const start = scheduler.now();
    const run = new Run(scheduler.now, start, signal);
    const pacer = new Pacer(scheduler, run);
    const sizeClass = admission.classOf(inputs);
    const lanes = admission.lanesFor(run, inputs, sizeClass);
    const held: Tensor[] = [];
    this.runsInFlight++;
    scheduler.begin(start);
    try {
      for (const input of inputs) held.push(input.share());
      let turns: Promise<void>[] | undefined;
      for (const lane of lanes) {
        const turn = lane.enter(run);
        if (turn) turns = [...(turns ?? []), turn];
      }
      // A run that can be cancelled does not start within the call, so it can be before it starts.
      if (turns || signal) yield* pacer.waitFor(Promise.all(turns ?? []));
      run.expectedMs = sizeClass.quickestMs;
      const built = this.built ?? (yield* pacer.planning(this.finishBuilding(pacer)));
      if (built.preload) yield* pacer.waitFor(built.preload());
      built.preload = undefined;
      if (scheduler.isShared && pacer.isDue) yield* pacer.wait();
      const results = yield* built.runner.run(held, pacer);
      sizeClass.record(run.ranMs);
      return results;
    } finally {
      for (const lane of lanes) lane.leave(run);
      scheduler.end(run);
      if (usage) run.addTo(usage);
      for (const input of held) input.dispose();
      if (--this.runsInFlight === 0 && this.isDisposed) this.built?.runner.dispose();
    }
  }

  /** Every run that needs it takes the next step, so none depends on one that may be cancelled. */
  private *finishBuilding(pacer: Pacer | undefined): Task<Built> {
    while (!this.built) {
      const building = this.building ?? this.build();
      // After an error, the next run starts afresh and meets it too.
      this.building = undefined;
      const step = building.next();
      if (step.done) this.built = step.value;
      else this.building = building;
      if (pacer?.isDue) yield* pacer.wait();
    }
    return this.built;
  }

  private checkAlive(): void {
    if (this.isDisposed)
      throw new TfnError("DISPOSED", "A compiled graph was run after it had been disposed.");
  }
}
