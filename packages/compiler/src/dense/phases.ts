/** A transposed convolution with a small filter, as a plain one for each phase of its strides. */
import { sizeOf } from "@tfn/core/internal";
import type { Builder, Target, Value } from "../ir.ts";
import { integers, reshape, transpose } from "../values.ts";
import type { Filtering, Linear } from "./linear.ts";
import { windowFields } from "./window.ts";

/** The filter is read for each line, and the rows under a line are staged. */
const MOST_WEIGHTS = 20 * 1024;
const MOST_TERMS = 1024;
const LEAST_WIDTH = 6;

export function suitsPhases({ window, filters, groups }: Filtering, { lanes }: Target): boolean {
  const { size, strides, dilations, channels, output } = window;
  const terms = sizeOf(size) * filters;
  const isPlain = groups === 1 && `${dilations}` === "1,1" && size[0] <= 16;
  // Windows that do not overlap have no sums to save.
  const overlaps = size[0] >= strides[0] && size[1] > strides[1];
  const isSmall = terms <= MOST_TERMS && terms * channels <= MOST_WEIGHTS;
  return isPlain && overlaps && isSmall && 2 * channels > lanes && output[1] >= LEAST_WIDTH;
}

export function filterByPhases(build: Builder, { operation, weights }: Linear<Filtering>): Value {
  const { window, filters } = operation;
  const { sizeH, sizeW, strideH, strideW } = windowFields(window);
  const phaseOf = (tap: number): number =>
    (Math.floor(tap / sizeW) % strideH) * strideW + ((tap % sizeW) % strideW);
  const taps = [...Array(sizeH * sizeW).keys()].sort((a, b) => phaseOf(a) - phaseOf(b) || b - a);
  const matrices = reshape(build, weights, [taps.length, window.channels, filters]);
  const places = integers(build, taps, [taps.length, 1]);
  return transpose(build, build.op("GatherNd", [matrices, places])[0], [0, 2, 1]);
}
