import { sizeOf } from "@tfn/core/internal";
import {
  WINOGRAD,
  WINOGRAD_FILTER,
  WINOGRAD_SKEW,
  WINOGRAD_STACK_FLOATS,
} from "../commands/dense.ts";
import { fusedOp, type Instruction, isConstant, type Target, type Value } from "../ir.ts";
import type { Emitter } from "../lowering.ts";
import { epilogueFields } from "./emit-product.ts";
import type { Filtering, Linear } from "./linear.ts";
import { roundUp } from "./values.ts";
import { windowFields } from "./window.ts";

const PLANES = 36;
/** With fewer tiles at once, reading the filter takes longer than multiplying by it. */
const LEAST_TILES = 12;
const SHARED_TILES = 60;

// Measured costs, in cycles.
const TRANSFORM_A_VECTOR = 170;
const READ_A_FLOAT_FROM_MEMORY = 0.5;

const TRANSFORM_FILTER = fusedOp(
  "WinogradFilter",
  ({ geometry, inputs, outputs }: Instruction<{ channels: number; filters: number }>, emit) =>
    emit.command(WINOGRAD_FILTER, { ...geometry, filter: inputs[0], packed: outputs[0] }),
);

const tilesOf = ({ window }: Filtering): number =>
  window.images * sizeOf(window.output.map((length) => Math.ceil(length / 4)));

/** Only a model's fixed weights qualify, because the results are rounded a little differently. */
export function suitsWinograd(
  { operation, weights }: Linear<Filtering>,
  { lanes }: Target,
): boolean {
  const { window, filters, groups } = operation;
  const { size, strides, dilations, pads, channels } = window;
  if (`${size} ${strides} ${dilations}` !== "3,3 1,1 1,1" || pads.some((pad) => pad > 2))
    return false;
  if (groups > 1 || filters < lanes || !isConstant(weights)) return false;
  const floats = channels * roundUp(filters, lanes);
  const multiply = (rows: number): number =>
    floats * Math.max(rows / (2 * lanes), READ_A_FLOAT_FROM_MEMORY);
  const tiles = tilesOf(operation);
  const vectors = Math.ceil(channels / lanes) + Math.ceil(filters / lanes);
  const cost = PLANES * multiply(tiles) + tiles * vectors * TRANSFORM_A_VECTOR;
  // The filter grows fourfold, so a small gain is not worth it.
  return cost < 0.8 * 9 * multiply(window.images * sizeOf(window.output));
}

export function emitWinograd(emit: Emitter, linear: Linear<Filtering>, y: Value): void {
  const { window, filters } = linear.operation;
  const { channels } = window;
  const { lanes } = emit.target;
  const [filter] = emit.fused(TRANSFORM_FILTER, [linear.weights], { channels, filters }, [
    { dtype: "float32", shape: [PLANES, channels, roundUp(filters, lanes)] },
  ]);
  const rows = roundUp(channels, lanes) + roundUp(filters, lanes) + 2 * WINOGRAD_SKEW;
  const tileFloats = PLANES * rows + 2 * WINOGRAD_SKEW;
  const count = tilesOf(linear.operation);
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
    tiles,
  });
}
