import type { DType, Tensor } from "@tfn/core";
import { opDefOf } from "@tfn/core/internal";
import type { Draw, Input, ProgramCase } from "../../case.ts";
import { nativeTypesOf } from "../../variant.ts";

export const INVALID = "INVALID_ARGUMENT";

/** The dtypes for which libtensorflow has a kernel of this op. */
export const typesOf = (op: string, attr: string): DType[] =>
  nativeTypesOf(opDefOf(op).attrs.find(({ name }) => name === attr)!);

/** A program that takes random tensors of these shapes. */
export const program = (
  name: string,
  shapes: readonly (readonly number[])[],
  body: (...inputs: Tensor[]) => Tensor | Tensor[],
  rest: Partial<ProgramCase> = {},
): ProgramCase => ({
  name,
  inputs: shapes.map((shape) => ({ shape })),
  program: (_, ...inputs) => body(...inputs),
  ...rest,
});

export const text = (values: Input["values"], shape?: number[]): Input => ({
  dtype: "string",
  values,
  shape,
});
export const longs = (values: Input["values"], shape?: number[]): Input => ({
  dtype: "int64",
  values,
  shape,
});

export const times = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));

/** Row splits for `rows` rows of up to four items. */
export function drawSplits(draw: Draw, rows: number): number[] {
  const splits = [0];
  for (let row = 0; row < rows; row++) splits.push(splits[row] + draw.int(0, 4));
  return splits;
}
