import { defineCommand } from "./schema.ts";

/**
 * One routine on each of `batch` float64 or complex128 [rows, columns] matrices in `a`. `buffers`
 * holds its results and then its workspace, and `strides` the bytes of each for one matrix.
 * Fails with the position of a matrix that had to be invertible.
 *
 * | Routine                          | Buffers                                          |
 * | -------------------------------- | ------------------------------------------------ |
 * | `cholesky`                       | l                                                |
 * | `lu`                             | lu, order                                        |
 * | `determinant`                    | determinant; lu, order                           |
 * | `logDeterminant`                 | sign, logarithm; lu, order                       |
 * | `solve` (`b` absent: the inverse) | x; lu, order                                    |
 * | `solveLower`, `solveUpper`       | x; a's copy                                      |
 * | `qr`                             | q, r; workspace                                  |
 * | `svd`, `eigh`                    | values, u (svd only), v; workspace               |
 *
 * `width` counts the columns of x, of q, or of the taller of u and v.
 */
export const FACTOR = defineCommand("Factor", {
  routine: [
    "cholesky",
    "lu",
    "determinant",
    "logDeterminant",
    "solve",
    "solveLower",
    "solveUpper",
    "qr",
    "svd",
    "eigh",
  ],
  a: "in",
  b: "in?",
  buffers: "out[]",
  strides: "i32[]",
  batch: "i32",
  rows: "i32",
  columns: "i32",
  width: "i32",
  isAdjoint: "i32",
  isComplex: "i32",
});
