/** Finds the levels under constant weights, through whatever views were taken of them. */

import type { DType } from "@tfn/core";
import {
  isFree,
  NARROW_TYPES,
  sameShape,
  sizeOf,
  stridesOf,
  type Viewed,
} from "@tfn/core/internal";
import { type Builder, isConstant, producerOf, type Value } from "../ir/ir.ts";
import { RESHAPES } from "../passes/layout.ts";
import { viewAgain, viewedBy } from "./moves.ts";

/** In the order in which they are applied, each with the number that changes nothing. */
export const STEPS = [
  { op: "Sub", neutral: 0 },
  { op: "Mul", neutral: 1 },
  { op: "AddV2", neutral: 0 },
] as const;

/** Element `i` belongs to channel `floor(i / stride) % count`. */
export interface Channels {
  readonly stride: number;
  readonly count: number;
}

export interface NarrowWeights extends Channels {
  readonly dtype: DType;
  readonly levels: (build: Builder) => Value;
  /** For each of STEPS, one number or one for each channel. */
  readonly numbers: readonly Float32Array[];
  readonly quantizesActivations: boolean;
}

export const channelAt = ({ stride, count }: Channels, index: number): number =>
  Math.floor(index / stride) % count;

/** The axis of `value` whose index is the channel, or -1. */
export const channelAxis = ({ shape }: Value, { stride, count }: Channels): number =>
  stridesOf(shape).findIndex((own, axis) => own === stride && shape[axis] === count);

/** Itself if it holds one number, or if every channel keeps its place. */
export const pick = (numbers: Float32Array, channels: readonly number[]): Float32Array =>
  numbers.length === 1 ||
  (numbers.length === channels.length && channels.every((channel, at) => channel === at))
    ? numbers
    : Float32Array.from(channels, (channel) => numbers[channel]);

function asArithmetic(weights: Value): NarrowWeights | undefined {
  let value = weights;
  let channels: Channels = { stride: 1, count: 1 };
  const numbers: Float32Array[] = [];
  for (const { op, neutral } of [...STEPS].reverse()) {
    const [operand, factor] = producerOf(value, op)?.inputs ?? [];
    numbers.unshift(factor ? (factor.host as Float32Array) : Float32Array.of(neutral));
    if (!factor) continue;
    if (!factor.host || !sameShape(operand.shape, weights.shape)) return undefined;
    value = operand;
    if (factor.size === 1) continue;
    const axis = factor.shape.indexOf(factor.size) - factor.shape.length;
    if (axis < -factor.shape.length) return undefined;
    const stride = sizeOf(weights.shape.slice(weights.shape.length + axis + 1));
    if (channels.count > 1 && channels.stride !== stride) return undefined;
    channels = { stride, count: factor.size };
  }
  const cast = producerOf(value, "Cast");
  if (!cast || !NARROW_TYPES.includes(cast.inputs[0].dtype)) return undefined;
  const [levels] = cast.inputs;
  const quantizesActivations = cast.attrs.Truncate === true;
  return { ...channels, dtype: levels.dtype, levels: () => levels, numbers, quantizesActivations };
}

/** The channels of a view of `source`. Undefined if the view mixes them with other axes. */
function viewChannels(view: Value, source: Value, under: NarrowWeights): NarrowWeights | undefined {
  const { op, geometry, outputs } = view.producer as NonNullable<Value["producer"]>;
  if (under.count === 1 || RESHAPES.includes(op)) return under;
  if (channelAxis(source, under) < 0) return undefined;
  const { offset, shape, strides } = (geometry as Viewed).views[outputs.indexOf(view)];
  const axis = strides.findIndex(
    (stride, axis) =>
      shape[axis] > 1 &&
      Math.abs(stride) >= under.stride &&
      Math.abs(stride) < under.stride * under.count,
  );
  const count = shape[axis] ?? 1;
  const channels = Array.from({ length: count }, (_, index) =>
    channelAt(under, offset + index * (strides[axis] ?? 0)),
  );
  const numbers = under.numbers.map((own) => pick(own, channels));
  return { ...under, numbers, count, stride: sizeOf(shape.slice(axis + 1)) };
}

export function narrowWeightsOf(value: Value): NarrowWeights | undefined {
  if (!isConstant(value) || value.dtype !== "float32" || isFree(value.size)) return undefined;
  const source = viewedBy(value);
  if (!source) return asArithmetic(value);
  const under = narrowWeightsOf(source);
  const viewed = under && viewChannels(value, source, under);
  return viewed && { ...viewed, levels: (build) => viewAgain(build, value, under.levels(build)) };
}
