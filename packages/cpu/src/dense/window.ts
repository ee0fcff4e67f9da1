import { TfnError } from "@tfn/core";
import { isAtMost, isLess, type SlidingWindow, sizeOf, sumOf, times } from "@tfn/core/internal";
import type { WINDOW } from "../commands/dense.ts";

type WindowFields = Record<keyof typeof WINDOW, number>;

export function windowFields(window: SlidingWindow): WindowFields {
  const { images, channels, input, output, size, pads } = window;
  // A step that is never taken may be of any size, which the kernels' 32 bits would not hold.
  const strides = window.strides.map((stride, axis) => (isLess(1, output[axis]) ? stride : 1));
  const dilations = window.dilations.map((dilation, axis) =>
    isLess(1, size[axis]) ? dilation : 1,
  );
  const spans = input.map((length, axis) =>
    sumOf([
      length,
      times(output[axis], strides[axis]),
      times(size[axis], dilations[axis]),
      pads[axis],
    ]),
  );
  if (
    [sizeOf(size), ...spans.map((span) => times(span, channels))].some((count) =>
      isAtMost(2 ** 31, count),
    )
  ) {
    throw new TfnError(
      "RESOURCE_EXHAUSTED",
      "the window or its padding spans 2^31 values or more.",
    );
  }
  // A window with fewer than three axes lacks the first ones.
  const inThreeAxes = (list: readonly number[], missing: number): number[] =>
    [-3, -2, -1].map((axis) => list.at(axis) ?? missing);
  const [inD, inH, inW] = inThreeAxes(input, 1);
  const [outD, outH, outW] = inThreeAxes(output, 1);
  const [sizeD, sizeH, sizeW] = inThreeAxes(size, 1);
  const [strideD, strideH, strideW] = inThreeAxes(strides, 1);
  const [dilationD, dilationH, dilationW] = inThreeAxes(dilations, 1);
  const [padD, padH, padW] = inThreeAxes(pads, 0);
  return {
    images,
    channels,
    inD,
    inH,
    inW,
    outD,
    outH,
    outW,
    sizeD,
    sizeH,
    sizeW,
    strideD,
    strideH,
    strideW,
    dilationD,
    dilationH,
    dilationW,
    padD,
    padH,
    padW,
  };
}
