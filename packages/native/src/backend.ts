import { resolve } from "node:path";
import type { BackendInfo, TypedArray } from "@tfn/core";
import type {
  Attrs,
  Backend,
  Call,
  Executable,
  Graph,
  Handle,
  HostData,
  PreparedOp,
  Session,
  Spec,
} from "@tfn/core/internal";
import type { Addon } from "./addon.ts";
import { checkUnchanged } from "./device-options.ts";
import { Devices } from "./devices.ts";
import { EagerOps, supportsOp } from "./eager.ts";
import { Engines } from "./engines.ts";
import { kernelsBackend } from "./kernels-backend.ts";
import { registerLibraryOp } from "./library-ops.ts";
import { decodeOpList } from "./op-list.ts";
import { cannotStart, type NativeOptions, openNative } from "./open-addon.ts";
import { PlacedTensors } from "./placed-tensors.ts";
import { HOST, type Place } from "./places.ts";
import { Runtime } from "./runtime.ts";
import { checkKnownAnswers } from "./self-check.ts";
import { loadSession } from "./session.ts";
import { translate } from "./status.ts";

class NativeBackend implements Backend {
  readonly info: BackendInfo;
  readonly hasEveryOp = true;
  readonly engines: Engines;
  readonly devices: Devices;
  readonly runtime: Runtime;
  readonly readAsync?: (handle: Handle, spec: Spec) => Promise<HostData>;
  private readonly addon: Addon;
  private readonly eager: EagerOps;

  constructor(devices: Devices, addon: Addon, place: Place) {
    this.devices = devices;
    this.addon = addon;
    this.runtime = new Runtime(addon, this, place);
    const { tensors } = this.runtime;
    if (tensors instanceof PlacedTensors) this.readAsync = tensors.readAsync.bind(tensors);
    this.eager = new EagerOps(this.runtime);
    this.engines = new Engines(this, this.runtime, this.eager);
    this.engines.choose("auto");
    this.info = {
      name: "native",
      device: place.name === HOST ? "cpu" : place.name,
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
    return this.runtime.tensors.inPlace(handle, spec, use);
  }

  read(handle: Handle, spec: Spec): HostData {
    return this.runtime.tensors.read(handle, spec);
  }

  release(handle: Handle): void {
    this.eager.variables.forget(handle);
    this.addon.deleteTensor(handle);
  }

  supports(op: string, attrs: Attrs): boolean {
    return supportsOp(op, attrs);
  }

  prepare(call: Call): PreparedOp {
    return this.engines.prepare(call);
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
    return loadSession(this.runtime, directory, tags, this.devices.opened.settings);
  }

  loadOpLibrary(path: string): void {
    try {
      for (const def of decodeOpList(this.addon.loadOpLibrary(resolve(path))))
        registerLibraryOp(def);
    } catch (error) {
      throw translate(error, { file: path });
    }
  }
}

let started: { devices: Devices; options: NativeOptions } | undefined;
let alone: Backend | undefined;
let hasPassedCheck = false;

/**
 * Starts the backend, or throws BACKEND_UNAVAILABLE with the reason. A thread has one native
 * backend for each device, so later calls return the same one.
 */
export function createNativeBackend(given: NativeOptions = {}): Backend {
  const device = given.device ?? (process.env.TFN_DEVICE || "auto");
  const options = { ...given, device };
  const opened = openNative(options);
  try {
    if (!opened.hasRunOnHardware && !hasPassedCheck)
      checkKnownAnswers(kernelsBackend(opened.addon, ""));
    hasPassedCheck = true;
  } catch (cause) {
    cannotStart(cause);
  }
  if ("howToGetLibrary" in opened) {
    alone ??= kernelsBackend(opened.addon, opened.howToGetLibrary);
    return alone;
  }
  if (started) checkUnchanged(started.options, options);
  else {
    const devices: Devices = new Devices(opened, (...args) => new NativeBackend(devices, ...args));
    started = { devices, options };
  }
  const backend = started.devices.backendFor(device) as NativeBackend;
  started.devices.allowTf32(options.tf32 ?? false);
  backend.engines.choose(options.engine ?? "auto");
  return backend;
}
