/** Finds and opens the addon, and chooses its libtensorflow. */
import { availableParallelism } from "node:os";
import { dirname, resolve } from "node:path";
import { TfnError } from "@tfn/core";
import { coresWithinQuota, invalid } from "@tfn/core/internal";
import type { Addon } from "./addon.ts";
import { contextConfig, type DeviceSettings } from "./config.ts";
import { installedCudaLibrary } from "./cuda.ts";
import { xlaFlagsFor } from "./cuda-compiler.ts";
import type { SystemProbe } from "./device-addon.ts";
import { checkDeviceOptions, type DeviceOptions, deviceSettings } from "./device-options.ts";
import { fs, isVisible } from "./fs.ts";
import { checkNotTruncated, soundVersionOf } from "./library-files.ts";
import { LIBRARY_PACKAGE, type Loaded, loadAddon, packagedLibrary } from "./platform-package.ts";

interface Binding extends SystemProbe {
  readonly cpuRunsPackagedLibrary: boolean;
  /** In a worker, `process.env` is a copy that no library sees. */
  setEnvironment(name: string, value: string): void;
  /**
   * `config` gets the true number of threads, and returns a serialised ConfigProto. A library that
   * `isSound` may be left to open when it is first needed, and the addon then lacks `version`.
   * An empty name opens none.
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
  /**
   * The libtensorflow file to open, or false for none. By default TFN_LIBTENSORFLOW, `tfn install cuda`'s,
   * or the packaged one if that is installed.
   */
  readonly library?: string | false | undefined;
  /**
   * What runs eager ops, and the models and `jit` functions that are compiled from now on. By
   * default our own kernels run whatever they do faster, and libtensorflow the rest.
   */
  readonly engine?: "auto" | "libtensorflow" | undefined;
}

const { existsSync, readFileSync } = fs;

const MAX_THREADS = 1024;
/** The one that has a packaged libtensorflow, and has been run on hardware. */
const MAIN_PLATFORM = "linux-x64";

/** The addon, and how it came to be opened. */
export interface Opened {
  readonly addon: Addon;
  readonly probe: SystemProbe;
  readonly library: string;
  readonly settings: DeviceSettings;
}

/** The addon with no libtensorflow. */
export interface Alone {
  readonly addon: Addon;
  readonly howToGetLibrary: string;
}

const NAME_ONE = "name a libtensorflow file in TFN_LIBTENSORFLOW";

/** Why the packaged library cannot be used, as a remedy. */
function obstacleToPackaged({ platform, binding }: Loaded<Binding>): string | undefined {
  if (platform !== MAIN_PLATFORM)
    return `tfn packages libtensorflow only for Linux on x86-64 with glibc. Here, ${NAME_ONE}.`;
  if (!binding.cpuRunsPackagedLibrary)
    return `The packaged libtensorflow needs a CPU with AVX2, FMA and BMI2. Here, ${NAME_ONE}.`;
  const library = packagedLibrary();
  return library && isVisible(library) ? undefined : `Run \`npm install ${LIBRARY_PACKAGE}\`.`;
}

function openAlone(
  binding: Binding,
  threads: number,
  options: NativeOptions,
  remedy: string,
): Alone {
  const { engine, virtualCpus = 1, device = "auto" } = options;
  if (device.startsWith("gpu"))
    throw new Error("a GPU needs a CUDA build of libtensorflow. Run `tfn install cuda`.");
  if (!["auto", "cpu", "cpu:0"].includes(device) || virtualCpus > 1)
    throw new Error(`any device but cpu:0 needs libtensorflow. ${remedy}`);
  if (engine === "libtensorflow") throw new Error(`that engine needs libtensorflow. ${remedy}`);
  const addon = binding.open("", threads, (actual) => contextConfig(actual), false);
  return { addon, howToGetLibrary: remedy };
}

function openLibrary(
  loaded: Loaded<Binding>,
  threads: number,
  options: NativeOptions,
): Opened | Alone {
  const { binding } = loaded;
  if (options.library === false)
    return openAlone(binding, threads, options, "Leave out `library: false`.");
  const named =
    (options.library ?? process.env.TFN_LIBTENSORFLOW) ||
    (options.device?.startsWith("cpu") ? undefined : installedCudaLibrary());
  const obstacle = named ? undefined : obstacleToPackaged(loaded);
  if (obstacle) return openAlone(binding, threads, options, obstacle);
  const library = named ? resolve(named) : (packagedLibrary() as string);
  if (!existsSync(library)) {
    throw new Error(`${library} does not exist. Set TFN_LIBTENSORFLOW to a libtensorflow file.`);
  }
  checkNotTruncated(library);
  const xlaFlags = named && xlaFlagsFor(library);
  if (xlaFlags) binding.setEnvironment("XLA_FLAGS", xlaFlags);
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

export function cannotStart(cause: unknown): never {
  const [reason] = (cause as Error).message.split("\n");
  const message = `The native backend cannot start: ${reason}`;
  throw new TfnError("BACKEND_UNAVAILABLE", message, { cause });
}

export function openNative(
  options: NativeOptions,
): (Opened | Alone) & { hasRunOnHardware: boolean } {
  const { threads = coresWithinQuota(availableParallelism(), readFileSync) } = options;
  const { engine = "auto" } = options;
  checkDeviceOptions(options);
  if (engine !== "auto" && engine !== "libtensorflow")
    invalid(`engine must be "auto" or "libtensorflow", but is "${engine}".`);
  if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
    invalid(`threads must be an integer from 1 to ${MAX_THREADS}, but is ${threads}.`);
  }
  try {
    const loaded = loadAddon<Binding>();
    const hasRunOnHardware = loaded.platform === MAIN_PLATFORM;
    return { ...openLibrary(loaded, threads, options), hasRunOnHardware };
  } catch (cause) {
    return cannotStart(cause);
  }
}
