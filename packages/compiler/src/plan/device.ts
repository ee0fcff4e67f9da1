import type { TfnError } from "@tfn/core";
import type { Handle, HostData, Spec } from "@tfn/core/internal";
import type { Target } from "../ir/target.ts";

/** Why a command list stopped early. */
export interface Fault {
  readonly command: number;
  /** If that command replays a list, the index of the one in it that stopped, and so on inwards. */
  readonly nested?: readonly number[];
  /** Absent if the kernels do not know the command. */
  readonly details?: readonly [number, number];
}

/** How far a replay had come when it paused. Only its list can read that. */
export type Progress = Int32Array;

export const PAUSED: unique symbol = Symbol("paused");

/** A replay on another thread. One at a time is under way on a device. */
export interface Replay {
  /** Starts it, or lets it go on after a pause. */
  go(): Promise<Fault | typeof PAUSED | undefined>;
  /** Makes it pause within a few milliseconds, unless it ends first. */
  pause(): void;
  /** Stops it, if it is under way. Its list and its slots may be freed at once all the same. */
  dispose(): void;
}

/** Commands that the kernels can replay. `slots` holds a tensor's handle or a block for each slot. */
export interface CommandList {
  replay(slots: readonly Handle[]): Fault | undefined;
  /** Replays commands from `start` up to `end`, for the profiler. */
  replayPart(slots: readonly Handle[], start: number, end: number): Fault | undefined;
  /** Pauses after about this many cycles of work. Absent if `replay` never takes long. */
  replayBriefly?(
    slots: readonly Handle[],
    cycles: number,
    from: Progress | undefined,
  ): Fault | Progress | undefined;
  /** Absent if the host has no other thread to offer. */
  replayElsewhere?(slots: readonly Handle[], from: Progress | undefined): Replay;
  /** For a device with a queue. It gives a promise if the kernels have data to check. */
  replayQueued?(slots: readonly Handle[]): Fault | Promise<Fault | undefined> | undefined;
  /** Gives a promise while its kernels are being compiled. A replay would compile them on this thread. */
  whenCompiled?(): Promise<unknown> | undefined;
  dispose(): void;
}

/** Stands in a slot that no command uses. */
export const NO_BUFFER: Handle = -1;

export interface Commands<Code = unknown> {
  /** What the target's encoder made of them. */
  readonly code: Code;
  readonly count: number;
  /** What the commands do with each slot, and its size. */
  readonly slots: readonly {
    readonly role: "arena" | "input" | "result" | "constant";
    readonly byteLength: number;
  }[];
}

/** The kernels and their memory: all that the compiler needs of a backend. */
export interface Device<Code = unknown> {
  readonly target: Target;
  /** The kernels are in another thread's memory, so lists can only be replayed asynchronously. */
  readonly isRemote?: boolean;
  /** An uninitialised tensor, to be freed by the backend's `release`. */
  allocate(spec: Spec): Handle;
  /** Memory for a constant. `contents` never changes, so the block may be that very array. */
  allocateBlock(byteLength: number, contents?: HostData): Handle;
  /** Fills part of a block. For a device that copies `contents`, so that a large copy can pause. */
  writeBlock?(block: Handle, byteOffset: number, bytes: Uint8Array): void;
  freeBlock(block: Handle): void;
  /** A block that lasts for one replay. */
  allocateArena(byteLength: number): Handle;
  freeArena(arena: Handle): void;
  /** `errorOf` is for a fault that is found after `replay` has returned. */
  load(commands: Commands<Code>, errorOf: (fault: Fault) => TfnError): CommandList;
  /**
   * Called for each graph that has narrow numbers, to give the target its ops for those. Plans that
   * are made before any promise resolves widen them to float32.
   */
  expectNarrowNumbers?(): Promise<void> | undefined;
  /** Milliseconds on a clock that never goes back. By default, `performance.now`. */
  now?(): number;
  /** Resolves after the host's event loop has had a turn. */
  breathe(): Promise<void>;
}
