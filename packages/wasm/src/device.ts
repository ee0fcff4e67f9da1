import type { CommandList, Commands, Device, Fault, Target } from "@tfn/compiler";
import { TfnError, type TypedArray } from "@tfn/core";
import type { Handle, HostData, Spec } from "@tfn/core/internal";
import { cpuTarget } from "@tfn/cpu";
import type { Channel } from "./channel.ts";
import type { Heap } from "./heap.ts";
import { type KernelExports, recoverFromTrap } from "./module.ts";
import { faultAt, PROGRESS_WORDS, resetProgress } from "./progress.ts";

export interface Engine {
  readonly kernels: KernelExports;
  readonly heap: Heap;
  /** A thread that shares the heap, and replays on the caller's behalf. */
  readonly runner: Channel | undefined;
}

/** A handle is an address. */
export class WasmDevice implements Device<Int32Array> {
  readonly target: Target;
  readonly breathe: () => Promise<void>;
  tensorCount = 0;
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

/** One block: room for a failure and the slots, then the commands. */
class WasmCommandList implements CommandList {
  readonly replayAsync?: (slots: readonly Handle[]) => Promise<Fault | undefined>;
  private readonly engine: Engine;
  private readonly commandCount: number;
  private readonly frame: number;
  private readonly commands: number;

  constructor(
    engine: Engine,
    { code: words, count: commandCount, slots: layout }: Commands<Int32Array>,
  ) {
    const { heap, runner } = engine;
    const frameBytes = 4 * (PROGRESS_WORDS + layout.length);
    this.engine = engine;
    this.commandCount = commandCount;
    this.frame = heap.allocate(frameBytes + words.byteLength);
    this.commands = this.frame + frameBytes;
    heap.write(this.commands, words);
    if (!runner) return;
    this.replayAsync = async (slots) => {
      // A frame of its own, because the caller's thread may replay this list meanwhile.
      const frame = heap.allocate(frameBytes);
      try {
        const args = [this.commands, commandCount, this.fill(frame, slots), frame] as const;
        return this.faultOf(await runner.ask<number>({ kind: "replay", args }), frame, 0);
      } finally {
        heap.free(frame);
      }
    };
  }

  replay(slots: readonly Handle[]): Fault | undefined {
    return this.replayPart(slots, 0, this.commandCount);
  }

  replayPart(slots: readonly Handle[], start: number, end: number): Fault | undefined {
    const { frame, engine } = this;
    let first = this.commands;
    // A command's second word is its length.
    for (let index = 0; index < start; index++) first += 4 * engine.heap.words[(first >>> 2) + 1];
    try {
      const status = engine.kernels.tfn_replay(first, end - start, this.fill(frame, slots), frame);
      return this.faultOf(status, frame, start);
    } catch (error) {
      // The first instance's stack is the first thing in memory.
      recoverFromTrap(engine.kernels, engine.kernels.tfn_stack_bytes());
      throw new TfnError("INTERNAL", `a kernel stopped: ${(error as Error).message}.`);
    }
  }

  dispose(): void {
    this.engine.heap.free(this.frame);
  }

  private fill(frame: number, slots: readonly Handle[]): number {
    const { words } = this.engine.heap;
    resetProgress(words, frame);
    const first = (frame >>> 2) + PROGRESS_WORDS;
    for (let slot = 0; slot < slots.length; slot++) words[first + slot] = slots[slot];
    return 4 * first;
  }

  private faultOf(status: number, frame: number, start: number): Fault | undefined {
    return status === 0 ? undefined : faultAt(this.engine.heap.words.buffer, frame, status, start);
  }
}
