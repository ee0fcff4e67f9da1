import type { Cpu } from "@tfn/cpu";
import type { SimdLevel } from "./binaries.ts";
import type { Request } from "./messages.ts";
import type { KernelExports } from "./module.ts";

/** A running backend, as the kernels for narrow numbers need to know it. */
export interface NarrowSetting {
  readonly simd: SimdLevel;
  readonly isShared: boolean;
  readonly wasmUrl: string | URL | undefined;
  readonly kernels: KernelExports;
  readonly memory: WebAssembly.Memory;
  /** Every worker, whether or not it shares the memory. */
  readonly channels: readonly { tell(request: Request): void }[];
  readonly target: Cpu;
}

/** What the backend needs of Node or of a browser. */
export interface Host {
  /** The cores that this program may really use. */
  readonly cores: number;
  readonly sharesMemory: boolean;
  /** In bytes, where the system may limit it. */
  addressSpaceLeft?(): number;
  /** Completes a URL, or a path, that a user gave. */
  resolve(location: string): URL;
  compile(url: URL): Promise<WebAssembly.Module>;
  /** Gives no promise if they are ready at once. */
  loadNarrowKernels(setting: NarrowSetting): Promise<void> | undefined;
  /** Starts a worker that runs serve.ts. Absent, or throwing, where there are no workers. */
  readonly spawn?: Spawn | undefined;
  /** Resolves after the event loop has had a turn. */
  breathe(): Promise<void>;
}

export type Spawn = (
  onMessage: (message: unknown) => void,
  onError: (error: unknown) => void,
) => Thread;

/** The ways to start one worker's code. */
export interface WorkerCode {
  /** For pages. Bundlers look for `new Worker(new URL(…))`, and emit the file. */
  readonly fromFile?: () => Worker;
  readonly script?: string;
}

export interface Thread {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  /** Whether the thread keeps the process alive. */
  setBusy(isBusy: boolean): void;
  terminate(): void;
}
