import { FILTER_GRADIENT, isDepthwise } from "@tfn/compiler";
import { derive, isLess, sizeOf, times } from "@tfn/core/internal";
import { CONV_FILTER_GRAD, DEPTHWISE_FILTER_GRAD, GENERIC_CONV } from "../commands/dense.ts";
import { lowers } from "../lowering.ts";
import { windowFields } from "./window.ts";

/** A small filter is too little to share out, so threads take runs of pixels instead. */
const MOST_PARTIAL_FLOATS = 1 << 18;
const LEAST_PIXELS_IN_PART = 512;
const MOST_PARTS = 16;

function countParts([pixels, weights]: number[]): number {
  const most = Math.min(pixels / LEAST_PIXELS_IN_PART, MOST_PARTIAL_FLOATS / weights, MOST_PARTS);
  return 2 ** Math.floor(Math.log2(Math.max(most, 1)));
}

export const lowerFilterGradient = lowers(
  FILTER_GRADIENT,
  ({ geometry, inputs: [x, dy], outputs: [y] }, emit) => {
    const { window, filters, groups } = geometry;
    const fields = { ...windowFields(window), y, filters, groups };
    if (y.dtype !== "float32") {
      emit.command(GENERIC_CONV, { ...fields, a: x, b: dy, dtype: y.dtype, result: "filter" });
      return;
    }
    const parts = derive([times(window.images, sizeOf(window.output)), y.size], countParts);
    const partials = isLess(1, parts) ? emit.temporary(y.dtype, [parts, y.size]) : y;
    const split = { ...fields, x, dy, parts, partials };
    if (isDepthwise(geometry)) emit.command(DEPTHWISE_FILTER_GRAD, split);
    else emit.command(CONV_FILTER_GRAD, split);
  },
);
