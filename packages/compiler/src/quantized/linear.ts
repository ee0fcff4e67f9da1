/** Gives a Linear its weights as they are stored, and its activations as levels where it may. */

import { quotient, sameSize, sizeOf, stridesOf } from "@tfn/core/internal";
import { inputImage } from "../fused/images.ts";
import { type Axis, detach, type Linear, linearOf } from "../fused/linear.ts";
import {
  type Builder,
  fusedProducerOf,
  hasSoleUser,
  type Instruction,
  isConstant,
  type Value,
} from "../ir/ir.ts";
import { canFuse, type Rewriter } from "../ir/target.ts";
import { isUnpadded, unreshaped, withoutPad } from "../passes/layout.ts";
import { asLevels, once } from "./form.ts";
import { levelsUnder } from "./moves.ts";
import { type Grid, NARROW_LINEAR, type NarrowGeometry, QUANTIZE, QUANTIZE_ROWS } from "./ops.ts";
import { channelAt, type NarrowWeights, narrowWeightsOf, pick } from "./weights.ts";

type Span = Pick<Axis, "size" | "b">;

/** The axes of the weights that tell the columns of all matrices apart, and the one that is summed. */
function axesOf({ operation, weights }: Linear): { columns: Span[]; summed: Span } | undefined {
  if (operation.kind === "transposed") return undefined;
  if (operation.kind === "product") {
    const { batch, n, k } = operation;
    return { columns: [...batch.filter(({ b }) => b !== 0), n], summed: k };
  }
  const { filters } = operation;
  return {
    columns: [{ size: filters, b: 1 }],
    summed: { size: weights.size / filters, b: filters },
  };
}

/** The channel of each column. Undefined if it changes along the sum. */
function columnChannels(linear: Linear, weights: NarrowWeights): number[] | undefined {
  const axes = axesOf(linear);
  if (!axes || weights.count === 1) return axes && [0];
  const { stride, count } = weights;
  const { size, b } = axes.summed;
  if (size > 1 && b % (stride * count) !== 0 && stride % (b * size) !== 0) return undefined;
  const shape = axes.columns.map((axis) => axis.size);
  const strides = stridesOf(shape);
  return Array.from({ length: sizeOf(shape) }, (_, column) => {
    const offset = axes.columns.reduce(
      (sum, axis, at) => sum + (Math.floor(column / strides[at]) % axis.size) * axis.b,
      0,
    );
    return channelAt(weights, offset);
  });
}

/** An activation on a grid may stand for weights too, as in attention. */
function weightsOf(value: Value): NarrowWeights | undefined {
  const under = levelsUnder(value);
  if (!under) return narrowWeightsOf(value);
  const numbers = [under.grid.zero, under.grid.scale, 0].map((number) => Float32Array.of(number));
  const { levels } = under;
  return { dtype: "uint8", levels, numbers, stride: 1, count: 1, quantizesActivations: false };
}

/** A scale and a zero for each column, or one for all. An offset is a zero between two levels. */
function columnNumbers(linear: Linear, weights: NarrowWeights) {
  const channels = columnChannels(linear, weights);
  if (!channels) return undefined;
  const [zeroPoints, scales, offsets] = weights.numbers.map((own) =>
    own.length === 1 && channels.length > 1
      ? new Float32Array(channels.length).fill(own[0])
      : pick(own, channels),
  );
  const zeros = zeroPoints.map((zero, at) =>
    offsets[at] ? zero - offsets[at] / scales[at] : zero,
  );
  if (!zeros.every(Number.isFinite) || !scales.every(Number.isFinite)) return undefined;
  return { scales, zeros, zero: zeros.every((zero) => zero === zeros[0]) ? zeros[0] : Number.NaN };
}

/**
 * How many neighbouring activations may share a grid: a row's, a pixel's where a window is one
 * pixel, and otherwise an image's. So no result depends on another row or example.
 */
function runLengthOf({ operation }: Linear): number | undefined {
  if (operation.kind === "product") return operation.k.a === 1 ? operation.k.size : undefined;
  const { window } = operation;
  const isPixel = sameSize(sizeOf(window.size), 1) && isUnpadded(window);
  return isPixel ? window.channels : sizeOf(inputImage(window).slice(1));
}

/** The same Linear of `x`, less any padding with the zero of its grid. */
function onLevels(linear: Linear, x: Value, { zero }: Grid): Linear {
  const { operation } = linear;
  const folded = operation.kind === "forward" && withoutPad(x, operation.window, zero);
  if (!folded) return { ...linear, x };
  return { ...linear, x: folded.x, operation: { ...operation, window: folded.window } };
}

function runsToLevels(build: Builder, activations: Value, length: number): readonly Value[] {
  const x = unreshaped(activations);
  const ranges = { dtype: "float32", shape: [quotient(x.size, length), 2] } as const;
  return once(build, QUANTIZE_ROWS, x, { length }, [asLevels(x), ranges]);
}

/** Walks backward, so that it meets the quantising of a result before the Linear. */
export function narrowLinear({ outputs }: Instruction, build: Rewriter): Value[] | undefined {
  const [y] = outputs;
  const quantized = y && fusedProducerOf(y, QUANTIZE);
  if (!y || (quantized && !hasSoleUser(quantized.inputs[0]))) return undefined;
  const wide = linearOf(quantized?.inputs[0] ?? y);
  const weights = wide && weightsOf(wide.weights);
  const numbers = weights && columnNumbers(wide, weights);
  if (!numbers) return undefined;
  const { scales, zeros, zero } = numbers;
  const format = {
    dtype: weights.dtype,
    size: wide.weights.size,
    byColumn: scales.length > 1,
    zero,
  };
  const literal = (data: Float32Array): Value =>
    build.literal({ dtype: "float32", shape: [data.length], data });

  type Way = () => [linear: Linear, ranges?: Value];
  const attempt = (x: NarrowGeometry["x"], way: Way): Value[] | undefined => {
    const geometry = { linear: detach(wide)[0], weights: format, x, y: quantized?.geometry };
    if (!canFuse(build.target, NARROW_LINEAR, geometry)) return undefined;
    const [own, ranges] = way();
    const [linear, inputs] = detach({ ...own, weights: weights.levels(build) });
    inputs.push(literal(scales));
    if (Number.isNaN(zero)) inputs.push(literal(zeros));
    if (ranges) inputs.push(ranges);
    return [build.fused(NARROW_LINEAR, inputs, { ...geometry, linear }, outputs)[0]];
  };

  const under = levelsUnder(wide.x);
  const length = weights.quantizesActivations ? runLengthOf(wide) : undefined;
  const asTheyCome: Way = () => {
    const [x, ranges] = runsToLevels(build, wide.x, length as number);
    return [{ ...wide, x }, ranges];
  };
  return (
    (under && attempt(under.grid, () => [onLevels(wide, under.levels(build), under.grid)])) ??
    (length === undefined ? undefined : attempt({ length }, asTheyCome)) ??
    (isConstant(wide.weights) ? attempt(undefined, () => [wide]) : undefined)
  );
}
