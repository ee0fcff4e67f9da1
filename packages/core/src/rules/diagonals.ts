import { isLess, minus, plus, smaller } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { formatShape, type Shape, sizeOf } from "../tensor/shape.ts";
import { checkBetween, checkMatches } from "./movement-checks.ts";
import {
  checkRank,
  forOps,
  type Inferred,
  numbersOf,
  type Operand,
  type Rules,
  rule,
  scalarOf,
} from "./rule.ts";

/** Diagonals `high` down to `low` of some matrices, packed into rows of `length`. */
export interface Diagonals extends Inferred {
  readonly matrices: number;
  readonly rows: number;
  readonly columns: number;
  readonly low: number;
  readonly high: number;
  readonly length: number;
}

function bandOf(k: Operand | undefined): [low: number, high: number] {
  if (!k) return [0, 0];
  checkRank("k", k, 0, 1);
  const [low, high = low] = numbersOf(k);
  if (k.size > 2 || !(low <= high)) {
    invalid(`k must be one diagonal, or the lowest and the highest, but is [${numbersOf(k)}].`);
  }
  return [low, high];
}

/** `shapes` holds the shape of the packed diagonals. */
function diagonalsOf(shape: Shape, [low, high]: [number, number]): Diagonals {
  const batch = checkRank("input", { shape }, 2, Infinity).slice(0, -2);
  const [rows, columns] = shape.slice(-2);
  for (const k of [low, high]) if (k !== 0) checkBetween("k", k, 1 - rows, columns - 1);
  const length = smaller(plus(rows, Math.min(high, 0)), minus(columns, Math.max(low, 0)));
  const packed = [...batch, ...(low < high ? [high - low + 1] : []), length];
  return { shapes: [packed], matrices: sizeOf(batch), rows, columns, low, high, length };
}

function matrixDiag([diagonal, k, givenRows, givenColumns, filler]: readonly Operand[]): Diagonals {
  const [low, high] = bandOf(k);
  const packedRank = low < high ? 2 : 1;
  const shape = checkRank("diagonal", diagonal, packedRank, Infinity);
  const leastRows = shape[shape.length - 1] - Math.min(high, 0);
  const leastColumns = shape[shape.length - 1] + Math.max(low, 0);
  let rows = k ? scalarOf("num_rows", givenRows) : -1;
  let columns = k ? scalarOf("num_cols", givenColumns) : -1;
  if (k) checkRank("padding_value", filler, 0);
  if (rows === -1 && columns === -1) rows = columns = Math.max(leastRows, leastColumns);
  if (rows === -1) rows = leastRows;
  if (columns === -1) columns = leastColumns;
  if (Math.min(rows - leastRows, columns - leastColumns) !== 0) {
    invalid(`diagonals of shape ${formatShape(shape)} do not span ${rows} x ${columns} matrices.`);
  }
  const batch = shape.slice(0, -packedRank);
  if (low < high) checkMatches("diagonal", shape, [...batch, high - low + 1, -1]);
  const length = shape[shape.length - 1];
  const shapes = [[...batch, rows, columns]];
  return { shapes, matrices: sizeOf(batch), rows, columns, low, high, length };
}

function matrixDiagPart([x, k, filler]: readonly Operand[]): Diagonals {
  if (filler) checkRank("padding_value", filler, 0);
  return diagonalsOf(x.shape, bandOf(k));
}

function matrixSetDiag([x, diagonal, k]: readonly Operand[]): Diagonals {
  const geometry = diagonalsOf(x.shape, bandOf(k));
  checkMatches("diagonal", diagonal.shape, geometry.shapes[0] as Shape);
  return { ...geometry, shapes: [x.shape] };
}

/** The main diagonal of a tensor of shape [...half, ...half], seen as one matrix. */
const mainDiagonal = (half: Shape, shape: Shape): Diagonals => ({
  ...diagonalsOf([sizeOf(half), sizeOf(half)], [0, 0]),
  shapes: [shape],
});

export const diagonalRules: Rules = {
  Diag: rule(([x]) =>
    mainDiagonal(checkRank("diagonal", x, 1, Infinity), [...x.shape, ...x.shape]),
  ),
  DiagPart: rule(([x]) => {
    const half = checkRank("input", x, 2, Infinity).slice(0, x.shape.length >> 1);
    checkMatches("input", x.shape, [...half, ...half]);
    return mainDiagonal(half, half);
  }),
  MatrixDiag: rule(matrixDiag),
  MatrixDiagPart: rule(matrixDiagPart),
  MatrixSetDiag: rule(matrixSetDiag),
  ...forOps("MatrixDiagV2 MatrixDiagV3", rule(matrixDiag, { values: [1, 2, 3] })),
  ...forOps("MatrixDiagPartV2 MatrixDiagPartV3", rule(matrixDiagPart, { values: [1] })),
  ...forOps("MatrixSetDiagV2 MatrixSetDiagV3", rule(matrixSetDiag, { values: [2] })),
  MatrixBandPart: rule(
    ([x, lower, upper]): Diagonals => {
      const geometry = diagonalsOf(x.shape, [0, 0]);
      const reach = (name: string, operand: Operand, most: number): number => {
        const count = checkBetween(name, scalarOf(name, operand), -Infinity, most);
        return isLess(count, 0) ? most : count;
      };
      const low = minus(0, reach("num_lower", lower, geometry.rows));
      return {
        ...geometry,
        shapes: [x.shape],
        low,
        high: reach("num_upper", upper, geometry.columns),
      };
    },
    { values: [1, 2] },
  ),
};
