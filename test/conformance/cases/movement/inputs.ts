/** Shorthand for the cases of ops that move elements. */
import type { DType, OpAttrs } from "@tfn/core";
import { type Case, type Draw, type Input, ints } from "../../case.ts";

export const of = (...shape: number[]): Input => ({ shape, special: true });
export const plain = (...shape: number[]): Input => ({ shape });

export const call = (op: string, inputs: Case["inputs"], attrs?: OpAttrs): Case =>
  attrs ? { op, inputs, attrs } : { op, inputs };

export const refused = (op: string, inputs: Case["inputs"], attrs?: OpAttrs): Case => ({
  ...call(op, inputs, attrs),
  dtypes: ["float32"],
  error: "INVALID_ARGUMENT",
});

export const summed = (testCase: Case): Case => ({ ...testCase, tolerance: "accumulated" });

export const only = (dtypes: DType[], testCase: Case): Case => ({ ...testCase, dtypes });

/** One dtype of each width, for cases that are large. */
export const WIDTHS: DType[] = ["uint8", "int16", "float32", "int64", "complex128"];

/** Random indices in [low, high). */
export const indices = (shape: number[], high: number, dtype: DType = "int32", low = 0): Input => ({
  dtype,
  shape,
  range: [low, high],
});

export const pairs = (rows: number[][], dtype: DType = "int32"): Input => ({
  ...ints(rows.flat(), dtype),
  shape: [rows.length, 2],
});

export const indexType = (draw: Draw): DType => draw.pick(["int32", "int64"]);

export const rarely = (draw: Draw): boolean => draw.int(0, 19) === 19;

/** An axis counted from either end. */
export const eitherEnd = (draw: Draw, axis: number, rank: number): number =>
  draw.bool() ? axis - rank : axis;

export const list = <T>(length: number, item: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => item(index));

export function shuffled<T>(draw: Draw, items: readonly T[]): T[] {
  const left = [...items];
  return items.map(() => left.splice(draw.int(0, left.length - 1), 1)[0]);
}

export const smallShape = (draw: Draw, leastRank: number, mostRank: number): number[] =>
  list(draw.int(leastRank, mostRank), () => draw.size(5));
