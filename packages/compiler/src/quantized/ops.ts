/** The fused ops on narrow numbers. Their activations are uint8, whatever the graph's were. */

import type { DType } from "@tfn/core";
import { isAtMost, type SlidingWindow } from "@tfn/core/internal";
import { attach, type Detached, type Linear } from "../fused/linear.ts";
import { fusedOp, type Instruction, type Value } from "../ir/ir.ts";

/** An unsigned level stands for (level - zero) * scale. */
export interface Grid {
  readonly scale: number;
  readonly zero: number;
}

export const HIGHEST_LEVEL = 255;
/** What an int8 level gains when it is made unsigned. */
export const SIGN_SHIFT = 128;

/** The zero of weights that are symmetric, and so need no row sums. */
export const middleOf = (dtype: string): number => (dtype === "uint8" ? SIGN_SHIFT : 0);

export const QUANTIZE = fusedOp<Grid>("ToLevels");
/** Its input may be of any narrow dtype. */
export const DEQUANTIZE = fusedOp<Grid>("FromLevels");
/** From int8 levels to uint8 ones, or back. */
export const FLIP = fusedOp<object>("FlipLevels");
/** The inputs are levels, and a table with a result for each. */
export const LOOK_UP = fusedOp<object>("LookUpLevels");

/** Gives each run of `length` floats a grid of its own. The results are the levels and the grids. */
export const QUANTIZE_ROWS = fusedOp<{ readonly length: number }>("RowsToLevels");

export interface Combination {
  readonly op: "add" | "multiply";
  /** A scale is negative for an operand that is subtracted. */
  readonly a: Grid;
  readonly b: Grid;
  readonly y: Grid;
  readonly low: number;
  readonly high: number;
}

/** Two operands of levels give levels. The first has the result's shape. */
export const COMBINE = fusedOp<Combination>("CombineLevels");

export interface LevelPool {
  readonly window: SlidingWindow;
  /** Set if padding counts, as this level. */
  readonly padding?: number | undefined;
  /** Set for an average. Without it, the largest level is taken. */
  readonly grids?: { readonly x: Grid; readonly y: Grid } | undefined;
}

export const POOL_LEVELS = fusedOp<LevelPool>("PoolLevels");

/** A weight is (level - zero) * scale. */
export interface WeightFormat {
  readonly dtype: DType;
  readonly size: number;
  /** Whether each column of each matrix has a scale and a zero. Otherwise all share one. */
  readonly byColumn: boolean;
  /** NaN if they differ, and then they are an input. */
  readonly zero: number;
}

/** A Linear whose weights are narrow, and perhaps its activations too. */
export interface NarrowGeometry {
  readonly linear: Detached;
  readonly weights: WeightFormat;
  /** The grid of x, or the length of its runs that each have one. Absent if x is float32. */
  readonly x?: Grid | { readonly length: number } | undefined;
  /** Absent if the result is float32. */
  readonly y?: Grid | undefined;
}

/** A longer sum of products of bytes could overflow int32. */
const MOST_DEPTH = 2 ** 16;
/** With fewer weights, quantising the activations costs about as much as it saves. */
const LEAST_DYNAMIC_WEIGHTS = 4096;

/** What every target asks before it takes x as levels, so that they all round in the same places. */
export function multipliesLevels({ linear: { operation }, weights, x }: NarrowGeometry): boolean {
  if (!x || !weights.dtype.endsWith("int8")) return false;
  if ("length" in x && weights.size < LEAST_DYNAMIC_WEIGHTS) return false;
  if (operation.kind === "product")
    return operation.k.a === 1 && isAtMost(operation.k.size, MOST_DEPTH);
  return weights.size / operation.filters <= MOST_DEPTH;
}

/** The inputs are the Linear's, then the weights' scales, any zeros, and any grids of x's runs. */
export const NARROW_LINEAR = fusedOp<NarrowGeometry>("NarrowLinear");

export interface NarrowLinear extends Omit<NarrowGeometry, "linear"> {
  readonly linear: Linear;
  readonly scales: Value;
  readonly zeros: Value | undefined;
  readonly ranges: Value | undefined;
}

export function attachNarrow({ geometry, inputs }: Instruction<NarrowGeometry>): NarrowLinear {
  const [scales, ...rest] = inputs.slice(geometry.linear.roles.length);
  const zeros = Number.isNaN(geometry.weights.zero) ? rest.shift() : undefined;
  return { ...geometry, linear: attach(geometry.linear, inputs), scales, zeros, ranges: rest[0] };
}
