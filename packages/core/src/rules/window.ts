/** The geometry of a window that slides over an image, shared by convolutions and pools. */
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
    if (length < 0 || size[axis] < 0) return -1;
    const [stride, span] = [strides[axis], (size[axis] - 1) * dilations[axis] + 1];
    if (attrs.padding === "SAME") {
      const count = Math.ceil(length / stride);
      const excess = (count - 1) * stride + span - length;
      if (excess > 0 || (isForward && rank === 5 && excess < -1))
        pads[axis] = Math.trunc(excess / 2);
      return count;
    }
    // TensorFlow rounds towards zero, so a window that is slightly too large gives no output.
    const count = Math.trunc((length + pads[axis] + explicit[axis][1] - span + stride) / stride);
    if (count < 0) {
      invalid(
        `a window of ${formatShape(size)}, dilated by ${formatShape(dilations)}, does not fit in an image of ${formatShape(input)}. Pad the image, or use SAME padding.`,
      );
    }
    return Math.abs(count);
  });
  return { images, channels, input, output, size, strides, dilations, pads };
}

export const outputImage = (window: SlidingWindow, channels: number, attrs: WindowAttrs): Shape =>
  isChannelsFirst(attrs)
    ? [window.images, channels, ...window.output]
    : [window.images, ...window.output, channels];
