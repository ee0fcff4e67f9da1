/** Rounds float32 weights to 8 or 16 bits, a piece at a time. */

import {
  type Dequantization,
  type HostTensor,
  NarrowTensor,
  PIECE_WEIGHTS,
  type Work,
} from "@tfn/core/internal";
import type { Channels } from "./channels.ts";

/** A weight with the largest magnitude in each channel. */
export interface Measured extends HostTensor<Float32Array> {
  readonly channels: Channels;
  readonly ranges: Float32Array;
}

const HIGHEST_LEVEL = 127;
const SMALLEST_NORMAL = 2 ** -126;
const MAGNITUDE_BITS = 0x7fffffff;

/** Is given a stretch of elements, and the channel of the first and its place in its run. */
type Visit = (start: number, end: number, channel: number, place: number) => void;

function* inPieces(length: number, { count, run }: Channels, visit: Visit): Work<void> {
  for (let start = 0; start < length; start += PIECE_WEIGHTS) {
    const end = Math.min(start + PIECE_WEIGHTS, length);
    visit(start, end, Math.floor(start / run) % count, start % run);
    yield;
  }
}

/** Undefined if the weight holds a NaN or an infinity. */
export function* measure(
  { dtype, shape, data }: HostTensor<Float32Array>,
  channels: Channels,
): Work<Measured | undefined> {
  const { count, run } = channels;
  // As integers, magnitudes keep their order, and NaN is the largest.
  const bits = new Int32Array(data.buffer, data.byteOffset, data.length);
  const largest = new Int32Array(count);
  yield* inPieces(data.length, channels, (start, end, channel, place) => {
    for (let at = start; at < end; at++) {
      const magnitude = bits[at] & MAGNITUDE_BITS;
      if (magnitude > largest[channel]) largest[channel] = magnitude;
      if (++place < run) continue;
      place = 0;
      if (++channel === count) channel = 0;
    }
  });
  const ranges = new Float32Array(largest.buffer);
  return ranges.every(Number.isFinite) ? { dtype, shape, data, channels, ranges } : undefined;
}

/** For each input feature, the largest share of a channel's range that its weights reach. */
export function* featureShares({ data, channels, ranges }: Measured): Work<Float32Array> {
  const { count, run } = channels;
  const shares = new Float32Array(data.length / count);
  yield* inPieces(data.length, channels, (start, end, channel, place) => {
    let first = Math.floor(start / (run * count)) * run;
    for (let at = start; at < end; at++) {
      const share = Math.abs(data[at]) / ranges[channel];
      if (share > shares[first + place]) shares[first + place] = share;
      if (++place < run) continue;
      place = 0;
      if (++channel < count) continue;
      channel = 0;
      first += run;
    }
  });
  return shares;
}

/** The levels keep the weight's shape if one of its axes is the channels'. */
function byChannel(
  { shape, channels: { count, run } }: Measured,
  levels: Omit<HostTensor, "shape">,
  quantization: Dequantization,
): NarrowTensor {
  let inner = 1;
  for (let axis = shape.length - 1; axis >= 0; inner *= shape[axis--]) {
    if (count > 1 && (shape[axis] !== count || inner !== run)) continue;
    const innerAxes = shape.length - 1 - axis;
    return new NarrowTensor({ ...levels, shape }, { ...quantization, innerAxes });
  }
  const outer = levels.data.length / (count * run);
  const joined = { ...levels, shape: run > 1 ? [outer, count, run] : [outer, count] };
  return new NarrowTensor(joined, { ...quantization, innerAxes: Number(run > 1) }, shape);
}

/** Below half a step, so that a weight on a level, such as a pruned one, stays there. */
const MOST_PUSH = 0.45;
/** About the inputs' variance over their squared mean, after a ReLU. */
const INPUT_SPREAD = 2;

/**
 * With `isSummed`, a channel's errors are made to cancel, by tipping the weights that are nearly halfway.
 * Inputs are mostly of one sign, so that takes a quarter off the error of real models.
 */
export function* toInt8(weight: Measured, isSummed: boolean): Work<NarrowTensor> {
  const { data, channels, ranges } = weight;
  const { count, run } = channels;
  const scales = ranges.map((range) =>
    range > 0 ? Math.max(range / HIGHEST_LEVEL, SMALLEST_NORMAL) : 1,
  );
  const inverses = Float64Array.from(scales, (scale) => 1 / scale);
  const levels = new Int8Array(data.length);
  const owed = new Float64Array(count);
  yield* inPieces(data.length, channels, (start, end, channel, place) => {
    // What is owed is shared among the weights that the channel has left.
    let left = data.length / count - Math.floor(start / (run * count)) * run + INPUT_SPREAD;
    for (let at = start; at < end; at++) {
      const exact = data[at] * inverses[channel];
      const share = isSummed ? owed[channel] / (left - place) : 0;
      const push = Math.abs(share) <= MOST_PUSH ? share : Math.sign(share) * MOST_PUSH;
      // Truncating a positive number is much faster than Math.round.
      const level = ((exact + push + 128.5) | 0) - 128;
      levels[at] = level;
      owed[channel] += exact - level;
      if (++place < run) continue;
      place = 0;
      if (++channel < count) continue;
      channel = 0;
      left -= run;
    }
  });
  return byChannel(weight, { dtype: "int8", data: levels }, { scales, quantizesActivations: true });
}

const LARGEST_HALF = 65504;
/** Halves are 2^-24 apart near 0, which is fine enough for a channel that reaches this. */
const LEAST_HALF_RANGE = 2 ** -10;

/** Whether float16 holds every channel as it is, with no overflow and little underflow. */
export const fitsHalves = ({ ranges }: Measured): boolean =>
  ranges.every((range) => range === 0 || (range >= LEAST_HALF_RANGE && range <= LARGEST_HALF));

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

/** The nearest float16 to a number in its range, ties to even. The library's takes ten times as long. */
function halfOf(value: number): number {
  float[0] = value;
  const sign = (floatBits[0] >>> 16) & 0x8000;
  const magnitude = floatBits[0] & MAGNITUDE_BITS;
  const rebased = magnitude - ((127 - 15) << 23);
  if (rebased >= 1 << 23) return sign | ((rebased + 0xfff + ((rebased >> 13) & 1)) >> 13);
  // Just above 0.5, floats are as far apart as subnormal halves.
  float[0] = Math.abs(value) + 0.5;
  return sign | (floatBits[0] & 0x7ff);
}

/** With `isScaled`, a power of two moves each channel to the top of float16's range. */
export function* toHalves(weight: Measured, isScaled: boolean): Work<NarrowTensor> {
  const { shape, data, channels, ranges } = weight;
  const { count, run } = channels;
  const scales = ranges.map((range) =>
    isScaled && range > 0 ? Math.max(2 ** (Math.ceil(Math.log2(range)) - 15), SMALLEST_NORMAL) : 1,
  );
  const inverses = Float64Array.from(scales, (scale) => 1 / scale);
  const halves = new Uint16Array(data.length);
  yield* inPieces(data.length, channels, (start, end, channel, place) => {
    for (let at = start; at < end; at++) {
      halves[at] = halfOf(data[at] * inverses[channel]);
      if (++place < run) continue;
      place = 0;
      if (++channel === count) channel = 0;
    }
  });
  const levels = { dtype: "float16", shape, data: halves } as const;
  return isScaled ? byChannel(weight, levels, { scales }) : new NarrowTensor(levels);
}
