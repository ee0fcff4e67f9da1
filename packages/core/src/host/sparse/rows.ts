/** Rows of different lengths, as ragged and sparse tensors describe them. */
import type { Tensor } from "../../tensor/tensor.ts";
import { integers, range } from "../elements.ts";

export const longestOf = (lengths: readonly number[]): number =>
  lengths.reduce((most, length) => Math.max(most, length), 0);

export const lengthsOf = (splits: readonly number[]): number[] =>
  splits.slice(1).map((end, row) => end - splits[row]);

export function splitsOf(lengths: readonly number[]): number[] {
  const splits = [0];
  lengths.forEach((length, row) => void splits.push(splits[row] + length));
  return splits;
}

/** The indices and dense shape of a sparse matrix whose rows are filled from the left. */
export function sparseLayout(lengths: readonly number[]): [indices: Tensor, shape: Tensor] {
  const flat = lengths.flatMap((length, row) => range(length).flatMap((column) => [row, column]));
  return [
    integers(flat, "int64", [flat.length / 2, 2]),
    integers([lengths.length, longestOf(lengths)]),
  ];
}
