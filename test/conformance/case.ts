/** A conformance case is data. Every file in cases/ exports a list of them as `cases`. */
import type { DType, OpAttrs, Values } from "@tfn/core";

export interface Input {
  /** Defaults to the dtype that the case is being run with. */
  readonly dtype?: DType;
  /** Needed unless `values` is nested as the tensor is. */
  readonly shape?: readonly number[];
  /** Absent for seeded random values. Without `dtype`, they are cast to the one being run. */
  readonly values?: Values;
  /** For random values: [low, high), clipped to the dtype. Defaults to [-4, 4). */
  readonly range?: readonly [number, number];
  /** Mixes in NaN, infinities, signed zeros, ties, and an integer dtype's extremes. */
  readonly special?: boolean;
}

/** How far a float result may be from TensorFlow's. test/conformance/tolerance.ts has the figures. */
export type Tolerance = "exact" | "arithmetic" | "transcendental" | "accumulated" | "factorization";

export interface Case {
  readonly op: string;
  /** As for `executeOp`: a list input is a nested array. */
  readonly inputs: readonly (Input | readonly Input[])[];
  /** The string "$T" stands for the dtype that the case is being run with. */
  readonly attrs?: OpAttrs;
  /**
   * The dtypes to run it with. Defaults to every dtype that WASM claims for the type attribute
   * of the inputs that have no dtype of their own.
   */
  readonly dtypes?: readonly DType[];
  /** Defaults to "exact". Integers, booleans and strings are always exact. */
  readonly tolerance?: Tolerance;
  /**
   * In this dtype TensorFlow's own result is further from the truth than the tolerance. Our kernels
   * are then compared with its float64 result, rounded.
   */
  readonly inexactIn?: DType;
  /** Both backends must throw this code. */
  readonly error?: string;
  /** Both backends must give these, flat, one for each output. Otherwise libtensorflow is the oracle. */
  readonly expected?: readonly Values[];
  /** Why WASM is known to differ. The test fails once it no longer does. */
  readonly knownGap?: string;
  /** Likewise, why a run that is compiled on native differs from the eager one. */
  readonly nativeGap?: string;
  /** Picks the random values. Defaults to 0. */
  readonly seed?: number;
}

/** Several ops together: for state, and for patterns that the compiler fuses. */
export interface ProgramCase extends Omit<Case, "op" | "attrs" | "inputs"> {
  readonly name: string;
  readonly inputs: readonly Input[];
  /** Fed to the program after `inputs`, but as constants when it is compiled: weights. */
  readonly constants?: readonly Input[];
  readonly program: (
    tfn: typeof import("@tfn/core"),
    ...inputs: import("@tfn/core").Tensor[]
  ) => import("@tfn/core").Tensor | import("@tfn/core").Tensor[];
}

/** A source of seeded choices, for the differential test. */
export interface Draw {
  /** From `low` to `high`, both included. */
  int(low: number, high: number): number;
  bool(): boolean;
  pick<T>(items: readonly T[]): T;
  /** A size that favours 0, 1 and the edges of tiles, up to `most`. */
  size(most?: number): number;
  /** A rank from `leastRank` to `mostRank` (0 to 7), and few enough elements to be quick. */
  shape(leastRank?: number, mostRank?: number): number[];
}

/** Files in cases/ also export `generators`, which draw cases for the differential test. */
export type Generator = (draw: Draw) => Case;

export type AnyCase = Case | ProgramCase;

export const isProgram = (testCase: AnyCase): testCase is ProgramCase => "program" in testCase;
export const nameOf = (testCase: AnyCase): string =>
  isProgram(testCase) ? testCase.name : testCase.op;

export const ints = (values: Values, dtype: DType = "int32"): Input => ({ dtype, values });
