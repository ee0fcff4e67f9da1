/** Chooses the kernel for a convolution, and packs its filter. */

import {
  type Filtering,
  isConstant,
  isDepthwise,
  type Linear,
  type Product,
  type Value,
} from "@tfn/compiler";
import { sameSize, sizeOf, times } from "@tfn/core/internal";
import {
  CONV,
  CONV_TRANSPOSE,
  CONV_TRANSPOSE_BY_PHASES,
  DEPTHWISE,
  GENERIC_CONV,
} from "../commands/dense.ts";
import type { Emitter } from "../lowering.ts";
import { filterByPhases, suitsPhases } from "./phases.ts";
import { emitProduct, epilogueFields, pack } from "./product.ts";
import { windowFields } from "./window.ts";
import { emitWinograd, suitsWinograd } from "./winograd.ts";

/** The matrix product that an ungrouped 1x1 convolution is. */
export function pointwiseProduct({
  kind,
  window,
  filters,
  groups,
}: Filtering): Product | undefined {
  const { images, channels, input, output, size, strides, pads } = window;
  const isPointwise = input.every(
    (length, axis) =>
      size[axis] === 1 &&
      strides[axis] === 1 &&
      sameSize(pads[axis], 0) &&
      sameSize(output[axis], length),
  );
  if (!isPointwise || groups > 1) return undefined;
  const [k, n] = kind === "forward" ? [channels, filters] : [filters, channels];
  const [strideK, strideN] = kind === "forward" ? [filters, 1] : [1, filters];
  return {
    kind: "product",
    m: { size: times(images, sizeOf(input)), a: k, b: 0, y: n },
    n: { size: n, a: 0, b: strideN, y: 1 },
    k: { size: k, a: 1, b: strideK, y: 0 },
    batch: [],
  };
}

export function packFilter(emit: Emitter, { operation, weights }: Linear<Filtering>): Value {
  const { kind, window, filters, groups } = operation;
  const groupChannels = window.channels / groups;
  const groupFilters = filters / groups;
  // A batch lists a size and a stride for each of its axes.
  const byGroup = [groups, groupFilters];
  if (kind === "forward") {
    const k = sizeOf(window.size) * groupChannels;
    const layout = { k, n: groupFilters, strideK: filters, strideN: 1, batch: byGroup };
    return pack(emit, weights, layout);
  }
  // A transposed convolution has a matrix for each row of the window.
  const rowLength = (window.size.at(-1) as number) * groupChannels;
  const byRow = [sizeOf(window.size.slice(0, -1)), rowLength * filters];
  const batch = [...byGroup, ...byRow];
  return pack(emit, weights, {
    k: groupFilters,
    n: rowLength,
    strideK: 1,
    strideN: filters,
    batch,
  });
}

export function emitConvolution(emit: Emitter, linear: Linear<Filtering>, y: Value): void {
  const { operation, x, weights } = linear;
  const { window, filters, groups } = operation;
  const transposed = operation.kind === "transposed";
  const product = pointwiseProduct(operation);
  const fields = { ...epilogueFields(linear), ...windowFields(window), x, y, filters, groups };
  if (product) {
    emitProduct(emit, { ...linear, operation: product }, y);
  } else if (y.dtype !== "float32") {
    const [a, b] = transposed ? [weights, x] : [x, weights];
    const result = transposed ? "input" : "output";
    emit.command(GENERIC_CONV, { ...fields, a, b, dtype: y.dtype, result });
  } else if (isDepthwise(operation)) {
    emit.command(DEPTHWISE, { ...fields, filter: weights, transposed });
  } else if (transposed && suitsPhases(operation, emit.target)) {
    emit.command(CONV_TRANSPOSE_BY_PHASES, { ...fields, filter: filterByPhases(emit, linear) });
  } else if (transposed) {
    emit.command(CONV_TRANSPOSE, { ...fields, filter: packFilter(emit, linear) });
  } else if (suitsWinograd(linear, emit.target)) {
    emitWinograd(emit, linear, y);
  } else {
    // A lone filter is multiplied as it is, by dot products.
    const packed = isConstant(weights) && filters > 1;
    const filter = packed ? packFilter(emit, linear) : weights;
    emit.command(CONV, { ...fields, filter, packed });
  }
}
