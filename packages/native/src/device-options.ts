import { invalid } from "@tfn/core/internal";
import type { DeviceSettings } from "./config.ts";
import type { SystemProbe } from "./device-addon.ts";

export interface DeviceOptions {
  /** "auto", the default, is the first GPU if there is one. A GPU that is named and absent throws. */
  readonly device?: string | undefined;
  /** The most memory to take on each GPU. */
  readonly gpuMemoryLimitMiB?: number | undefined;
  /** False takes at once all the GPU memory that may be used. By default it grows on demand. */
  readonly gpuMemoryGrowth?: boolean | undefined;
  /** Lets a GPU multiply float32 with 10 bits of mantissa, which is faster. False by default. */
  readonly tf32?: boolean | undefined;
  /** Presents the CPU as this many devices, to try placement without a GPU. */
  readonly virtualCpus?: number | undefined;
}

const MAX_VIRTUAL_CPUS = 64;

export function checkDeviceOptions(options: DeviceOptions): void {
  const { gpuMemoryLimitMiB: limit = 1, virtualCpus: cpus = 1 } = options;
  if (typeof (options.device ?? "") !== "string")
    invalid(`device must be a name such as "gpu:0", but is ${options.device}.`);
  if (!(Number.isFinite(limit) && limit >= 1))
    invalid(`gpuMemoryLimitMiB must be a number of at least 1, but is ${limit}.`);
  if (!(Number.isInteger(cpus) && cpus >= 1 && cpus <= MAX_VIRTUAL_CPUS))
    invalid(`virtualCpus must be an integer from 1 to ${MAX_VIRTUAL_CPUS}, but is ${cpus}.`);
  for (const name of ["gpuMemoryGrowth", "tf32"] as const) {
    if (typeof (options[name] ?? false) !== "boolean")
      invalid(`${name} must be true or false, but is ${JSON.stringify(options[name])}.`);
  }
}

/** Ignoring a cap on memory would be worse than refusing it. */
export function checkUnchanged(first: DeviceOptions, later: DeviceOptions): void {
  const started = { ...first, gpuMemoryGrowth: first.gpuMemoryGrowth ?? true };
  for (const name of ["gpuMemoryLimitMiB", "gpuMemoryGrowth", "virtualCpus"] as const) {
    if (later[name] === undefined || later[name] === started[name]) continue;
    invalid(
      `TensorFlow has started already, and ${name} cannot change. Pass it to the first init.`,
    );
  }
}

export function deviceSettings(options: DeviceOptions, probe: SystemProbe): DeviceSettings {
  const { gpuMemoryLimitMiB: limit, gpuMemoryGrowth, virtualCpus } = options;
  const gpus = limit === undefined ? 0 : (probe.probeCudaDriver()?.gpus ?? 0);
  return {
    cpus: virtualCpus,
    growsGpuMemory: gpuMemoryGrowth,
    gpuLimitsMiB: new Array<number>(gpus).fill(limit as number),
  };
}
