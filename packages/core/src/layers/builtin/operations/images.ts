/** keras.ops.image. */
import { isFloat } from "../../../dtype.ts";
import { op } from "../../../execute-op.ts";
import type { Tensor } from "../../../tensor.ts";
import * as math from "../../math.ts";
import { inPairs, minus, type Size, sizesOf, withSizes } from "../../sizes.ts";
import { type Framing, resizeFramed } from "../numeric.ts";
import { asImageBatch } from "../resize.ts";
import { saturate } from "./composite.ts";
import {
  asFloat,
  asTensor,
  type Formatted,
  formatOf,
  type Operand,
  type Operation,
  perSpatialAxis,
  type Table,
  table,
} from "./operands.ts";

/** `change` gets a batch whose channels come last. */
const onImages =
  <Options>(change: (x: Tensor, options: Options, other: Operand) => Tensor): Operation =>
  (options: Options & Formatted, input: Tensor, other: Operand) =>
    asImageBatch(formatOf(options), input, (x) => change(x, options, other));

/** What to add or take away at the top, bottom, left and right. One of each pair may follow from a target. */
function marginsOf(
  x: Tensor,
  options: Record<string, number | null>,
  kind: "Padding" | "Cropping",
): Size[] {
  const [, height, width] = sizesOf(x);
  const along = (size: Size, target: string, ...sides: string[]): Size[] => {
    const wanted = options[`target${target}`] ?? 0;
    const total = kind === "Padding" ? minus(wanted, size) : minus(size, wanted);
    const [before, after] = sides.map((side) => options[side + kind]);
    return [before ?? minus(total, after ?? 0), after ?? minus(total, before ?? 0)];
  };
  return [...along(height, "Height", "top", "bottom"), ...along(width, "Width", "left", "right")];
}

interface Patching {
  readonly size: math.Axes;
  readonly strides?: math.Axes;
  readonly dilationRate?: math.Axes;
  readonly padding: string;
}

interface Warping {
  readonly interpolation?: string;
  readonly fillMode?: string;
  readonly fillValue?: number;
}

export const IMAGE_OPERATIONS: Readonly<Table> = {
  Resize: onImages((x, { size: [height, width], ...rest }: Framing & { size: number[] }) => {
    const y = resizeFramed(x, { ...rest, height, width });
    // Integers keep their dtype, as in Keras.
    if (isFloat(x.dtype) || y.dtype === x.dtype) return math.cast(y, x.dtype);
    return saturate({ dtype: x.dtype }, op("Round", [y]));
  }),
  ExtractPatches: onImages((x, { size, strides: steps, dilationRate, padding }: Patching) => {
    const [ksizes, strides, rates] = [size, steps ?? size, dilationRate ?? 1].map((given) => [
      1,
      ...perSpatialAxis(given, x),
      1,
    ]);
    return op("ExtractImagePatches", [x], {
      ksizes,
      strides,
      rates,
      padding: padding.toUpperCase(),
    });
  }),
  RGBToGrayscale: onImages((x) => {
    if (x.shape[3] === 1) return x;
    return math.cast(
      math.reduce("Sum", math.mul(asFloat(x), [0.2989, 0.587, 0.114]), -1, true),
      x.dtype,
    );
  }),
  ...table("RGBToHSV HSVToRGB", (name) => onImages((x) => op(name, [x]))),
  PadImages: onImages((x, options: Record<string, number>) =>
    withSizes([0, 0, ...marginsOf(x, options, "Padding"), 0, 0], (amounts) =>
      op("Pad", [x, inPairs(amounts)]),
    ),
  ),
  CropImages: onImages((x, options: Record<string, number>) =>
    withSizes(marginsOf(x, options, "Cropping"), (amounts) =>
      op("BatchToSpaceND", [x, [1, 1], inPairs(amounts)]),
    ),
  ),
  AffineTransform: onImages(
    (x, { interpolation = "bilinear", fillMode = "constant", fillValue = 0 }: Warping, given) => {
      const transforms = math.expandToRank(math.cast(asTensor(given), "float32"), 2, 0);
      return withSizes(sizesOf(x).slice(1, 3), (size) =>
        op("ImageProjectiveTransformV3", [x, transforms, size, fillValue], {
          interpolation: interpolation.toUpperCase(),
          fill_mode: fillMode.toUpperCase(),
        }),
      );
    },
  ),
  ...table(
    "DepthToSpace SpaceToDepth",
    (name) => (options: Formatted & { blockSize: number }, input: Tensor) =>
      math.withChannelsLast(formatOf(options), input, (x) =>
        op(name, [x], { block_size: options.blockSize }),
      ),
  ),
};
