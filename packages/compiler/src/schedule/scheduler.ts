/** Shares a backend between asynchronous runs: the caller's thread, the kernels' threads, and memory. */
import { KernelThreads } from "./kernel-threads.ts";
import { Lane } from "./lane.ts";
import { Line } from "./line.ts";
import type { Clock, Run } from "./run.ts";

/** The longest that runs keep the caller's thread, between steps: one alone, and several together. */
const SLICE_MS = 4;
const SHARED_SLICE_MS = 2;
/** One slice in this many goes to the run that has waited longest, and the rest to the shortest. */
const SLICES_PER_RELIEF = 4;

/** Paused replays keep their arenas. Those of about one size may hold this much, or else one arena. */
const ROOM_BYTES = 1 << 26;
export const SMALLEST_COUNTED_BYTES: number = 1 << 18;

export class Scheduler {
  readonly now: Clock;
  readonly threads: KernelThreads;
  private readonly breathe: () => Promise<void>;
  private readonly breathers = new Line();
  private readonly rooms: Lane[] = [];
  private unfinished = 0;
  private sliceStart = 0;
  private slices = 0;
  private isBreathing = false;

  constructor(now: Clock, breathe: () => Promise<void>) {
    this.now = now;
    this.breathe = breathe;
    this.threads = new KernelThreads(now);
  }

  /** Runs that come while others are under way share their slice, or they could shut them out. */
  begin(time: number): void {
    if (this.unfinished++ === 0) this.sliceStart = time;
  }

  end(run: Run): void {
    this.unfinished--;
    if (this.isBreathing) this.breathers.leave(run);
  }

  get isShared(): boolean {
    return this.unfinished > 1;
  }

  /** Whether the event loop should have a turn. */
  get isDue(): boolean {
    return this.now() > this.sliceStart + (this.isShared ? SHARED_SLICE_MS : SLICE_MS);
  }

  /** The event loop has just had one. */
  startSlice(): void {
    this.sliceStart = this.now();
  }

  /** Resolves in a later turn of the event loop, which no other waiting run gets. */
  nextSlice(run: Run): Promise<void> {
    const turn = this.breathers.join(run);
    if (!this.isBreathing) void this.dealSlices();
    return turn;
  }

  /** The lane to enter before allocating an arena of this size. */
  roomFor(arenaBytes: number): Lane {
    const bits = Math.ceil(Math.log2(arenaBytes));
    this.rooms[bits] ??= new Lane((_, started) => started.length < ROOM_BYTES / 2 ** bits);
    return this.rooms[bits];
  }

  private async dealSlices(): Promise<void> {
    const { breathers } = this;
    this.isBreathing = true;
    while (!breathers.isEmpty) {
      await this.breathe();
      const isRelief = ++this.slices % SLICES_PER_RELIEF === 0;
      const next = isRelief ? breathers.first : breathers.shortest();
      this.startSlice();
      if (next) breathers.call(next);
    }
    this.isBreathing = false;
  }
}
