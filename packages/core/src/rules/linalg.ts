import type { Attrs } from "../registry/op-def.ts";
import { invalid } from "../support/errors.ts";
import { broadcastShapes, formatShape, type Shape, sameShape } from "../tensor/shape.ts";
import { checkRank, forOps, type Operand, type Rule, type Rules, rule } from "./rule.ts";

function matrices(name: string, operand: Operand): [batch: Shape, rows: number, columns: number] {
  const shape = checkRank(name, operand, 2, Infinity);
  return [shape.slice(0, -2), shape[shape.length - 2], shape[shape.length - 1]];
}

function squares(operand: Operand): [batch: Shape, size: number] {
  const [batch, rows, columns] = matrices("the matrix", operand);
  if (rows !== columns) invalid(`matrices must be square, but got ${formatShape(operand.shape)}.`);
  return [batch, rows];
}

/** `tails` gives each output's axes after the batch, or null for an output that is a mere scalar. */
const ofSquares = (tails: (size: number, attrs: Attrs) => (Shape | null)[]): Rule =>
  rule(([a], attrs: Attrs) => {
    const [batch, size] = squares(a);
    return { shapes: tails(size, attrs).map((tail) => (tail ? [...batch, ...tail] : [])) };
  });

const solve = (broadcasts: boolean): Rule =>
  rule(([a, b]) => {
    const [batch, size] = squares(a);
    const [otherBatch, rows, columns] = matrices("rhs", b);
    if (rows !== size || !(broadcasts || sameShape(batch, otherBatch))) {
      invalid(`cannot solve ${formatShape(a.shape)} for an rhs of ${formatShape(b.shape)}.`);
    }
    return { shapes: [[...broadcastShapes(batch, otherBatch), rows, columns]] };
  });

export const linalgRules: Rules = {
  ...forOps(
    "Cholesky MatrixInverse",
    ofSquares((n) => [[n, n]]),
  ),
  MatrixDeterminant: ofSquares(() => [[]]),
  LogMatrixDeterminant: ofSquares(() => [[], []]),
  Lu: ofSquares((n) => [[n, n], [n]]),
  SelfAdjointEigV2: ofSquares((n, attrs) => [[n], attrs.compute_v ? [n, n] : null]),
  MatrixSolve: solve(false),
  MatrixTriangularSolve: solve(true),
  Qr: rule(([a], attrs: Attrs) => {
    const [batch, rows, columns] = matrices("the matrix", a);
    const shared = attrs.full_matrices ? rows : Math.min(rows, columns);
    return {
      shapes: [
        [...batch, rows, shared],
        [...batch, shared, columns],
      ],
    };
  }),
  Svd: rule(([a], attrs: Attrs) => {
    const [batch, ...sides] = matrices("the matrix", a);
    const least = Math.min(...sides);
    const vectors = sides.map((side) =>
      attrs.compute_uv ? [...batch, side, attrs.full_matrices ? side : least] : [],
    );
    return { shapes: [[...batch, least], ...vectors] };
  }),
  Cross: rule(([a, b]) => {
    if (a.shape.at(-1) !== 3 || !sameShape(a.shape, b.shape)) {
      const shapes = `${formatShape(a.shape)} and ${formatShape(b.shape)}`;
      invalid(`the inputs must have one shape that ends in 3, but have ${shapes}.`);
    }
    return { shapes: [a.shape] };
  }),
};
