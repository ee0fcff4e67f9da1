import type { Shape } from "@tfn/core";
import { isChannelsFirst, type SlidingWindow, type WindowAttrs } from "@tfn/core/internal";
import type { Builder, Value } from "../ir/ir.ts";
import { transpose } from "../ir/values.ts";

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

/** Fused ops take channels-last images. These convert from and to the op's own format. */
export function toChannelsLast(build: Builder, image: Value, attrs: WindowAttrs): Value {
  const [, , ...spatial] = image.shape.keys();
  return isChannelsFirst(attrs) ? transpose(build, image, [0, ...spatial, 1]) : image;
}

export function fromChannelsLast(build: Builder, image: Value, attrs: WindowAttrs): Value {
  const axes = [...image.shape.keys()];
  const order = [0, axes.length - 1, ...axes.slice(1, -1)];
  return isChannelsFirst(attrs) ? transpose(build, image, order) : image;
}
