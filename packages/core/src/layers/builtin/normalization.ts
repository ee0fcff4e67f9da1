import { invalid, unsupported } from "../../errors.ts";
import { op } from "../../execute-op.ts";
import { normalizeAxis, type Shape } from "../../shape.ts";
import type { Tensor } from "../../tensor.ts";
import { addConfigured, builtin, stateless, weightOptions } from "../define.ts";
import type { Initializer } from "../initializers.ts";
import type { Layer } from "../layer.ts";
import {
  type Axes,
  add,
  axesOtherThan,
  cast,
  div,
  expandToRank,
  moments,
  moveAxis,
  mul,
  range,
  reduce,
  select,
  sortedAxes,
  sub,
  unitLength,
} from "../math.ts";
import { broadcastTo, reshape, sizesOf } from "../sizes.ts";

const affineOptions = {
  epsilon: 1e-3,
  center: true,
  scale: true,
  ...weightOptions("beta", "zeros"),
  ...weightOptions("gamma", "ones"),
};

interface Affine {
  readonly gamma: Tensor | undefined;
  readonly beta: Tensor | undefined;
}

function addAffine(layer: Layer<{ scale: boolean; center: boolean }>, shape: Shape): Affine {
  const { scale, center } = layer.config;
  return {
    gamma: scale ? addConfigured(layer, "gamma", shape) : undefined,
    beta: center ? addConfigured(layer, "beta", shape) : undefined,
  };
}

/** Shapes values that run along `axes` so that they broadcast against a tensor of `rank`. */
export function alignTo(values: Tensor, axes: readonly number[], rank: number): Tensor {
  if (axes[0] === rank - axes.length || axes.length === 0) return values;
  const shape = range(axes[0], rank).map((axis) => values.shape[axes.indexOf(axis)] ?? 1);
  return reshape(values, shape);
}

function applyAffine(x: Tensor, { gamma, beta }: Affine, axes: readonly number[]): Tensor {
  const scaled = gamma ? mul(x, alignTo(gamma, axes, x.rank)) : x;
  return beta ? add(scaled, alignTo(beta, axes, x.rank)) : scaled;
}

const RENORM_STATISTICS = ["moving_stddev", "renorm_mean", "renorm_stddev"];

const inverseDeviation = (variance: Tensor, epsilon: number): Tensor =>
  op("Rsqrt", [add(variance, epsilon)]);

function standardize(x: Tensor, axes: readonly number[], epsilon: number): Tensor {
  const [mean, variance] = moments(x, axes);
  return mul(sub(x, mean), inverseDeviation(variance, epsilon));
}

function maskedMoments(x: Tensor, axes: Axes, mask: Tensor): [Tensor, Tensor] {
  const used = broadcastTo(expandToRank(cast(mask, "bool"), x.rank, -1), sizesOf(x));
  const count = add(reduce("Sum", cast(used, x.dtype), axes, true), 1e-7);
  const average = (values: Tensor): Tensor =>
    div(reduce("Sum", select(used, values, 0), axes, true), count);
  const mean = average(x);
  return [mean, average(op("SquaredDifference", [x, mean]))];
}

/**
 * Standardises each channel: by the batch's statistics in training, and by their moving averages at
 * inference or when frozen. `momentum` is 0.99 and `epsilon` 0.001 by default.
 */
