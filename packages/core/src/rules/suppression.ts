import type { Attrs } from "../registry/op-def.ts";
import { invalid } from "../support/errors.ts";
import { formatShape } from "../tensor/shape.ts";
import { checkRank, forOps, type Operand, type Rules, rule, scalarOf } from "./rule.ts";

function checkBoxes(boxes: Operand, scores: Operand, rank: number, fits: boolean): void {
  checkRank("boxes", boxes, rank);
  checkRank("scores", scores, rank - 1);
  if (fits) return;
  const [ofBoxes, ofScores] = [formatShape(boxes.shape), formatShape(scores.shape)];
  invalid(`boxes of shape ${ofBoxes} do not go with scores of shape ${ofScores}.`);
}

function checkScalars(scalars: readonly Operand[]): void {
  for (const scalar of scalars) checkRank("each limit and threshold", scalar, 0);
}

export function checkLimit(name: string, limit: number, least: number): number {
  return limit >= least ? limit : invalid(`${name} must be at least ${least}, but is ${limit}.`);
}

const limitOf = (name: string, operand: Operand, least: number): number =>
  checkLimit(name, scalarOf(name, operand), least);

const suppression = (hasScores: boolean): Rules[string] =>
  rule(
    ([boxes, scores, ...scalars], attrs: Attrs) => {
      checkBoxes(boxes, scores, 2, boxes.shape[0] === scores.size && boxes.shape[1] === 4);
      checkScalars(scalars);
      const kept = [attrs.pad_to_max_output_size ? limitOf("max_output_size", scalars[0], 0) : -1];
      return { shapes: hasScores ? [kept, kept, []] : [kept, []] };
    },
    { values: (attrs) => (attrs.pad_to_max_output_size ? [2] : []) },
  );

export const suppressionRules: Rules = {
  ...forOps(
    "NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4",
    suppression(false),
  ),
  NonMaxSuppressionV5: suppression(true),
  NonMaxSuppressionWithOverlaps: rule(([overlaps, scores, ...scalars]) => {
    const isSquare = overlaps.shape.every((size) => size === scores.size);
    checkBoxes(overlaps, scores, 2, isSquare);
    checkScalars(scalars);
    return { shapes: [[-1]] };
  }),
  CombinedNonMaxSuppression: rule(
    ([boxes, scores, ...scalars], attrs: Attrs) => {
      const [images, count, classes] = scores.shape;
      const wanted = [images, count, boxes.shape[2] === 1 ? 1 : classes, 4];
      checkBoxes(boxes, scores, 4, `${boxes.shape}` === `${wanted}`);
      checkScalars(scalars);
      const perClass = limitOf("max_output_size_per_class", scalars[0], 1);
      const most = limitOf("max_total_size", scalars[1], 1);
      const kept = [images, attrs.pad_per_class ? Math.min(most, perClass * classes) : most];
      return { shapes: [[...kept, 4], kept, kept, [images]], perClass };
    },
    { values: [2, 3] },
  ),
};
