/** The geometry of a window that slides over an image, shared by convolutions and pools. */

import {
  ceilQuotient,
  isLess,
  larger,
  minus,
  plus,
  quotient,
  sumOf,
  times,
} from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { formatShape, type Shape } from "../tensor/shape.ts";

/** Each list has an entry per spatial axis. `pads` is the padding before; the rest is implied. */
export interface SlidingWindow {
  readonly images: number;
  readonly channels: number;
  readonly input: Shape;
  readonly output: Shape;
  readonly size: Shape;
  readonly strides: Shape;
  readonly dilations: Shape;
  readonly pads: Shape;
}

export interface WindowAttrs {
  readonly padding: string;
  readonly strides: Shape;
  readonly dilations?: Shape;
  readonly explicit_paddings?: Shape;
  readonly data_format?: string;
}

export const isChannelsFirst = ({ data_format }: WindowAttrs): boolean =>
  data_format?.startsWith("NC") ?? false;

/** Splits a list with an entry per axis of an image. */
export function imageAxes<T>(list: readonly T[], attrs: WindowAttrs): [T, T[], T] {
  return isChannelsFirst(attrs)
    ? [list[0], list.slice(2), list[1]]
    : [list[0], list.slice(1, -1), list[list.length - 1]];
}

/** The spatial entries of strides, dilations or a pool's size. */
export function spatialSteps(name: string, list: Shape, rank: number, attrs: WindowAttrs): Shape {
  const [images, spatial, channels] = imageAxes(list, attrs);
  if (list.length !== rank || images !== 1 || channels !== 1 || !list.every((step) => step > 0)) {
    invalid(
      `${name} must be ${rank} positive numbers, with 1 for the batch and the channels, but is [${list.join(", ")}].`,
    );
  }
  return spatial;
}

function explicitPads(rank: number, attrs: WindowAttrs): Shape[] {
  const list = attrs.explicit_paddings ?? [];
  const isExplicit = attrs.padding === "EXPLICIT";
  const pairs = Array.from({ length: rank }, (_, axis) => [
    list[2 * axis] ?? 0,
    list[2 * axis + 1] ?? 0,
  ]);
  const [images, spatial, channels] = imageAxes(pairs, attrs);
  const isValid = ![...images, ...channels].some(Boolean) && list.every((pad) => pad >= 0);
  if (!isValid || list.length !== (isExplicit ? 2 * rank : 0)) {
    const wanted = isExplicit
      ? `${2 * rank} numbers of at least 0, with 0 for the batch and the channels`
      : `empty when padding is ${attrs.padding}`;
    invalid(`explicit_paddings must be ${wanted}, but is [${list.join(", ")}].`);
  }
  return spatial;
}

/** How far `count` windows reach that each cover `span`. */
export const reachOf = (count: number, span: number, stride: number): number =>
  plus(times(minus(count, 1), stride), span);

/** How many windows fit. TensorFlow rounds towards zero, so only one far too large gives -1. */
export function placesIn(length: number, span: number, stride: number): number {
  const room = plus(minus(length, span), stride);
  if (isLess(room, 0)) return isLess(-stride, room) ? 0 : -1;
  return quotient(room, stride);
}

/**
 * Unknown sizes of the image stay unknown. Where SAME strides leave pixels over, TensorFlow's
 * forward 3-D ops skip half of them first, and all other ops start at the edge.
 */
export function slide(
  image: Shape,
  size: Shape,
  attrs: WindowAttrs,
  isForward = false,
): SlidingWindow {
  if (attrs.data_format === "NCHW_VECT_C") invalid("the format NCHW_VECT_C is for GPUs only.");
  const rank = image.length;
  const [images, input, channels] = imageAxes(image, attrs);
  const strides = spatialSteps("strides", attrs.strides, rank, attrs);
  const dilations = spatialSteps("dilations", attrs.dilations ?? image.map(() => 1), rank, attrs);
  const explicit = explicitPads(rank, attrs);
  const pads = explicit.map(([before]) => before);
  const output = input.map((length, axis) => {
    if (length === -1 || size[axis] === -1) return -1;
    const [stride, span] = [strides[axis], reachOf(size[axis], 1, dilations[axis])];
    if (attrs.padding === "SAME") {
      const count = ceilQuotient(length, stride);
      const excess = minus(reachOf(count, span, stride), length);
      if (isForward && rank === 5 && isLess(excess, -1)) pads[axis] = ceilQuotient(excess, 2);
      else if (span !== 1) pads[axis] = quotient(larger(excess, 0), 2);
      return count;
    }
    const count = placesIn(plus(length, sumOf(explicit[axis])), span, stride);
    if (count === -1) {
      invalid(
        `a window of ${formatShape(size)}, dilated by ${formatShape(dilations)}, does not fit in an image of ${formatShape(input)}. Pad the image, or use SAME padding.`,
      );
    }
    return count;
  });
  return { images, channels, input, output, size, strides, dilations, pads };
}

export const outputImage = (window: SlidingWindow, channels: number, attrs: WindowAttrs): Shape =>
  isChannelsFirst(attrs)
    ? [window.images, channels, ...window.output]
    : [window.images, ...window.output, channels];