export const batchNormalization = builtin(
  "BatchNormalization",
  {
    axis: -1,
    momentum: 0.99,
    ...affineOptions,
    movingMeanInitializer: "zeros" as Initializer,
    movingVarianceInitializer: "ones" as Initializer,
    /** Batch renormalisation, which works here only at inference. */
    renorm: false,
  },
  {
    keepsMask: true,
    build(layer, [shape]) {
      const { momentum, epsilon } = layer.config;
      const axes = sortedAxes(layer.config.axis, shape.length);
      const sizes = axes.map((axis) => shape[axis]);
      const { gamma, beta } = addAffine(layer, sizes);
      const moving = [
        addConfigured(layer, "moving_mean", sizes, "movingMean", { trainable: false }),
        addConfigured(layer, "moving_variance", sizes, "movingVariance", { trainable: false }),
      ];
      for (const name of layer.config.renorm ? RENORM_STATISTICS : [])
        layer.addWeight(name, sizes, {
          initializer: name.endsWith("mean") ? "zeros" : "ones",
          trainable: false,
        });
      const learnFrom = (x: Tensor, mask: Tensor | undefined): Tensor[] => {
        if (layer.config.renorm)
          unsupported("renorm works only at inference. Freeze the layer to train.");
        const others = axesOtherThan(axes, x.rank);
        return (mask ? maskedMoments(x, others, mask) : moments(x, others)).map((kept, index) => {
          const value = reshape(kept, sizes);
          const update = mul(op("StopGradient", [value]), 1 - momentum);
          moving[index].assign(add(mul(moving[index], momentum), update));
          return value;
        });
      };
      return ([x], { training, masks }) => {
        // A frozen layer keeps to its moving statistics even in training.
        const [mean, variance] = training && layer.trainable ? learnFrom(x, masks[0]) : moving;
        const inverse = inverseDeviation(variance, epsilon);
        const scale = gamma ? mul(inverse, gamma) : inverse;
        return applyAffine(x, { gamma: scale, beta: sub(beta ?? 0, mul(mean, scale)) }, axes);
      };
    },
  },
);

/** Standardises each sample along `axis`, the last by default, then scales and shifts it. */
export const layerNormalization = builtin(
  "LayerNormalization",
  { axis: -1 as Axes, ...affineOptions, rmsScaling: false },
  {
    keepsMask: true,
    build(layer, [shape]) {
      const { axis, epsilon, rmsScaling } = layer.config;
      const sizes = sortedAxes(axis, shape.length).map((index) => shape[index]);
      const affine = rmsScaling
        ? { gamma: addConfigured(layer, "gamma", sizes), beta: undefined }
        : addAffine(layer, sizes);
      return ([x]) => {
        const axes = sortedAxes(axis, x.rank);
        const normal = rmsScaling
          ? mul(x, inverseDeviation(moments(x, axes)[1], epsilon))
          : standardize(x, axes, epsilon);
        return applyAffine(normal, affine, axes);
      };
    },
  },
);

/** Standardises each sample's channels in `groups` groups: 32 by default, or -1 for one each. */
export const groupNormalization = builtin(
  "GroupNormalization",
  { groups: 32, axis: -1, ...affineOptions },
  {
    keepsMask: true,
    build(layer, [shape]) {
      const axis = normalizeAxis(layer.config.axis, shape.length);
      const channels = shape[axis];
      const groups = layer.config.groups === -1 ? channels : layer.config.groups;
      if (channels > 0 && !(groups > 0 && channels % groups === 0)) {
        invalid(`groups (${groups}) must divide the channels (${channels}).`);
      }
      const affine = addAffine(layer, [channels]);
      return ([x]) => {
        const last = moveAxis(x, axis, -1);
        const sizes = sizesOf(last);
        const grouped = reshape(last, [...sizes.slice(0, -1), groups, channels / groups]);
        const normal = standardize(
          grouped,
          [...range(1, x.rank - 1), x.rank],
          layer.config.epsilon,
        );
        return moveAxis(applyAffine(reshape(normal, sizes), affine, [x.rank - 1]), -1, axis);
      };
    },
  },
);

/** Divides by the root mean square along `axis`, the last by default, then scales. */
export const rmsNormalization = builtin(
  "RMSNormalization",
  { axis: -1 as Axes, epsilon: 1e-6 },
  {
    build(layer, [shape]) {
      const { axis, epsilon } = layer.config;
      const sizes = sortedAxes(axis, shape.length).map((index) => shape[index]);
      const gamma = layer.addWeight("scale", sizes, { initializer: "ones" });
      return ([x]) => {
        const axes = sortedAxes(axis, x.rank);
        const inverse = inverseDeviation(reduce("Mean", op("Square", [x]), axes, true), epsilon);
        return applyAffine(mul(x, inverse), { gamma, beta: undefined }, axes);
      };
    },
  },
);

/** Scales vectors along `axis`, the last by default, to a length of 1. */
export const unitNormalization = stateless(
  "UnitNormalization",
  { axis: -1 as Axes },
  { keepsMask: true },
  (x, { axis }) => unitLength(x, axis, 1e-12),
);
