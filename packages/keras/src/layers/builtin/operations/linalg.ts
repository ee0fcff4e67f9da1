/** keras.ops.linalg, and norms. */
import {
  broadcastTo,
  cast,
  conj,
  div,
  executeOp,
  expandDims,
  greater,
  mul,
  squeeze,
  sub,
  type Tensor,
  where,
} from "@tfn/core";
import { invalid, normalizeAxis, op, reduce } from "@tfn/core/internal";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";
import { identityMatrix } from "./creation.ts";
import {
  type Along,
  asFloat,
  axesOf,
  mapping,
  type Operand,
  same,
  type Table,
  table,
} from "./operands.ts";

export const swapped = (x: Tensor): Tensor => math.moveAxis(x, -1, -2);

const times = (a: Tensor, b: Tensor, attrs = {}): Tensor => op("BatchMatMulV2", [a, b], attrs);

/** The gradient needs the vectors too. */
const singularValues = (x: Tensor): Tensor => op("Svd", [x]);

export function vectorNorm(x: Tensor, order: number, axes: math.Axes, keepDims = false): Tensor {
  if (order === 2) return op("Sqrt", [reduce("Sum", op("Square", [x]), axes, keepDims)]);
  if (order === 0) return reduce("Sum", cast(op("NotEqual", [x, 0]), x.dtype), axes, keepDims);
  const sizes = op("Abs", [x]);
  if (order === 1) return reduce("Sum", sizes, axes, keepDims);
  if (!Number.isFinite(order)) return reduce(order > 0 ? "Max" : "Min", sizes, axes, keepDims);
  return op("Pow", [reduce("Sum", op("Pow", [sizes, order]), axes, keepDims), 1 / order]);
}

export function norm(options: Along & { ord: number | string | null }, given: Tensor): Tensor {
  const { ord, keepdims } = options;
  const x = asFloat(given);
  const axes = [axesOf(x, options)].flat().map((axis) => normalizeAxis(axis, x.rank));
  if (ord === null || ord === "fro") return vectorNorm(x, 2, axes, keepdims);
  if (axes.length === 1) return vectorNorm(x, Number(ord), axes, keepdims);
  const [size, extreme] = [Math.abs(Number(ord)), Number(ord) > 0 ? "Max" : "Min"];
  if (size === 1 || size === Infinity)
    return reduce(extreme, vectorNorm(x, 1, axes[size === 1 ? 0 : 1], true), axes, keepdims);
  if (size !== 2 && ord !== "nuc") invalid(`a matrix has no norm of order ${ord}.`);
  const values = singularValues(
    math.inAxisOrder(x, [...math.axesOtherThan(axes, x.rank), ...axes]),
  );
  const y = reduce(ord === "nuc" ? "Sum" : extreme, values, -1);
  return keepdims ? math.sortedAxes(axes, x.rank).reduce((z, axis) => expandDims(z, axis), y) : y;
}

/** How far rounding may move a singular value, as a share of the greatest. */
const roundingOf = ({ dtype, shape }: Tensor): number =>
  (dtype === "float64" ? 2 ** -52 : 2 ** -23) * Math.max(...shape.slice(-2));

/** Singular values up to `cutoff` times the greatest count as zero. */
export function pseudoInverse(x: Tensor, cutoff: number | null): Tensor {
  const [s, u, v] = executeOp("Svd", [x]);
  const isKept = greater(s, mul(reduce("Max", s, -1, true), cutoff ?? 10 * roundingOf(x)));
  return times(div(v, expandDims(where(isKept, s, Infinity), -2)), u, {
    adj_y: true,
  });
}

export function matrixRank(x: Tensor, tolerance: number | null): Tensor {
  const s = singularValues(x);
  const least = tolerance ?? mul(reduce("Max", s, -1, true), roundingOf(x));
  return reduce("Sum", cast(greater(s, least), "int32"), -1);
}

/** A right-hand side may be a vector. */
const solving =
  <Options>(solve: (a: Tensor, b: Tensor, options: Options) => Tensor) =>
  (options: Options, ...operands: Operand[]): Tensor => {
    const [a, b] = promote(operands);
    if (b.rank !== a.rank - 1) return solve(a, b, options);
    return squeeze(solve(a, expandDims(b, -1), options), -1);
  };

type Triangle = { readonly upper: boolean };
type Cutoff = { readonly rcond: number | null };

export const LINALG_OPERATIONS: Readonly<Table> = {
  Norm: norm,
  CDist(_: unknown, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands);
    return vectorNorm(sub(expandDims(a, -2), expandDims(b, -3)), 2, -1);
  },
  ...table("Det:MatrixDeterminant Inv:MatrixInverse", mapping(same)),
  Solve: solving((a, b) => op("MatrixSolve", [a, b])),
  SolveTriangular: solving((a, b, { lower }: { lower: boolean }) =>
    op("MatrixTriangularSolve", [a, b], { lower }),
  ),
  Lstsq: solving((a, b, { rcond }: Cutoff) => times(pseudoInverse(a, rcond ?? roundingOf(a)), b)),
  Pinv: ({ rcond }: Cutoff, x: Tensor) => pseudoInverse(x, rcond),
  MatrixRank: ({ tol }: { tol: number | null }, x: Tensor) => matrixRank(x, tol),
  Logdet: (_: unknown, x: Tensor) => executeOp("LogMatrixDeterminant", [x])[1],
  Slogdet: (_: unknown, x: Tensor) => executeOp("LogMatrixDeterminant", [x]),
  Cholesky({ upper }: Triangle, x: Tensor): Tensor {
    const lower = op("Cholesky", [x]);
    return upper ? swapped(conj(lower)) : lower;
  },
  CholeskyInverse({ upper }: Triangle, x: Tensor): Tensor {
    const size = x.shape[x.rank - 1];
    const identity = broadcastTo(identityMatrix(size, size, x.dtype), x.shape);
    const inverse = op("MatrixTriangularSolve", [x, identity], { lower: !upper });
    return times(inverse, inverse, { adj_x: !upper, adj_y: upper });
  },
  LuFactor(_: unknown, x: Tensor): Tensor[] {
    const [factors, order] = executeOp("Lu", [x]);
    return [factors, op("InvertPermutation", [order])];
  },
  Eigh: (_: unknown, x: Tensor) => executeOp("SelfAdjointEigV2", [x]),
  Qr: ({ mode }: { mode: string }, x: Tensor) =>
    executeOp("Qr", [x], { full_matrices: mode === "complete" }),
  SVD({ fullMatrices, computeUv }: Record<string, boolean>, x: Tensor): Tensor[] {
    const [s, u, v] = executeOp("Svd", [x], { full_matrices: fullMatrices, compute_uv: computeUv });
    return computeUv ? [u, s, swapped(conj(v))] : [s];
  },
};
