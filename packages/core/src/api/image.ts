/**
 * `tfn.image`. Images are [height, width, channels], or have a batch axis first.
 *
 * @module
 */

import type { TensorLike } from "../dispatch/create.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { sameSize } from "../sizes/arithmetic.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { checkOptions } from "../support/options.ts";
import { isFloat } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";

/** A height and a width. */
export type Size = readonly [number, number] | readonly number[];

/** How `resize` interpolates. */
export interface ResizeOptions {
  /** "bilinear" by default. */
  readonly method?:
    | "bilinear"
    | "nearest"
    | "bicubic"
    | "area"
    | "lanczos3"
    | "lanczos5"
    | "gaussian"
    | "mitchellcubic";
  /** Widens the filter when shrinking. It has no effect on "nearest" and "area". */
  readonly antialias?: boolean;
}

/** Gives `body` a batch, and takes the batch axis off again if it was added. */
const batched = (name: string, images: TensorLike, body: (batch: Tensor) => Tensor): Tensor =>
  compose(name, [images], (x) =>
    checkRank("images", x, 3, 4).length === 4
      ? body(x)
      : op("Squeeze", [body(op("ExpandDims", [x, 0]))], { squeeze_dims: [0] }),
  );

const asFloats = (x: Tensor): Tensor =>
  isFloat(x.dtype) ? x : op("Cast", [x], { DstT: "float32" });

/**
 * Resizes as Python's `tf.image.resize` does. The result is float32, except with "nearest".
 *
 * @example
 * tfn.image.resize(tfn.ones([8, 8, 3]), [4, 4], { method: "lanczos3", antialias: true });
 */
export function resize(images: TensorLike, size: Size, options: ResizeOptions = {}): Tensor {
  checkOptions("resize", options, { method: true, antialias: true });
  const { method = "bilinear", antialias = false } = options;
  return batched("resize", images, (x) => {
    const attrs = { half_pixel_centers: true };
    if (method === "area") return op("ResizeArea", [x, size]);
    if (method === "nearest") return op("ResizeNearestNeighbor", [x, size], attrs);
    if (method === "bilinear" && !antialias) return op("ResizeBilinear", [x, size], attrs);
    if (method === "bicubic" && !antialias) return op("ResizeBicubic", [x, size], attrs);
    const kernel_type =
      method === "bilinear" ? "triangle" : method === "bicubic" ? "keyscubic" : method;
    const scale = op("RealDiv", [size, x.shape.slice(1, 3)], { T: "float32" });
    return op("ScaleAndTranslate", [x, size, scale, [0, 0]], { kernel_type, antialias });
  });
}

/**
 * Resizes by bilinear interpolation, to float32. Python's default is `halfPixelCenters`.
 *
 * @example
 * tfn.image.resizeBilinear(tfn.ones([2, 2, 3]), [4, 4]);
 */
export function resizeBilinear(
  images: TensorLike,
  size: Size,
  alignCorners: boolean = false,
  halfPixelCenters: boolean = false,
): Tensor {
  const attrs = { align_corners: alignCorners, half_pixel_centers: halfPixelCenters };
  return batched("resizeBilinear", images, (x) => op("ResizeBilinear", [x, size], attrs));
}

/**
 * Resizes by copying the nearest pixel, and keeps the dtype.
 *
 * @example
 * tfn.image.resizeNearestNeighbor(tfn.ones([2, 2, 3]), [4, 4]);
 */
export function resizeNearestNeighbor(
  images: TensorLike,
  size: Size,
  alignCorners: boolean = false,
  halfPixelCenters: boolean = false,
): Tensor {
  const attrs = { align_corners: alignCorners, half_pixel_centers: halfPixelCenters };
  return batched("resizeNearestNeighbor", images, (x) =>
    op("ResizeNearestNeighbor", [x, size], attrs),
  );
}

/**
 * Cuts boxes out of a batch and resizes each. A box is [y1, x1, y2, x2], with the image spanning
 * 0 to 1, and `boxIndices` says which image it is in.
 *
 * @example
 * tfn.image.cropAndResize(tfn.ones([1, 8, 8, 3]), [[0, 0, 0.5, 0.5]], [0], [2, 2]);
 */
