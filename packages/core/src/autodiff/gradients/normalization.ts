/** Softmax, cross-entropy and normalisation. */

import { logSoftmax, softmax } from "../../api/activations.ts";
import { add, mul, sub } from "../../api/arithmetic.ts";
import { cast } from "../../api/creation.ts";
import { exp, neg, rsqrt } from "../../api/math.ts";
import { axesBelow } from "../../api/operands.ts";
import { mean, moments, sum } from "../../api/reductions.ts";
import { expandDims } from "../../api/shapes.ts";
import { ratio } from "../../ops/ratio.ts";
import { forOps } from "../../rules/rule.ts";
import { larger, minus, quotient } from "../../sizes/arithmetic.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradients, gradient, type InputGradient, type Step } from "../gradient.ts";
import { definedAs, differentiateAs, related, relatedAll, withShape } from "./helpers.ts";

const throughSoftmax = (dy: Tensor, y: Tensor): Tensor =>
  mul(sub(dy, sum(mul(dy, y), -1, true)), y);

/** The op's second output is softmax(logits) - labels: the loss's gradient, if the labels sum to 1. */
function crossEntropy(
  dy: Tensor,
  [logits]: readonly Tensor[],
  { outputs: [, residual], dys: [, dResidual] }: Step,
): InputGradient[] {
  const perRow = expandDims(dy, -1);
  return [
    () => {
      const direct = mul(perRow, residual);
      return dResidual ? add(direct, throughSoftmax(dResidual, softmax(logits))) : direct;
    },
    () => {
      const direct = mul(perRow, logSoftmax(logits));
      return neg(dResidual ? add(direct, dResidual) : direct);
    },
  ];
}

interface BatchNormAttrs {
  readonly epsilon: number;
  readonly exponential_avg_factor: number;
  readonly data_format: string;
  readonly is_training: boolean;
}

/** The statistics that a batch norm uses, and the normalised input, in the statistics' dtype. */
function normalize(
  given: Tensor,
  storedMean: Tensor,
  storedVariance: Tensor,
  attrs: BatchNormAttrs,
) {
  const x = cast(given, storedMean.dtype);
  const channel = attrs.data_format.startsWith("NC") ? 1 : x.rank - 1;
  const axes = axesBelow(x.rank).toSpliced(channel, 1);
  const spread = (vector: Tensor): Tensor =>
    withShape(
      vector,
      x.shape.map((size, axis) => (axis === channel ? size : 1)),
    );
  const statistics = attrs.is_training
    ? moments(x, axes)
    : { mean: storedMean, variance: storedVariance };
  const inverse = spread(rsqrt(add(statistics.variance, attrs.epsilon)));
  return {
    ...statistics,
    axes,
    spread,
    inverse,
    normalized: mul(sub(x, spread(statistics.mean)), inverse),
  };
}

function batchNorm(
  [x, scale, offset, oldMean, oldVariance]: Tensor[],
  attrs: BatchNormAttrs,
): Tensor[] {
  const { normalized, spread, ...used } = normalize(x, oldMean, oldVariance, attrs);
  const y = cast(add(mul(normalized, spread(scale)), spread(offset)), x.dtype);
  if (!attrs.is_training) return [y, used.mean, used.variance, used.mean, used.variance];
  const [factor, count] = [attrs.exponential_avg_factor, quotient(x.size, scale.size)];
  const blend = (old: Tensor, fresh: Tensor): Tensor =>
    factor === 1 ? fresh : add(mul(old, 1 - factor), mul(fresh, factor));
  const unbiased = mul(
    used.variance,
    ratio(count, larger(minus(count, 1), 1), used.variance.dtype),
  );
  return [y, blend(oldMean, used.mean), blend(oldVariance, unbiased), used.mean, used.variance];
}

function batchNormGrad(
  [given, x, scale, storedMean, storedVariance]: Tensor[],
  attrs: BatchNormAttrs,
): Tensor[] {
  const { normalized, spread, inverse, axes } = normalize(x, storedMean, storedVariance, attrs);
  const dy = cast(given, scale.dtype);
  const weighted = mul(dy, normalized);
  const centred = attrs.is_training
    ? sub(sub(dy, mean(dy, axes, true)), mul(normalized, mean(weighted, axes, true)))
    : dy;
  return [
    cast(mul(centred, mul(spread(scale), inverse)), x.dtype),
    sum(weighted, axes),
    sum(dy, axes),
  ];
}

const FUSED_GRADIENTS: Readonly<Record<string, string>> = {
  FusedBatchNorm: "FusedBatchNormGrad",
  FusedBatchNormV2: "FusedBatchNormGradV2",
  FusedBatchNormV3: "FusedBatchNormGradV3",
};

function ofBatchNorm(
  dy: Tensor,
  [x, scale]: readonly Tensor[],
  step: Step<BatchNormAttrs>,
): InputGradient[] {
  const { op, attrs, outputs, dys, needs } = step;
  // The fused gradient knows nothing of gradients to or from the statistics.
  if (!attrs.is_training || x.rank > 4 || needs[3] || needs[4] || dys.slice(1).some(Boolean)) {
    return differentiateAs(step, (inputs) => batchNorm(inputs, attrs));
  }
  return relatedAll(FUSED_GRADIENTS[op], [dy, x, scale, ...outputs.slice(3)], attrs).slice(0, 3);
}

export const normalizationGradients = (): Gradients => ({
  Softmax: gradient("outputs", (dy, _, { y }) => throughSoftmax(dy, y)),
  LogSoftmax: gradient("outputs", (dy, _, { y }) => sub(dy, mul(sum(dy, -1, true), exp(y)))),
  ...forOps(
    "SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits",
    gradient("all", crossEntropy),
  ),
  ...forOps("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", gradient("all", ofBatchNorm)),
  ...forOps(
    "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
    definedAs(batchNormGrad),
  ),
  LRN: gradient("all", (dy, [x], { y, attrs }) => related("LRNGrad", [dy, x, y], attrs)),
});
