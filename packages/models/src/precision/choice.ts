/** Decides how narrow each weight can be, from what uses it and what it holds. */

import {
  type HostTensor,
  isWorthNarrowing,
  NarrowTensor,
  runLengthOf,
  sizeOf,
  type Work,
  widen,
} from "@tfn/core/internal";
import type { Precision } from "../model/model.ts";
import type { Channels } from "./channels.ts";
import { featureShares, fitsHalves, measure, toHalves, toInt8 } from "./rounding.ts";

export interface Use {
  /** A "table" has its rows looked up. */
  readonly kind: "product" | "convolution" | "table" | "other";
  /** A product's outputs, or a table's rows. */
  readonly channels: Channels;
  /** No weight lies between it and the model's inputs, whose features may have any scale. */
  readonly isFirst: boolean;
}

/** Shorter rows are seldom learned: they are boxes, points or colours, which need all their bits. */
const SHORTEST_ROW = 16;
/** Filters with fewer inputs, depthwise ones above all, are few, gain no speed, and cause much of the error. */
const SHALLOWEST_FILTER = 64;
/** Nothing is known of how much error other uses bear, so it has to be worth it. */
const FEWEST_OTHERS = 1 << 16;
/** A feature with weights this much smaller than the rest is left 4 levels, and may be one with huge values. */
const WEAKEST_FOR_INT8 = 2 ** -5;
/** Scaled halves keep all their bits down to 2^-29 of a channel's range. */
const WEAKEST_FOR_HALVES = 2 ** -24;
/** Training has switched off a feature that is weaker than this. */
const WEAKEST_IN_USE = 2 ** -12;
/** A feature below this is left 16 levels. */
const WEAK = 2 ** -3;

const weakestOf = (shares: Float32Array): number =>
  shares.reduce((least, share) => (share > 0 ? Math.min(least, share) : least), 1);

/** Whether a few features with large weights set the scales, and leave most of the others too few levels. */
function isLopsided(shares: Float32Array): boolean {
  const inUse = shares.filter((share) => share >= WEAKEST_IN_USE);
  return 2 * inUse.filter((share) => share < WEAK).length > inUse.length;
}

function isCandidate({ shape }: HostTensor, { kind, channels }: Use): boolean {
  const size = sizeOf(shape);
  if (kind === "table" && size / channels.count < SHORTEST_ROW) return false;
  if (kind === "other" && (size < FEWEST_OTHERS || (shape.at(-1) ?? 0) < SHORTEST_ROW))
    return false;
  return isWorthNarrowing(shape);
}

/** Whether it is what `toInt8` would make of it, but for the mark. */
function isInt8By(weight: NarrowTensor, { count, run }: Channels): boolean {
  const { scales, zeroPoints, offsets } = weight.quantization ?? {};
  if (weight.levels.dtype !== "int8" || !scales || zeroPoints || offsets) return false;
  return scales.length === 1 || (scales.length === count && runLengthOf(weight) === run);
}

/** Gives `weight` itself if it is to stay as it is. */
export function* narrowed(weight: HostTensor, use: Use, precision: Precision): Work<HostTensor> {
  const { dtype, shape } = weight;
  const isNarrow = weight instanceof NarrowTensor;
  if (precision === "float32")
    return isNarrow ? { dtype, shape, data: yield* widen(weight) } : weight;
  if (dtype !== "float32" || !isCandidate(weight, use)) return weight;
  const { kind, channels, isFirst } = use;
  const isSummed = kind === "product" || kind === "convolution";
  const isShallow = kind === "convolution" && sizeOf(shape) / channels.count < SHALLOWEST_FILTER;
  const wantsInt8 = precision === "int8" && kind !== "other" && !isShallow;
  if (isNarrow && !wantsInt8) return weight;
  if (isNarrow && weight.quantization && isInt8By(weight, channels)) {
    const marked = { ...weight.quantization, quantizesActivations: true };
    return new NarrowTensor(weight.levels, marked, shape);
  }

  const data = isNarrow ? yield* widen(weight) : (weight.data as Float32Array);
  const measured = yield* measure({ dtype, shape, data }, channels);
  if (!measured) return weight;
  const shares = isSummed && (isFirst || wantsInt8) ? yield* featureShares(measured) : undefined;
  const weakest = shares && isFirst ? weakestOf(shares) : 1;
  const isEven = weakest >= WEAKEST_FOR_INT8;
  if (wantsInt8 && isEven && !(shares && isLopsided(shares)))
    return yield* toInt8(measured, isSummed);
  const fits = fitsHalves(measured);
  if (isNarrow || weakest < WEAKEST_FOR_HALVES || (kind === "other" && !fits)) return weight;
  return yield* toHalves(measured, !fits || !isEven);
}
