/** What the driver hands to a peer, and what comes back. All of it is JSON. */

export interface ArrayFile {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  /** Relative to the benchmark's folder. */
  readonly file?: string;
  /** A string tensor's elements, in place of a file. */
  readonly values?: readonly string[];
  /** Of an output: the only positions to compare. */
  readonly only?: readonly number[];
}

export interface Call<Array = ArrayFile> {
  readonly inputs: readonly Array[];
  readonly outputs: readonly Array[];
}

/**
 * | Kind     | What is timed                                                    |
 * | -------- | ---------------------------------------------------------------- |
 * | op       | Computing and freeing a result, from inputs that are already in  |
 * | kernel   | The same, for one of kernels.js's families                       |
 * | model    | Host array in, host array out, from the peer's own format        |
 * | case     | The same, from a TF.js-format model that somebody else made      |
 * | tflite   | The same, from a .tflite file                                    |
 * | train    | One optimizer step, with the loss read back                      |
 * | fit      | One epoch of a tf.layers model's `fit`, in TF.js                 |
 * | sizes    | Tensors in, tensors out: at new sizes, and at one size again     |
 * | generate | A decoder's steps over a text: the first time, and again         |
 * | lengths  | A step of `fit` on batches of many lengths: in each epoch        |
 */
export type Kind =
  | "op"
  | "kernel"
  | "model"
  | "case"
  | "tflite"
  | "train"
  | "fit"
  | "sizes"
  | "generate"
  | "lengths";

export interface Work extends Call {
  readonly name: string;
  readonly kind: Kind;
  readonly weights: readonly ArrayFile[];
  /** The largest difference allowed, as a share of an output's largest value. */
  readonly tolerance: number;
  /** In its place, for a quantised output: how far off an element may be. */
  readonly steps?: number | undefined;
  /** Where the model is, if not in the standard work's folder. */
  readonly model?: string;
  readonly onnx?: string;
  readonly format?: string;
  readonly signature?: string | undefined;
  /** The only adapters that can do it. */
  readonly adapters?: readonly string[];
  /** The precision that tfn loads it with, and the tolerance that this leaves tfn. */
  readonly narrowed?: { readonly precision: string; readonly tolerance: number };
  /** For sizes, the calls to check, the largest last. For lengths, the batches. */
  readonly calls?: readonly Call[];
  /** For sizes: the inputs' shapes in each timed call. The first, a middling one, is repeated. */
  readonly shapes?: readonly (readonly (readonly number[])[])[];
  /** For sizes: how tfn is called. */
  readonly call?: "run" | "predict" | "jit";
}

export interface Job {
  readonly adapter: string;
  readonly options?: Readonly<Record<string, unknown>> | undefined;
  readonly threads: number;
  readonly works: readonly Work[];
  readonly budgetMs: number;
  /** Reports when the first result came, and times nothing else. */
  readonly cold?: boolean;
}

export interface Row {
  readonly work: string;
  /** The median. */
  ms?: number;
  /** At a size, or in a pass, that the peer has not seen before. */
  firstMs?: number;
  /** The largest difference from the expected values, as a share of the largest of those. */
  offBy?: number;
  firstResultAt?: number;
  peakMiB?: number;
  error?: string;
}

export interface Result extends Row {
  readonly peer: string;
  readonly threads: number;
}
