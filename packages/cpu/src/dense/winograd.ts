/** Which 3x3 convolutions go by Winograd's 2x2 tiles. */

import { type Filtering, fusedOp, isConstant, type Linear, type Value } from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import {
  ceilQuotient,
  decide,
  isAtMost,
  isRoughlyLess,
  roundUp,
  type SlidingWindow,
  sizeOf,
  smaller,
  times,
} from "@tfn/core/internal";
import {
  WINOGRAD,
  WINOGRAD_FILTER,
  WINOGRAD_PLANES,
  WINOGRAD_SKEW,
  WINOGRAD_STACK_FLOATS,
} from "../commands/dense.ts";
import { type Emitter, lowers, type Processor } from "../lowering.ts";
import { epilogueFields } from "./product.ts";
import { windowFields } from "./window.ts";

const TAPS = 9;
/** With fewer tiles at once, reading the filter takes longer than multiplying by it. */
const LEAST_TILES = 12;
/** Up to this many tiles for each thread, they share out the filter, so that each reads a part. */
const SHARED_TILES = 30;
const MOST_SHARED_TILES = 240;
/** A larger filter comes from memory on each run. */
const MOST_CACHED_FLOATS = 64 * 1024;
/** The filter grows by three quarters, so a small gain is not worth it. */
const MOST_RELATIVE_COST = 0.85;

// Measured costs, in cycles.
const TRANSFORM_A_VECTOR = 2.5;
const READ_A_FLOAT_FROM_MEMORY = 0.5;

const TRANSFORM_FILTER = fusedOp<Record<"channels" | "filters", number>>("WinogradFilter");

export const lowerWinogradFilter = lowers(TRANSFORM_FILTER, ({ geometry, inputs, outputs }, emit) =>
  emit.command(WINOGRAD_FILTER, { ...geometry, filter: inputs[0], packed: outputs[0] }),
);

const tilesInImage = (output: Shape): number =>
  sizeOf(output.map((length) => ceilQuotient(length, 2)));

const isPlain3x3 = ({ size, strides, dilations, pads }: SlidingWindow): boolean =>
  size.length === 2 &&
  size.every((taps, axis) => taps === 3 && strides[axis] === 1 && dilations[axis] === 1) &&
  pads.every((pad) => isAtMost(pad, 2));

/**
 * Only fixed weights repay their transform. The number of images plays no part, so that an image's
 * result is the same in any batch.
 */
export function suitsWinograd(
  { operation, weights }: Linear<Filtering>,
  { lanes }: Processor,
): boolean {
  const { window, filters, groups } = operation;
  if (!isPlain3x3(window) || groups > 1 || filters < lanes || !isConstant(weights)) return false;
  return decide({ output: window.output, channels: window.channels, filters, lanes }, isCheaper);
}

function isCheaper({
  output,
  channels,
  filters,
  lanes,
}: { output: Shape } & Record<"channels" | "filters" | "lanes", number>): boolean {
  const floats = channels * roundUp(filters, lanes);
  const reading = floats > MOST_CACHED_FLOATS ? READ_A_FLOAT_FROM_MEMORY : 0;
  const multiply = (rows: number): number => floats * Math.max(rows / (2 * lanes), reading);
  const tiles = tilesInImage(output);
  const vectors = Math.ceil(channels / lanes) + Math.ceil(filters / lanes);
  const cost = WINOGRAD_PLANES * (multiply(tiles) + tiles * vectors * TRANSFORM_A_VECTOR);
  return cost < MOST_RELATIVE_COST * TAPS * multiply(sizeOf(output));
}

export function emitWinograd(emit: Emitter, linear: Linear<Filtering>, y: Value): void {
  const { window, filters } = linear.operation;
  const { channels } = window;
  const { lanes, threads } = emit.target;
  const [filter] = emit.fused(TRANSFORM_FILTER, [linear.weights], { channels, filters }, [
    { dtype: "float32", shape: [WINOGRAD_PLANES, channels, roundUp(filters, lanes)] },
  ]);
  const rows = roundUp(channels, lanes) + roundUp(filters, lanes) + 2 * WINOGRAD_SKEW;
  const tileFloats = WINOGRAD_PLANES * rows + 2 * WINOGRAD_SKEW;
  const count = times(window.images, tilesInImage(window.output));
  const most = Math.min(SHARED_TILES * Math.max(threads, 2), MOST_SHARED_TILES);
  const isPrivate =
    LEAST_TILES * tileFloats <= WINOGRAD_STACK_FLOATS && !isRoughlyLess(count, most + 1);
  const tiles = isPrivate ? 0 : smaller(count, most);
  emit.command(WINOGRAD, {
    ...epilogueFields(linear),
    ...windowFields(window),
    x: linear.x,
    filter,
    y,
    scratch: isPrivate ? y : emit.temporary("float32", [tiles, tileFloats]),
    filters,
    tiles,
  });
}
