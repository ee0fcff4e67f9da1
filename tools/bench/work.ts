/** What the driver hands to a peer, and what comes back. All of it is JSON. */

export interface ArrayFile {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  /** Relative to the benchmark's folder. */
  readonly file?: string;
  /** A string tensor's elements, in place of a file. */
  readonly values?: readonly string[];
}

/**
 * | Kind   | What is timed                                                    |
 * | ------ | ---------------------------------------------------------------- |
 * | op     | Computing and freeing a result, from inputs that are already in  |
 * | kernel | The same, for one of kernels.js's families                       |
 * | model  | Host array in, host array out, from the peer's own format        |
 * | case   | The same, from a TF.js-format model that somebody else made      |
 * | train  | One optimizer step, with the loss read back                      |
 * | fit    | One epoch of a tf.layers model's `fit`, in TF.js                 |
 */
export type Kind = "op" | "kernel" | "model" | "case" | "train" | "fit";

export interface Work {
  readonly name: string;
  readonly kind: Kind;
  readonly inputs: readonly ArrayFile[];
  readonly weights: readonly ArrayFile[];
  readonly outputs: readonly ArrayFile[];
  /** The largest difference allowed, as a share of an output's largest value. */
  readonly tolerance: number;
  /** For a case: its model.json, and whether it is a graph or a layers model. */
  readonly model?: string;
  readonly format?: string;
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
  firstResultAt?: number;
  peakMiB?: number;
  error?: string;
}

export interface Result extends Row {
  readonly peer: string;
  readonly threads: number;
}
