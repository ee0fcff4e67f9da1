/** Reads the weights that `model.quantize("int8")` and `"int4"` leave, as the floats that they stand for. */

import type { Shape, Tensor } from "@tfn/core";
import { cast, div, expandDims, gather, mul, sub } from "@tfn/core";
import {
  fromHost,
  type HostTensor,
  invalid,
  sameShape,
  sizeOf,
  unsupported,
} from "@tfn/core/internal";
import { storedWeights } from "../layers/builtin/lora.ts";
import type { Layer } from "../layers/layer.ts";
import { inAxisOrder, sliceAlong } from "../layers/math.ts";
import { reshape } from "../layers/sizes.ts";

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
function unpack({ shape, data }: HostTensor, columns: number): Tensor {
  const bytes = data as Int8Array;
  const halves = new Int8Array(2 * bytes.length).map(
    (_, at) => (bytes[at >> 1] << (at & 1 ? 24 : 28)) >> 28,
  );
  const rows = fromHost({ dtype: "int8", shape: [shape[0], 2 * shape[1]], data: halves });
  return sliceAlong(cast(rows, "float32"), 1, { stop: columns });
}

/** An EinsumDense stores its scales in the order of its output's axes. */
function alongKernel(scales: Tensor, equation: string, shape: Shape): Tensor {
  const [, weight, output] = equation.replaceAll(" ", "").split(/,|->/);
  const stored = [...output].filter((letter) => weight.includes(letter));
  const kept = [...weight].filter((letter) => output.includes(letter));
  const sizes = stored.map((letter) => shape[weight.indexOf(letter)]);
  const ordered = inAxisOrder(
    reshape(scales, sizes),
    kept.map((letter) => stored.indexOf(letter)),
  );
  return reshape(
    ordered,
    shape.map((size, axis) => (kept.includes(weight[axis]) ? size : 1)),
  );
}

/**
 * `stored` has the layer's weights, the kernel first, and then the scales and for groups their zero
 * points and numbers. Use inside `tidy`.
 */
export function dequantizeKernel(
  layer: Layer,
  stored: readonly HostTensor[],
): { kernel: Tensor; roundsInput: boolean } {
  const weights = storedWeights(layer);
  const { shape } = weights[0].variable;
  const isTable = layer.className.endsWith("Embedding");
  if (isTable && weights.length > 1)
    unsupported(`layer "${layer.name}" is quantised and untied, which tfn does not read.`);
  const [scales, zeros, groups] = stored
    .slice(weights.length)
    .map((part) => cast(fromHost(part), "float32"));
  if (!scales) invalid(`layer "${layer.name}" is quantised, but has no scales.`);
  const [kernel] = stored;
  const columns = sizeOf(shape) / kernel.shape[0];
  // A packed kernel is a matrix of half the width, which for one column is no narrower.
  const isPacked = !sameShape(kernel.shape, shape) || groups !== undefined;
  const levels = isPacked ? unpack(kernel, columns) : cast(fromHost(kernel), "float32");
  // An embedding has no input to round, unless it is reversed.
  const roundsInput =
    layer.className !== "Embedding" && !groups && (roundings.get(layer) ?? !isPacked);
  const { equation } = layer.config as { equation?: string };
  const spread = (x: Tensor): Tensor => gather(x, cast(groups, "int32"), isTable ? 1 : 0);
  let floats: Tensor;
  if (groups) floats = mul(sub(levels, spread(zeros)), spread(scales));
  else if (equation && !isPacked) floats = div(levels, alongKernel(scales, equation, shape));
  else floats = div(levels, isTable ? expandDims(scales, 1) : scales);
  return { kernel: reshape(floats, shape), roundsInput };
}
