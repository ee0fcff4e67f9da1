/** Batch normalisation, the cross entropies, and softmax in float64. */
import { tensor } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { reduce } from "../ops/apply.ts";
import { add, mul, realDiv, sub } from "../ops/arithmetic.ts";
import type { Attrs } from "../registry/op-def.ts";
import { alongAxis, channelAxis } from "../rules/elementwise.ts";
import { axesOtherThan } from "../rules/reduction.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { quotient } from "../sizes/arithmetic.ts";
import { derive } from "../sizes/derive.ts";
import type { Tensor } from "../tensor/tensor.ts";

function channelsOf({ shape, size }: Tensor, attrs: Attrs) {
  const axis = channelAxis(shape.length, attrs);
  return {
    axes: axesOtherThan(shape, axis),
    count: size === 0 ? 0 : quotient(size, shape[axis]),
    spread: (vector: Tensor): Tensor => op("Reshape", [vector, alongAxis(shape, axis)]),
    inverseDeviation: (variance: Tensor): Tensor =>
      op("Rsqrt", [add(variance, attrs.epsilon as number)]),
  };
}

const besselFactor = (count: number): number => count / Math.max(count - 1, 1);

// The statistics are float32 whatever the image is.
const IN_FLOAT32 = { supports: ({ T }: Attrs): boolean => T === "float32" };

const batchNorm = implement(
  ([x, scale, offset, oldMean, oldVariance], { attrs, outputs }: Call) => {
    const { axes, count, spread, inverseDeviation } = channelsOf(x, attrs);
    const unused = outputs.slice(5).map(() => tensor(0));
    if (!attrs.is_training) {
      const factor = mul(scale, inverseDeviation(oldVariance));
      const y = add(mul(x, spread(factor)), spread(sub(offset, mul(oldMean, factor))));
      return [y, oldMean, oldVariance, oldMean, oldVariance, ...unused];
    }
    const keptMean = reduce("Mean", x, axes, true);
    const keptVariance = reduce("Mean", op("SquaredDifference", [x, keptMean]), axes, true);
    const normal = mul(sub(x, keptMean), inverseDeviation(keptVariance));
    const [mean, variance] = [keptMean, keptVariance].map((kept) =>
      op("Reshape", [kept, scale.shape]),
    );
    const rate = attrs.exponential_avg_factor as number;
    const moved = (old: Tensor, now: Tensor): Tensor =>
      rate === 1 ? now : add(mul(old, 1 - rate), mul(now, rate));
    return [
      add(mul(normal, spread(scale)), spread(offset)),
      moved(oldMean, mean),
      moved(oldVariance, mul(variance, derive(count, besselFactor))),
      mean,
      variance,
      ...unused,
    ];
  },
  IN_FLOAT32,
);

const batchNormGradient = implement(([dy, x, scale, mean, variance], { attrs }: Call) => {
  const { axes, count, spread, inverseDeviation } = channelsOf(x, attrs);
  const inverse = inverseDeviation(variance);
  const centered = sub(x, spread(mean));
  const dOffset = reduce("Sum", dy, axes);
  const dScale = mul(reduce("Sum", mul(dy, centered), axes), inverse);
  // In training the statistics depend on x too.
  const direct = attrs.is_training
    ? sub(
        sub(dy, spread(realDiv(dOffset, count))),
        mul(centered, spread(realDiv(mul(dScale, inverse), count))),
      )
    : dy;
  return [mul(direct, spread(mul(scale, inverse))), dScale, dOffset, tensor([]), tensor([])];
}, IN_FLOAT32);

function softmaxParts(x: Tensor): { shifted: Tensor; powers: Tensor; total: Tensor } {
  const shifted = sub(x, reduce("Max", x, [-1], true));
  const powers = op("Exp", [shifted]);
  return { shifted, powers, total: reduce("Sum", powers, [-1], true) };
}

const IN_FLOAT64 = { supports: ({ T }: Attrs): boolean => T === "float64" };
const UNLESS_HALF = { supports: ({ T }: Attrs): boolean => T === "float32" || T === "float64" };

export const normalizationDecompositions: Implementations = {
  ...forOps("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batchNorm),
  ...forOps("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", batchNormGradient),
  Softmax: implement(([x]) => {
    const { powers, total } = softmaxParts(x);
    return [realDiv(powers, total)];
  }, IN_FLOAT64),
  LogSoftmax: implement(([x]) => {
    const { shifted, total } = softmaxParts(x);
    return [sub(shifted, op("Log", [total]))];
  }, IN_FLOAT64),
  SoftmaxCrossEntropyWithLogits: implement(([given, labels], { outputs }: Call) => {
    const logits = op("BroadcastTo", [given, outputs[1].shape]);
    const surprise = op("Neg", [op("LogSoftmax", [logits])]);
    return [reduce("Sum", mul(labels, surprise), [1]), sub(op("Softmax", [logits]), labels)];
  }, UNLESS_HALF),
  SparseSoftmaxCrossEntropyWithLogits: implement(([logits, labels]) => {
    // The gather is what refuses a label that is out of range.
    const chosen = op("GatherV2", [op("LogSoftmax", [logits]), labels, 1], { batch_dims: 1 });
    const wanted = op("OneHot", [labels, logits.shape[1], 1, 0], { T: logits.dtype });
    return [sub(0, chosen), sub(op("Softmax", [logits]), wanted)];
  }, UNLESS_HALF),
};
