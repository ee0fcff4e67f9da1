/** tf.nn's convolutions, pools and other functions that slide a window. */

import { type DType, executeOp, expandDims, squeeze, type Tensor } from "@tfn/core";
import { invalid, op, poolUndilated, unsupported } from "@tfn/core/internal";
import * as math from "../../../math.ts";
import { withMergedAxes } from "../../../math.ts";
import { convolve, convolveDepthwise, convolveTransposed, type Window } from "../../convolve.ts";
import { pool } from "../../pooling.ts";
import { type Sizes, sizesIn } from "../computed-sizes.ts";
import { alike, byOp, type Convertible, type Functions, type TfFunction } from "./arguments.ts";

type Format = string | null;
type Spatial = math.Axes | null;
/** "SAME", "VALID", or the amounts before and after each axis. */
type Padding = string | number[][];

export const layoutOf = (format: Format): math.DataFormat =>
  format?.startsWith("NC") ? "channels_first" : "channels_last";

/** The items for the spatial axes, from a list that also has the batch's and the channels'. */
const spatialPart = <T>(items: readonly T[], format: Format): T[] =>
  layoutOf(format) === "channels_first" ? items.slice(2) : items.slice(1, -1);

/** TensorFlow takes one number, one for each spatial axis, or one for every axis. */
function perSpatialAxis(given: Spatial, { rank }: Tensor, format: Format): number[] {
  const list = [given ?? 1].flat();
  if (list.length < rank) return list.length === 1 ? math.repeated(rank - 2, list[0]) : list;
  if (list[0] !== 1 || list.at(layoutOf(format) === "channels_first" ? 1 : -1) !== 1)
    unsupported(`a window or a step of [${list}] spans the batch or the channels.`);
  return spatialPart(list, format);
}

/** Gives `body` the input with its channels last, and with any explicit padding done. */
function sliding(
  input: Tensor,
  [strides, padding, format, dilations]: [Spatial, Padding, Format, Spatial],
  body: (x: Tensor, window: Window) => Tensor,
  filler = 0,
): Tensor {
  const isNamed = typeof padding === "string";
  const window: Window = {
    strides: perSpatialAxis(strides, input, format),
    dilationRate: perSpatialAxis(dilations, input, format),
    padding: isNamed ? (padding.toLowerCase() as Window["padding"]) : "valid",
  };
  const padded = isNamed ? input : op("PadV2", [input, padding, filler]);
  return math.withChannelsLast(layoutOf(format), padded, (x) => body(x, window));
}

const convolution =
  (body: (x: Tensor, kernel: Tensor, window: Window) => Tensor) =>
  (
    given: Convertible,
    filters: Convertible,
    strides: Spatial,
    padding: Padding,
    format: Format,
    dilations: Spatial,
  ): Tensor => {
    const [input, kernel] = alike(given, filters);
    // Any axes before those that the kernel implies belong to the batch.
    return withMergedAxes(input, input.rank - kernel.rank + 1, (batch) =>
      sliding(batch, [strides, padding, format, dilations], (x, window) => body(x, kernel, window)),
    );
  };

const plain = convolution((x, kernel, window) => convolve(x, kernel, window, true));
const depthwise = convolution(convolveDepthwise);

function separable(
  input: Convertible,
  first: Convertible,
  second: Convertible,
  strides: Spatial,
  padding: Padding,
  format: Format,
  dilations: Spatial,
): Tensor {
  const spread = depthwise(input, first, strides, padding, format, dilations);
  return plain(spread, second, 1, "VALID", format, 1);
}

function transposed(
  given: Convertible,
  filters: Convertible,
  shape: Sizes,
  strides: Spatial,
  padding: Padding,
  format: Format,
  dilations: Spatial,
): Tensor {
  if (typeof padding !== "string") unsupported("explicit padding is not supported here.");
  const [input, kernel] = alike(given, filters);
  const spatial = spatialPart(sizesIn(shape), format);
  const back = (
    x: Tensor,
    weights: Tensor,
    sizes: readonly number[],
    steps: readonly number[],
  ): Tensor => {
    const wanted = [x.shape[0], ...sizes, weights.shape[weights.rank - 2]];
    const name = x.rank === 5 ? "Conv3DBackpropInputV2" : "Conv2DBackpropInput";
    return op(name, [wanted, weights, x], { strides: [1, ...steps, 1], padding });
  };
  return sliding(input, [strides, padding, format, dilations], (x, window) => {
    if (window.dilationRate.some((rate) => rate > 1))
      return convolveTransposed(x, kernel, window, null, true);
    if (x.rank > 3) return back(x, kernel, spatial, window.strides);
    const row = back(
      expandDims(x, 1),
      expandDims(kernel, 0),
      [1, ...spatial],
      [1, ...window.strides],
    );
    return squeeze(row, 1);
  });
}

