import { sizeOf } from "@tfn/core/internal";
import {
  WINOGRAD,
  WINOGRAD_FILTER,
  WINOGRAD_SKEW,
  WINOGRAD_STACK_FLOATS,
} from "../commands/dense.ts";
import {
  fusedOp,
  type Instruction,
  isConstant,
  producerOf,
  type Target,
  type Value,
} from "../ir.ts";
import type { Emitter } from "../lowering.ts";
import { roundUp } from "../values.ts";
import { epilogueFields } from "./emit-product.ts";
import type { Filtering, Linear } from "./linear.ts";
import { windowFields } from "./window.ts";

const MANY_LAYERS = 32;
/** With fewer tiles at once, reading the filter takes longer than multiplying by it. */
const LEAST_TILES = 12;
const SHARED_TILES = 60;

// Measured costs, in cycles.
const TRANSFORM_A_VECTOR = 4.7;
const READ_A_FLOAT_FROM_MEMORY = 0.5;

const TRANSFORM_FILTER = fusedOp(
  "WinogradFilter",
  (
    { geometry, inputs, outputs }: Instruction<Record<"channels" | "filters" | "side", number>>,
    emit,
  ) => emit.command(WINOGRAD_FILTER, { ...geometry, filter: inputs[0], packed: outputs[0] }),
);

const planesOf = (side: number): number => (side + 2) ** 2;
const tilesOf = ({ window }: Filtering, side: number): number =>
  window.images * sizeOf(window.output.map((length) => Math.ceil(length / side)));

/** Each later layer magnifies a rounding error, so the early ones of a deep network matter most. */
function hasManyLayersAfter(y: Value): boolean {
  const values = new Set([y]);
  let layers = 0;
  for (const value of values) {
    if (producerOf(value, "Linear", "Bottleneck") && ++layers > MANY_LAYERS) return true;
    for (const { outputs } of value.users) for (const output of outputs) values.add(output);
  }
  return false;
}

/**
 * The side of the best tile for `y`, if any is worth it. Only a model's fixed weights qualify,
 * because the results are rounded a little differently.
 */
export function winogradSide(
  { operation, weights }: Linear<Filtering>,
  y: Value,
  { lanes }: Target,
): number | undefined {
  const { window, filters, groups } = operation;
  if (operation.kind !== "forward" || y.dtype !== "float32") return undefined;
  const { size, strides, dilations, pads, channels } = window;
  if (`${size} ${strides} ${dilations}` !== "3,3 1,1 1,1" || pads.some((pad) => pad > 2))
    return undefined;
  if (groups > 1 || filters < lanes || !isConstant(weights)) return undefined;
  const floats = channels * roundUp(filters, lanes);
  const multiply = (rows: number): number =>
    floats * Math.max(rows / (2 * lanes), READ_A_FLOAT_FROM_MEMORY);
  const vectors = Math.ceil(channels / lanes) + Math.ceil(filters / lanes);
  const cost = (side: number): number => {
    const tiles = tilesOf(operation, side);
    return planesOf(side) * (multiply(tiles) + tiles * vectors * TRANSFORM_A_VECTOR);
  };
  const side = cost(3) < cost(4) || hasManyLayersAfter(y) ? 3 : 4;
  // The filter grows up to fourfold, so a small gain is not worth it.
  return cost(side) < 0.8 * 9 * multiply(window.images * sizeOf(window.output)) ? side : undefined;
}

export function emitWinograd(
  emit: Emitter,
  linear: Linear<Filtering>,
  y: Value,
  side: number,
): void {
  const { window, filters } = linear.operation;
  const { channels } = window;
  const { lanes } = emit.target;
  const [filter] = emit.fused(TRANSFORM_FILTER, [linear.weights], { channels, filters, side }, [
    { dtype: "float32", shape: [planesOf(side), channels, roundUp(filters, lanes)] },
  ]);
  const rows = roundUp(channels, lanes) + roundUp(filters, lanes) + 2 * WINOGRAD_SKEW;
  const tileFloats = planesOf(side) * rows + 2 * WINOGRAD_SKEW;
  const count = tilesOf(linear.operation, side);
  const isPrivate = LEAST_TILES * tileFloats <= WINOGRAD_STACK_FLOATS && count > SHARED_TILES;
  const tiles = isPrivate ? 0 : Math.min(count, SHARED_TILES);
  emit.command(WINOGRAD, {
    ...epilogueFields(linear),
    ...windowFields(window),
    x: linear.x,
    filter,
    y,
    scratch: isPrivate ? y : emit.temporary("float32", [tiles, tileFloats]),
    filters,
    side,
    tiles,
  });
}
