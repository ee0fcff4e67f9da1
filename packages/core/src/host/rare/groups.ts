/** Checked sparse operands, and their entries grouped by some of their coordinates. */

import { checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkSameShape } from "../elements.ts";
import { bigintsIn, comparePoints, orderOf, type Point, pointsIn } from "../sparse/coordinates.ts";

export interface Sparse {
  readonly points: Point[];
  readonly values: Tensor;
  readonly shape: Point;
}

/** Takes the indices, the values and the dense shape. */
export function sparseIn([indices, values, denseShape]: readonly Tensor[], leastRank = 0): Sparse {
  const [count, rank] = [checkRank("values", values, 1)[0], checkRank("shape", denseShape, 1)[0]];
  checkSameShape("indices", indices, [count, rank]);
  const shape = bigintsIn(denseShape);
  if (rank < leastRank || shape.some((size) => size < 0))
    invalid(`the shape [${shape}] must have at least ${leastRank} sizes, and none negative.`);
  return { points: pointsIn(indices), values, shape };
}

export interface Group {
  readonly key: Point;
  /** Positions among the keys, in their order. */
  readonly members: number[];
}

/** In row-major order of their keys. */
export function groupsOf(keys: readonly Point[]): Group[] {
  const groups: Group[] = [];
  for (const at of orderOf(keys)) {
    const last = groups.at(-1);
    if (last && comparePoints(last.key, keys[at]) === 0) last.members.push(at);
    else groups.push({ key: keys[at], members: [at] });
  }
  return groups;
}

/** The number of each entry's group. */
export function groupNumbers(groups: readonly Group[], count: number): Int32Array {
  const numbers = new Int32Array(count);
  groups.forEach(({ members }, group) => {
    for (const member of members) numbers[member] = group;
  });
  return numbers;
}

export const rowsOf = (points: readonly Point[]): Point[] =>
  points.map((point) => point.slice(0, -1));
