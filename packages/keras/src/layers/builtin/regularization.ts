import {
  add,
  dropout as drop,
  greater,
  mul,
  randomNormal,
  randomUniform,
  type Tensor,
  where,
} from "@tfn/core";
import { op } from "@tfn/core/internal";
import { builtin, exactRank } from "../define.ts";
import type { Behavior } from "../kind.ts";
import { repeated } from "../math.ts";
import {
  type ConfigOf,
  dataFormat,
  Field,
  fraction,
  optional,
  required,
  type Schema,
} from "../options.ts";
import { type SeededLayer, seedsOf } from "../random.ts";
import { regularizers } from "../regularizers.ts";

/** Declares a layer that is random in training, and changes nothing otherwise. */
export const noisy = <S extends Schema>(
  className: string,
  schema: S,
  disturb: (x: Tensor, config: ConfigOf<S>, nextSeed: () => Tensor | undefined) => Tensor,
  traits: Pick<Behavior<unknown>, "casts" | "ranks" | "file"> = { casts: "floats" },
) =>
  builtin(
    className,
    { ...schema, seed: optional<number>() },
    {
      keepsMask: true,
      ...traits,
      build(layer) {
        const nextSeed = seedsOf(layer as SeededLayer);
        return ([x], { training }) =>
          training ? disturb(x, layer.config as ConfigOf<S>, nextSeed) : x;
      },
    },
  );

/** Keras allows a rate of 1, which drops everything. */
const dropoutRate = new Field<number, number, true>((value, name) =>
  value === 1 ? 1 : fraction().parse(value, name),
);
const rate = fraction();
const noiseShape = optional<readonly (number | null)[]>();

const dropAny: typeof drop = (x, share, shape, seed) =>
  share === 1 ? op("ZerosLike", [x]) : drop(x, share, shape, seed);

/**
 * In training, zeroes the fraction `rate` of the values, and scales the rest up to keep the mean.
 */
export const dropout = noisy("Dropout", { rate: dropoutRate, noiseShape }, (x, config, nextSeed) =>
  dropAny(x, config.rate, config.noiseShape, nextSeed()),
);

const spatialDropout = (rank: number) =>
  noisy(
    `SpatialDropout${rank}D`,
    {
      rate: dropoutRate,
      ...((rank > 1 ? { dataFormat } : {}) as { dataFormat: typeof dataFormat }),
    },
    (x, config, nextSeed) => {
      const channels = config.dataFormat === "channels_first" ? 1 : -1;
      const shape = repeated<number | null>(x.rank, 1).with(0, null).with(channels, null);
      return dropAny(x, config.rate, shape, nextSeed());
    },
    { ranks: exactRank(rank + 2), file: { harmless: ["noiseShape"] } },
  );

/** Dropout that zeroes whole channels of sequences. */
export const spatialDropout1d = spatialDropout(1);
/** Dropout that zeroes whole channels of images. */
export const spatialDropout2d = spatialDropout(2);
/** Dropout that zeroes whole channels of volumes. */
export const spatialDropout3d = spatialDropout(3);

/** In training, adds normal noise of `stddev`. */
export const gaussianNoise = noisy(
  "GaussianNoise",
  { stddev: required<number>() },
  (x, { stddev }, nextSeed) => add(x, randomNormal(x.shape, 0, stddev, x.dtype, nextSeed())),
);

/** In training, multiplies by normal noise about 1, with the variance of dropout at `rate`. */
export const gaussianDropout = noisy("GaussianDropout", { rate }, (x, config, nextSeed) =>
  mul(x, randomNormal(x.shape, 1, Math.sqrt(config.rate / (1 - config.rate)), x.dtype, nextSeed())),
);

/** What SELU tends to far below zero. */
const SELU_FLOOR = -1.7580993408473766;

/** Dropout for SELU networks, which keeps the mean and the variance. */
export const alphaDropout = noisy("AlphaDropout", { rate, noiseShape }, (x, config, nextSeed) => {
  const shape = config.noiseShape?.map((size, axis) => size ?? x.shape[axis]) ?? x.shape;
  const isDropped = greater(config.rate, randomUniform(shape, 0, 1, "float32", nextSeed()));
  // Restores the mean and the variance.
  const scale = ((1 - config.rate) * (1 + config.rate * SELU_FLOOR ** 2)) ** -0.5;
  return mul(add(where(isDropped, SELU_FLOOR, x), -SELU_FLOOR * config.rate), scale);
});

/** Passes its input on, and adds `l1` and `l2` penalties on it to the loss. */
export const activityRegularization = builtin(
  "ActivityRegularization",
  { l1: 0, l2: 0 },
  {
    keepsMask: true,
    build(layer) {
      layer.activityRegularizer = regularizers.l1l2(layer.config);
      return ([x]) => x;
    },
  },
);
