/** Random changes to images' values, in training only. */
import {
  add,
  concat,
  div,
  executeOp,
  expandDims,
  mul,
  reshape,
  where as select,
  sub,
  type Tensor,
} from "@tfn/core";
import { clip, op, reduce, subscript as slice } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import { differs } from "../differences.ts";
import { optional, perAxis } from "../options.ts";
import {
  augmentation,
  boundsOf,
  byChance,
  type Draw,
  type Factor,
  factor,
  imageOptions,
  inTraining,
  valueRange,
  withEitherSign,
} from "./augmentation.ts";
import { filterChannels, gaussianWeights } from "./filters.ts";
import { imageTraits } from "./numeric.ts";

type Change = (x: Tensor, amount: Factor, draw: Draw, range: typeof valueRange) => Tensor;

/** Declares a layer that changes images by a factor, and keeps them within their range. */
const adjusting = (className: string, change: Change) =>
  augmentation(className, { factor, valueRange }, (x, config, draw) =>
    clip(change(x, config.factor, draw, config.valueRange), ...config.valueRange),
  );

const blend = (from: Tensor, to: Tensor, share: Tensor): Tensor =>
  add(from, mul(sub(to, from), share));
const grayOf = (x: Tensor): Tensor => reduce("Sum", mul(x, [0.2989, 0.587, 0.114]), -1, true);

function changeHsv(x: Tensor, channel: number, change: (values: Tensor) => Tensor): Tensor {
  const hsv = executeOp("Split", [-1, op("RGBToHSV", [x])], { num_split: 3 });
  return op("HSVToRGB", [concat(hsv.with(channel, change(hsv[channel])), -1)]);
}

const brightness: Change = (x, amount, draw, [low, high]) => add(x, mul(draw(amount), high - low));

const contrast: Change = (x, amount, draw) => {
  const [less, more] = boundsOf(amount, 0);
  return blend(reduce("Mean", x, [1, 2], true), x, draw([1 - less, 1 + more]));
};

const saturation: Change = (x, amount, draw) => {
  const drawn = draw(amount);
  return changeHsv(x, 1, (values) => clip(mul(values, div(drawn, sub(1 + 1e-7, drawn))), 0, 1));
};

const hue: Change = (x, amount, draw) => {
  const turn = mul(withEitherSign(draw(amount, 0), draw), 0.5);
  return changeHsv(x, 0, (values) => op("FloorMod", [add(values, turn), 1]));
};

/** In training, adds or takes away up to `factor` of `valueRange`, which is [0, 255] by default. */
export const randomBrightness = adjusting("RandomBrightness", brightness);
/** In training, scales each channel about its mean by a random amount that `factor` bounds. */
export const randomContrast = builtin(
  "RandomContrast",
  { factor, valueRange, ...imageOptions },
  {
    ...imageTraits,
    keepsMask: true,
    file: {
      ...imageTraits.file,
      read: (options, writer) =>
        typeof options.factor === "number" && differs(writer, "contrastsEitherWay")
          ? { ...options, factor: [options.factor, options.factor] }
          : options,
    },
    build: (layer) =>
      inTraining(layer, (x, drawEach) => {
        const drawOne: Draw = (bounds) => slice(drawEach(bounds), [0]);
        const draw = layer.differs("contrastsBatchAlike") ? drawOne : drawEach;
        const { config } = layer;
        return clip(contrast(x, config.factor, draw, config.valueRange), ...config.valueRange);
      }),
  },
);
/**
 * In training, changes saturation: a draw of 0 from `factor` gives grey, and 0.5 changes nothing.
 */
export const randomSaturation = adjusting("RandomSaturation", saturation);
/** In training, turns the hue by up to `factor` of half a turn, either way. */
export const randomHue = adjusting("RandomHue", hue);

/** In training, blends each image with its grey form, by up to `factor`. */
export const randomColorDegeneration = adjusting("RandomColorDegeneration", (x, amount, draw) =>
  blend(x, grayOf(x), draw(amount, 0)),
);

/** In training, blurs or sharpens: a draw of 0.5 from `factor` changes nothing. */
export const randomSharpness = adjusting("RandomSharpness", (x, amount, draw) => {
  const smoothing = reshape(op("Cast", [[1, 1, 1, 1, 5, 1, 1, 1, 1]], { DstT: x.dtype }), [3, 3]);
  return blend(filterChannels(x, div(smoothing, 13)), x, mul(draw(amount, 0), 2));
});

/** In training, keeps only `factor` of each value's 8 bits. */
export const randomPosterization = adjusting(
  "RandomPosterization",
  (x, bits, draw, [low, high]) => {
    const kept = op("Floor", [draw(typeof bits === "number" ? [bits, bits] : bits)]);
    const step = mul(op("Pow", [2, sub(8, kept)]), (high - low) / 255);
    return add(mul(op("FloorDiv", [sub(x, low), step]), step), low);
  },
);

/** In training, changes brightness, contrast, saturation and hue: those that are given a factor. */
export const randomColorJitter = augmentation(
  "RandomColorJitter",
  {
    brightnessFactor: optional<Factor>(),
    contrastFactor: optional<Factor>(),
    saturationFactor: optional<Factor>(),
    hueFactor: optional<Factor>(),
    valueRange,
  },
  (input, config, draw) => {
    const amounts = [
      config.brightnessFactor,
      config.contrastFactor,
      config.saturationFactor,
      config.hueFactor,
    ];
    return [brightness, contrast, saturation, hue].reduce((x, change, index) => {
      const amount = amounts[index];
      return amount === null
        ? x
        : clip(change(x, amount, draw, config.valueRange), ...config.valueRange);
    }, input);
  },
);

/** In training, turns each image grey with the probability `factor`, 0.5 by default. */
export const randomGrayscale = augmentation("RandomGrayscale", { factor: 0.5 }, (x, config, draw) =>
  select(byChance([config.factor, config.factor], draw), grayOf(x), x),
);

/**
 * In training, takes some images' values from the top of `valueRange`. `factor` bounds the chance.
 */
export const randomInvert = augmentation(
  "RandomInvert",
  { factor: 1 as Factor, valueRange },
  (x, config, draw) => select(byChance(config.factor, draw), sub(config.valueRange[1], x), x),
);

/** In training, blurs some images by a Gaussian of up to `sigma`. `factor` bounds the chance. */
export const randomGaussianBlur = augmentation(
  "RandomGaussianBlur",
  { factor: 1 as Factor, kernelSize: perAxis(2, 3), sigma: 1 as Factor, valueRange },
  (x, config, draw) => {
    // The whole batch shares the first image's widths.
    const [vertical, horizontal] = config.kernelSize.map((size) => {
      const sigma = add(slice(draw(config.sigma, 0), [0, 0, 0]), 1e-6);
      return gaussianWeights(size, sigma);
    });
    const blurred = filterChannels(x, mul(expandDims(vertical, 1), horizontal));
    return clip(select(byChance(config.factor, draw), blurred, x), ...config.valueRange);
  },
);
