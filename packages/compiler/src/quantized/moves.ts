/** Ops that only move elements work as well on levels, signed or not, as on what those stand for. */

import { forOps, opTable } from "@tfn/core/internal";
import { type Builder, fusedProducerOf, type Instruction, type Value } from "../ir/ir.ts";
import { RESHAPES } from "../passes/layout.ts";
import { flip } from "./form.ts";
import { DEQUANTIZE, FLIP, type Grid } from "./ops.ts";

/** Those that take a view of one operand, and which input that is. */
export const VIEWS: ReadonlyMap<string, number> = opTable<number>(
  forOps(RESHAPES.join(" "), 0),
  forOps("Transpose Slice StridedSlice ReverseV2 Tile BroadcastTo SplitV Unpack", 0),
  forOps("Split", 1),
);

const OTHER_MOVES: ReadonlySet<string> = new Set([
  "ConcatV2",
  "Pack",
  "PadV2",
  "MirrorPad",
  "GatherV2",
  "GatherNd",
  "DepthToSpace",
  "SpaceToDepth",
  "ResizeNearestNeighbor",
]);

/** The same move of other elements. */
export function moveAgain(
  build: Builder,
  { op, attrs }: Instruction,
  inputs: readonly Value[],
): readonly Value[] {
  const { T, Tparams, ...untyped } = attrs;
  return build.op(op, inputs, untyped);
}

/** `value` again, from `source` in place of the operand that it is a view of. */
export function viewAgain(build: Builder, value: Value, source: Value): Value {
  const view = value.producer as Instruction;
  const inputs = view.inputs.map((input, port) => (port === VIEWS.get(view.op) ? source : input));
  return moveAgain(build, view, inputs)[view.outputs.indexOf(value)];
}

export const viewedBy = ({ producer }: Value): Value | undefined =>
  producer && VIEWS.has(producer.op) ? producer.inputs[VIEWS.get(producer.op) ?? 0] : undefined;

/** Moves levels before they are made signed, so that the flips on either side cancel. */
export function sinkFlip(instruction: Instruction, build: Builder): readonly Value[] | undefined {
  const { op, inputs, outputs } = instruction;
  if (outputs[0].dtype !== "int8" || !(VIEWS.has(op) || OTHER_MOVES.has(op))) return undefined;
  if (!inputs.some((input) => fusedProducerOf(input, FLIP))) return undefined;
  const operands = inputs.map((input) => (input.dtype === "int8" ? flip(build, input) : input));
  return moveAgain(build, instruction, operands).map((moved) => flip(build, moved));
}

/** Unsigned levels, which are built only if they are wanted. */
export interface OnGrid {
  readonly grid: Grid;
  readonly levels: (build: Builder) => Value;
}

/** The levels that a float32 activation was made from. */
export function levelsUnder(value: Value): OnGrid | undefined {
  const dequantized = fusedProducerOf(value, DEQUANTIZE);
  if (dequantized?.inputs[0].dtype === "uint8")
    return { grid: dequantized.geometry, levels: () => dequantized.inputs[0] };
  const viewed = viewedBy(value);
  const under = viewed && levelsUnder(viewed);
  return under && { ...under, levels: (build) => viewAgain(build, value, under.levels(build)) };
}
