import { resolve } from "node:path";
import {
  type Backend,
  type BackendInfo,
  type Call,
  type Executable,
  type Graph,
  type Handle,
  type HostData,
  type PreparedOp,
  registerOpDef,
  type Session,
  type Spec,
  type TypedArray,
  viewArray,
} from "@tfn/core/internal";
import { type Addon, type NativeOptions, openAddon } from "./addon.ts";
import { EagerOps, supportsOp } from "./eager.ts";
import { Engines } from "./engines.ts";
import { decodeOpList } from "./op-list.ts";
import { Runtime } from "./runtime.ts";
import { loadSession } from "./session.ts";
import { translate } from "./status.ts";

class NativeBackend implements Backend {
  readonly info: BackendInfo;
  readonly engines: Engines;
  private readonly addon: Addon;
  private readonly runtime: Runtime;
  private readonly eager: EagerOps;

  constructor(addon: Addon) {
    this.addon = addon;
    this.runtime = new Runtime(addon, this);
    this.eager = new EagerOps(this.runtime);
    this.engines = new Engines(this, this.runtime);
    this.info = {
      name: "native",
      device: addon.isUsingGpuDevice() ? "gpu" : "cpu",
      threads: addon.threads,
      simd: this.engines.simd,
      tensorflowVersion: addon.version,
    };
  }

  create(spec: Spec, data: HostData): Handle {
    return this.runtime.tensors.create(spec, data);
  }

  allocate(spec: Spec): Handle {
    return this.runtime.tensors.allocate(spec);
  }

  lend<Result>(handle: Handle, spec: Spec, use: (values: TypedArray) => Result): Result {
    return this.addon.lendTensor(handle, (bytes) =>
      use(viewArray(spec.dtype, bytes, 0, spec.size)),
    );
  }

  read(handle: Handle, spec: Spec): HostData {
    return this.runtime.tensors.read(handle, spec);
  }

  release(handle: Handle): void {
    this.eager.variables.forget(handle);
    this.addon.deleteTensor(handle);
  }

  supports(op: string): boolean {
    return supportsOp(op);
  }

  prepare(call: Call): PreparedOp {
    return this.engines.prepareGap(call) ?? this.eager.prepare(call);
  }

  compile(graph: Graph): Executable {
    return this.engines.compile(graph);
  }

  describeEngine(graph: Graph): string {
    return this.engines.describe(graph);
  }

  counts(): { handles: number; sessions: number } {
    const handles = this.addon.getNumOfTensors() - this.engines.blockCount;
    return { handles, sessions: this.addon.getNumOfSavedModels() };
  }

  loadSavedModel(directory: string, tags: readonly string[]): Promise<Session> {
    return loadSession(this.runtime, directory, tags);
  }

  loadOpLibrary(path: string): void {
    try {
      for (const def of decodeOpList(this.addon.loadOpLibrary(resolve(path)))) registerOpDef(def);
    } catch (error) {
      throw translate(error, { file: path });
    }
  }
}

let started: NativeBackend | undefined;

/**
 * Starts libtensorflow, or throws BACKEND_UNAVAILABLE with the reason. A thread has one native
 * backend, so later calls return the same one.
 */
export function createNativeBackend(options: NativeOptions = {}): Backend {
  const addon = openAddon(options);
  started ??= new NativeBackend(addon);
  started.engines.choose(options.engine ?? "auto");
  return started;
}
