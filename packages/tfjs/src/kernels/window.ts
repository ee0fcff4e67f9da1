/** TF.js's padding, which may be a number with a rounding mode, in TensorFlow's terms. */
import * as tf from "@tensorflow/tfjs";
import type { Shape } from "@tfn/core";

export interface WindowAttrs {
  readonly strides: number | number[];
  readonly dilations?: number | number[];
  readonly pad: tf.Conv2DAttrs["pad"];
  readonly dimRoundingMode?: tf.Conv2DAttrs["dimRoundingMode"];
  readonly dataFormat?: string;
}

/** A value for each axis of a channels-last tensor, from one for all or each of its spatial axes. */
export function perAxis(given: number | number[] | undefined, rank: number): number[] {
  const value = given ?? 1;
  if (typeof value !== "number") return [1, ...value, 1];
  return rank === 4 ? [1, value, value, 1] : [1, value, value, value, 1];
}

export const namedPadding = ({ pad }: WindowAttrs): string | undefined =>
  pad === "same" ? "SAME" : pad === "valid" ? "VALID" : undefined;

/** What to add before and after each axis of a channels-last input, for TF.js's output size. */
export function paddingsOf(input: Shape, window: Shape, attrs: WindowAttrs): number[][] {
  const [strides, dilations] = [attrs.strides, attrs.dilations].map((value) =>
    perAxis(value, input.length).slice(1, -1),
  );
  const { computeConv2DInfo, computeConv3DInfo } = tf.backend_util;
  const isFirst = attrs.dataFormat === "NCHW" && Array.isArray(attrs.pad);
  const pad = isFirst ? [0, 2, 3, 1].map((axis) => (attrs.pad as number[][])[axis]) : attrs.pad;
  const args = [input, [...window, input.at(-1), 1], strides, dilations, pad];
  const { padInfo, outShape }: tf.backend_util.Conv3DInfo =
    input.length === 4
      ? Reflect.apply(computeConv2DInfo, null, [...args, attrs.dimRoundingMode])
      : Reflect.apply(computeConv3DInfo, null, [...args, false, undefined, attrs.dimRoundingMode]);
  const spatial = [padInfo.front, padInfo.top, padInfo.left]
    .slice(-window.length)
    .map((before, axis) => {
      const reach =
        (outShape[axis + 1] - 1) * strides[axis] + (window[axis] - 1) * dilations[axis] + 1;
      return [before, Math.max(reach - before - input[axis + 1], 0)];
    });
  return [[0, 0], ...spatial, [0, 0]];
}
