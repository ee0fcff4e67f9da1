/** How far a float result may be from TensorFlow's. docs/ops.md is generated from these figures. */
import type { Tolerance } from "./case.ts";

export type FloatType = "float64" | "float32" | "float16" | "bfloat16";

/** The gap between 1 and the next number. */
export const EPSILON: Record<FloatType, number> = {
  float64: 2 ** -52,
  float32: 2 ** -23,
  float16: 2 ** -10,
  bfloat16: 2 ** -7,
};

/** libtensorflow flushes smaller results to zero, which WebAssembly cannot do. */
export const SMALLEST_NORMAL: Record<FloatType, number> = {
  float64: 2 ** -1022,
  float32: 2 ** -126,
  float16: 0,
  bfloat16: 2 ** -126,
};

/** In epsilons: an element may be off by `relative` times its own size, plus `absolute` times a scale. */
export interface Bound {
  readonly relative: number;
  readonly absolute: number;
}

export interface Figures {
  /** For float32, float64 and the complex dtypes. */
  readonly full: Bound;
  /** For float16 and bfloat16, where TensorFlow often rounds after every step. */
  readonly half: Bound;
  /** Whether the scale is that of the terms that were summed. Otherwise it is 1. */
  readonly scaled: boolean;
  readonly usedFor: string;
}

const bound = (relative: number, absolute: number): Bound => ({ relative, absolute });

export const TOLERANCES: Record<Tolerance, Figures> = {
  exact: {
    full: bound(0, 0),
    half: bound(0, 0),
    scaled: false,
    usedFor: "Moving, comparing and correctly rounded operations. The sign of zero counts.",
  },
  arithmetic: {
    full: bound(4, 0),
    half: bound(2, 0),
    scaled: false,
    usedFor: "A few roundings.",
  },
  transcendental: {
    full: bound(32, 4),
    half: bound(4, 2),
    scaled: false,
    usedFor: "Approximated functions.",
  },
  accumulated: {
    full: bound(0, 64),
    half: bound(0, 4),
    scaled: true,
    usedFor: "Sums whose order is free: reductions, products of matrices, FFTs.",
  },
  factorization: {
    full: bound(0, 2048),
    half: bound(0, 16),
    scaled: true,
    usedFor: "Results whose error grows with a condition number.",
  },
};
