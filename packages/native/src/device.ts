import { setImmediate } from "node:timers/promises";
import {
  type CommandList,
  type Commands,
  type Device,
  type Fault,
  PAUSED,
  type Progress,
  type Replay,
} from "@tfn/compiler";
import type { TypedArray } from "@tfn/core";
import { type Handle, type HostData, type Spec, specOf } from "@tfn/core/internal";
import { type Cpu, cpuTarget } from "@tfn/cpu";
import { addNarrowOps } from "@tfn/cpu/quantized";
import type { Addon, JobCallback, JobId, RawFault } from "./addon.ts";
import { runJob } from "./jobs.ts";
import type { Runtime } from "./runtime.ts";
import { translate } from "./status.ts";
import type { TensorBridge } from "./tensor-bridge.ts";

/** Large weights are read in place, mostly once, to be packed. A copy aligns the small ones. */
const SMALLEST_BORROWED_BYTES = 1 << 17;
/** The allowance of a replay that pauses only when it is asked to. */
const NO_LIMIT = 2 ** 31 - 1;
/** Among a replay's ids, the arena's follows that of the commands. */
const ARENA_ID = 1;

/** In the order of tfn_kernels.h's targets. */
const SIMD_NAMES = ["simd", "relaxed", "sse4", "avx2", "avx512", "neon", "none"];

/** Up to an eighth more, so that an arena lasts while a size creeps up. Unused pages cost nothing. */
function withRoomToGrow(byteLength: number): number {
  const step = 2 ** Math.max(Math.floor(Math.log2(byteLength)) - 3, 0);
  return Math.ceil(byteLength / step) * step;
}

function faultOf(raw: RawFault): Fault | undefined {
  if (!raw) return undefined;
  const [status, value, position, command, ...nested] = raw;
  return status < 0 ? { command, nested } : { command, nested, details: [value, position] };
}

/** Our kernels, inside the addon. Blocks are byte tensors, so both engines share all memory. */
export class NativeDevice implements Device<Int32Array> {
  readonly target: Cpu;
  blockCount = 0;
  private readonly addon: Addon;
  private readonly tensors: TensorBridge;
  private readonly arenaSizes = new Map<Handle, number>();
  /** Kept between runs, because fresh pages from the system cost a fault each. */
  private spareArena: Handle | undefined;

  constructor({ addon, tensors }: Pick<Runtime, "addon" | "tensors">) {
    this.addon = addon;
    this.tensors = tensors;
    this.target = cpuTarget(addon.startKernels());
  }

  get simd(): string {
    return SIMD_NAMES[this.target.id];
  }

  expectNarrowNumbers(): undefined {
    addNarrowOps(this.target);
  }

  allocate(spec: Spec): Handle {
    return this.tensors.allocate(spec);
  }

  allocateBlock(byteLength: number, contents?: HostData): Handle {
    const spec = specOf("uint8", [byteLength]);
    let block: Handle;
    if (!contents) block = this.tensors.allocate(spec);
    else if (byteLength < SMALLEST_BORROWED_BYTES) block = this.tensors.create(spec, contents);
    else block = this.addon.borrowBytes(contents as TypedArray);
    this.blockCount++;
    return block;
  }

  freeBlock(block: Handle): void {
    this.blockCount--;
    this.addon.deleteTensor(block);
  }

  allocateArena(byteLength: number): Handle {
    const spare = this.spareArena;
    if (spare !== undefined && (this.arenaSizes.get(spare) as number) >= byteLength) {
      this.spareArena = undefined;
      return spare;
    }
    this.dropSpareArena();
    const roomy = withRoomToGrow(byteLength);
    const arena = this.allocateBlock(roomy);
    this.arenaSizes.set(arena, roomy);
    return arena;
  }

  freeArena(arena: Handle): void {
    const bytesOf = (block?: Handle): number => this.arenaSizes.get(block as Handle) ?? -1;
    // Where runs overlap, the larger arena can serve both next time.
    const [kept, dropped] =
      bytesOf(arena) > bytesOf(this.spareArena)
        ? [arena, this.spareArena]
        : [this.spareArena, arena];
    this.spareArena = kept;
    if (dropped !== undefined) this.dropArena(dropped);
  }

  load({ code: words, count, slots: layout }: Commands<Int32Array>): CommandList {
    const { addon } = this;
    const ids = new Int32Array(1 + layout.length);
    ids[0] = this.allocateBlock(words.byteLength, words);
    const replayPart = (
      slots: readonly Handle[],
      start: number,
      end: number,
    ): Fault | undefined => {
      ids.set(slots, 1);
      try {
        return faultOf(addon.replay(ids, start, end));
      } catch (error) {
        throw translate(error);
      }
    };
    return {
      replayPart,
      replay: (slots) => replayPart(slots, 0, count),
      replayBriefly: (slots, cycles, from) => {
        ids.set(slots, 1);
        try {
          const raw = addon.replay(ids, 0, count, cycles, from);
          return raw instanceof Int32Array ? raw : faultOf(raw);
        } catch (error) {
          throw translate(error);
        }
      },
      replayElsewhere: (slots, from) => {
        ids.set(slots, 1);
        return this.replayElsewhere(ids.slice(), count, from);
      },
      dispose: () => {
        this.freeBlock(ids[0]);
        // The spare may have been this list's, and would otherwise outlive its model.
        const spareBytes = this.arenaSizes.get(this.spareArena as Handle);
        if (spareBytes === withRoomToGrow(layout[0].byteLength)) this.dropSpareArena();
      },
    };
  }

  /** Node takes milliseconds to load `performance`. */
  now(): number {
    return process.uptime() * 1000;
  }

  breathe(): Promise<void> {
    return setImmediate();
  }

  private replayElsewhere(ids: Int32Array, count: number, from: Progress | undefined): Replay {
    const { addon } = this;
    let progress = from;
    let job: JobId | undefined;
    const start = (done: JobCallback<RawFault | Progress>): JobId => {
      job = addon.replayAsync(ids, 0, count, NO_LIMIT, progress, done);
      return job;
    };
    const pause = (): void => void (job !== undefined && addon.pauseReplay(job));
    return {
      async go() {
        const raw = await runJob(addon, start).finally(() => {
          job = undefined;
        });
        if (!(raw instanceof Int32Array)) return faultOf(raw);
        progress = raw;
        return PAUSED;
      },
      pause,
      dispose: () => {
        // It writes to its arena until it has stopped, so that cannot become the spare.
        if (job !== undefined) this.arenaSizes.delete(ids[ARENA_ID]);
        pause();
      },
    };
  }

  private dropSpareArena(): void {
    if (this.spareArena === undefined) return;
    this.dropArena(this.spareArena);
    this.spareArena = undefined;
  }

  private dropArena(arena: Handle): void {
    this.arenaSizes.delete(arena);
    this.freeBlock(arena);
  }
}
