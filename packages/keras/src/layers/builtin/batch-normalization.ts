import {
  add,
  div,
  maximum,
  mul,
  reshape,
  type Shape,
  stopGradient,
  sub,
  type Tensor,
  type Variable,
} from "@tfn/core";
import {
  checkOptions,
  clip,
  invalid,
  isLess,
  minus,
  op,
  quotient,
  ratio,
  reduce,
  remainder,
  sameSize,
} from "@tfn/core/internal";
import { addConfigured, builtin } from "../define.ts";
import { type Initializer, initialize } from "../initializers.ts";
import type { Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { type Axes, axesOtherThan, expandToRank, keptMoments, sortedAxes } from "../math.ts";
import { type ConfigOf, Field, type Schema } from "../options.ts";
import { countIfGiven, without } from "./fields.ts";
import { maskedMoments } from "./masked.ts";
import { addAffine, affineOptions, applyAffine, inverseDeviation } from "./normalization.ts";
import { once, twinOf, withWeightsOf } from "./stand-in.ts";

/** Bounds on renormalisation's factor, `r`, and on the size of its shift, `d`. */
interface Clipping {
  readonly rmin?: number;
  readonly rmax?: number;
  readonly dmax?: number;
}

const options = {
  axis: -1 as Axes,
  momentum: 0.99,
  ...affineOptions,
  movingMeanInitializer: "zeros" as Initializer,
  movingVarianceInitializer: "ones" as Initializer,
  /** Batch renormalisation: in training, corrects the batch's statistics towards the moving ones. */
  renorm: false,
  renormClipping: new Field<Clipping, Clipping | null>((value, name) =>
    // Keras writes an empty dictionary for none.
    Object.keys(value ?? {}).length === 0
      ? null
      : checkOptions(name, value as Clipping, { rmin: true, rmax: true, dmax: true }),
  ),
  renormMomentum: 0.99,
  /** In training, takes statistics over parts of the batch that have this many samples. */
  virtualBatchSize: countIfGiven,
};
type NormLayer = Layer<ConfigOf<typeof options>>;

/** Keras 2 lists the axes, and after building counts the one that it adds for virtual batches. */
function read(given: Schema): Schema {
  if (!Array.isArray(given.axis)) return given;
  const axes = given.axis.map((axis: number) => (given.virtualBatchSize ? axis - 1 : axis));
  return { ...given, axis: axes.length === 1 ? axes[0] : axes };
}

function write({ config }: NormLayer): Schema | string {
  const [axis, ...others] = [config.axis].flat();
  if (others.length > 0) return "it has several axes";
  if (config.virtualBatchSize) return "it has virtual batches";
  const unused = config.renorm ? [] : ["renorm", "renormClipping", "renormMomentum"];
  return { ...without(config, "virtualBatchSize", ...unused), axis };
}

/** Only for one axis, and whole batches, does Keras leave out the other axes. */
function weightShapeOf({ config }: NormLayer, shape: Shape, axes: readonly number[]): Shape {
  if (axes.length === 1 && !config.virtualBatchSize) return [shape[axes[0]]];
  const sizes = shape.map((size, axis) => (axes.includes(axis) ? size : 1));
  return config.virtualBatchSize ? [1, ...sizes] : sizes;
}

const shapedAs = (x: Tensor, shape: Shape): Tensor =>
  x.rank === shape.length ? x : reshape(x, shape);

const moveTowards = (average: Variable, value: Tensor, momentum: number): Tensor =>
  average.assign(
    add(mul(average, momentum), mul(stopGradient(shapedAs(value, average.shape)), 1 - momentum)),
  );

/** Learns from a batch's statistics. It may give a factor and a shift for the standardised values. */
type Learn = (mean: Tensor, variance: Tensor) => Tensor[] | undefined;

function addRenorm(layer: NormLayer, movingVariance: Variable): Learn {
  const { epsilon, momentum, renormMomentum, movingVarianceInitializer } = layer.config;
  const { rmin = 0, rmax = Infinity, dmax = Infinity } = layer.config.renormClipping ?? {};
  const { shape, spec } = movingVariance;
  const addDeviation = (name: string): Variable =>
    layer.addWeight(name, shape, {
      initializer: () => op("Sqrt", [initialize(movingVarianceInitializer, spec)]),
      trainable: false,
    });
  const movingDeviation = addDeviation("moving_stddev");
  const renormMean = addConfigured(layer, "renorm_mean", shape, "movingMean", { trainable: false });
  const renormDeviation = addDeviation("renorm_stddev");
  return (mean, variance) => {
    const deviation = op("Sqrt", [add(variance, epsilon)]);
    const usual = maximum(shapedAs(renormDeviation, mean.shape), Math.sqrt(epsilon));
    const factor = clip(div(deviation, usual), rmin, rmax);
    const shift = clip(div(sub(mean, shapedAs(renormMean, mean.shape)), usual), -dmax, dmax);
    moveTowards(renormMean, mean, renormMomentum);
    moveTowards(renormDeviation, deviation, renormMomentum);
    moveTowards(movingDeviation, deviation, momentum);
    movingVariance.assign(op("Relu", [sub(op("Square", [movingDeviation]), epsilon)]));
    return [factor, shift].map((part) => stopGradient(part));
  };
}

/** Keras 2 gives these to TensorFlow's fused op, which knows no mask and learns an unbiased variance. */
const isFused = (layer: NormLayer, [axis, ...others]: readonly number[], rank: number): boolean =>
  layer.className === "BatchNormalization" &&
  others.length === 0 &&
  (rank === 4 || rank === 5) &&
  (axis === 1 || axis === rank - 1) &&
  !layer.config.renorm &&
  !layer.config.virtualBatchSize &&
  layer.dtype === "float32" &&
  layer.differs("fusesImageNorm");

/** As [samples, parts, ...]. Keras deals the batch out in turn, so a part's samples are not neighbours. */
function inParts(x: Tensor, samples: number): Tensor {
  if (!sameSize(remainder(x.shape[0], samples), 0))
    invalid(`virtualBatchSize (${samples}) must divide the batch's size (${x.shape[0]}).`);
  return reshape(x, [samples, -1, ...x.shape.slice(1)]);
}

function build(layer: NormLayer, [shape]: readonly Shape[]): Forward {
  const { momentum, epsilon, virtualBatchSize } = layer.config;
  const axes = sortedAxes(layer.config.axis, shape.length);
  const sizes = axes.map((axis) => shape[axis]);
  const stored = weightShapeOf(layer, shape, axes);
  const affine = addAffine(layer, stored);
  const statistic = { trainable: false };
  const movingMean = addConfigured(layer, "moving_mean", stored, "movingMean", statistic);
  const movingVariance = addConfigured(
    layer,
    "moving_variance",
    stored,
    "movingVariance",
    statistic,
  );
  const learn: Learn = layer.config.renorm
    ? addRenorm(layer, movingVariance)
    : (_, variance) => void moveTowards(movingVariance, variance, momentum);

  /** The statistics run along `along`. */
  const normalize = (
    x: Tensor,
    [mean, variance]: Tensor[],
    along: readonly number[],
    correction?: Tensor[],
  ): Tensor => {
    let [gamma, beta] = [affine.gamma, affine.beta].map((given) => given && shapedAs(given, sizes));
    if (correction) {
      const [factor, shift] = correction.map((part) => (gamma ? mul(part, gamma) : part));
      [gamma, beta] = [factor, beta ? add(shift, beta) : shift];
    }
    const inverse = inverseDeviation(variance, epsilon);
    const scale = gamma ? mul(inverse, gamma) : inverse;
    return applyAffine(x, { gamma: scale, beta: sub(beta ?? 0, mul(mean, scale)) }, along);
  };

  const train = (x: Tensor, mask: Tensor | undefined, along: readonly number[]): Tensor => {
    const others = axesOtherThan(along, x.rank);
    const fused = isFused(layer, axes, x.rank);
    const kept =
      mask && !fused && !layer.differs("normalizesMaskedSteps")
        ? maskedMoments(layer, x, expandToRank(mask, x.rank, -1), others)
        : keptMoments(x, others);
    const lengths = along.map((axis) => x.shape[axis]);
    const statistics = kept.map((value) => reshape(value, lengths));
    const [mean, variance] = virtualBatchSize
      ? statistics.map((value) => reduce("Mean", value, 0))
      : statistics;
    const samples = quotient(x.size, mean.size);
    moveTowards(movingMean, mean, momentum);
    const learned =
      fused && isLess(1, samples)
        ? mul(variance, ratio(samples, minus(samples, 1), variance.dtype))
        : variance;
    return normalize(x, statistics, along, learn(mean, learned));
  };

  return ([x], { training, masks: [mask] }) => {
    // A frozen layer keeps to its moving statistics even in training.
    if (!training || !layer.trainable) {
      const moving = [movingMean, movingVariance].map((value) => shapedAs(value, sizes));
      return normalize(x, moving, axes);
    }
    if (!virtualBatchSize) return train(x, mask, axes);
    const along = [1, ...axes.map((axis) => axis + 1)];
    const y = train(inParts(x, virtualBatchSize), mask && inParts(mask, virtualBatchSize), along);
    return reshape(y, x.shape);
  };
}

// One device has nothing to synchronise with.
const file = { harmless: ["synchronized"], read };

/**
 * Standardises each channel: by the batch's statistics in training, and by their moving averages at
 * inference or when frozen. `momentum` is 0.99 and `epsilon` 0.001 by default.
 */
export const batchNormalization = builtin("BatchNormalization", options, {
  keepsMask: true,
  file: { ...file, aliases: ["BatchNormalizationV1", "BatchNormalizationV2"], write },
  build,
});

/** Keras 2's class for several devices. A .keras file stores its weights under its own name. */
export const syncBatchNormalization = builtin("SyncBatchNormalization", options, {
  keepsMask: true,
  file: {
    ...file,
    write: () => "only Keras 2 has it",
    rewrite(layer, inputs, args) {
      const plain = once(layer, "plain", () =>
        withWeightsOf(layer, twinOf(layer, batchNormalization, layer.config)),
      );
      return [plain.apply(inputs, args)].flat();
    },
  },
  build,
});
