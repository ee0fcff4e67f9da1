import { cast, greater, prelu as leakBy, where } from "@tfn/core";
import { normalizeAxis } from "@tfn/core/internal";
import { rectify, scaledElu } from "../activations.ts";
import {
  activationOf,
  activationOption,
  addConfigured,
  builtin,
  stateless,
  weightOptions,
} from "../define.ts";
import { type Axes, softmaxOver } from "../math.ts";
import { optional } from "../options.ts";
import { without } from "./fields.ts";
import { lowerMasked, VERY_NEGATIVE } from "./masked.ts";

const keepsMask = true;

/** Applies `activation`: a name such as "gelu", a function or a layer. */
export const activation = builtin(
  "Activation",
  { activation: activationOption("linear") },
  {
    keepsMask,
    casts: "floats",
    build(layer) {
      const activate = activationOf(layer);
      return ([x]) => activate(x);
    },
  },
);

/** `max(x, 0)`, generalised: `negativeSlope` below `threshold`, and a ceiling of `maxValue`. */
export const reLU = stateless(
  "ReLU",
  { maxValue: optional<number>(), negativeSlope: 0, threshold: 0 },
  {
    keepsMask,
    file: {
      aliases: ["ThresholdedReLU"],
      read: (options, _, className) =>
        className === "ReLU"
          ? options
          : { ...without(options, "theta"), threshold: options.theta ?? 1 },
    },
  },
  rectify,
);

/** Multiplies negative values by `negativeSlope`, 0.3 by default. */
export const leakyReLU = stateless(
  "LeakyReLU",
  { negativeSlope: 0.3 },
  { keepsMask, file: { read: ({ alpha, ...rest }) => ({ negativeSlope: alpha, ...rest }) } },
  rectify,
);

/** `alpha * (exp(x) - 1)` below zero, and `x` above. `alpha` is 1 by default. */
export const elu = stateless("ELU", { alpha: 1 }, { keepsMask }, (x, { alpha }) =>
  scaledElu(x, alpha),
);

/** A leaky ReLU that learns a slope for each element, or shares them along `sharedAxes`. */
export const prelu = builtin(
  "PReLU",
  { ...weightOptions("alpha", "zeros"), sharedAxes: optional<Axes>() },
  {
    keepsMask,
    build(layer, [shape]) {
      // Keras counts from 1 among the sample's axes, so its -1 is the last but one.
      const sizes = [layer.config.sharedAxes ?? []]
        .flat()
        .reduce((kept, axis) => kept.with(normalizeAxis(axis - 1, kept.length), 1), shape.slice(1));
      const alpha = addConfigured(layer, "alpha", sizes);
      return ([x]) => leakBy(x, alpha);
    },
  },
);

/** Turns scores into probabilities along `axis`, the last by default. Masked places get 0. */
export const softmax = builtin(
  "Softmax",
  { axis: -1 as Axes },
  {
    keepsMask,
    parameters: ["inputs", "mask"],
    build:
      (layer) =>
      ([x], { masks: [given] }) => {
        const { axis } = layer.config;
        if (!given) return softmaxOver(x, axis);
        if (layer.differs("attendsWhenAllMasked")) return softmaxOver(lowerMasked(x, given), axis);
        const mask = given.dtype === "bool" ? given : greater(cast(given, x.dtype), 0.5);
        return where(mask, softmaxOver(where(mask, x, VERY_NEGATIVE), axis), 0);
      },
  },
);
