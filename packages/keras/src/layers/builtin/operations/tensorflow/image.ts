/** tf.image. */

import {
  add,
  cast,
  concat,
  type DType,
  div,
  executeOp,
  maximum,
  minimum,
  mul,
  scalar,
  sub,
  type Tensor,
} from "@tfn/core";
import {
  DTYPES,
  invalid,
  isInteger,
  larger,
  minus,
  op,
  quotient,
  reduce,
  sameShape,
  sizeOf,
  smaller,
  times,
} from "@tfn/core/internal";
import * as math from "../../../math.ts";
import { asImageBatch, type Interpolation, interpolation, resize } from "../../resize.ts";
import { saturate } from "../cast.ts";
import { difference, rotate } from "../composite.ts";
import { partlyShaped, type Sizes, sizeIn, sizesIn } from "../computed-sizes.ts";
import { grayscale, signalToNoise, similarityMap, sobelEdges } from "../images.ts";
import { tensordot, variance } from "../numpy.ts";
import { alike, byOp, type Convertible, type Functions, numberOf, tensorOf } from "./arguments.ts";

type Given = number | Tensor;
type Resizer = (x: Tensor, height: number, width: number) => Tensor;

const IMAGE_AXES = [-3, -2, -1];

const onBatch = (image: Tensor, body: (x: Tensor) => Tensor): Tensor =>
  asImageBatch("channels_last", image, body);

const greatestOf = (dtype: DType): number =>
  2 ** (8 * DTYPES[dtype].bytes - (dtype.startsWith("u") ? 0 : 1)) - 1;

/** Floats run from 0 to 1, and integers from 0 to their greatest. */
function convert(x: Tensor, dtype: DType, saturates: boolean): Tensor {
  const finish = (y: Tensor): Tensor => (saturates ? saturate({ dtype }, y) : cast(y, dtype));
  if (x.dtype === dtype || !(isInteger(x.dtype) || isInteger(dtype))) return cast(x, dtype);
  if (!isInteger(dtype)) return mul(cast(x, dtype), 1 / greatestOf(x.dtype));
  if (!isInteger(x.dtype)) return finish(mul(x, greatestOf(dtype) + 0.5));
  const ratio = (greatestOf(x.dtype) + 1) / (greatestOf(dtype) + 1);
  return ratio > 1 ? finish(op("FloorDiv", [x, ratio])) : mul(finish(x), 1 / ratio);
}

const inFloats = (image: Tensor, body: (x: Tensor) => Tensor, saturates = true): Tensor =>
  convert(body(convert(image, "float32", false)), image.dtype, saturates);

/** Works a size out of others in float32, as TensorFlow does, whose rounding decides some sizes. */
function derived(sizes: readonly number[], compute: (...floats: Tensor[]) => Tensor): number {
  return sizeIn(cast(compute(...sizes.map((size) => scalar(size))), "int32"));
}

function resizeImages(images: Tensor, size: Sizes, keepsAspect: boolean, resizer: Resizer): Tensor {
  return onBatch(images, (x) => {
    const [wanted, present] = [sizesIn(size), x.shape.slice(1, 3)];
    const fitted = (side: number): number =>
      derived([side, ...wanted, ...present], (length, height, width, rows, columns) =>
        op("Round", [mul(minimum(div(height, rows), div(width, columns)), length)]),
      );
    const [height, width] = keepsAspect ? present.map(fitted) : wanted;
    return resizer(x, height, width);
  });
}

const resizerOf = (method: string, antialias: boolean): Resizer => {
  const known: Interpolation = interpolation("bilinear").parse(method, "method");
  // Only picking the nearest pixel keeps the dtype.
  return (x, height, width) =>
    cast(resize(x, height, width, known, antialias), known === "nearest" ? x.dtype : "float32");
};

const OLD_METHODS = ["ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeArea"];

/** TensorFlow 1 numbered its methods, sampled from the corner, and skipped a resize to the same size. */
function oldResizerOf(method: number | string, align_corners: boolean): Resizer {
  const index = ["bilinear", "nearest", "bicubic", "area"].indexOf(String(method));
  const name =
    OLD_METHODS[index] ?? OLD_METHODS[Number(method)] ?? invalid(`there is no method ${method}.`);
  return (x, height, width) =>
    sameShape([height, width], x.shape.slice(1, 3))
      ? x
      : op(name, [x, [height, width]], { align_corners });
}

function cropTo(x: Tensor, top: number, left: number, height: number, width: number): Tensor {
  return op("Slice", [x, [0, top, left, 0], [-1, height, width, -1]]);
}

function padTo(x: Tensor, top: number, left: number, height: number, width: number): Tensor {
  const [, rows, columns] = x.shape;
  const [bottom, right] = [minus(minus(height, top), rows), minus(minus(width, left), columns)];
  return op("Pad", [
    x,
    [
      [0, 0],
      [top, bottom],
      [left, right],
      [0, 0],
    ],
  ]);
}

