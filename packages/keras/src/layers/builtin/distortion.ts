/** Random changes to images' geometry that are not affine. */

import {
  add,
  broadcastTo,
  cast,
  div,
  expandDims,
  mul,
  randomNormal,
  randomUniform,
  reshape,
  where as select,
  type Tensor,
} from "@tfn/core";
import { clip, op, reduce, subscript as slice } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import { positions } from "../math.ts";
import { oneOf } from "../options.ts";
import {
  augmentation,
  boundsOf,
  byChance,
  type Factor,
  factor,
  imageOptions,
  inTraining,
  valueRange,
  warpOptions,
} from "./augmentation.ts";
import { filterChannels, gaussianWeights, offsetsIn } from "./filters.ts";
import { imageTraits } from "./numeric.ts";
import { SAMPLING_OPERATIONS } from "./operations/sampling.ts";
import { interpolation, resize } from "./resize.ts";

const sample = (name: string, options: object, ...operands: Tensor[]): Tensor =>
  SAMPLING_OPERATIONS[name](options as never, ...(operands as never[])) as Tensor;

/** In training, moves some images' corners by up to half of `scale`. `factor` bounds the chance. */
export const randomPerspective = augmentation(
  "RandomPerspective",
  { factor: 1 as Factor, scale: 1, interpolation: warpOptions.interpolation, fillValue: 0 },
  (x, config, draw, nextSeed) => {
    const [batch, height, width] = x.shape;
    const corners = [0, height - 1].flatMap((row) => [0, width - 1].map((column) => [column, row]));
    const reach = config.scale / 2;
    const stretches = randomUniform([batch, 4, 2], 1 - reach, 1 + reach, "float32", nextSeed());
    const starts = mul(op("OnesLike", [stretches]), corners);
    const { interpolation, fillValue } = config;
    const options = { interpolation, fillValue };
    const warped = sample("PerspectiveTransform", options, x, starts, mul(starts, stretches));
    return select(byChance(config.factor, draw), warped, x);
  },
);

/** At a `scale` of 1, as shares of the longer and of the shorter side. They are Keras's. */
const ELASTIC_STRENGTH = 0.1;
const ELASTIC_SMOOTHING = 0.05;

/** Blurs by a Gaussian that ends at three times the whole part of `sigma`, as Keras's does. */
function smooth(x: Tensor, sigma: Tensor, largestSigma: number): Tensor {
  const size = 6 * Math.floor(largestSigma) + 1;
  const isInside = op("GreaterEqual", [
    mul(op("Floor", [sigma]), 3),
    offsetsIn(size).map(Math.abs),
  ]);
  const cut = select(isInside, gaussianWeights(size, add(sigma, 1e-6)), 0);
  const weights = div(cut, reduce("Sum", cut, 0));
  return filterChannels(filterChannels(x, expandDims(weights, 0)), expandDims(weights, 1));
}

/** In training, moves some images' pixels by smooth noise. `factor` bounds the chance. */
export const randomElasticTransform = augmentation(
  "RandomElasticTransform",
  {
    factor: 1 as Factor,
    scale: 1 as Factor,
    ...warpOptions,
    fillMode: oneOf("reflect", "constant", "wrap", "nearest", "mirror"),
    valueRange,
  },
  (x, config, draw, nextSeed) => {
    const [batch, height, width] = x.shape;
    const smoothing = ELASTIC_SMOOTHING * Math.min(height, width);
    const scale = reshape(slice(draw(config.scale, 0), [0]), []);
    const sigma = mul(scale, smoothing);
    const noise = randomNormal([batch, height, width, 2], 0, 1, x.dtype, nextSeed());
    const shifts = mul(
      smooth(noise, sigma, smoothing * Math.max(...boundsOf(config.scale, 0))),
      mul(mul(sigma, scale), ELASTIC_STRENGTH * Math.max(height, width)),
    );
    const coordinates = x.shape.map((size, axis) => {
      const places = reshape(cast(positions(size), x.dtype), [1, 1, 1, 1].with(axis, size));
      const isMoved = axis === 1 || axis === 2;
      const moved = isMoved ? add(places, slice(shifts, ["...", axis - 1, null])) : places;
      return broadcastTo(moved, x.shape);
    });
    const order = config.interpolation === "nearest" ? 0 : 1;
    const warped = sample("MapCoordinates", { ...config, order }, x, op("Pack", [coordinates]));
    return clip(select(byChance(config.factor, draw), warped, x), ...config.valueRange);
  },
);

/** Keras 2's RandomHeight and RandomWidth. They are loaded, but not exported. */
const stretching = (className: string, axis: 1 | 2) =>
  builtin(
    className,
    { factor, interpolation: interpolation("bilinear"), ...imageOptions },
    {
      ...imageTraits,
      casts: "floats",
      // The draw decides the output's shape.
      runsEagerly: () => true,
      file: { write: () => "Keras 3 has no such layer" },
      build: (layer) =>
        inTraining(layer, (x, draw) => {
          const { config } = layer;
          const [change] = draw(config.factor).dataSync() as Float32Array;
          const size = Math.max(Math.floor(x.shape[axis] * (1 + change)), 1);
          const [, height, width] = x.shape.with(axis, size);
          return resize(x, height, width, config.interpolation);
        }),
    },
  );

export const randomHeight = stretching("RandomHeight", 1);
export const randomWidth = stretching("RandomWidth", 2);
