/** Augmentations that mix a batch's images, or chain other augmentations. */
import {
  add,
  div,
  gather,
  mul,
  randomShuffle,
  randomUniform,
  randomUniformInt,
  reshape,
  type Shape,
  where as select,
  sub,
  type Tensor,
} from "@tfn/core";
import { clip, op, subscript as slice } from "@tfn/core/internal";
import { builtin, type LayerFactory, optionsFor } from "../define.ts";
import type { Layer } from "../layer.ts";
import { assumeShape, positions, range } from "../math.ts";
import { type ConfigOf, count, snakeCase } from "../options.ts";
import {
  augmentation,
  boundsOf,
  type Factor,
  imageOptions,
  inTraining,
  type NextSeed,
  randomRotation,
  randomShear,
  randomTranslation,
  rectangles,
  valueRange,
  warpOptions,
} from "./augmentation.ts";
import {
  randomBrightness,
  randomColorDegeneration,
  randomContrast,
  randomPosterization,
  randomSharpness,
} from "./color-augmentation.ts";
import { autoContrast, equalization, solarization } from "./contrast.ts";
import { imageTraits } from "./numeric.ts";

/** Shares that add up to 1 along the last axis: Dirichlet's distribution, or for two a beta. */
function randomShares(shape: Shape, alpha: Tensor | number, x: Tensor, nextSeed: NextSeed): Tensor {
  // A gamma of small alpha underflows to 0, so this takes the logarithm of an equal product.
  const larger = add(op("Cast", [alpha], { DstT: x.dtype }), 1);
  const seed = nextSeed() ?? randomUniformInt([2], 0, 2 ** 31 - 1);
  const gamma = assumeShape(op("StatelessRandomGammaV2", [shape, seed, larger]), shape);
  const uniform = randomUniform(shape, 1e-30, 1, x.dtype, nextSeed());
  return op("Softmax", [add(op("Log", [gamma]), div(op("Log", [uniform]), alpha))]);
}

const shareOfEach = (x: Tensor, alpha: Tensor | number, nextSeed: NextSeed): Tensor =>
  slice(randomShares([x.shape[0], 1, 1, 1, 2], alpha, x, nextSeed), ["...", 0]);

const shuffled = (x: Tensor, nextSeed: NextSeed): Tensor =>
  gather(x, randomShuffle(positions(x.shape[0]), nextSeed()));

/** In training, blends each image with another of its batch. It leaves labels as they are. */
export const mixUp = augmentation("MixUp", { alpha: 0.2 }, (x, { alpha }, _, nextSeed) =>
  add(x, mul(sub(shuffled(x, nextSeed), x), shareOfEach(x, alpha, nextSeed))),
);

/** In training, pastes a rectangle from another image of the batch. It leaves labels as they are. */
export const cutMix = augmentation(
  "CutMix",
  { factor: 1 as Factor },
  (x, config, draw, nextSeed) => {
    const alpha = add(reshape(slice(draw(config.factor, 0), [0]), []), 1e-6);
    const share = shareOfEach(x, alpha, nextSeed);
    return select(
      rectangles(x, () => share, draw),
      shuffled(x, nextSeed),
      x,
    );
  },
);

const PLAIN_STEPS = [
  randomShear,
  randomTranslation,
  randomRotation,
  randomPosterization,
  solarization,
  autoContrast,
  equalization,
];
const COLOR_STEPS = [randomBrightness, randomColorDegeneration, randomContrast, randomSharpness];

const chainOptions = { valueRange, interpolation: warpOptions.interpolation, ...imageOptions };

/** Makes the layers to choose from, each as strong as `factor` says. */
function addSteps(
  layer: Layer<ConfigOf<typeof chainOptions> & { factor: Factor }>,
  factories: readonly unknown[],
): Layer[] {
  const { valueRange, interpolation, seed } = layer.config;
  const factor = boundsOf(layer.config.factor, 0);
  return (factories as LayerFactory[]).map((factory, index) => {
    const strengths = Object.keys(factory.schema).filter((key) => /factor$/i.test(key));
    const bits = Math.max(1, Math.floor(8 * factor[1]));
    const strength = factory.className === randomPosterization.className ? bits : factor;
    const name = snakeCase(factory.className);
    const shared = { valueRange, interpolation, seed: seed === null ? null : seed + index + 1 };
    const step = factory({
      ...optionsFor(factory, shared),
      ...Object.fromEntries(strengths.map((key) => [key, strength])),
      name,
      dtype: layer.common.dtype,
    });
    return layer.addLayer(name, step);
  });
}

/**
 * Gives the whole batch one of the steps or, with more `choices` than steps, perhaps none. Every
 * step is computed, so that a compiled training step does not depend on the draw.
 */
function oneStep(x: Tensor, steps: readonly Layer[], choices: number, nextSeed: NextSeed): Tensor {
  const choice = randomUniformInt([], 0, choices, nextSeed());
  return steps.reduce(
    (chosen, step, index) =>
      select(op("Equal", [choice, index]), step.call(x, { training: true }), chosen),
    x,
  );
}

/** In training, applies `numOps` augmentations that it picks from eleven. */
export const randAugment = builtin(
  "RandAugment",
  { numOps: count(2), factor: 0.5 as Factor, ...chainOptions },
  {
    ...imageTraits,
    build(layer) {
      const steps = addSteps(layer, [...PLAIN_STEPS, ...COLOR_STEPS]);
      return inTraining(layer, (input, _, nextSeed) =>
        range(0, layer.config.numOps).reduce(
          (x) => oneStep(x, steps, steps.length, nextSeed),
          input,
        ),
      );
    },
  },
);

/** In training, blends the images with the results of `numChains` random chains of augmentations. */
export const augMix = builtin(
  "AugMix",
  {
    numChains: count(3),
    chainDepth: count(3),
    factor: 0.3 as Factor,
    alpha: 1,
    allOps: true,
    ...chainOptions,
  },
  {
    ...imageTraits,
    build(layer) {
      const { numChains, chainDepth, alpha, allOps, valueRange } = layer.config;
      const steps = addSteps(layer, allOps ? [...PLAIN_STEPS, ...COLOR_STEPS] : PLAIN_STEPS);
      return inTraining(layer, (input, _, nextSeed) => {
        const chain = (): Tensor =>
          range(0, chainDepth).reduce((x) => oneStep(x, steps, steps.length + 1, nextSeed), input);
        const shares = randomShares([numChains], alpha, input, nextSeed);
        const mixture = range(0, numChains)
          .map((index) => mul(chain(), slice(shares, [index])))
          .reduce((sum, next) => add(sum, next));
        const share = slice(randomShares([2], alpha, input, nextSeed), [0]);
        return clip(add(input, mul(sub(mixture, input), share)), ...valueRange);
      });
    },
  },
);
