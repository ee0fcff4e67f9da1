import type { Graph } from "../registry/graph.ts";
import type { Attrs } from "../registry/op-def.ts";
import type { Call } from "../rules/rule.ts";
import { TfnError } from "../support/errors.ts";
import type { Memory } from "../tensor/storage.ts";
import type { Tensor } from "../tensor/tensor.ts";

export interface BackendInfo {
  readonly name: "native" | "wasm" | "webgpu";
  readonly device: string;
  /** How many threads really work on an op. */
  readonly threads: number;
  /** The SIMD instructions that our kernels use. */
  readonly simd?: string;
  readonly tensorflowVersion?: string;
  /** WebGPU's adapter, as it describes itself. */
  readonly adapter?: string;
  /** Whether that adapter is no GPU, but software on the CPU. */
  readonly isSoftware?: boolean;
  /** Why "auto" could not use the native backend. */
  readonly fallbackReason?: string;
}

/** An op made ready for one set of attributes, input specs and shape-deciding values. */
export interface PreparedOp {
  /** Borrows the inputs. The results belong to the caller. */
  run(inputs: readonly Tensor[]): Tensor[];
  dispose?(): void;
}

/** What one asynchronous run has taken, which those who do its work add to. */
export interface Usage {
  plans: number;
  planningMs: number;
  /** Stays undefined on an engine that cannot tell running from waiting. */
  runningMs: number | undefined;
}

/** A compiled graph. It accepts any input shapes that the graph's ops accept. */
export interface Executable {
  runSync(inputs: readonly Tensor[]): Tensor[];
  /** Leaves the caller's thread free where it can. The inputs may be disposed once it returns. */
  run(inputs: readonly Tensor[], signal?: AbortSignal, usage?: Usage): Promise<Tensor[]>;
  /** Runs in flight still finish. */
  dispose(): void;
}

/** A SavedModel that libtensorflow's own loader has opened. Tensors have their graph names. */
export interface Session {
  run(
    feeds: ReadonlyMap<string, Tensor>,
    fetches: readonly string[],
    signal?: AbortSignal,
  ): Promise<Tensor[]>;
  /** Runs in flight still finish. */
  dispose(): void;
}

export interface Backend extends Memory {
  readonly info: BackendInfo;
  /** Whether it has all of TensorFlow's ops, those that read files too, and so needs no host op. */
  readonly hasEveryOp?: boolean;
  /** For the native backend without libtensorflow: how to get that, as a sentence. */
  readonly howToGetEveryOp?: string;
  /**
   * For a backend with no `read`, one that has it. That one works out shapes and small constants,
   * and runs host ops and whatever else this one lacks.
   */
  readonly beside?: Backend;

  /** `attrs` is complete. */
  supports(op: string, attrs: Attrs): boolean;
  /** The call has been checked against the op's definition and, if it has one, its rule. */
  prepare(call: Call): PreparedOp;
  compile(graph: Graph): Executable;
  /** A model is being fetched, so kernels that most models need could be compiled meanwhile. */
  expectModel?(): void;
  /** For a backend with more than one engine: which would run the graph, and why. */
  describeEngine?(graph: Graph): string;

  /** What the backend itself holds, for leak checks. */
  counts(): { readonly handles: number; readonly sessions: number };

  loadSavedModel?(directory: string, tags: readonly string[]): Promise<Session>;
  /** Loads a shared library of custom ops. */
  loadOpLibrary?(path: string): void;
}

/** The end of a sentence that says what `backend` cannot do. */
export const needsLibrary = ({ howToGetEveryOp }: Backend): string =>
  howToGetEveryOp
    ? `needs libtensorflow. ${howToGetEveryOp}`
    : "needs the native backend, with libtensorflow. Run `tfn doctor` to see whether that can start.";

let active: Backend | undefined;

export function activeBackend(): Backend {
  if (active) return active;
  throw new TfnError(
    "BACKEND_UNAVAILABLE",
    "No backend is running. Call `await tfn.init()` first.",
  );
}

export const backendIfAny = (): Backend | undefined => active;

/** Tensors made on another backend stay usable: they are copied over when an op needs them. */
export function setBackend(backend: Backend): void {
  active = backend;
}

export function withBackend<T>(backend: Backend, body: () => T): T {
  const outer = active;
  active = backend;
  try {
    return body();
  } finally {
    active = outer;
  }
}

/** For ops whose results are needed at once. */
export const withReadableBackend = <T>(body: () => T): T =>
  active?.beside ? withBackend(active.beside, body) : body();

/** Describes the backend that `init` started. */
export const backend = (): BackendInfo => activeBackend().info;