const pooling =
  (name: string): TfFunction =>
  (input: Tensor, size: Spatial, strides: Spatial, padding: Padding, format: Format) =>
    sliding(
      input,
      [strides, padding, format, 1],
      (x, window) =>
        pool(name, x, perSpatialAxis(size, input, format), window.strides, window.padding),
      -Infinity,
    );

function generalPool(
  input: Tensor,
  size: number[],
  type: string,
  strides: Spatial,
  padding: string,
  format: Format,
  dilations: Spatial,
): Tensor {
  if (type !== "MAX" && type !== "AVG") invalid(`pooling_type must be MAX or AVG, but is ${type}.`);
  const name = type === "MAX" ? "MaxPool" : "AvgPool";
  return sliding(input, [strides, padding, format, dilations], (x, window) => {
    if (window.dilationRate.every((rate) => rate === 1))
      return pool(name, x, size, window.strides, padding);
    if (x.rank !== 4) unsupported("dilations are supported only for images.");
    return poolUndilated(name, x, [1, ...size, 1], {
      strides: [1, ...window.strides, 1],
      dilations: [1, ...window.dilationRate, 1],
      padding,
    } as never);
  });
}

const dilate = (
  x: Tensor,
  kernel: Tensor,
  strides: number[],
  padding: string,
  rates: number[],
): Tensor => op("Dilation2D", [x, kernel], { strides, rates, padding });

function erode(
  given: Tensor,
  filters: Convertible,
  strides: number[],
  padding: string,
  rates: number[],
): Tensor {
  const [x, kernel] = alike(given, filters);
  return op("Neg", [
    dilate(op("Neg", [x]), op("ReverseV2", [kernel, [0, 1]]), strides, padding, rates),
  ]);
}

const withArgmax = (
  x: Tensor,
  size: Spatial,
  strides: Spatial,
  padding: string,
  Targmax: DType,
  withBatch: boolean,
): Tensor[] =>
  executeOp("MaxPoolWithArgmax", [x], {
    ksize: [1, ...perSpatialAxis(size, x, null), 1],
    strides: [1, ...perSpatialAxis(strides, x, null), 1],
    padding,
    Targmax,
    include_batch_in_index: withBatch,
  });

/** The functions that name a `data_format` only to check that it is NHWC take it as `_format`. */
export const WINDOW_FUNCTIONS: Functions = {
  ...byOp("nn.conv1d nn.conv2d nn.conv3d nn.convolution", () => plain),
  ...byOp(
    "nn.conv1d_transpose nn.conv2d_transpose nn.conv3d_transpose nn.conv_transpose",
    () => transposed,
  ),
  "nn.depthwise_conv2d": depthwise,
  "nn.separable_conv2d": separable,
  "nn.atrous_conv2d": (x: Convertible, filters: Convertible, rate: number, padding: string) =>
    plain(x, filters, 1, padding, null, rate),
  "nn.atrous_conv2d_transpose": (
    x: Convertible,
    filters: Convertible,
    shape: Sizes,
    rate: number,
    padding: string,
  ) => transposed(x, filters, shape, 1, padding, null, rate),
  ...byOp(
    `nn.max_pool:MaxPool nn.max_pool1d:MaxPool nn.max_pool2d:MaxPool nn.max_pool3d:MaxPool
    nn.avg_pool:AvgPool nn.avg_pool1d:AvgPool nn.avg_pool2d:AvgPool nn.avg_pool3d:AvgPool`,
    pooling,
  ),
  "nn.pool": generalPool,
  "nn.max_pool_with_argmax": (
    x: Tensor,
    size: Spatial,
    strides: Spatial,
    padding: string,
    _format: Format,
    dtype: DType,
    withBatch: boolean,
  ) => withArgmax(x, size, strides, padding, dtype, withBatch),
  "compat.v1.nn.max_pool_with_argmax": (
    x: Tensor,
    size: Spatial,
    strides: Spatial,
    padding: string,
    _format: Format,
    older: DType | null,
    dtype: DType | null,
    withBatch: boolean,
  ) => withArgmax(x, size, strides, padding, dtype ?? older ?? "int64", withBatch),
  "nn.dilation2d"(
    x: Tensor,
    filters: Convertible,
    strides: number[],
    padding: string,
    _format: Format,
    rates: number[],
  ) {
    return dilate(x, alike(x, filters)[1], strides, padding, rates);
  },
  "nn.erosion2d": (
    x: Tensor,
    filters: Convertible,
    strides: number[],
    padding: string,
    _format: Format,
    rates: number[],
  ) => erode(x, filters, strides, padding, rates),
  ...byOp(
    "nn.depth_to_space:DepthToSpace nn.space_to_depth:SpaceToDepth",
    (name) => (input: Tensor, block_size: number, format: Format) =>
      math.withChannelsLast(layoutOf(format), input, (x) => op(name, [x], { block_size })),
  ),
  "image.extract_patches": (
    x: Tensor,
    ksizes: number[],
    strides: number[],
    rates: number[],
    padding: string,
  ) => op("ExtractImagePatches", [x], { ksizes, strides, rates, padding }),
};
