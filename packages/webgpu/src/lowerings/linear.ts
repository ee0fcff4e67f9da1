/** Products, convolutions, their gradients, and attention. */

import {
  ATTEND,
  attach,
  type Detached,
  FILTER_GRADIENT as FILTER_GRADIENT_OP,
  isDepthwise,
  LINEAR,
  type Linear,
  type Value,
} from "@tfn/compiler";
import { derive, sizeOf, times } from "@tfn/core/internal";
import { windowFields } from "@tfn/cpu";
import { ATTENTION } from "../kernels/attention.ts";
import { CONVOLUTION, FILTER_GRADIENT, TRANSPOSED_CONVOLUTION } from "../kernels/convolution.ts";
import {
  DEPTHWISE,
  DEPTHWISE_FILTER_GRADIENT,
  TRANSPOSED_DEPTHWISE,
} from "../kernels/depthwise.ts";
import { INTEGER_PRODUCT, type LinearFields, PRODUCT } from "../kernels/product.ts";
import { REDUCE } from "../kernels/reductions.ts";
import { type Emitter, lowers } from "./lowering.ts";

type Levels = Pick<LinearFields, "zero" | "factor" | "factors" | "grids" | "runLength">;

export function emitLinear(emit: Emitter, linear: Linear, y: Value, levels: Levels = {}): void {
  const { operation, ...operands } = linear;
  const fields = { ...operands, ...levels, y };
  if (operation.kind === "product") {
    emit.command(y.dtype === "int32" ? INTEGER_PRODUCT : PRODUCT, { ...fields, operation });
    return;
  }
  const { kind, window, filters, groups } = operation;
  const [forward, transposed] = isDepthwise(operation)
    ? [DEPTHWISE, TRANSPOSED_DEPTHWISE]
    : [CONVOLUTION, TRANSPOSED_CONVOLUTION];
  const kernel = kind === "forward" ? forward : transposed;
  emit.command(kernel, { ...fields, ...windowFields(window), filters, groups });
}

/** The epilogue has one binding for either. */
const hasRoom = ({ roles }: Detached): boolean =>
  !(roles.includes("offsets") && roles.includes("slopes"));

/** A filter's gradient is small and its sums are long, so groups take parts of the pixels. */
const MOST_PARTIAL_FLOATS = 1 << 20;
const LEAST_PIXELS_IN_PART = 128;
const MOST_PARTS = 1024;

const countParts = ([pixels, weights]: number[]): number =>
  Math.ceil(Math.min(pixels / LEAST_PIXELS_IN_PART, MOST_PARTIAL_FLOATS / weights, MOST_PARTS));

export const fusedLinearLowerings = [
  lowers(
    LINEAR,
    ({ geometry, inputs, outputs: [y] }, emit) => emitLinear(emit, attach(geometry, inputs), y),
    hasRoom,
  ),
  lowers(FILTER_GRADIENT_OP, ({ geometry, inputs: [x, dy], outputs: [y] }, emit) => {
    const { window, filters, groups } = geometry;
    const parts = derive([times(window.images, sizeOf(window.output)), y.size], countParts);
    const partial = emit.temporary("float32", [times(parts, y.size)]);
    const kernel = isDepthwise(geometry) ? DEPTHWISE_FILTER_GRADIENT : FILTER_GRADIENT;
    emit.command(kernel, { ...windowFields(window), x, dy, y: partial, filters, groups, parts });
    const lines = { outer: 1, length: parts, inner: y.size };
    emit.command(REDUCE, { x: partial, y, fold: "add", ...lines, parts: 1, divisor: 1 });
  }),
  lowers(ATTEND, ({ geometry, inputs: [queries, keys, values, mask], outputs: [y] }, emit) =>
    emit.command(ATTENTION, { ...geometry, queries, keys, values, mask, y }),
  ),
];
