/** Lowers the fused ops on levels, other than products. */

import type { FusedLowering } from "@tfn/compiler";
import * as fused from "@tfn/compiler/quantized";
import { broadcastStrides, isAtMost, quotient, sameSize, sizeOf, times } from "@tfn/core/internal";
import * as commands from "../commands/quantized.ts";
import { windowFields } from "../dense/window.ts";
import { type Lower, lowers } from "../lowering.ts";

/** The kernels round by adding this, and then going down to a whole number. */
export const HALF = 0.5;

/** With fewer channels, most of a vector is idle, and float32 reductions are quicker. */
const LEAST_AVERAGED_CHANNELS = 8;
/** The sum of so many levels is exact in int32. */
const MOST_POOLED = 2 ** 23;

export function levelBounds({ scale, zero }: fused.Grid, low: number, high: number) {
  const levelOf = (bound: number): number =>
    Math.min(Math.max(Math.round(bound / scale) + zero, 0), fused.HIGHEST_LEVEL);
  return { low: levelOf(low), high: levelOf(high) };
}

const lowerLookUp: Lower<object> = ({ inputs: [x, table], outputs: [y] }, emit) =>
  emit.command(commands.LOOK_UP, { x, y, table, count: y.size });

const lowerCombination: Lower<fused.Combination> = ({ inputs, outputs: [y], geometry }, emit) => {
  const { op, a, b, y: grid, low, high } = geometry;
  const strides = broadcastStrides(inputs[1].shape, y.shape);
  const axes = y.shape.flatMap((size, axis) => (size === 1 ? [] : { size, stride: strides[axis] }));
  const bStep = axes.at(-1)?.stride === 0 ? 0 : 1;
  let length = 1;
  while (axes.length > 0 && sameSize(axes[axes.length - 1].stride, times(length, bStep)))
    length = times(length, axes.pop()?.size ?? 1);
  const [ofA, ofB] = [a.scale / grid.scale, b.scale / grid.scale];
  const zeros = op === "add" ? ofA * a.zero + ofB * b.zero : 0;
  emit.command(commands.COMBINE_LEVELS, {
    ...levelBounds(grid, low, high),
    a: inputs[0],
    b: inputs[1],
    y,
    length,
    bStep,
    aZero: a.zero,
    bZero: b.zero,
    multiplies: op === "multiply",
    ofA,
    ofB: op === "add" ? ofB : b.scale,
    constant: grid.zero + HALF - zeros,
    rows: axes.flatMap(({ size, stride }) => [size, stride]),
  });
};

const lowerPool: Lower<fused.LevelPool> = ({ inputs: [x], outputs: [y], geometry }, emit) => {
  const { window, padding, grids } = geometry;
  emit.command(commands.POOL_LEVELS, {
    ...windowFields(window),
    x,
    y,
    average: grids !== undefined,
    padsWithZero: padding !== undefined,
    zero: grids?.x.zero ?? padding ?? 0,
    scale: grids ? grids.x.scale / grids.y.scale : 1,
    yZero: grids?.y.zero ?? 0,
  });
};

const canPool = ({ window, grids }: fused.LevelPool): boolean =>
  window.size.length === 2 &&
  isAtMost(sizeOf(window.size), MOST_POOLED) &&
  (!grids || isAtMost(LEAST_AVERAGED_CHANNELS, window.channels));

export const levelLowerings: readonly [string, FusedLowering][] = [
  lowers(fused.QUANTIZE, ({ inputs: [x], outputs: [y], geometry }, emit) =>
    emit.command(commands.QUANTIZE, { ...geometry, x, y, count: y.size }),
  ),
  lowers(fused.DEQUANTIZE, ({ inputs: [x], outputs: [y], geometry }, emit) =>
    emit.command(commands.DEQUANTIZE, { ...geometry, x, y, count: y.size, dtype: x.dtype }),
  ),
  lowers(fused.QUANTIZE_ROWS, ({ inputs: [x], outputs: [y, ranges], geometry: { length } }, emit) =>
    emit.command(commands.QUANTIZE_ROWS, { x, y, ranges, length, count: quotient(y.size, length) }),
  ),
  lowers(fused.FLIP, lowerLookUp),
  lowers(fused.LOOK_UP, lowerLookUp),
  lowers(fused.COMBINE, lowerCombination),
  lowers(fused.POOL_LEVELS, lowerPool, canPool),
];
