/** A transposed convolution with a small filter, as a plain one for each phase of its strides. */

import {
  type Filtering,
  integers,
  type Linear,
  reshape,
  transpose,
  type Value,
} from "@tfn/compiler";
import { isAtMost, sizeOf } from "@tfn/core/internal";
import type { Emitter, Processor } from "../lowering.ts";
import { windowFields } from "./window.ts";

/** The filter is read for each line, and the rows under a line are staged. */
const MOST_WEIGHTS = 20 * 1024;
const MOST_TERMS = 1024;
const MOST_ROWS = 16;
const LEAST_WIDTH = 6;

export function suitsPhases({ window, filters, groups }: Filtering, { lanes }: Processor): boolean {
  const { size, strides, dilations, channels, output } = window;
  const terms = sizeOf(size) * filters;
  const isUndilated = dilations.every((dilation) => dilation === 1);
  const isPlain = groups === 1 && size.length === 2 && isUndilated && size[0] <= MOST_ROWS;
  // Windows that do not overlap have no sums to save.
  const overlaps = size[0] >= strides[0] && size[1] > strides[1];
  const isSmall = terms <= MOST_TERMS && terms * channels <= MOST_WEIGHTS;
  const fillsHalfAVector = channels > lanes / 2;
  return isPlain && overlaps && isSmall && fillsHalfAVector && isAtMost(LEAST_WIDTH, output[1]);
}

/** A [filters, channels] matrix for each tap: phase by phase, and from last to first within each. */
export function filterByPhases(emit: Emitter, { operation, weights }: Linear<Filtering>): Value {
  const { window, filters } = operation;
  const { sizeH, sizeW, strideH, strideW } = windowFields(window);
  const phaseOf = (tap: number): number => {
    const row = Math.floor(tap / sizeW);
    const column = tap % sizeW;
    return (row % strideH) * strideW + (column % strideW);
  };
  const taps = Array.from({ length: sizeH * sizeW }, (_, tap) => tap);
  taps.sort((a, b) => phaseOf(a) - phaseOf(b) || b - a);
  const matrices = reshape(emit, weights, [taps.length, window.channels, filters]);
  const places = integers(emit, taps, [taps.length, 1]);
  const [ordered] = emit.op("GatherNd", [matrices, places]);
  return transpose(emit, ordered, [0, 2, 1]);
}
