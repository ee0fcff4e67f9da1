/**
 * `tfn.linalg`. The last two axes are a matrix, and any before them are a batch.
 *
 * @module
 */
import type { TensorLike } from "../dispatch/create.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { isComplex } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";

/**
 * The lower-triangular L with L L* = a, or NaN if `a` is not positive definite.
 *
 * @example
 * tfn.linalg.cholesky([[4, 2], [2, 3]]);
 */
export function cholesky(a: TensorLike): Tensor {
  return op("Cholesky", [a]);
}

/**
 * Solves a x = b, or a* x = b with `adjoint`. Throws if `a` is singular.
 *
 * @example
 * tfn.linalg.solve([[2, 0], [1, 1]], [[2], [3]]); // [[1], [2]]
 */
export function solve(a: TensorLike, b: TensorLike, adjoint: boolean = false): Tensor {
  return op("MatrixSolve", [a, b], { adjoint });
}

/**
 * Like `solve`, but reads only the lower triangle of `a`, or the upper. Batches broadcast.
 *
 * @example
 * tfn.linalg.triangularSolve([[2, 0], [1, 1]], [[2], [3]]);
 */
export function triangularSolve(
  a: TensorLike,
  b: TensorLike,
  lower: boolean = true,
  adjoint: boolean = false,
): Tensor {
  return op("MatrixTriangularSolve", [a, b], { lower, adjoint });
}

/**
 * The inverse. Throws if `a` is singular.
 *
 * @example
 * tfn.linalg.inv([[1, 2], [3, 4]]);
 */
export function inv(a: TensorLike): Tensor {
  return op("MatrixInverse", [a]);
}

/**
 * The determinant.
 *
 * @example
 * tfn.linalg.det([[1, 2], [3, 4]]); // -2
 */
export function det(a: TensorLike): Tensor {
  return op("MatrixDeterminant", [a]);
}

/**
 * The determinant's sign and the logarithm of its magnitude, which does not overflow.
 *
 * @example
 * const [sign, logarithm] = tfn.linalg.slogdet([[1, 2], [3, 4]]);
 */
export function slogdet(a: TensorLike): [sign: Tensor, logarithm: Tensor] {
  return executeOp("LogMatrixDeterminant", [a]) as [Tensor, Tensor];
}

/**
 * L, less its unit diagonal, and U in one matrix, and the order of a's rows that L U equals.
 *
 * @example
 * const [factors, order] = tfn.linalg.lu([[1, 2], [3, 4]]);
 */
export function lu(a: TensorLike): [factors: Tensor, order: Tensor] {
  return executeOp("Lu", [a]) as [Tensor, Tensor];
}

/**
 * An orthonormal Q and an upper-triangular R with Q R = a. With `fullMatrices`, Q is square.
 *
 * @example
 * const [q, r] = tfn.linalg.qr([[1, 2], [3, 4]]);
 */
export function qr(a: TensorLike, fullMatrices: boolean = false): [q: Tensor, r: Tensor] {
  return executeOp("Qr", [a], { full_matrices: fullMatrices }) as [Tensor, Tensor];
}

/**
 * What to multiply each column by to fix its arbitrary sign, so that the backends agree. The
 * weights are irrational so that a symmetric vector does not sum to zero.
 */
function phasesOf(vectors: Tensor): Tensor {
  const weights = Array.from({ length: vectors.shape[vectors.rank - 2] }, (_, row) => [
    1 / (row + Math.PI),
  ]);
  const sums = op("Sum", [op("Mul", [vectors, weights]), -2], { keep_dims: true });
  const signs = op("Sign", [op("SelectV2", [op("Equal", [sums, 0]), 1, sums])]);
  return isComplex(signs.dtype) ? op("Conj", [signs]) : signs;
}

/**
 * The eigenvalues, ascending, and the eigenvectors, as columns, of a symmetric or Hermitian
 * matrix. Only its lower triangle is read.
 *
 * @example
 * const [values, vectors] = tfn.linalg.eigh([[2, 1], [1, 2]]);
 */
export function eigh(a: TensorLike): [values: Tensor, vectors: Tensor] {
  return compose("eigh", [a], (matrix) => {
    const [values, vectors] = executeOp("SelfAdjointEigV2", [matrix]);
    return [values, op("Mul", [vectors, phasesOf(vectors)])];
  });
}

/**
 * The singular values s, descending, with u and v such that u diag(s) v* = a.
 *
 * @example
 * const [s, u, v] = tfn.linalg.svd([[1, 2], [3, 4], [5, 6]]);
 */
export function svd(a: TensorLike): [s: Tensor, u: Tensor, v: Tensor] {
  return compose("svd", [a], (matrix) => {
    const [s, u, v] = executeOp("Svd", [matrix]);
    const phases = phasesOf(v);
    return [s, op("Mul", [u, phases]), op("Mul", [v, phases])];
  });
}

/**
 * Makes the rows of a matrix orthonormal, each in turn, keeping their directions.
 *
 * @example
 * tfn.linalg.gramSchmidt([[3, 4], [1, 0]]); // [[0.6, 0.8], [0.8, -0.6]]
 */
export function gramSchmidt(rows: TensorLike): Tensor {
  return compose("gramSchmidt", [rows], (matrix) => {
    const [q, r] = qr(op("Transpose", [matrix, [1, 0]]));
    return op("Transpose", [op("Mul", [q, op("Sign", [op("MatrixDiagPart", [r])])]), [1, 0]]);
  });
}

/**
 * Zeroes all but `lower` diagonals below the main one and `upper` above it. -1 keeps them all.
 *
 * @example
 * tfn.linalg.bandPart(tfn.ones([3, 3]), -1, 0); // the lower triangle
 */
export function bandPart(a: TensorLike, lower: TensorLike, upper: TensorLike): Tensor {
  return op("MatrixBandPart", [a, lower, upper]);
}

/**
 * The cross product of vectors of three along the last axis.
 *
 * @example
 * tfn.linalg.cross([1, 0, 0], [0, 1, 0]); // [0, 0, 1]
 */
export function cross(a: TensorLike, b: TensorLike): Tensor {
  return op("Cross", [a, b]);
}
