import type { DType, PartialShape, Tensor, TensorLike, Variable } from "@tfn/core";
import type { Usage } from "@tfn/core/internal";

/** The kind of file that a model came from. */
export type ModelFormat =
  "saved_model" | "graph_def" | "tfjs_graph" | "tfjs_layers" | "keras" | "tflite";

/** One scale and zero point for a whole tensor, or one for each index along an axis. */
export type TensorQuantization =
  | { readonly scale: number; readonly zeroPoint: number; readonly axis?: undefined }
  | {
      readonly scale: readonly number[];
      readonly zeroPoint: readonly number[];
      readonly axis: number;
    };

/** How many bits a model's large weights have. */
export type Precision = "float32" | "float16" | "int8";

export const PRECISIONS: readonly Precision[] = ["float32", "float16", "int8"];

/** What a signature says of one input or output. */
export interface TensorInfo {
  readonly dtype: DType;
  /** -1 for a size that may vary, or null if even the rank may. */
  readonly shape: PartialShape;
  /** An input that may be left out: it has a default, or only some outputs need it. */
  readonly optional?: boolean;
  /** For integers that stand for (integer - zeroPoint) × scale. */
  readonly quantization?: TensorQuantization;
  /** What the model's metadata says that it is. */
  readonly description?: string;
  /** From the metadata: an input takes (value - mean) / std. Each has one number, or one for each channel. */
  readonly normalization?: { readonly mean: readonly number[]; readonly std: readonly number[] };
  /** From the metadata: the name of each class. */
  readonly labels?: readonly string[];
}

/** One way to call a model. */
export interface Signature {
  readonly inputs: Readonly<Record<string, TensorInfo>>;
  readonly outputs: Readonly<Record<string, TensorInfo>>;
}

export type Signatures = Readonly<Record<string, Signature>>;

/** The name of the only signature, in formats that have one. */
export const DEFAULT_SIGNATURE = "serving_default";

/** Values by name. A signature with one input also takes its value alone. */
export type ModelInputs = Readonly<Record<string, TensorLike | undefined>> | TensorLike;
/** Tensors by name, which belong to the caller. */
export type ModelOutputs = Record<string, Tensor>;
/** What `run` gives. `using` frees all of its tensors. */
export type RunResults<Name extends string = string> = Record<Name, Tensor> & Disposable;

/** Which part of a model to run. */
export interface ApplyOptions {
  /** "serving_default", or the only signature, unless said otherwise. */
  readonly signature?: string | undefined;
  /** The outputs to compute, all unless said otherwise. In a graph, any tensor's name will do. */
  readonly outputs?: readonly string[] | undefined;
}

/** The key of an option that users cannot give. */
export const USAGE: unique symbol = Symbol();

/** Which part of a model to run, and how to cancel it. */
export interface RunOptions<Name extends string = string> extends ApplyOptions {
  readonly outputs?: readonly Name[] | undefined;
  readonly signal?: AbortSignal | undefined;
  /** @internal */
  readonly [USAGE]?: Usage;
}

/** What a model of any format does, but for training. */
export interface RunnableModel extends Disposable {
  readonly format: ModelFormat;
  readonly signatures: Signatures;
  /** The weights, which the model owns. Assigning one changes what later runs give. */
  readonly variables: readonly Variable[];

  /**
   * Runs the model compiled, off the caller's thread where the host allows. The inputs may be
   * disposed as soon as this returns, and the results belong to the caller.
   */
  run<const Name extends string = string>(
    inputs?: ModelInputs,
    options?: RunOptions<Name>,
  ): Promise<RunResults<Name>>;
  /** Runs the model op by op, at once, so that `grad` and `jit` see inside it. */
  apply(inputs?: ModelInputs, options?: ApplyOptions): ModelOutputs;
  /** Frees the model once the runs in flight have finished. Doing so twice is harmless. */
  dispose(): void;
}

/** How much of a model's files has been read. The share never falls, and is 1 only at the end. */
export interface Progress {
  readonly loadedBytes: number;
  /** Of the files that are known so far, so it can change. */
  readonly totalBytes: number;
}

/** The key of what fetches from another origin, after a redirect. Users cannot give it. */
export const FETCH_ABROAD: unique symbol = Symbol();

/** What `loadModel` reads, how, and what the model may do. */
export interface LoadOptions {
  /** Picks a SavedModel's graph. ["serve"], or the only graph, unless said otherwise. */
  readonly tags?: readonly string[] | undefined;
  /**
   * Who reads a SavedModel: tfn's importer, or libtensorflow, which needs the native backend and a
   * folder on disk. "auto" is the importer, and with `trust`, libtensorflow for what the importer
   * cannot express.
   */
  readonly loader?: "auto" | "importer" | "libtensorflow" | undefined;
  /** Loads only these signatures, so that the ops of the others do not matter. */
  readonly signatures?: readonly string[] | undefined;
  /** Loads only these outputs. In a graph that has no signature, any tensor's name will do. */
  readonly outputs?: readonly string[] | undefined;
  /**
   * Rounds the large weights as they load, which changes the results a little. "float16" halves them.
   * "int8" quarters them, and lets products round their inputs too, which is faster. "float32" widens
   * those that the file has narrow. By default they stay as the file has them.
   */
  readonly precision?: Precision | undefined;
  /** False leaves out a .keras file's optimizer and `compile` settings, which a model that only runs does not need. */
  readonly compile?: boolean | undefined;
  /** Lets the model use ops that reach files, the network or Python, and links that leave its folder. */
  readonly trust?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Called as the files are read. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Downloads in place of the global `fetch`: to add credentials, say, or a cache. */
  readonly fetch?: ((url: string, init: { signal?: AbortSignal }) => Promise<Response>) | undefined;
  /** @internal */
  readonly [FETCH_ABROAD]?: LoadOptions["fetch"];
}
