/** Reads the weights that `model.quantize("int8")` and `"int4"` leave. */

import {
  broadcastTo,
  cast,
  gather,
  mul,
  reshape,
  type Shape,
  sub,
  type Tensor,
  tidy,
} from "@tfn/core";
import {
  fromHost,
  type HostTensor,
  invalid,
  NarrowTensor,
  sameShape,
  sizeOf,
  toHost,
  unsupported,
} from "@tfn/core/internal";
import { storedWeights } from "../layers/builtin/lora.ts";
import type { Layer } from "../layers/layer.ts";
import { inAxisOrder } from "../layers/math.ts";

/** Whether a layer's config asks for its inputs to be rounded, where it says. */
const roundings = new WeakMap<Layer, boolean>();

export function noteQuantization(layer: Layer, given: unknown): void {
  const { config } = (given ?? {}) as { config?: { activationQuantizer?: unknown } };
  if (config) roundings.set(layer, Boolean(config.activationQuantizer));
}

/** A layer inside another has no config of its own, so only its stored kernel tells if it is quantised. */
export const isQuantizable = ({ className }: Layer): boolean =>
  /^(Dense|EinsumDense|(Reversible)?Embedding)$/.test(className);

/** Each byte holds two neighbours in a row, the first in its low half. */
function unpack({ shape: [rows, width], data }: HostTensor, columns: number): HostTensor {
  if (2 * width < columns) invalid(`a packed kernel has ${2 * width} columns, not ${columns}.`);
  const bytes = data as Int8Array;
  const levels = new Int8Array(rows * columns);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++)
      levels[at++] = (bytes[row * width + (column >> 1)] << (column & 1 ? 24 : 28)) >> 28;
  }
  return { dtype: "int8", shape: [rows, columns], data: levels };
}

/** An EinsumDense's kernel axes that have scales, in the order in which it stores those: its output's. */
export function scaledAxes(equation: string): number[] {
  const [, weight, output] = equation.replaceAll(" ", "").split(/,|->/);
  return [...output].map((letter) => weight.indexOf(letter)).filter((axis) => axis >= 0);
}

/** `scales`, which lie along `axes` in that order, spread over every axis from the first of those to the last. */
function byChannel(
  levels: HostTensor,
  scales: Tensor,
  axes: readonly number[],
  original: Shape,
): NarrowTensor {
  const { shape } = levels;
  const sorted = axes.toSorted((a, b) => a - b);
  const [first = 0, end] = [sorted[0], (sorted.at(-1) ?? -1) + 1];
  const span = shape.slice(first, end);
  const sizes = axes.map((axis) => shape[axis]);
  const ordered = inAxisOrder(
    reshape(scales, sizes),
    sorted.map((axis) => axes.indexOf(axis)),
  );
  const gapped = span.map((size, at) => (axes.includes(first + at) ? size : 1));
  const divisors = broadcastTo(reshape(ordered, gapped), span).host<Float32Array>();
  return new NarrowTensor(
    { ...levels, shape: [...shape.slice(0, first), sizeOf(span), ...shape.slice(end)] },
    { scales: divisors.map((each) => 1 / each), innerAxes: shape.length - end },
    original,
  );
}

/**
 * `stored` has the layer's weights, the kernel first, and then the scales and for groups their zero
 * points and numbers. The kernel stays narrow, unless it has groups.
 */
export function readKernel(
  layer: Layer,
  stored: readonly HostTensor[],
): { kernel: HostTensor; roundsInput: boolean } {
  const weights = storedWeights(layer);
  const { shape } = weights[0].variable;
  const isTable = layer.className.endsWith("Embedding");
  if (isTable && weights.length > 1)
    unsupported(`layer "${layer.name}" is quantised and untied, which tfn does not read.`);
  const extras = stored.slice(weights.length);
  if (extras.length === 0) invalid(`layer "${layer.name}" is quantised, but has no scales.`);
  const hasGroups = extras.length > 2;
  // A packed kernel is a matrix of half the width, which for one column is no narrower.
  const isPacked = !sameShape(stored[0].shape, shape) || hasGroups;
  const levels = isPacked ? unpack(stored[0], sizeOf(shape) / stored[0].shape[0]) : stored[0];
  if (levels.data.length !== sizeOf(shape))
    invalid(`the quantised kernel of layer "${layer.name}" has the wrong shape.`);
  // An embedding has no input to round, unless it is reversed.
  const roundsInput =
    layer.className !== "Embedding" && !hasGroups && (roundings.get(layer) ?? !isPacked);
  const { equation } = layer.config as { equation?: string };
  const kernel = tidy((): HostTensor => {
    const [scales, zeros, groups] = extras.map((part) => cast(fromHost(part), "float32"));
    if (hasGroups) {
      const spread = (x: Tensor): Tensor => gather(x, cast(groups, "int32"), isTable ? 1 : 0);
      const steps = sub(cast(fromHost(levels), "float32"), spread(zeros));
      return toHost(reshape(mul(steps, spread(scales)), shape));
    }
    const axes = equation && !isPacked ? scaledAxes(equation) : [isTable ? 0 : 1];
    return byChannel(levels, scales, axes, shape);
  });
  return { kernel, roundsInput };
}
