import { add, broadcastTo, mul, reshape, type Shape, sub, type Tensor } from "@tfn/core";
import { invalid, normalizeAxis, op, reduce, sameShape } from "@tfn/core/internal";
import { addConfigured, builtin, weightOptions } from "../define.ts";
import type { Layer } from "../layer.ts";
import { type Axes, keptMoments, moveAxis, range, sortedAxes, unitLength } from "../math.ts";
import { maskedMoments } from "./masked.ts";

export const affineOptions = {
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

export function addAffine(layer: Layer<{ scale: boolean; center: boolean }>, shape: Shape): Affine {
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

export function applyAffine(x: Tensor, { gamma, beta }: Affine, axes: readonly number[]): Tensor {
  const scaled = gamma ? mul(x, alignTo(gamma, axes, x.rank)) : x;
  return beta ? add(scaled, alignTo(beta, axes, x.rank)) : scaled;
}

export const inverseDeviation = (variance: Tensor, epsilon: number): Tensor =>
  op("Rsqrt", [add(variance, epsilon)]);

const standardize = (x: Tensor, [mean, variance]: Tensor[], epsilon: number): Tensor =>
  mul(sub(x, mean), inverseDeviation(variance, epsilon));

const isAscending = (axes: Axes): boolean =>
  [axes].flat().every((axis, at, all) => at === 0 || all[at - 1] < axis);

/**
 * The shape of a weight that runs along the layer's axes. Keras orders its sizes as the config lists
 * the axes, and then reads its values as if they were in the input's order. Keras 3 first sorts the
 * list, negative numbers and all.
 */
function weightShapeOf(layer: Layer<{ axis: Axes }>, shape: Shape): Shape {
  const { config } = layer;
  if (layer.writer === "keras3" && !isAscending(config.axis))
    config.axis = sortedAxes(config.axis, shape.length);
  return [config.axis].flat().map((axis) => shape[normalizeAxis(axis, shape.length)]);
}

function inInputOrder(weight: Tensor, x: Tensor, axes: readonly number[]): Tensor {
  const sizes = axes.map((axis) => x.shape[axis]);
  return weight.rank === 1 || sameShape(weight.shape, sizes) ? weight : reshape(weight, sizes);
}

/** Standardises each sample along `axis`, the last by default, then scales and shifts it. */
export const layerNormalization = builtin(
  "LayerNormalization",
  { axis: -1 as Axes, ...affineOptions, rmsScaling: false },
  {
    keepsMask: true,
    file: {
      write: ({ config }) =>
        isAscending(config.axis) ? config : "its axes are not in ascending order",
    },
    build(layer, [shape]) {
      const sizes = weightShapeOf(layer, shape);
      const { axis, epsilon, rmsScaling } = layer.config;
      const affine = rmsScaling
        ? { gamma: addConfigured(layer, "gamma", sizes), beta: undefined }
        : addAffine(layer, sizes);
      return ([x]) => {
        const axes = sortedAxes(axis, x.rank);
        const statistics = keptMoments(x, axes);
        const normal = rmsScaling
          ? mul(x, inverseDeviation(statistics[1], epsilon))
          : standardize(x, statistics, epsilon);
        const [gamma, beta] = [affine.gamma, affine.beta].map(
          (weight) => weight && inInputOrder(weight, x, axes),
        );
        return applyAffine(normal, { gamma, beta }, axes);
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
    file: { rewrite: (_layer, _inputs, { mask }) => (mask ? "it is given a mask" : undefined) },
    build(layer, [shape]) {
      const axis = normalizeAxis(layer.config.axis, shape.length);
      const channels = shape[axis];
      const groups = layer.config.groups === -1 ? channels : layer.config.groups;
      if (channels > 0 && !(groups > 0 && channels % groups === 0)) {
        invalid(`groups (${groups}) must divide the channels (${channels}).`);
      }
      const affine = addAffine(layer, [channels]);
      const axes = [...range(1, shape.length - 1), shape.length];
      return ([x], { masks: [mask] }) => {
        const last = moveAxis(x, axis, -1);
        const sizes = last.shape;
        const inGroups = (values: Tensor): Tensor =>
          reshape(values, [...sizes.slice(0, -1), groups, channels / groups]);
        const grouped = inGroups(last);
        // Keras 2 can be given a mask for each value. No Keras uses one for each step.
        const used = mask?.rank === x.rank && broadcastTo(moveAxis(mask, axis, -1), sizes);
        const statistics = used
          ? maskedMoments(layer, grouped, inGroups(used), axes)
          : keptMoments(grouped, axes);
        const normal = standardize(grouped, statistics, layer.config.epsilon);
        return moveAxis(applyAffine(reshape(normal, sizes), affine, [x.rank - 1]), -1, axis);
      };
    },
  },
);

/**
 * Divides by the root mean square along `axis`, the last by default, then scales. As in Keras, the
 * scale runs along the last axes wherever it fits them, whatever `axis` is.
 */
export const rmsNormalization = builtin(
  "RMSNormalization",
  { axis: -1 as Axes, epsilon: 1e-6 },
  {
    build(layer, [shape]) {
      const sizes = weightShapeOf(layer, shape);
      const { axis, epsilon } = layer.config;
      const scale = layer.addWeight("scale", sizes, { initializer: "ones" });
      const ends = shape.slice(-sizes.length);
      const fitsEnds = sizes.every((size, at) => size === ends[at] || size === 1 || ends[at] === 1);
      return ([x]) => {
        const axes = sortedAxes(axis, x.rank);
        const inverse = inverseDeviation(reduce("Mean", op("Square", [x]), axes, true), epsilon);
        const aligned = fitsEnds ? scale : alignTo(inInputOrder(scale, x, axes), axes, x.rank);
        return mul(mul(x, inverse), aligned);
      };
    },
  },
);

/** A vector that is shorter than this is divided by this. */
export function leastLength(layer: Layer, inKeras3: number): number {
  if (layer.differs("floorsSquaredLength")) return Math.sqrt(1e-7);
  return layer.differs("floorsLengthAtMillionth") ? 1e-6 : inKeras3;
}

/** Scales vectors along `axis`, the last by default, to a length of 1. */
export const unitNormalization = builtin(
  "UnitNormalization",
  { axis: -1 as Axes },
  {
    keepsMask: true,
    build:
      (layer) =>
      ([x]) =>
        unitLength(x, layer.config.axis, leastLength(layer, 1e-12)),
  },
);
