/** The types of what native/src/addon.cc exports. */

import type { TypedArray } from "@tfn/core";
import type { Processor } from "@tfn/cpu";
import type { DeviceAddon } from "./device-addon.ts";

/** For each tensor in turn: its id, dtype code, rank and sizes. The tensors are the caller's. */
export type Descriptions = Float64Array;
/** The status of `tfn_replay`, two details, and the index of the command in each list. */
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
  startKernels(): Processor;
  /** `slots` holds the id of the commands, and then an id or -1 for each slot. */
  replay(slots: Int32Array, start: number, end: number): RawFault;
  /** Pauses after about this many cycles, and then gives the progress to go on `from`. */
  replay(
    slots: Int32Array,
    start: number,
    end: number,
    cycles: number,
    from: Int32Array | undefined,
  ): RawFault | Int32Array;
  /** These run one after another. Each holds the memory that it uses. */
  replayAsync(
    slots: Int32Array,
    start: number,
    end: number,
    cycles: number,
    from: Int32Array | undefined,
    done: JobCallback<RawFault | Int32Array>,
  ): JobId;
  /** Does nothing if the replay has ended. */
  pauseReplay(job: JobId): void;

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
