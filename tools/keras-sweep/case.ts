/** What a file in generators/ is given, and what it gives. */

export type Version = 2 | 3;

/** One model. It is saved in both formats, and each file is checked in both directions. */
export interface Case {
  /** The layer or function on trial, or a kind of structure. Filters and reports go by it. */
  readonly subject: string;
  /** What is off its default, such as "use_bias=False". */
  readonly variation: string;
  /**
   * Python that sets `model`, or `outputs` and perhaps `inputs`. python/vocabulary.py has the names
   * that it may use.
   */
  readonly code: string;
  /** What a refusal may name in place of the subject, such as the options that the case varies. */
  readonly names?: readonly string[];
}

export interface Parameter {
  readonly name: string;
  /** As Python's `repr` gives it. A required parameter has none. */
  readonly default: string | null;
}

export interface Signature {
  /** Its own name, which is not that of every export of it. */
  readonly name: string;
  readonly isClass: boolean;
  /** For a class, its constructor's and those that `**kwargs` hands on. */
  readonly parameters: readonly Parameter[];
  /** Those of a layer's `call`. */
  readonly call?: readonly Parameter[] | null;
}

export interface Keras {
  readonly version: Version;
  /** The classes and functions of a module, such as "keras.layers" or "tf.image", by exported name. */
  signatures(module: string): Promise<Record<string, Signature>>;
  /** Reports something in a signature that no case covers. That fails the run. */
  overlooked(what: string): void;
  /** Reports something of which no file can be made. The report prints the reason. */
  leftOut(what: string, reason: string): void;
}

/** Each file in generators/ exports one as `cases`. It is called for each version of Keras. */
export type Generator = (keras: Keras) => Iterable<Case> | AsyncIterable<Case>;
