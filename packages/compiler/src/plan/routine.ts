import { TfnError } from "@tfn/core";
import { type Handle, isProfiling } from "@tfn/core/internal";
import { ARENA_SLOT, type Assembly, footprintOf, type Origin } from "./assembler.ts";
import type { CommandList, Device, Fault } from "./device.ts";
import { replayProfiled } from "./profile.ts";
import type { Pacer, Task } from "./task.ts";

/** Below this, handing a list to another thread costs more than running it. */
const SHORTEST_OFFLOAD_MS = 0.25;
/** Until a list has been timed, this many bytes stand for that long. */
const SMALLEST_OFFLOAD_BYTES = 1 << 16;

/** An assembly's commands, loaded on a device. The caller fills every slot but the arena's. */
export class Routine {
  private readonly device: Device;
  private readonly origins: readonly Origin[];
  private readonly arenaBytes: number;
  private readonly list: CommandList | undefined;
  private isQuick: boolean;

  constructor(device: Device, assembly: Assembly, quickBytes = SMALLEST_OFFLOAD_BYTES) {
    this.device = device;
    this.origins = assembly.origins;
    this.arenaBytes = assembly.arenaBytes;
    this.list = assembly.count > 0 ? device.load(assembly) : undefined;
    this.isQuick = footprintOf(assembly) < quickBytes;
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
    if (!pacer) return this.run(slots);
    const start = pacer.now();
    const staysHere = (this.isQuick || isProfiling()) && !this.device.isRemote;
    if (staysHere || !this.list?.replayAsync) this.run(slots);
    else {
      this.openArena(slots);
      try {
        yield* pacer.wait(this.list.replayAsync(slots).then((fault) => this.check(fault)));
      } finally {
        this.closeArena(slots);
      }
    }
    const end = pacer.now();
    this.isQuick = end - start < SHORTEST_OFFLOAD_MS;
    if (pacer.isDueAt(end)) yield* pacer.wait();
  }

  dispose(): void {
    this.list?.dispose();
  }

  private openArena(slots: Handle[]): void {
    if (this.arenaBytes > 0) slots[ARENA_SLOT] = this.device.allocateArena(this.arenaBytes);
  }

  private closeArena(slots: readonly Handle[]): void {
    if (this.arenaBytes > 0) this.device.freeArena(slots[ARENA_SLOT]);
  }

  private check(fault: Fault | undefined): void {
    if (!fault) return;
    const { op, command, explain } = this.origins[fault.command];
    if (!fault.details) {
      throw new TfnError(
        "INTERNAL",
        `the kernels lack the command ${command}. Were they built from other sources?`,
        { op },
      );
    }
    const message =
      explain?.(...fault.details) ??
      `bad value ${fault.details[0]} at position ${fault.details[1]}.`;
    throw new TfnError("INVALID_ARGUMENT", message, { op });
  }
}
