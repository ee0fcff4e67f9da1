/** Reductions, scans, softmax and batch normalisation. */

import type { Attrs } from "../registry/op-def.ts";
import { isLess } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { DTYPES, type DType } from "../tensor/dtype.ts";
import { broadcastShapes, formatShape, normalizeAxis, type Shape } from "../tensor/shape.ts";
import { alike, channelAxis, checkChannels } from "./elementwise.ts";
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

export interface Reduction extends Inferred {
  /** The input's shape with 1 for each reduced axis. */
  readonly kept: Shape;
}

export interface OnAxis extends Inferred {
  readonly axis: number;
}

function reduction(shape: Shape, axes: readonly number[], keepsAxes?: unknown): Reduction {
  const kept = shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
  return { shapes: [keepsAxes ? kept : kept.filter((_, axis) => !axes.includes(axis))], kept };
}

export const axesOtherThan = (shape: Shape, axis: number): number[] =>
  [...shape.keys()].filter((other) => other !== axis);

const axisOf = (x: Operand, axis: Operand): number =>
  normalizeAxis(scalarOf("axis", axis), x.shape.length);

/** Checks the image and the vectors that follow it, and returns a vector's shape. */
function checkBatchNorm(x: Operand, vectors: readonly Operand[], attrs: Attrs): Shape {
  const shape = checkRank("x", x, 4, 5);
  const channels = shape[channelAxis(shape.length, attrs)];
  for (const vector of vectors) checkChannels("a scale, offset or statistic", vector, channels);
  return [channels];
}

const WITH_AXES = { values: [1], partial: true };

export const reductionRules: Rules = {
  ...forOps(
    "Sum Mean Prod Max Min All Any EuclideanNorm",
    rule(([{ shape }, given], { keep_dims }: Attrs) => {
      checkRank("axes", given, 0, 1);
      const axes = numbersOf(given).map((axis) => normalizeAxis(axis, shape.length));
      if (new Set(axes).size < axes.length) invalid(`axes [${numbersOf(given)}] name one twice.`);
      return reduction(shape, axes, keep_dims);
    }, WITH_AXES),
  ),
  L2Loss: rule(([{ shape }]) => reduction(shape, [...shape.keys()])),
  BiasAddGrad: rule(([dy], attrs: Attrs) => {
    const shape = checkRank("out_backprop", dy, 2, Infinity);
    return reduction(shape, axesOtherThan(shape, channelAxis(shape.length, attrs)));
  }),
  ...forOps(
    "ArgMax ArgMin",
    rule(([x, given], { output_type }: { output_type: DType }): OnAxis => {
      const axis = axisOf(x, given);
      const { bytes, kind } = DTYPES[output_type];
      const most = 2 ** (8 * bytes - (kind === "int" ? 1 : 0)) - 1;
      if (x.shape[axis] === 0 || isLess(most, x.shape[axis])) {
        invalid(`axis ${axis} of ${formatShape(x.shape)} must have from 1 to ${most} elements.`);
      }
      return { ...reduction(x.shape, [axis]), axis };
    }, WITH_AXES),
  ),
  ...forOps(
    "Cumsum Cumprod CumulativeLogsumexp",
    rule(([x, axis]): OnAxis => ({ shapes: [x.shape], axis: axisOf(x, axis) }), WITH_AXES),
  ),
  ...forOps(
    "Softmax LogSoftmax",
    rule(([x]) => ({ shapes: [checkRank("logits", x, 1, Infinity)] }), { partial: true }),
  ),
  SoftmaxCrossEntropyWithLogits: rule(([logits, labels]) => {
    const shape = broadcastShapes(logits.shape, labels.shape);
    return { shapes: [[checkRank("logits", { shape }, 2)[0]], shape] };
  }),
  SparseSoftmaxCrossEntropyWithLogits: rule(([logits, labels]) => {
    const [batch, classes] = checkRank("logits", logits, 2);
    if (classes === 0) invalid("logits must have at least one class.");
    return { shapes: [alike([labels, { shape: [batch] }]).shapes[0], logits.shape] };
  }),
  ...forOps(
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
    rule(([x, ...vectors], attrs: Attrs) => {
      const ignoresOld = attrs.is_training && attrs.exponential_avg_factor === 1;
      for (const vector of vectors) checkRank("a scale, offset or statistic", vector, 1);
      const vector = checkBatchNorm(x, ignoresOld ? vectors.slice(0, 2) : vectors, attrs);
      return { shapes: [x.shape, vector, vector, vector, vector, []] };
    }),
  ),
  ...forOps(
    "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
    rule(([dy, x, ...vectors], attrs: Attrs) => {
      const vector = checkBatchNorm(x, vectors.slice(0, 3), attrs);
      return { shapes: [...alike([dy, x]).shapes, vector, vector, [0], [0]] };
    }),
  ),
};
