/** Ops that order, search or compare the elements of a tensor. */

import { isLess, minus } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import type { DType } from "../tensor/dtype.ts";
import { normalizeAxis } from "../tensor/shape.ts";
import { checkBetween, checkMatches } from "./movement-checks.ts";
import {
  checkRank,
  forOps,
  type Inferred,
  type Operand,
  type Rules,
  rule,
  scalarOf,
  vectorOf,
} from "./rule.ts";
import { withItem } from "./strided-view.ts";

/** The size of the last axis, or no limit if it is unknown. */
function rowLength(x: Operand): number {
  const length = checkRank("input", x, 1, Infinity)[x.shape.length - 1];
  return length === -1 ? Infinity : length;
}

function unique([x, axes]: readonly Operand[]): Inferred & { axis: number } {
  const given = axes ? vectorOf("axis", axes) : [];
  if (given.length > 1) invalid(`axis must hold one axis or none, but is [${given}].`);
  if (given.length === 0) checkRank("x", x, 1);
  const axis = normalizeAxis(given[0] ?? 0, x.shape.length);
  return { shapes: [withItem(x.shape, axis, -1), [x.shape[axis]], [-1]], axis };
}

const partial = { partial: true };

export const searchingRules: Rules = {
  TopKV2: rule(
    ([x, k], attrs: { index_type: DType }) => {
      if (attrs.index_type === "int16" && isLess(0, x.size)) {
        checkBetween("the length of a row with int16 indices", rowLength(x), 0, 2 ** 15 - 1);
      }
      const shape = [...x.shape.slice(0, -1), checkBetween("k", scalarOf("k", k), 0, rowLength(x))];
      return { shapes: [shape, shape] };
    },
    { values: [1], partial: true },
  ),
  NthElement: rule(
    ([x, n]) => ({
      shapes: [x.shape.slice(0, -1)],
      n: checkBetween("n", scalarOf("n", n), 0, minus(rowLength(x), 1)),
    }),
    { values: [1], partial: true },
  ),
  ...forOps(
    "InTopK InTopKV2",
    rule(([predictions, targets, k]) => {
      if (k) checkRank("k", k, 0);
      const [batch] = checkRank("predictions", predictions, 2);
      return { shapes: [checkMatches("targets", targets.shape, [batch])] };
    }, partial),
  ),
  ...forOps(
    "LowerBound UpperBound",
    rule(([sorted, values]) => {
      const [batch] = checkRank("sorted_inputs", sorted, 2);
      return { shapes: [checkMatches("values", values.shape, [batch, -1])] };
    }, partial),
  ),
  Bucketize: rule(([x], { boundaries }: { boundaries: number[] }) => {
    const place = boundaries.findIndex((boundary, index) => boundary < boundaries[index - 1]);
    if (place >= 0) invalid(`boundaries must be sorted, but fall to ${boundaries[place]}.`);
    return { shapes: [x.shape] };
  }, partial),
  ...forOps("Unique UniqueWithCounts", rule(unique, partial)),
  ...forOps("UniqueV2 UniqueWithCountsV2", rule(unique, { values: [1], partial: true })),
  Where: rule(([x]) => ({ shapes: [[-1, checkRank("input", x, 1, Infinity).length]] }), partial),
  ListDiff: rule(([x, y]) => {
    checkRank("x", x, 1);
    checkRank("y", y, 1);
    return { shapes: [[-1], [-1]] };
  }, partial),
};
