/** Convolutions of any rank, on data whose channels come last. */

import { concat, expandDims, reshape, split, squeeze, type Tensor } from "@tfn/core";
import { invalid, minus, op, plus, remainder, times } from "@tfn/core/internal";
import { moveAxis, range, repeated } from "../math.ts";

export interface Window {
  readonly strides: readonly number[];
  readonly dilationRate: readonly number[];
  readonly padding: "valid" | "same" | "causal";
}

export const plainWindow = (rank: number, padding: Window["padding"]): Window => ({
  strides: repeated(rank, 1),
  dilationRate: repeated(rank, 1),
  padding,
});

const isDilated = ({ dilationRate }: Window): boolean => dilationRate.some((rate) => rate > 1);

/** How far the window reaches past its first element, on each axis. */
const reachOf = (kernel: Tensor, { dilationRate }: Window): number[] =>
  dilationRate.map((rate, axis) => (kernel.shape[axis] - 1) * rate);

export const padSpatial = (x: Tensor, pairs: number[][]): Tensor =>
  op("Pad", [x, [[0, 0], ...pairs, [0, 0]]]);

const attrsOf = ({ strides, dilationRate, padding }: Window) => ({
  strides: [1, ...strides, 1],
  dilations: [1, ...dilationRate, 1],
  padding: padding.toUpperCase(),
});

type Convolution = (x: Tensor, kernel: Tensor, window: Window) => Tensor;

/** Extends a 2-D convolution to sequences, as images of one row. */
const withSequences =
  (convolution: Convolution): Convolution =>
  (x, kernel, window) => {
    if (isDilated(window) && window.strides.some((stride) => stride > 1)) {
      invalid("strides and dilationRate cannot both be over 1.");
    }
    if (x.rank > 3) return convolution(x, kernel, window);
    const { strides, dilationRate, padding } = window;
    const padded = padding === "causal" ? padSpatial(x, [[reachOf(kernel, window)[0], 0]]) : x;
    const row = convolution(expandDims(padded, 1), expandDims(kernel, 0), {
      strides: [1, ...strides],
      dilationRate: [1, ...dilationRate],
      padding: padding === "causal" ? "valid" : padding,
    });
    return squeeze(row, 1);
  };

/** Dilates by regrouping the input, for the kernels and gradients that TensorFlow cannot dilate. */
function regrouped(name: string, x: Tensor, kernel: Tensor, window: Window): Tensor {
  if (!isDilated(window)) return op(name, [x, kernel], attrsOf(window));
  const rates = window.dilationRate;
  const sizes = x.shape;
  const margins = reachOf(kernel, window).map((reach) => (window.padding === "same" ? reach : 0));
  const excess = rates.map((rate, axis) => remainder(minus(-margins[axis], sizes[axis + 1]), rate));
  const paddings = margins.map((margin, axis) => [
    margin >> 1,
    plus(margin - (margin >> 1), excess[axis]),
  ]);
  const groups = op("SpaceToBatchND", [x, rates, paddings]);
  const y = op(name, [groups, kernel], attrsOf(plainWindow(rates.length, "valid")));
  const crops = excess.map((amount) => [0, amount]);
  return op("BatchToSpaceND", [y, rates, crops]);
}

function depthwise2d(x: Tensor, kernel: Tensor, window: Window): Tensor {
  // The op wants equal strides. On an image of one row, the vertical one makes no difference.
  const isRow = x.shape[1] === 1 && window.strides[0] === 1;
  const strides = isRow ? repeated(2, window.strides[1]) : window.strides;
  return regrouped("DepthwiseConv2dNative", x, kernel, { ...window, strides });
}

export const convolveDepthwise = withSequences(depthwise2d);

/** `training` picks forms for which every backend has gradients. */
export const convolve = (
  input: Tensor,
  weights: Tensor,
  whole: Window,
  training: boolean,
): Tensor =>
  withSequences((x, kernel, window) => {
    const isVolume = x.rank === 5;
    const channels = x.shape[x.rank - 1];
    const groups = channels / kernel.shape[x.rank - 2];
    if (groups > 1 && groups === channels && !isVolume && window.strides[0] === window.strides[1]) {
      return depthwise2d(x, reshape(kernel, [...kernel.shape.slice(0, 2), channels, -1]), window);
    }
    if (!isVolume && !training) return op("Conv2D", [x, kernel], attrsOf(window));
    const name = isVolume ? "Conv3D" : "Conv2D";
    if (groups === 1) return regrouped(name, x, kernel, window);
    const kernels = split(kernel, groups, -1);
    const parts = split(x, groups, -1).map((part, at) =>
      regrouped(name, part, kernels[at], window),
    );
    return concat(parts, -1);
  })(input, weights, whole);

export const convolveTransposed = (
  input: Tensor,
  weights: Tensor,
  whole: Window,
  outputPadding: readonly number[] | null,
  training: boolean,
): Tensor =>
  withSequences((x, kernel, window) => {
    const rank = x.rank - 2;
    const reaches = reachOf(kernel, window);
    const isSame = window.padding === "same";
    if (isDilated(window)) {
      // With no stride, this is a convolution with the kernel turned round.
      const turned = moveAxis(op("ReverseV2", [kernel, range(0, rank)]), -1, -2);
      const pairs = reaches.map((reach) =>
        isSame ? [reach - (reach >> 1), reach >> 1] : [reach, reach],
      );
      return convolve(padSpatial(x, pairs), turned, { ...window, padding: "valid" }, training);
    }
    const [batch, ...sizes] = x.shape;
    const spatial = window.strides.map((stride, axis) => {
      const size = reaches[axis] + 1;
      const extra = outputPadding?.[axis - rank + outputPadding.length];
      const usual = isSame ? stride : Math.max(size, stride);
      const last = extra === undefined ? usual : extra + (isSame ? size % 2 : size);
      return plus(times(sizes[axis], stride), last - stride);
    });
    const name = rank === 3 ? "Conv3DBackpropInputV2" : "Conv2DBackpropInput";
    return op(name, [[batch, ...spatial, kernel.shape[rank]], kernel, x], attrsOf(window));
  })(input, weights, whole);
