/** Convolutions and pools. Each takes a batch, or one example without the batch axis. */
import type { TensorLike } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { invalid } from "../support/errors.ts";
import type { Shape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { convolveUndilated, isDilated, poolUndilated } from "./dilation.ts";
import { axesBelow, compose } from "./operands.ts";

/** One number for every spatial axis, or one for each. */
export type Spatial = number | readonly number[];
/** A mode, an amount for every side, or [before, after] for each of the input's four axes. */
export type Padding = "same" | "valid" | number | readonly (readonly number[])[];

/** A value for every axis of a channels-last batch. */
function perAxis(name: string, value: Spatial, dimensions: number): number[] {
  const spatial = typeof value === "number" ? new Array<number>(dimensions).fill(value) : value;
  if (spatial?.length !== dimensions)
    invalid(`${name} must be a number or ${dimensions} numbers, but is ${value}.`);
  return [1, ...spatial, 1];
}

function paddingAttrs(
  pad: Padding,
  channelsFirst = false,
): { padding: string; explicit_paddings?: Shape } {
  if (pad === "same" || pad === "valid") return { padding: pad.toUpperCase() };
  if (typeof pad === "number")
    return { padding: "EXPLICIT", explicit_paddings: [0, 0, pad, pad, pad, pad, 0, 0] };
  if (!Array.isArray(pad) || pad.length !== 4) {
    invalid(`pad must be "same", "valid", a number or four pairs, but is ${JSON.stringify(pad)}.`);
  }
  return {
    padding: "EXPLICIT",
    explicit_paddings: (channelsFirst ? [pad[0], pad[2], pad[3], pad[1]] : pad).flat(),
  };
}

/** Hands `body` a channels-last batch, the only layout that TensorFlow's CPU kernels all take. */
function onBatch(
  x: Tensor,
  dimensions: number,
  format: string | undefined,
  body: (batch: Tensor) => Tensor,
): Tensor {
  const letters = "DHW".slice(-dimensions);
  const channelsFirst = format === `NC${letters}`;
  if (format && !channelsFirst && format !== `N${letters}C`) {
    invalid(`dataFormat must be "N${letters}C" or "NC${letters}", but is ${format}.`);
  }
  if (checkRank("x", x, dimensions + 1, dimensions + 2).length === dimensions + 1) {
    return op("Squeeze", [onBatch(op("ExpandDims", [x, 0]), dimensions, format, body)], {
      squeeze_dims: [0],
    });
  }
  if (!channelsFirst) return body(x);
  const axes = axesBelow(x.rank);
  const result = body(op("Transpose", [x, [0, ...axes.slice(2), 1]]));
  return op("Transpose", [result, [0, x.rank - 1, ...axes.slice(1, -1)]]);
}

const convolve = (
  name: string,
  dimensions: number,
  x: TensorLike,
  filter: TensorLike,
  strides: Spatial,
  pad: Padding,
  format: string,
  dilations: Spatial,
): Tensor =>
  compose(name, [x, filter], (input, weights) =>
    onBatch(input, dimensions, format, (batch) => {
      const attrs = {
        strides: perAxis("strides", strides, dimensions),
        dilations: perAxis("dilations", dilations, dimensions),
        ...paddingAttrs(pad, format === "NCHW"),
      };
      return name !== "Conv2D" && isDilated(attrs)
        ? convolveUndilated(name, batch, weights, attrs)
        : op(name, [batch, weights], attrs);
    }),
  );

/**
 * Convolves sequences with a filter of shape [width, in, out].
 *
 * @example
 * tfn.conv1d([[1], [2], [3]], [[[1]], [[1]]], 1, "valid"); // [[3], [5]]
 */
export const conv1d = (
  x: TensorLike,
  filter: TensorLike,
  stride: number,
  pad: "same" | "valid" | number,
  dataFormat: "NWC" | "NCW" = "NWC",
  dilation = 1,
): Tensor =>
  compose("conv1d", [x, filter], (input, weights) =>
    onBatch(input, 1, dataFormat, (batch) => {
      checkRank("filter", weights, 3);
      const padding =
        typeof pad === "number"
          ? [
              [0, 0],
              [0, 0],
              [pad, pad],
              [0, 0],
            ]
          : pad;
      const rows = conv2d(
        op("ExpandDims", [batch, 1]),
        op("ExpandDims", [weights, 0]),
        [1, stride],
        padding,
        "NHWC",
        [1, dilation],
      );
      return op("Squeeze", [rows], { squeeze_dims: [1] });
    }),
  );

/**
 * Convolves images with a filter of shape [height, width, in, out]. A filter with fewer input
 * channels than the images makes a grouped convolution.
 *
 * @example
 * tfn.conv2d(tfn.ones([3, 3, 1]), tfn.ones([2, 2, 1, 1]), 1, "valid"); // [[[4], [4]], [[4], [4]]]
 */
export const conv2d = (
  x: TensorLike,
  filter: TensorLike,
  strides: Spatial,
  pad: Padding,
  dataFormat: "NHWC" | "NCHW" = "NHWC",
  dilations: Spatial = 1,
): Tensor => convolve("Conv2D", 2, x, filter, strides, pad, dataFormat, dilations);

/**
 * Convolves volumes with a filter of shape [depth, height, width, in, out].
 *
 * @example
 * tfn.conv3d(tfn.ones([2, 2, 2, 1]), tfn.ones([2, 2, 2, 1, 1]), 1, "valid"); // [[[[8]]]]
 */
export const conv3d = (
  x: TensorLike,
  filter: TensorLike,
  strides: Spatial,
  pad: "same" | "valid",
  dataFormat: "NDHWC" | "NCDHW" = "NDHWC",
  dilations: Spatial = 1,
): Tensor => convolve("Conv3D", 3, x, filter, strides, pad, dataFormat, dilations);

/**
 * Convolves each channel by itself, with a filter of shape [height, width, in, multiplier].
 *
 * @example
 * tfn.depthwiseConv2d(tfn.ones([2, 2, 2]), tfn.ones([2, 2, 2, 1]), 1, "valid"); // [[[4, 4]]]
 */
export const depthwiseConv2d = (
  x: TensorLike,
  filter: TensorLike,
  strides: Spatial,
  pad: Padding,
  dataFormat: "NHWC" | "NCHW" = "NHWC",
  dilations: Spatial = 1,
): Tensor => convolve("DepthwiseConv2dNative", 2, x, filter, strides, pad, dataFormat, dilations);

/**
 * A depthwise convolution, then a 1 × 1 one that mixes the channels.
 *
 * @example
 * const [depthwise, pointwise] = [tfn.ones([2, 2, 2, 1]), tfn.ones([1, 1, 2, 1])];
 * tfn.separableConv2d(tfn.ones([2, 2, 2]), depthwise, pointwise, 1, "valid"); // [[[8]]]
 */
export const separableConv2d = (
  x: TensorLike,
  depthwiseFilter: TensorLike,
  pointwiseFilter: TensorLike,
  strides: Spatial,
  pad: Padding,
  dilations: Spatial = 1,
  dataFormat: "NHWC" | "NCHW" = "NHWC",
): Tensor =>
  compose("separableConv2d", [], () =>
    conv2d(
      depthwiseConv2d(x, depthwiseFilter, strides, pad, dataFormat, dilations),
      pointwiseFilter,
      1,
      "valid",
      dataFormat,
    ),
  );

const convolveBack = (
  name: string,
  dimensions: number,
  x: TensorLike,
  filter: TensorLike,
  outputShape: Shape,
  strides: Spatial,
  pad: Padding,
): Tensor =>
  compose(name, [x, filter], (input, weights) =>
    onBatch(input, dimensions, undefined, (batch) =>
      op(name, [batch === input ? outputShape : [1, ...outputShape], weights, batch], {
        strides: perAxis("strides", strides, dimensions),
        ...paddingAttrs(pad),
      }),
    ),
  );

/**
 * The transpose of `conv2d`, with a filter of shape [height, width, out, in].
 *
 * @example
 * tfn.conv2dTranspose([[[3]]], tfn.ones([2, 2, 1, 1]), [2, 2, 1], 2, "same"); // [[[3], [3]], [[3], [3]]]
 */
export const conv2dTranspose = (
  x: TensorLike,
  filter: TensorLike,
  outputShape: Shape,
  strides: Spatial,
  pad: Padding,
): Tensor => convolveBack("Conv2DBackpropInput", 2, x, filter, outputShape, strides, pad);

/**
 * The transpose of `conv3d`, with a filter of shape [depth, height, width, out, in].
 *
 * @example
 * tfn.conv3dTranspose([[[[3]]]], tfn.ones([1, 1, 2, 1, 1]), [1, 1, 2, 1], 1, "valid"); // [[[[3], [3]]]]
 */
export const conv3dTranspose = (
  x: TensorLike,
  filter: TensorLike,
  outputShape: Shape,
  strides: Spatial,
  pad: "same" | "valid",
): Tensor => convolveBack("Conv3DBackpropInputV2", 3, x, filter, outputShape, strides, pad);

/**
 * Greyscale dilation: the largest sum of a window and a filter of shape [height, width, channels].
 *
 * @example
 * tfn.dilation2d([[[1], [5]]], [[[10], [0]]], 1, "valid"); // [[[11]]]
 */
export const dilation2d = (
  x: TensorLike,
  filter: TensorLike,
  strides: Spatial,
  pad: "same" | "valid",
  dilations: Spatial = 1,
): Tensor =>
  compose("dilation2d", [x, filter], (input, weights) =>
    onBatch(input, 2, undefined, (batch) =>
      op("Dilation2D", [batch, weights], {
        strides: perAxis("strides", strides, 2),
        rates: perAxis("dilations", dilations, 2),
        ...paddingAttrs(pad),
      }),
    ),
  );

const pooled = (
  name: string,
  dimensions: number,
  x: TensorLike,
  size: Spatial,
  strides: Spatial,
  pad: Padding,
): Tensor =>
  compose(name, [x], (input) =>
    onBatch(input, dimensions, undefined, (batch) =>
      op(name, [batch], {
        ksize: perAxis("filterSize", size, dimensions),
        strides: perAxis("strides", strides, dimensions),
        ...paddingAttrs(pad),
      }),
    ),
  );

/**
 * The largest element in each window of an image.
 *
 * @example
 * tfn.maxPool([[[1], [2]], [[3], [4]]], 2, 2, "valid"); // [[[4]]]
 */
export const maxPool = (
  x: TensorLike,
  filterSize: Spatial,
  strides: Spatial,
  pad: Padding,
): Tensor => pooled("MaxPool", 2, x, filterSize, strides, pad);

/**
 * The mean of each window of an image. Padding does not count towards it.
 *
 * @example
 * tfn.avgPool([[[1], [2]], [[3], [4]]], 2, 2, "valid"); // [[[2.5]]]
 */
export const avgPool = (
  x: TensorLike,
  filterSize: Spatial,
  strides: Spatial,
  pad: "same" | "valid",
): Tensor => pooled("AvgPool", 2, x, filterSize, strides, pad);

/**
 * The largest element in each window of a volume.
 *
 * @example
 * tfn.maxPool3d([[[[1]]], [[[2]]]], [2, 1, 1], 1, "valid"); // [[[[2]]]]
 */
export const maxPool3d = (
  x: TensorLike,
  filterSize: Spatial,
  strides: Spatial,
  pad: "same" | "valid",
): Tensor => pooled("MaxPool3D", 3, x, filterSize, strides, pad);

/**
 * The mean of each window of a volume.
 *
 * @example
 * tfn.avgPool3d([[[[1]]], [[[2]]]], [2, 1, 1], 1, "valid"); // [[[[1.5]]]]
 */
export const avgPool3d = (
  x: TensorLike,
  filterSize: Spatial,
  strides: Spatial,
  pad: "same" | "valid",
): Tensor => pooled("AvgPool3D", 3, x, filterSize, strides, pad);

/**
 * The largest element or the mean of each window of an image. Windows may be dilated, and padding
 * counts towards neither.
 *
 * @example
 * tfn.pool([[[1], [2], [3]]], [1, 2], "avg", "valid", 2); // [[[2]]]
 */
export function pool(
  x: TensorLike,
  windowShape: Spatial,
  poolingType: "max" | "avg",
  pad: Padding,
  dilations: Spatial = 1,
  strides: Spatial = 1,
): Tensor {
  if (poolingType !== "max" && poolingType !== "avg")
    invalid(`pool: poolingType must be "max" or "avg", but is ${poolingType}.`);
  const name = poolingType === "max" ? "MaxPool" : "AvgPool";
  const rates = perAxis("dilations", dilations, 2);
  if (rates.every((rate) => rate === 1)) return pooled(name, 2, x, windowShape, strides, pad);
  const ksize = perAxis("windowShape", windowShape, 2);
  const attrs = { strides: perAxis("strides", strides, 2), dilations: rates, ...paddingAttrs(pad) };
  return compose("pool", [x], (input) =>
    onBatch(input, 2, undefined, (batch) => poolUndilated(name, batch, ksize, attrs)),
  );
}