function resizeWithPad(image: Tensor, height: Given, width: Given, resizer: Resizer): Tensor {
  return onBatch(image, (x) => {
    const [wanted, present] = [sizesIn([height, width]), x.shape.slice(1, 3)];
    const along = (axis: number, result: (scaled: Tensor, target: Tensor) => Tensor): number =>
      derived([...wanted, ...present], (...floats) => {
        const ratio = maximum(div(floats[2], floats[0]), div(floats[3], floats[1]));
        return op("Floor", [result(div(floats[2 + axis], ratio), floats[axis])]);
      });
    const [rows, columns] = [0, 1].map((axis) => along(axis, (scaled) => scaled));
    const [top, left] = [0, 1].map((axis) =>
      larger(
        along(axis, (scaled, target) => div(sub(target, scaled), 2)),
        0,
      ),
    );
    return padTo(resizer(x, rows, columns), top, left, wanted[0], wanted[1]);
  });
}

function cropOrPad(image: Tensor, height: Given, width: Given): Tensor {
  return onBatch(image, (x) => {
    const [wanted, present] = [sizesIn([height, width]), x.shape.slice(1, 3)];
    const half = (from: readonly number[], to: readonly number[]): number[] =>
      from.map((size, axis) => larger(quotient(minus(size, to[axis]), 2), 0));
    const [[cutTop, cutLeft], [top, left]] = [half(present, wanted), half(wanted, present)];
    const [rows, columns] = present.map((size, axis) => smaller(size, wanted[axis]));
    return padTo(cropTo(x, cutTop, cutLeft, rows, columns), top, left, wanted[0], wanted[1]);
  });
}

function centralCrop(image: Tensor, fraction: Given): Tensor {
  return onBatch(image, (x) => {
    const [, rows, columns] = x.shape;
    const [top, left] = [rows, columns].map((size) =>
      derived([size], (given) => {
        const length = cast(given, "float64");
        return div(sub(length, mul(length, numberOf(fraction))), 2);
      }),
    );
    return cropTo(x, top, left, minus(rows, times(top, 2)), minus(columns, times(left, 2)));
  });
}

function standardize(image: Tensor): Tensor {
  const x = cast(image, "float32");
  const least = op("Rsqrt", [scalar(sizeOf(x.shape.slice(-3)))]);
  const deviation = op("Sqrt", [variance({ axis: IMAGE_AXES, keepdims: true }, x)]);
  return div(sub(x, reduce("Mean", x, IMAGE_AXES, true)), maximum(deviation, least));
}

/** Two images and their greatest value, as floats. */
function comparable(a: Convertible, b: Convertible, peak: Convertible): Tensor[] {
  const images = alike(a, b);
  return [...images, cast(tensorOf(peak), images[0].dtype)].map((x) =>
    convert(x, "float32", false),
  );
}

/** Each row holds what one of the old channels adds to the new ones. */
const COLOR_SPACES: Readonly<Record<string, number[][]>> = {
  "image.rgb_to_yiq": [
    [0.299, 0.59590059, 0.2115],
    [0.587, -0.27455667, -0.52273617],
    [0.114, -0.32134392, 0.31119955],
  ],
  "image.yiq_to_rgb": [
    [1, 1, 1],
    [0.95598634, -0.27201283, -1.10674021],
    [0.6208248, -0.64720424, 1.70423049],
  ],
  "image.rgb_to_yuv": [
    [0.299, -0.14714119, 0.61497538],
    [0.587, -0.28886916, -0.51496512],
    [0.114, 0.43601035, -0.10001026],
  ],
  "image.yuv_to_rgb": [
    [1, 1, 1],
    [0, -0.394642334, 2.03206185],
    [1.13988303, -0.58062185, 0],
  ],
};

const framing =
  (change: typeof cropTo) =>
  (image: Tensor, top: Given, left: Given, height: Given, width: Given): Tensor =>
    onBatch(image, (x) => change(x, sizeIn(top), sizeIn(left), sizeIn(height), sizeIn(width)));

const suppress = (boxes: Convertible, scores: Convertible, ...limits: Given[]): Tensor[] =>
  executeOp("NonMaxSuppressionV5", [...alike(boxes, scores), ...limits])
    .slice(0, 2)
    .map((y) => partlyShaped(y, [-1]));

