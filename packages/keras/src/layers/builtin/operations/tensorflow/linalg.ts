/** tf.linalg, and TensorFlow's products. */
import {
  cast,
  conj,
  type DType,
  div,
  einsum,
  executeOp,
  expandDims,
  mul,
  reshape,
  squeeze,
  type Tensor,
} from "@tfn/core";
import { op, reduce } from "@tfn/core/internal";
import * as math from "../../../math.ts";
import { matrixRank, norm, pseudoInverse, swapped } from "../linalg.ts";
import { tensordot } from "../numpy.ts";
import { alike, type Convertible, type Functions, numberOf, tensorOf } from "./arguments.ts";

type Order = number | string | Tensor;

function matmul(
  left: Convertible,
  right: Convertible,
  transposeA: boolean,
  transposeB: boolean,
  adjointA: boolean,
  adjointB: boolean,
  dtype: DType | null,
): Tensor {
  const [a, b] = alike(left, right).map((x) => cast(x, dtype ?? x.dtype));
  // The op can only take adjoints. Conjugating first, which leaves reals alone, makes them transposes.
  return op("BatchMatMulV2", [transposeA ? conj(a) : a, transposeB ? conj(b) : b], {
    adj_x: transposeA || adjointA,
    adj_y: transposeB || adjointB,
  });
}

/** Unlike NumPy, TensorFlow takes a matrix for a long vector unless it is given two axes. */
function normOf(x: Tensor, order: Order, axis: math.Axes | null, keepdims: boolean | null): Tensor {
  const ord = typeof order === "string" ? null : numberOf(order);
  if (axis !== null) return norm({ ord, axis, keepdims: keepdims ?? false }, x);
  const whole = norm({ ord, axis: 0 }, reshape(x, [-1]));
  return keepdims ? math.expandToRank(whole, x.rank, 0) : whole;
}

const diagonalOf = (x: Tensor, k: math.Axes = 0, padding = 0, align = "RIGHT_LEFT"): Tensor =>
  op("MatrixDiagPartV3", [x, k, padding], { align });

const solveTriangular = (
  a: Convertible,
  b: Convertible,
  lower: boolean,
  adjoint: boolean,
): Tensor => op("MatrixTriangularSolve", alike(a, b), { lower, adjoint });

export const LINALG_FUNCTIONS: Functions = {
  "linalg.matmul": matmul,
  "linalg.matvec"(a: Convertible, b: Convertible, transposeA: boolean, adjointA: boolean): Tensor {
    const [matrix, vector] = alike(a, b);
    const column = expandDims(vector, -1);
    return squeeze(matmul(matrix, column, transposeA, false, adjointA, false, null), -1);
  },
  tensordot: (a: Convertible, b: Convertible, axes: number | math.Axes[]) =>
    tensordot(axes, alike(a, b)),
  einsum: (equation: string, operands: Convertible[]) => einsum(equation, ...alike(...operands)),
  "linalg.matrix_transpose": (x: Tensor, conjugate: boolean) => swapped(conjugate ? conj(x) : x),
  "linalg.adjoint": (x: Tensor) => swapped(conj(x)),
  norm: normOf,
  "linalg.normalize"(x: Tensor, order: Order, axis: math.Axes | null): Tensor[] {
    const length = normOf(x, order, axis, true);
    return [div(x, length), length];
  },
  "linalg.global_norm": (parts: Tensor[]) =>
    op("Sqrt", [mul(op("AddN", [parts.map(math.unaryOp("L2Loss"))]), 2)]),
  "linalg.trace": (x: Tensor) => reduce("Sum", diagonalOf(x), -1),
  "linalg.diag": (
    x: Tensor,
    k: math.Axes,
    rows: number,
    columns: number,
    padding: number,
    align: string,
  ) => op("MatrixDiagV3", [x, k, rows, columns, padding], { align }),
  "linalg.diag_part": (x: Tensor, k: math.Axes, padding: number, align: string) =>
    diagonalOf(x, k, padding, align),
  "linalg.set_diag": (x: Convertible, diagonal: Convertible, k: math.Axes, align: string) =>
    op("MatrixSetDiagV3", [...alike(x, diagonal), k], { align }),
  "linalg.tensor_diag_part": math.unaryOp("DiagPart"),
  "linalg.triangular_solve": solveTriangular,
  "linalg.cholesky_solve": (factor: Convertible, b: Convertible) =>
    solveTriangular(factor, solveTriangular(factor, b, true, false), true, true),
  "linalg.logdet": (x: Tensor) =>
    mul(reduce("Sum", op("Log", [diagonalOf(op("Cholesky", [x]))]), -1), 2),
  "linalg.eigh": (x: Tensor) => executeOp("SelfAdjointEigV2", [x]),
  // The gradient needs the vectors.
  "linalg.eigvalsh": (x: Tensor) => op("SelfAdjointEigV2", [x]),
  "linalg.svd": (x: Tensor, full_matrices: boolean, compute_uv: boolean) =>
    executeOp("Svd", [x], { full_matrices, compute_uv }).slice(0, compute_uv ? 3 : 1),
  "linalg.pinv": (x: Convertible, cutoff: number | null) => pseudoInverse(tensorOf(x), cutoff),
  "linalg.matrix_rank": (x: Tensor, tolerance: number | null) => matrixRank(x, tolerance),
};
