/** Tridiagonal systems, and square roots of matrices. */
import { tensor } from "../../dispatch/create.ts";
import { executeOp, op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { add, mul, sub } from "../../ops/arithmetic.ts";
import { checkRank } from "../../rules/rule.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkSameShape, numbersIn } from "../elements.ts";

/** Gaussian elimination with row swaps, in place. False if the matrix is singular. */
function solveTridiagonal(diagonals: Float64Array, x: Float64Array, size: number): boolean {
  const width = x.length / size;
  const [above, main, below] = [0, 1, 2].map((at) =>
    diagonals.subarray(at * size, (at + 1) * size),
  );
  // What a swap moves two places right of the diagonal.
  const beyond = new Float64Array(size);
  above[size - 1] = 0;
  for (let row = 0, next = 1; next < size; row++, next++) {
    if (Math.abs(below[next]) > Math.abs(main[row])) {
      [main[row], below[next]] = [below[next], main[row]];
      [above[row], main[next]] = [main[next], above[row]];
      [beyond[row], above[next]] = [above[next], 0];
      for (let at = row * width; at < next * width; at++)
        [x[at], x[at + width]] = [x[at + width], x[at]];
    }
    const factor = below[next] / main[row];
    main[next] -= factor * above[row];
    above[next] -= factor * beyond[row];
    for (let at = row * width; at < next * width; at++) x[at + width] -= factor * x[at];
  }
  for (let at = x.length - 1; at >= 0; at--) {
    const row = Math.floor(at / width);
    const known = above[row] * (x[at + width] ?? 0) + beyond[row] * (x[at + 2 * width] ?? 0);
    x[at] = (x[at] - known) / main[row];
  }
  return !main.includes(0);
}

const TridiagonalSolve = implement(([diagonals, rhs]) => {
  const [size, width] = checkRank("rhs", rhs, 2, Infinity).slice(-2);
  checkSameShape("diagonals", diagonals, [...rhs.shape.slice(0, -2), 3, size]);
  const [bands, results] = [diagonals, rhs].map((x) => Float64Array.from(x.host<Float32Array>()));
  for (let matrix = 0; matrix * size * width < results.length; matrix++) {
    const x = results.subarray(matrix * size * width, (matrix + 1) * size * width);
    if (!solveTridiagonal(bands.subarray(matrix * 3 * size), x, size)) x.fill(Number.NaN);
  }
  return [tensor(results, rhs.shape, rhs.dtype)];
});

/** Denman and Beavers's iteration doubles its digits each turn, once it is near. */
const MOST_TURNS = 64;

const largestIn = (x: Tensor): number =>
  numbersIn(op("Max", [op("Abs", [op("Reshape", [x, [-1]])]), 0]))[0];

/** For regular matrices. NaN where an eigenvalue is negative, and so there is no real root. */
export function iteratedRoot(matrices: Tensor): Tensor {
  let root = matrices;
  let inverse = op("MatrixDiag", [op("OnesLike", [op("MatrixDiagPart", [matrices])])]);
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const before = root;
    root = mul(add(root, op("MatrixInverse", [inverse])), 0.5);
    inverse = mul(add(inverse, op("MatrixInverse", [before])), 0.5);
    if (largestIn(sub(root, before)) <= 1e-10 * largestIn(root)) return root;
  }
  return mul(root, Number.NaN);
}

/** This way suits singular matrices too, such as covariances. */
function symmetricRoot(matrices: Tensor): Tensor {
  const [values, vectors] = executeOp("SelfAdjointEigV2", [matrices]);
  const isNoise = op("Less", [op("Abs", [values]), 1e-14 * largestIn(values)]);
  const roots = op("Sqrt", [op("SelectV2", [isNoise, 0, values])]);
  return op("BatchMatMulV2", [mul(vectors, op("ExpandDims", [roots, -2])), vectors], {
    adj_y: true,
  });
}

const MatrixSquareRoot = implement(([input]) => {
  const shape = checkRank("input", input, 2, Infinity);
  checkSameShape("input", input, shape.with(-2, shape[input.rank - 1]));
  if (input.size === 0) return [input];
  const x = op("Cast", [input], { DstT: "float64" });
  const mirrored = op("Transpose", [x, [...shape.keys()].toSpliced(-2, 2, x.rank - 1, x.rank - 2)]);
  const root = largestIn(sub(x, mirrored)) === 0 ? symmetricRoot(x) : iteratedRoot(x);
  return [op("Cast", [root], { DstT: input.dtype })];
});

export const linalgKernels: Implementations = { TridiagonalSolve, MatrixSquareRoot };
