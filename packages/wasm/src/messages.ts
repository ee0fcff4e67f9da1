import type { Fault } from "@tfn/compiler";
import type { Library } from "./module.ts";

/** What the backend asks of its workers. */
export type Request =
  | {
      /** Joins the backend's memory. One that `helps` then serves the kernels' pool. */
      readonly kind: "join";
      readonly module: WebAssembly.Module;
      readonly memory: WebAssembly.Memory;
      readonly stackTop: number;
      readonly helps: boolean;
    }
  /** With no `base`, the worker's own memory takes the data. A helper then serves the pool again. */
  | { readonly kind: "link"; readonly library: Library; readonly base: number | undefined }
  | { readonly kind: "replay"; readonly args: readonly [number, number, number, number] }
  /** Starts kernels with a memory of their own. */
  | { readonly kind: "start"; readonly module: WebAssembly.Module }
  | {
      readonly kind: "store";
      readonly block: number;
      readonly byteLength: number;
      readonly contents?: Uint8Array | undefined;
    }
  | {
      readonly kind: "write";
      readonly block: number;
      readonly byteOffset: number;
      readonly contents: Uint8Array;
    }
  | { readonly kind: "free"; readonly block: number }
  /** Starts a replay in that memory or, with no `task`, lets it go on after a pause. */
  | { readonly kind: "run"; readonly replay: number; readonly task: RemoteTask | undefined }
  | { readonly kind: "pause" | "drop"; readonly replay: number };

export interface RemoteTask {
  readonly commands: number;
  readonly count: number;
  readonly slots: readonly RemoteSlot[];
}

/** A stored block, an input's bytes, or the size of the arena or of a result. */
export type RemoteSlot =
  number | Uint8Array | { readonly byteLength: number; readonly isResult: boolean };

export interface RunAnswer {
  readonly isPaused: boolean;
  readonly fault: Fault | undefined;
  readonly results: readonly Uint8Array<ArrayBuffer>[];
}

export interface Envelope {
  /** Absent if no reply is wanted. */
  readonly id?: number;
  readonly request: Request;
}

export interface Reply {
  readonly id: number;
  readonly answer?: unknown;
  readonly error?: {
    readonly code: string;
    readonly message: string;
  };
}
