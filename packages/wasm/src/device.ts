import {
  type CommandList,
  type Commands,
  type Device,
  type Fault,
  PAUSED,
  type Progress,
  type Replay,
} from "@tfn/compiler";
import { TfnError, type TypedArray } from "@tfn/core";
import type { Handle, HostData, Spec } from "@tfn/core/internal";
import { type Cpu, cpuTarget } from "@tfn/cpu";
import type { Channel } from "./channel.ts";
import type { Heap } from "./heap.ts";
import { type KernelExports, recoverFromTrap } from "./module.ts";
import {
  allow,
  faultAt,
  NO_LIMIT,
  NO_PAUSE,
  PAUSED_STATUS,
  PROGRESS_WORDS,
  progressAt,
  setProgress,
} from "./progress.ts";

export interface Engine {
  readonly kernels: KernelExports;
  readonly heap: Heap;
  /** A thread that shares the heap, and replays on the caller's behalf. */
  readonly runner: Channel | undefined;
}

/** A handle is an address. */
export class WasmDevice implements Device<Int32Array> {
  readonly target: Cpu;
  readonly breathe: () => Promise<void>;
  tensorCount = 0;
  /** Absent if there is no way to, or once they have been asked for. */
  loadNarrowKernels: (() => Promise<void> | undefined) | undefined;
  private narrowKernels: Promise<void> | undefined;
  private readonly engine: Engine;

  constructor(engine: Engine, threads: number, breathe: () => Promise<void>) {
    this.engine = engine;
    this.breathe = breathe;
    this.target = cpuTarget({
      id: engine.kernels.tfn_target(),
      lanes: engine.kernels.tfn_vector_lanes(),
      threads,
    });
  }

  expectNarrowNumbers(): Promise<void> | undefined {
    const load = this.loadNarrowKernels;
    this.loadNarrowKernels = undefined;
    this.narrowKernels ??= load?.()?.catch((error) => {
      // The next run tries again.
      this.loadNarrowKernels = load;
      this.narrowKernels = undefined;
      throw error;
    });
    return this.narrowKernels;
  }

  allocate(spec: Spec, contents?: HostData): Handle {
    const address = this.allocateBlock(spec.byteLength, contents);
    this.tensorCount++;
    return address;
  }

  release(handle: Handle): void {
    this.tensorCount--;
    this.engine.heap.free(handle);
  }

  allocateBlock(byteLength: number, contents?: HostData): Handle {
    const address = this.engine.heap.allocate(byteLength);
    if (contents) this.engine.heap.write(address, contents as TypedArray);
    return address;
  }

  writeBlock(block: Handle, byteOffset: number, bytes: Uint8Array): void {
    this.engine.heap.write(block + byteOffset, bytes);
  }

  freeBlock(block: Handle): void {
    this.engine.heap.free(block);
  }

  allocateArena(byteLength: number): Handle {
    return this.allocateBlock(byteLength);
  }

  freeArena(arena: Handle): void {
    this.freeBlock(arena);
  }

  load(commands: Commands<Int32Array>): CommandList {
    return new WasmCommandList(this.engine, commands);
  }
}

/** One block: a frame, which holds a replay's progress and its slots, and then the commands. */
class WasmCommandList implements CommandList {
  readonly replayElsewhere?: NonNullable<CommandList["replayElsewhere"]>;
  private readonly engine: Engine;
  private readonly commandCount: number;
  private readonly frameBytes: number;
  private readonly frame: number;
  private readonly commands: number;

  constructor(
    engine: Engine,
    { code: words, count: commandCount, slots: layout }: Commands<Int32Array>,
  ) {
    const { heap, runner } = engine;
    this.engine = engine;
    this.commandCount = commandCount;
    this.frameBytes = 4 * (PROGRESS_WORDS + layout.length);
    this.frame = heap.allocate(this.frameBytes + words.byteLength);
    this.commands = this.frame + this.frameBytes;
    heap.write(this.commands, words);
    if (runner) this.replayElsewhere = (slots, from) => this.replayOn(runner, slots, from);
  }

  replay(slots: readonly Handle[]): Fault | undefined {
    return this.replayPart(slots, 0, this.commandCount);
  }

  replayPart(slots: readonly Handle[], start: number, end: number): Fault | undefined {
    const { words } = this.engine.heap;
    let first = this.commands;
    // A command's second word is its length.
    for (let index = 0; index < start; index++) first += 4 * words[(first >>> 2) + 1];
    setProgress(words, this.frame, NO_PAUSE);
    return this.faultOf(this.replayHere(first, end - start, slots), this.frame, start);
  }

  replayBriefly(
    slots: readonly Handle[],
    cycles: number,
    from: Progress | undefined,
  ): Fault | Progress | undefined {
    const { frame } = this;
    const { words } = this.engine.heap;
    setProgress(words, frame, cycles, from);
    const status = this.replayHere(this.commands, this.commandCount, slots);
    return status === PAUSED_STATUS ? progressAt(words, frame) : this.faultOf(status, frame, 0);
  }

  dispose(): void {
    this.engine.heap.free(this.frame);
  }

  private replayHere(first: number, count: number, slots: readonly Handle[]): number {
    const { frame, engine } = this;
    try {
      return engine.kernels.tfn_replay(first, count, this.fill(frame, slots), frame);
    } catch (error) {
      // The first instance's stack is the first thing in memory.
      recoverFromTrap(engine.kernels, engine.kernels.tfn_stack_bytes());
      throw new TfnError("INTERNAL", `a kernel stopped: ${(error as Error).message}.`);
    }
  }

  private replayOn(runner: Channel, slots: readonly Handle[], from: Progress | undefined): Replay {
    const { heap } = this.engine;
    // A frame of its own, because this list may be replayed again meanwhile.
    const frame = heap.allocate(this.frameBytes);
    const args = [this.commands, this.commandCount, this.fill(frame, slots), frame] as const;
    setProgress(heap.words, frame, NO_LIMIT, from);
    let going: Promise<number> | undefined;
    const pause = (): void => allow(heap.words, frame, 1);
    return {
      go: async () => {
        allow(heap.words, frame, NO_LIMIT);
        going = runner.ask<number>({ kind: "replay", args });
        try {
          const status = await going;
          return status === PAUSED_STATUS ? PAUSED : this.faultOf(status, frame, 0);
        } finally {
          going = undefined;
        }
      },
      pause,
      dispose() {
        if (going) {
          pause();
          heap.keepUntil(going);
        }
        heap.free(frame);
      },
    };
  }

  private fill(frame: number, slots: readonly Handle[]): number {
    const { words } = this.engine.heap;
    const first = (frame >>> 2) + PROGRESS_WORDS;
    for (let slot = 0; slot < slots.length; slot++) words[first + slot] = slots[slot];
    return 4 * first;
  }

  private faultOf(status: number, frame: number, start: number): Fault | undefined {
    return status === 0 ? undefined : faultAt(this.engine.heap.words.buffer, frame, status, start);
  }
}
