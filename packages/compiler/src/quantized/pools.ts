/** Pools and means of levels. */

import {
  isChannelsFirst,
  type Pooling,
  type Reduction,
  type SlidingWindow,
  sizeOf,
} from "@tfn/core/internal";
import type { Instruction, Value } from "../ir/ir.ts";
import { canFuse, type Rewriter } from "../ir/target.ts";
import { numberOf } from "../ir/values.ts";
import { isUnpadded, withoutPad } from "../passes/layout.ts";
import { asLevels, flip, unsigned } from "./form.ts";
import { levelsUnder } from "./moves.ts";
import { type Grid, type LevelPool, POOL_LEVELS } from "./ops.ts";

function buildPool(
  build: Rewriter,
  x: Value,
  y: Value,
  { window, grids }: LevelPool,
): Value | undefined {
  const padding = grids?.x.zero ?? numberOf(x.producer?.inputs[2] ?? x);
  const folded = isUnpadded(window) ? withoutPad(x, window, padding) : undefined;
  const geometry = folded ? { window: folded.window, padding, grids } : { window, grids };
  if (!canFuse(build.target, POOL_LEVELS, geometry)) return undefined;
  return build.fused(POOL_LEVELS, [folded?.x ?? x], geometry, [asLevels(y)])[0];
}

export function asMaxPool(pool: Instruction, build: Rewriter): Value | undefined {
  const { inputs, outputs, attrs, geometry } = pool;
  if (isChannelsFirst(attrs as never)) return undefined;
  const { window } = geometry as Pooling;
  const y = buildPool(build, unsigned(build, inputs[0]), outputs[0], { window });
  return y && outputs[0].dtype === "int8" ? flip(build, y) : y;
}

/** A mean over neighbouring axes, as a window that covers one line. */
function windowOfMean({ inputs: [{ shape }], geometry }: Instruction): SlidingWindow | undefined {
  const { kept } = geometry as Reduction;
  const reduced = [...shape.keys()].filter((axis) => kept[axis] === 1 && shape[axis] !== 1);
  const [first, end] = [reduced[0], reduced[reduced.length - 1] + 1];
  if (reduced.length === 0 || kept.slice(first, end).some((size) => size !== 1)) return undefined;
  const input = [1, sizeOf(shape.slice(first, end))];
  const [images, channels] = [sizeOf(shape.slice(0, first)), sizeOf(shape.slice(end))];
  const ones = [1, 1];
  const steps = { strides: ones, dilations: ones, pads: [0, 0] };
  return { images, channels, input, size: input, output: ones, ...steps };
}

export function asAverage(x: Value, grid: Grid, build: Rewriter): Value | undefined {
  const { producer } = x;
  const isPool = producer?.op === "AvgPool" && !isChannelsFirst(producer.attrs as never);
  const under = (isPool || producer?.op === "Mean") && levelsUnder(producer.inputs[0]);
  if (!under) return undefined;
  const window = isPool ? (producer.geometry as Pooling).window : windowOfMean(producer);
  const grids = { x: under.grid, y: grid };
  return window && buildPool(build, under.levels(build), x, { window, grids });
}
