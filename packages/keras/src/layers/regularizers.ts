/** Penalties on weights and activities, and constraints on weights. */

import type { Tensor } from "@tfn/core";
import { add, div, maximum, mul, sub } from "@tfn/core";
import { callUserCode, clip, formatShape, invalid, op, reduce } from "@tfn/core/internal";
import type { Role } from "./described.ts";
import { type Axes, range, sumOfSquares, unitLength } from "./math.ts";
import { type Described, described, describer, lookUp } from "./options.ts";

/** A name such as "l2", what `regularizers` gives, or a function from a tensor to a scalar. */
export type Regularizer = string | Described | ((x: Tensor) => Tensor);
/** A name such as "non_neg", what `constraints` gives, or a function that projects a tensor. */
export type Constraint = Regularizer;

type Table = Readonly<Record<string, (x: Tensor, config: never) => Tensor>>;

interface Strengths {
  readonly l1?: number;
  readonly l2?: number;
}

const total = (x: Tensor): Tensor => reduce("Sum", x, range(0, x.rank));

function l1l2(x: Tensor, { l1 = 0, l2 = 0 }: Strengths): Tensor {
  const term = (name: string, strength: number): Tensor => mul(total(op(name, [x])), strength);
  if (l1 && l2) return add(term("Abs", l1), term("Square", l2));
  return l1 ? term("Abs", l1) : term("Square", l2);
}

interface Orthogonality {
  readonly factor?: number;
  readonly mode?: "rows" | "columns";
}

const PENALTIES: Table = {
  L1: (x, { l1 = 0.01 }: Strengths) => l1l2(x, { l1 }),
  L2: (x, { l2 = 0.01 }: Strengths) => l1l2(x, { l2 }),
  L1L2: l1l2,
  OrthogonalRegularizer(x, { factor = 0.01, mode = "rows" }: Orthogonality) {
    const byRows = mode === "rows";
    const size = x.shape[byRows ? 0 : 1];
    const unit = unitLength(x, byRows ? 1 : 0, EPSILON);
    const cosines = op("MatMul", [unit, unit], { transpose_a: !byRows, transpose_b: byRows });
    const offDiagonal = sub(total(op("Abs", [cosines])), total(op("Square", [unit])));
    return mul(offDiagonal, factor / (size * (size - 1)));
  },
};

const EPSILON = 1e-7;

interface NormBounds {
  readonly minValue?: number;
  readonly maxValue?: number;
  readonly rate?: number;
  readonly axis?: Axes;
}

function boundNorm(x: Tensor, bounds: NormBounds): Tensor {
  const { minValue = 0, maxValue = 1, rate = 1, axis = 0 } = bounds;
  const norm = op("Sqrt", [sumOfSquares(x, axis)]);
  const wanted = add(mul(clip(norm, minValue, maxValue), rate), mul(norm, 1 - rate));
  return mul(x, div(wanted, add(norm, EPSILON)));
}

/** Keras 2's: each square ring of a kernel takes one value from the kernel's diagonal. */
function radial(x: Tensor): Tensor {
  const [size, width] = x.shape;
  if (x.rank !== 4 || size !== width || size < 2)
    invalid(`RadialConstraint needs square 2-D kernels, but got ${formatShape(x.shape)}.`);
  const middle = size >> 1;
  const ringOf = (at: number): number => Math.floor(Math.abs(at - (size - 1) / 2));
  const places = range(0, size).map((row) =>
    range(0, size).map((column) => {
      const ring = Math.max(ringOf(row), ringOf(column));
      const diagonal = ring === 0 ? middle - 1 : middle + ring - (size % 2);
      return [diagonal, diagonal];
    }),
  );
  return op("GatherNd", [x, places]);
}

const PROJECTIONS: Table = {
  NonNeg: (x) => maximum(x, 0),
  MaxNorm: (x, { maxValue = 2, axis }: NormBounds) => boundNorm(x, { maxValue, axis }),
  UnitNorm: (x, { axis }: NormBounds) => boundNorm(x, { minValue: 1, axis }),
  MinMaxNorm: boundNorm,
  RadialConstraint: radial,
};

const applier =
  (kind: Role, table: Table) =>
  (given: Regularizer, x: Tensor): Tensor => {
    if (typeof given === "function") return callUserCode(given, x);
    const { className, config } = described(kind, given);
    return lookUp(kind, table, className)(x, config as never);
  };

export const penalize = applier("regularizer", PENALTIES);
export const constrain = applier("constraint", PROJECTIONS);

/**
 * Keras's regularisers.
 *
 * @example
 * tfn.layers.dense({ units: 4, kernelRegularizer: tfn.regularizers.l2({ l2: 1e-4 }) });
 */
export const regularizers = {
  /** The sum of absolute values, times `l1`: 0.01 by default. */
  l1: describer<Pick<Strengths, "l1">>("L1"),
  /** The sum of squares, times `l2`: 0.01 by default. */
  l2: describer<Pick<Strengths, "l2">>("L2"),
  /** Both penalties. Each strength is 0 by default. */
  l1l2: describer<Strengths>("L1L2"),
  /** Penalises the cosines between a matrix's rows, or its columns. */
  orthogonal: describer<Orthogonality>("OrthogonalRegularizer"),
};

/**
 * Keras's constraints.
 *
 * @example
 * tfn.layers.dense({ units: 4, kernelConstraint: tfn.constraints.maxNorm({ maxValue: 3 }) });
 */
export const constraints = {
  /** Turns negative values into 0. */
  nonNeg: describer("NonNeg"),
  /** Caps the norms along `axis` at `maxValue`: 0 and 2 by default. */
  maxNorm: describer<Pick<NormBounds, "maxValue" | "axis">>("MaxNorm"),
  /** Makes the norms along `axis` 1. */
  unitNorm: describer<Pick<NormBounds, "axis">>("UnitNorm"),
  /** Moves the norms along `axis` the fraction `rate` of the way into a range. */
  minMaxNorm: describer<NormBounds>("MinMaxNorm"),
};