export function cropAndResize(
  images: TensorLike,
  boxes: TensorLike,
  boxIndices: TensorLike,
  cropSize: Size,
  method: "bilinear" | "nearest" = "bilinear",
  extrapolationValue: number = 0,
): Tensor {
  const attrs = { method, extrapolation_value: extrapolationValue };
  return op("CropAndResize", [images, boxes, boxIndices, cropSize], attrs);
}

/**
 * Warps images. For a row [a0, a1, a2, b0, b1, b2, c0, c1], the output at (x, y) is the input at
 * ((a0 x + a1 y + a2) / k, (b0 x + b1 y + b2) / k), where k = c0 x + c1 y + 1.
 *
 * @example
 * tfn.image.transform(tfn.ones([1, 4, 4, 1]), [[1, 0, 2, 0, 1, 0, 0, 0]]); // two pixels left
 */
export function transform(
  images: TensorLike,
  transforms: TensorLike,
  interpolation: "nearest" | "bilinear" = "nearest",
  fillMode: "constant" | "reflect" | "wrap" | "nearest" = "constant",
  fillValue: number = 0,
  outputShape?: Size,
): Tensor {
  checkType("interpolation", interpolation, "string");
  checkType("fillMode", fillMode, "string");
  const attrs = { interpolation: interpolation.toUpperCase(), fill_mode: fillMode.toUpperCase() };
  return batched("transform", images, (x) => {
    const size = outputShape ?? x.shape.slice(1, 3);
    return op("ImageProjectiveTransformV3", [x, transforms, size, fillValue], attrs);
  });
}

/**
 * Rotates anticlockwise about `center`, which is [x, y] as fractions of the size. `fillValue` is
 * one number, or one for each channel.
 *
 * @example
 * tfn.image.rotateWithOffset(tfn.ones([1, 4, 4, 3]), Math.PI / 4, [255, 0, 0]);
 */
export function rotateWithOffset(
  images: TensorLike,
  radians: number,
  fillValue: number | readonly number[] = 0,
  center: number | readonly [number, number] = 0.5,
): Tensor {
  return batched("rotateWithOffset", images, (batch) => {
    checkType("radians", radians, "number");
    const [across, down] = typeof center === "number" ? [center, center] : center;
    const [x, y] = [across * batch.shape[2], down * batch.shape[1]];
    const [sin, cos] = [Math.sin(radians), Math.cos(radians)];
    const turn = [[cos, -sin, x - x * cos + y * sin, sin, cos, y - x * sin - y * cos, 0, 0]];
    if (typeof fillValue === "number")
      return transform(batch, turn, "nearest", "constant", fillValue);
    const covered = transform(op("Fill", [[1, ...batch.shape.slice(1, 3), 1], 1]), turn);
    return op("SelectV2", [op("Greater", [covered, 0]), transform(batch, turn), fillValue]);
  });
}

/**
 * Mirrors left to right.
 *
 * @example
 * tfn.image.flipLeftRight([[[1], [2]]]);
 */
export function flipLeftRight(images: TensorLike): Tensor {
  return op("ReverseV2", [images, [-2]]);
}

/**
 * Mirrors top to bottom.
 *
 * @example
 * tfn.image.flipUpDown([[[1]], [[2]]]);
 */
export function flipUpDown(images: TensorLike): Tensor {
  return op("ReverseV2", [images, [-3]]);
}

function checkChannels(x: Tensor, channels: number): void {
  if (!sameSize(x.shape.at(-1) ?? 0, channels))
    invalid(`the last axis must be ${channels}, but the shape is [${x.shape}].`);
}

/**
 * Repeats one channel three times.
 *
 * @example
 * tfn.image.grayscaleToRGB([[[0.5]]]);
 */
export function grayscaleToRGB(images: TensorLike): Tensor {
  return compose("grayscaleToRGB", [images], (x) => {
    checkChannels(x, 1);
    return op("BroadcastTo", [x, x.shape.with(-1, 3)]);
  });
}

/**
 * The brightness of RGB pixels, as one channel of the same dtype.
 *
 * @example
 * tfn.image.rgbToGrayscale([[[1, 0.5, 0]]]);
 */
export function rgbToGrayscale(images: TensorLike): Tensor {
  return compose("rgbToGrayscale", [images], (x) => {
    checkChannels(x, 3);
    const weighted = op("Mul", [asFloats(x), [0.2989, 0.587, 0.114]]);
    const grey = op("Sum", [weighted, -1], { keep_dims: true });
    return isFloat(x.dtype) ? grey : op("Cast", [op("Round", [grey])], { DstT: x.dtype });
  });
}

