import {
  isChannelsFirst,
  type Shape,
  type SlidingWindow,
  sizeOf,
  TfnError,
  type WindowAttrs,
} from "@tfn/core/internal";
import type { WINDOW } from "../commands/dense.ts";
import type { Builder, Value } from "../ir.ts";
import { transpose } from "../values.ts";

type WindowFields = Record<keyof typeof WINDOW, number>;

export function windowFields(window: SlidingWindow): WindowFields {
  const { images, channels, input, output, size, pads } = window;
  // A step that is never taken may be of any size, which the kernels' 32 bits would not hold.
  const strides = window.strides.map((stride, axis) => (output[axis] > 1 ? stride : 1));
  const dilations = window.dilations.map((dilation, axis) => (size[axis] > 1 ? dilation : 1));
  const spans = input.map(
    (length, axis) =>
      length + output[axis] * strides[axis] + size[axis] * dilations[axis] + pads[axis],
  );
  if (Math.max(sizeOf(size), Math.max(...spans) * channels) >= 2 ** 31) {
    throw new TfnError(
      "RESOURCE_EXHAUSTED",
      "the window or its padding spans 2^31 values or more.",
    );
  }
  const fields: Record<string, number> = { images, channels };
  const lists = { in: input, out: output, size, stride: strides, dilation: dilations, pad: pads };
  for (const [name, list] of Object.entries(lists)) {
    [..."DHW"].forEach((axis, index) => {
      fields[name + axis] = list.at(index - 3) ?? Number(name !== "pad");
    });
  }
  return fields as WindowFields;
}

export const inputImage = ({ images, input, channels }: SlidingWindow): Shape => [
  images,
  ...input,
  channels,
];

export const outputImageOf = (window: SlidingWindow, channels: number = window.channels): Shape => [
  window.images,
  ...window.output,
  channels,
];

/** Kernels take channels-last images. These convert from and to the op's own format. */
export function toChannelsLast(build: Builder, image: Value, attrs: WindowAttrs): Value {
  const [, , ...spatial] = image.shape.keys();
  return isChannelsFirst(attrs) ? transpose(build, image, [0, ...spatial, 1]) : image;
}

export function fromChannelsLast(build: Builder, image: Value, attrs: WindowAttrs): Value {
  const axes = [...image.shape.keys()];
  const order = [0, axes.length - 1, ...axes.slice(1, -1)];
  return isChannelsFirst(attrs) ? transpose(build, image, order) : image;
}
