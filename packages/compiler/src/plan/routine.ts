import { TfnError } from "@tfn/core";
import { type Handle, isProfiling, readingAt, type Sizing } from "@tfn/core/internal";
import { SMALLEST_COUNTED_BYTES } from "../schedule/scheduler.ts";
import { ARENA_SLOT, type Assembly, footprintOf, type Origin } from "./assembly.ts";
import type { CommandList, Device, Fault, Progress, Replay } from "./device.ts";
import { replayProfiled } from "./profile.ts";
import type { Pacer, Task } from "./task.ts";

/** Below this, handing a list to another thread costs more than running it. */
const SHORTEST_OFFLOAD_MS = 0.25;
/** Until a list has been timed, this many bytes stand for that long. */
const SMALLEST_OFFLOAD_BYTES = 1 << 16;
/** On the caller's thread, a list looks at the clock after this much work, and leaves after this long. */
const BRIEF_CYCLES = 1e6;
const LONGEST_STAY_MS = 0.5;

/** Whether a list was quick when it last ran. A new size's list goes by that of the size before. */
export interface Pace {
  isQuick: boolean;
}

export const paceOf = (assembly: Assembly, quickBytes = SMALLEST_OFFLOAD_BYTES): Pace => ({
  isQuick: footprintOf(assembly) < quickBytes,
});

/** An assembly's commands, loaded on a device. The caller fills every slot but the arena's. */
export class Routine {
  private readonly device: Device;
  private readonly origins: readonly Origin[];
  private readonly sizing: Sizing;
  private readonly arenaBytes: number;
  private readonly list: CommandList | undefined;
  private readonly pace: Pace;

  constructor(device: Device, assembly: Assembly, pace: Pace = paceOf(assembly)) {
    this.device = device;
    this.origins = assembly.origins;
    this.sizing = assembly.sizing;
    this.arenaBytes = assembly.arenaBytes;
    this.list = assembly.count > 0 ? device.load(assembly, this.errorOf.bind(this)) : undefined;
    this.pace = pace;
  }

  run(slots: Handle[]): void {
    const { list } = this;
    if (!list) return;
    this.openArena(slots);
    try {
      this.check(isProfiling() ? replayProfiled(list, this.origins, slots) : list.replay(slots));
    } finally {
      this.closeArena(slots);
    }
  }

  *runPaced(slots: Handle[], pacer: Pacer | undefined): Task<void> {
    const { list, device } = this;
    if (!pacer || !list) return this.run(slots);
    if (list.replayQueued && !isProfiling()) yield* this.enqueue(list, slots, pacer);
    else if (!device.isRemote && (isProfiling() || !list.replayBriefly)) this.run(slots);
    else if (this.arenaBytes < SMALLEST_COUNTED_BYTES) yield* this.replayPaced(list, slots, pacer);
    else yield* pacer.withRoom(this.arenaBytes, this.replayPaced(list, slots, pacer));
    if (pacer.isDue) yield* pacer.wait();
  }

  dispose(): void {
    this.list?.dispose();
  }

  /**
   * A list that was quick may turn a loop for hours on other inputs. So it starts on this thread,
   * but moves to another if it takes long. Where there is none, it pauses for the event loop.
   */
  private *replayPaced(list: CommandList, slots: Handle[], pacer: Pacer): Task<void> {
    const start = pacer.busyMs;
    this.openArena(slots);
    try {
      let outcome: Fault | Progress | undefined;
      let staysHere = list.replayBriefly && (this.pace.isQuick || !list.replayElsewhere);
      let progress: Progress | undefined;
      while (staysHere) {
        outcome = list.replayBriefly?.(slots, BRIEF_CYCLES, progress);
        if (!(outcome instanceof Int32Array)) break;
        progress = outcome;
        if (list.replayElsewhere) staysHere = pacer.busyMs - start < LONGEST_STAY_MS;
        else if (pacer.isDue) yield* pacer.wait();
      }
      if (!staysHere)
        outcome = yield* pacer.complete(list.replayElsewhere?.(slots, progress) as Replay);
      this.check(outcome as Fault | undefined);
    } finally {
      this.closeArena(slots);
    }
    this.pace.isQuick = pacer.busyMs - start < SHORTEST_OFFLOAD_MS;
  }

  private *enqueue(list: CommandList, slots: Handle[], pacer: Pacer): Task<void> {
    const compiling = list.whenCompiled?.();
    if (compiling) yield* pacer.waitFor(compiling);
    const outcome = list.replayQueued?.(slots);
    if (outcome instanceof Promise)
      yield* pacer.waitFor(outcome.then((fault) => this.check(fault)));
    else this.check(outcome);
  }

  private openArena(slots: Handle[]): void {
    if (this.arenaBytes > 0) slots[ARENA_SLOT] = this.device.allocateArena(this.arenaBytes);
  }

  private closeArena(slots: readonly Handle[]): void {
    if (this.arenaBytes > 0) this.device.freeArena(slots[ARENA_SLOT]);
  }

  private check(fault: Fault | undefined): void {
    if (fault) throw this.errorOf(fault);
  }

  private errorOf(fault: Fault): TfnError {
    const { op, command, explain } = this.origins[fault.command];
    const { details } = fault;
    if (!details) {
      return new TfnError(
        "INTERNAL",
        `the kernels lack the command ${command}. Were they built from other sources?`,
        { op },
      );
    }
    const message =
      readingAt(this.sizing, () => explain?.(...details)) ??
      `bad value ${details[0]} at position ${details[1]}.`;
    return new TfnError("INVALID_ARGUMENT", message, { op });
  }
}