export const IMAGE_FUNCTIONS: Functions = {
  "image.resize": (
    x: Tensor,
    size: Sizes,
    method: string,
    keepsAspect: boolean,
    antialias: boolean,
  ) => resizeImages(x, size, keepsAspect, resizerOf(method, antialias)),
  "compat.v1.image.resize_images": (
    x: Tensor,
    size: Sizes,
    method: number,
    alignsCorners: boolean,
    keepsAspect: boolean,
  ) => resizeImages(x, size, keepsAspect, oldResizerOf(method, alignsCorners)),
  ...byOp(
    `compat.v1.image.resize_bilinear:ResizeBilinear compat.v1.image.resize_bicubic:ResizeBicubic
    compat.v1.image.resize_nearest_neighbor:ResizeNearestNeighbor`,
    (name) => (x: Tensor, size: Sizes, align_corners: boolean, half_pixel_centers: boolean) =>
      op(name, [x, tensorOf(size)], { align_corners, half_pixel_centers }),
  ),
  "image.resize_with_pad": (
    x: Tensor,
    height: Given,
    width: Given,
    method: string,
    antialias: boolean,
  ) => resizeWithPad(x, height, width, resizerOf(method, antialias)),
  "compat.v1.image.resize_image_with_pad": (
    x: Tensor,
    height: Given,
    width: Given,
    method: number,
    alignsCorners: boolean,
  ) => resizeWithPad(x, height, width, oldResizerOf(method, alignsCorners)),
  "image.resize_with_crop_or_pad": cropOrPad,
  "image.central_crop": centralCrop,
  "image.crop_to_bounding_box": framing(cropTo),
  "image.pad_to_bounding_box": framing(padTo),
  "image.crop_and_resize": (
    x: Tensor,
    boxes: Convertible,
    indices: Convertible,
    size: Sizes,
    method: string,
    outside: Given,
  ) =>
    op("CropAndResize", [x, cast(tensorOf(boxes), "float32"), tensorOf(indices), tensorOf(size)], {
      method,
      extrapolation_value: numberOf(outside),
    }),
  "image.flip_left_right": (x: Tensor) => op("ReverseV2", [x, [-2]]),
  "image.flip_up_down": (x: Tensor) => op("ReverseV2", [x, [-3]]),
  "image.transpose": (x: Tensor) => math.moveAxis(x, -3, -2),
  "image.rot90": (x: Tensor, k: Given) => rotate({ k: numberOf(k), axes: [-3, -2] }, x),

  "image.convert_image_dtype": convert,
  "image.rgb_to_grayscale": (image: Tensor) => inFloats(image, grayscale, false),
  "image.grayscale_to_rgb": (x: Tensor) => concat([x, x, x], -1),
  ...Object.fromEntries(
    Object.entries(COLOR_SPACES).map(([name, mix]) => [
      name,
      (x: Tensor) => tensordot(1, [x, mix]),
    ]),
  ),
  "image.adjust_brightness": (image: Tensor, delta: Given) => inFloats(image, (x) => add(x, delta)),
  "image.adjust_gamma": (image: Tensor, gamma: Given, gain: Given) =>
    inFloats(image, (x) => mul(op("Pow", [x, gamma]), gain)),
  "image.adjust_contrast": (image: Tensor, factor: Given) =>
    inFloats(image, (x) => op("AdjustContrastv2", [x, factor])),
  ...byOp(
    "image.adjust_hue:AdjustHue image.adjust_saturation:AdjustSaturation",
    (name) => (image: Tensor, amount: Given) =>
      inFloats(image, (x) => op(name, [x, amount]), false),
  ),
  "image.per_image_standardization": standardize,

  "image.sobel_edges": sobelEdges,
  "image.image_gradients": (x: Tensor) =>
    [1, 2].map((axis) =>
      op("Pad", [difference(x, axis), math.repeated(4, [0, 0]).with(axis, [0, 1])]),
    ),
  "image.total_variation"(x: Tensor): Tensor {
    const [down, across] = [-3, -2].map((axis) =>
      reduce("Sum", op("Abs", [difference(x, axis)]), IMAGE_AXES),
    );
    return add(down, across);
  },
  "image.psnr"(first: Convertible, second: Convertible, greatest: Convertible): Tensor {
    const [a, b, peak] = comparable(first, second, greatest);
    return signalToNoise(a, b, peak, IMAGE_AXES);
  },
  "image.ssim"(
    first: Convertible,
    second: Convertible,
    greatest: Convertible,
    filterSize: number,
    sigma: Given,
    k1: number,
    k2: number,
    givesMap: boolean,
  ): Tensor {
    const [a, b, peak] = comparable(first, second, greatest);
    const map = similarityMap(a, b, peak, { filterSize, filterSigma: numberOf(sigma), k1, k2 });
    return reduce("Mean", map, givesMap ? -1 : IMAGE_AXES);
  },

  "image.non_max_suppression": (
    boxes: Convertible,
    scores: Convertible,
    most: Given,
    overlap: Given,
    least: Given,
  ) => suppress(boxes, scores, most, overlap, least, 0)[0],
  "image.non_max_suppression_with_scores": (
    boxes: Convertible,
    scores: Convertible,
    most: Given,
    overlap: Given,
    least: Given,
    sigma: Given,
  ) => suppress(boxes, scores, most, overlap, least, sigma),
  "image.combined_non_max_suppression": (
    boxes: Convertible,
    scores: Convertible,
    mostPerClass: Given,
    most: Given,
    overlap: Given,
    least: Given,
    pad_per_class: boolean,
    clip_boxes: boolean,
  ) =>
    executeOp(
      "CombinedNonMaxSuppression",
      [...alike(boxes, scores), mostPerClass, most, overlap, least],
      {
        pad_per_class,
        clip_boxes,
      },
    ),
};
