/** The types of what native/src/addon.cc exports, and how it is found and opened. */
import { availableParallelism } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Target } from "@tfn/compiler";
import { coresWithinQuota, invalid, TfnError, type TypedArray } from "@tfn/core/internal";
import { contextConfig, type DeviceSettings } from "./config.ts";
import { installedCudaLibrary } from "./cuda.ts";
import type { DeviceAddon, SystemProbe } from "./device-addon.ts";
import { checkDeviceOptions, type DeviceOptions, deviceSettings } from "./device-options.ts";
import { fs } from "./fs.ts";
import { checkNotTruncated, soundVersionOf } from "./library-files.ts";
import { loadPlatformPackage } from "./platform-package.ts";

/** For each tensor in turn: its id, dtype code, rank and sizes. The tensors are the caller's. */
export type Descriptions = Float64Array;
/** The status of `tfn_replay`, the index of the command, and two details. */
export type RawFault = Float64Array | undefined;
export type JobId = number;
/** Called once, on this thread, unless the job is cancelled. */
export type JobCallback<Result> = (error: Error | undefined, result: Result) => void;

/** Each function checks its arguments, and throws an Error whose `status` is a TF_Code. */
export interface Addon extends DeviceAddon {
  readonly version: string;
  /** The size of TensorFlow's compute pool, which the first caller in the process chose. */
  readonly threads: number;
  /** TF_FLOAT and the rest. */
  readonly dtypes: Readonly<Record<string, number>>;
  /** TF_ATTR_STRING and the rest. */
  readonly attrTypes: Readonly<Record<string, number>>;
  /** Carries `executeOp`'s input ids in, and its outputs' descriptions out. */
  readonly exchange: Float64Array;

  /** Copies `data`. */
  createTensor(
    dtype: number,
    shape: readonly number[],
    data: TypedArray | readonly Uint8Array[],
  ): number;
  /** Uninitialised, for the kernels to fill. */
  allocateTensor(dtype: number, shape: readonly number[]): number;
  /** An id by which `replay` alone may read the array in place. The array must never change. */
  borrowBytes(data: TypedArray): number;
  /** A new id for the same memory, read as another dtype or shape of the same size. */
  viewTensor(id: number, dtype: number, shape: readonly number[]): number;
  deleteTensor(id: number): void;
  /** Copies the elements into `target`, which must fit them exactly. */
  tensorDataSync(id: number, target: TypedArray): void;
  /** Gives `use` the elements in place. The buffer is detached when it returns. */
  lendTensor<Result>(id: number, use: (bytes: ArrayBuffer) => Result): Result;
  tensorStringsSync(id: number): Uint8Array[];
  getNumOfTensors(): number;

  /**
   * `name` is an op's or a function's, and each value a serialised AttrValue. The counts must be
   * those that the op's definition gives for these attributes.
   */
  prepareOp(
    name: string,
    attrNames: readonly string[],
    attrValues: readonly Uint8Array[],
    numInputs: number,
    numOutputs: number,
    device?: string,
  ): number;
  deleteOp(op: number): void;
  /** Throws what TensorFlow's shape function for the op says of inputs of these shapes. */
  checkShapes(op: number, shapes: readonly (readonly number[] | null)[]): void;
  /** Uses `exchange` unless `inputs` is given, and returns the descriptions only if they overflow it. */
  executeOp(op: number, inputs?: readonly number[]): Descriptions | undefined;
  executeOpAsync(op: number, inputs: readonly number[], done: JobCallback<Descriptions>): JobId;
  cancelJob(job: JobId): void;
  addFunction(functionDef: Uint8Array): void;
  removeFunction(name: string): void;
  /** Does nothing and returns false while jobs are in flight. */
  clearKernelCache(): boolean;

  /** Starts our own kernels' threads, if they have not been started. */
  startKernels(): Target;
  /** `slots` holds the id of the commands, and then an id or -1 for each slot. */
  replay(slots: Int32Array, start: number, end: number): RawFault;
  replayAsync(slots: Int32Array, start: number, end: number, done: JobCallback<RawFault>): JobId;

  loadSavedModel(
    folder: string,
    tags: readonly string[],
    config: Uint8Array,
    done: JobCallback<number>,
  ): JobId;
  runSavedModel(
    model: number,
    feeds: readonly string[],
    feedIds: readonly number[],
    fetches: readonly string[],
    done: JobCallback<Descriptions>,
  ): JobId;
  /** Cancels the model's runs. */
  deleteSavedModel(model: number): void;
  getNumOfSavedModels(): number;

  /** Whether libtensorflow is open. The first function that needs it opens it. */
  isStarted(): boolean;
  isUsingGpuDevice(): boolean;
  /** A serialised OpList. */
  getOpList(): Uint8Array;
  /** A serialised KernelList. */
  getKernelList(): Uint8Array;
  /** Returns a serialised OpList of the ops that the library adds. */
  loadOpLibrary(path: string): Uint8Array;
}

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
