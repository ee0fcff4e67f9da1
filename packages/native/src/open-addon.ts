/** Finds and opens the addon, and chooses its libtensorflow. */
import { availableParallelism } from "node:os";
import { dirname, join, resolve } from "node:path";
import { TfnError } from "@tfn/core";
import { coresWithinQuota, invalid } from "@tfn/core/internal";
import type { Addon } from "./addon.ts";
import { contextConfig, type DeviceSettings } from "./config.ts";
import { installedCudaLibrary } from "./cuda.ts";
import type { SystemProbe } from "./device-addon.ts";
import { checkDeviceOptions, type DeviceOptions, deviceSettings } from "./device-options.ts";
import { fs } from "./fs.ts";
import { checkNotTruncated, soundVersionOf } from "./library-files.ts";
import { loadPlatformPackage } from "./platform-package.ts";

interface Binding extends SystemProbe {
  readonly cpuRunsPackagedLibrary: boolean;
  /**
   * `config` gets the true number of threads, and returns a serialised ConfigProto. A library that
   * `isSound` may be left to open when it is first needed, and the addon then lacks `version`.
   */
  open(
    library: string,
    threads: number,
    config: (threads: number) => Uint8Array,
    isSound: boolean,
  ): Addon;
}

export interface NativeOptions extends DeviceOptions {
  /**
   * How many threads work on an op; by default, one for each core. TensorFlow fixes this for the
   * whole process when it first starts, so `info.threads` may differ.
   */
  readonly threads?: number | undefined;
  /** The libtensorflow file to open. By default TFN_LIBTENSORFLOW, `tfn install cuda`'s, or ours. */
  readonly library?: string | undefined;
  /**
   * What runs eager ops, and the models and `jit` functions that are compiled from now on. By
   * default our own kernels run whatever they do faster, and libtensorflow the rest.
   */
  readonly engine?: "auto" | "libtensorflow" | undefined;
}

const { existsSync, readFileSync } = fs;

const MAX_THREADS = 1024;

/** The addon, and how it came to be opened. */
export interface Opened {
  readonly addon: Addon;
  readonly probe: SystemProbe;
  readonly library: string;
  readonly settings: DeviceSettings;
}

function openLibrary(threads: number, options: NativeOptions): Opened {
  const { root, binding } = loadPlatformPackage<Binding>();
  const named =
    (options.library ?? process.env.TFN_LIBTENSORFLOW) ||
    (options.device?.startsWith("cpu") ? undefined : installedCudaLibrary());
  const library = named ? resolve(named) : join(root, "lib/libtensorflow.so.2");
  if (!existsSync(library)) {
    throw new Error(`${library} does not exist. Set TFN_LIBTENSORFLOW to a libtensorflow file.`);
  }
  if (!named && !binding.cpuRunsPackagedLibrary) {
    throw new Error("The packaged libtensorflow needs a CPU with AVX2, FMA and BMI2.");
  }
  checkNotTruncated(library);
  // Opening it takes longer than loading and running many a model, and most never need it.
  const isWanted = named || options.virtualCpus || options.engine === "libtensorflow";
  const version = isWanted ? undefined : soundVersionOf(dirname(library));
  const openWith = (settings: DeviceSettings): Opened => {
    const config = (actual: number): Uint8Array => contextConfig(actual, settings);
    const addon = binding.open(library, threads, config, version !== undefined);
    if (!addon.isStarted()) Object.assign(addon, { version });
    return { addon, probe: binding, library, settings };
  };
  try {
    return openWith(deviceSettings(options, binding));
  } catch (error) {
    // A cap names a GPU that TensorFlow declined. Once it has started, we can say why.
    if (!/Not enough GPUs/.test((error as Error).message)) throw error;
    return openWith({ cpus: options.virtualCpus, hidesGpus: true });
  }
}

export const openAddon = (options: NativeOptions = {}): Addon => openNative(options).addon;

export function openNative(options: NativeOptions): Opened {
  const { threads = coresWithinQuota(availableParallelism(), readFileSync) } = options;
  checkDeviceOptions(options);
  if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
    invalid(`threads must be an integer from 1 to ${MAX_THREADS}, but is ${threads}.`);
  }
  try {
    return openLibrary(threads, options);
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\n");
    throw new TfnError("BACKEND_UNAVAILABLE", `The native backend cannot start: ${reason}`, {
      cause,
    });
  }
}