/**
 * Converts floats in [0, 1] to hue, saturation and value, each in [0, 1].
 *
 * @example
 * tfn.image.rgbToHsv([1, 0.5, 0]);
 */
export function rgbToHsv(images: TensorLike): Tensor {
  return op("RGBToHSV", [images]);
}

/**
 * Undoes `rgbToHsv`.
 *
 * @example
 * tfn.image.hsvToRgb([0.5, 1, 1]);
 */
export function hsvToRgb(images: TensorLike): Tensor {
  return op("HSVToRGB", [images]);
}

/**
 * Scales each channel's distance from its mean over the image.
 *
 * @example
 * tfn.image.adjustContrast([[[0.2], [0.4]]], 2);
 */
export function adjustContrast(images: TensorLike, factor: TensorLike): Tensor {
  return op("AdjustContrastv2", [images, factor]);
}

/**
 * Turns the hue of RGB floats by `delta`, a fraction of the colour wheel.
 *
 * @example
 * tfn.image.adjustHue([[[1, 0, 0]]], 1 / 3);
 */
export function adjustHue(images: TensorLike, delta: TensorLike): Tensor {
  return op("AdjustHue", [images, delta]);
}

/**
 * Multiplies the saturation of RGB floats.
 *
 * @example
 * tfn.image.adjustSaturation([[[1, 0.5, 0.5]]], 0.5);
 */
export function adjustSaturation(images: TensorLike, factor: TensorLike): Tensor {
  return op("AdjustSaturation", [images, factor]);
}

/**
 * The indices of the best boxes, leaving out any that overlaps a better one by more than
 * `iouThreshold`. A box is [y1, x1, y2, x2].
 *
 * @example
 * tfn.image.nonMaxSuppression([[0, 0, 1, 1], [0, 0, 1, 0.9]], [0.6, 0.8], 10); // [1]
 */
export function nonMaxSuppression(
  boxes: TensorLike,
  scores: TensorLike,
  maxOutputSize: number,
  iouThreshold: number = 0.5,
  scoreThreshold: number = -Infinity,
): Tensor {
  return op("NonMaxSuppressionV3", [boxes, scores, maxOutputSize, iouThreshold, scoreThreshold]);
}

/**
 * Like `nonMaxSuppression`, with scores. If `softNmsSigma` is positive, an overlap lowers a box's
 * score in place of removing it.
 *
 * @example
 * tfn.image.nonMaxSuppressionWithScore([[0, 0, 1, 1], [0, 0, 1, 0.9]], [0.6, 0.8], 10, 0.5, 0, 0.5);
 */
export function nonMaxSuppressionWithScore(
  boxes: TensorLike,
  scores: TensorLike,
  maxOutputSize: number,
  iouThreshold: number = 0.5,
  scoreThreshold: number = -Infinity,
  softNmsSigma: number = 0,
): { selectedIndices: Tensor; selectedScores: Tensor } {
  const inputs = [boxes, scores, maxOutputSize, iouThreshold, scoreThreshold, softNmsSigma];
  const [selectedIndices, selectedScores, count] = executeOp("NonMaxSuppressionV5", inputs);
  count.dispose();
  return { selectedIndices, selectedScores };
}

/**
 * Like `nonMaxSuppression`, with a count. Padding gives a fixed shape, which suits `jit`.
 *
 * @example
 * tfn.image.nonMaxSuppressionPadded([[0, 0, 1, 1]], [0.6], 4, 0.5, 0, true);
 */
export function nonMaxSuppressionPadded(
  boxes: TensorLike,
  scores: TensorLike,
  maxOutputSize: number,
  iouThreshold: number = 0.5,
  scoreThreshold: number = -Infinity,
  padToMaxOutputSize: boolean = false,
): { selectedIndices: Tensor; validOutputs: Tensor } {
  const inputs = [boxes, scores, maxOutputSize, iouThreshold, scoreThreshold];
  const attrs = { pad_to_max_output_size: padToMaxOutputSize };
  const [selectedIndices, validOutputs] = executeOp("NonMaxSuppressionV4", inputs, attrs);
  return { selectedIndices, validOutputs };
}
