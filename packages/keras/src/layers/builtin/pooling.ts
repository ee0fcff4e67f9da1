import { concat, expandDims, squeeze, type Tensor } from "@tfn/core";
import { ceilQuotient, op, quotient, reduce, times } from "@tfn/core/internal";
import { builtin, exactRank, stateless } from "../define.ts";
import { type DataFormat, range, sliceAlong, withChannelsLast } from "../math.ts";
import { dataFormat, Field, oneOf, type PerAxis, perAxis } from "../options.ts";
import { maskedMean } from "./masked.ts";

export const spatialAxes = (rank: number, format: DataFormat): number[] =>
  format === "channels_first" ? range(2, rank + 2) : range(1, rank + 1);

export function pool(
  name: string,
  x: Tensor,
  sizes: readonly number[],
  strides: readonly number[],
  padding: string,
): Tensor {
  if (x.rank === 3)
    return squeeze(pool(name, expandDims(x, 1), [1, ...sizes], [1, ...strides], padding), 1);
  return op(x.rank === 5 ? `${name}3D` : name, [x], {
    ksize: [1, ...sizes, 1],
    strides: [1, ...strides, 1],
    padding: padding.toUpperCase(),
  });
}

const windowed = (className: string, name: string, rank: number) =>
  stateless(
    `${className}${rank}D`,
    {
      poolSize: perAxis(rank, 2),
      /** The pool's size, unless said otherwise. */
      strides: new Field<PerAxis, number[] | null>((value, key) =>
        value == null ? null : perAxis(rank).parse(value, key),
      ),
      padding: oneOf("valid", "same"),
      dataFormat,
    },
    { ranks: exactRank(rank + 2) },
    (input, { poolSize, strides, padding, dataFormat: format }) =>
      withChannelsLast(format, input, (x) => pool(name, x, poolSize, strides ?? poolSize, padding)),
  );

/** The greatest value in each window of sequences. `poolSize` is 2 by default. */
export const maxPooling1d = windowed("MaxPooling", "MaxPool", 1);
/** The greatest value in each window of images. `poolSize` is 2 by default. */
export const maxPooling2d = windowed("MaxPooling", "MaxPool", 2);
/** The greatest value in each window of volumes. `poolSize` is 2 by default. */
export const maxPooling3d = windowed("MaxPooling", "MaxPool", 3);

/** The mean of each window of sequences. `poolSize` is 2 by default. */
export const averagePooling1d = windowed("AveragePooling", "AvgPool", 1);
/** The mean of each window of images. `poolSize` is 2 by default. */
export const averagePooling2d = windowed("AveragePooling", "AvgPool", 2);
/** The mean of each window of volumes. `poolSize` is 2 by default. */
export const averagePooling3d = windowed("AveragePooling", "AvgPool", 3);

const global = (className: string, name: string, rank: number) =>
  builtin(
    `${className}${rank}D`,
    { dataFormat, keepdims: false },
    {
      ranks: exactRank(rank + 2),
      parameters: ["inputs", "mask"],
      build:
        (layer) =>
        ([x], { masks: [mask] }) => {
          const { dataFormat: format, keepdims } = layer.config;
          const axes = spatialAxes(rank, format);
          if (!mask || rank > 1 || name !== "Mean" || layer.differs("poolsMaskedSteps"))
            return reduce(name, x, axes, keepdims);
          const mean = maskedMean(layer, x, expandDims(mask, 3 - axes[0]), axes);
          return keepdims ? mean : squeeze(mean, axes);
        },
    },
  );

/** Each channel's greatest value: `[batch, steps, channels]` to `[batch, channels]`. */
export const globalMaxPooling1d = global("GlobalMaxPooling", "Max", 1);
/** Each channel's greatest value: `[batch, height, width, channels]` to `[batch, channels]`. */
export const globalMaxPooling2d = global("GlobalMaxPooling", "Max", 2);
/**
 * Each channel's greatest value: `[batch, depth, height, width, channels]` to `[batch, channels]`.
 */
export const globalMaxPooling3d = global("GlobalMaxPooling", "Max", 3);

/** Each channel's mean: `[batch, steps, channels]` to `[batch, channels]`. */
export const globalAveragePooling1d = global("GlobalAveragePooling", "Mean", 1);
/** Each channel's mean: `[batch, height, width, channels]` to `[batch, channels]`. */
export const globalAveragePooling2d = global("GlobalAveragePooling", "Mean", 2);
/** Each channel's mean: `[batch, depth, height, width, channels]` to `[batch, channels]`. */
export const globalAveragePooling3d = global("GlobalAveragePooling", "Mean", 3);

/** The windows are boxes, so the axes can be pooled one after another. */
export const poolAdaptively = (
  name: string,
  input: Tensor,
  sizes: readonly number[],
  format: DataFormat,
): Tensor =>
  spatialAxes(sizes.length, format).reduce((x, axis, index) => {
    const [from, to] = [x.shape[axis], sizes[index]];
    const windows = range(0, to).map((at) => {
      const span = {
        start: quotient(times(at, from), to),
        stop: ceilQuotient(times(at + 1, from), to),
      };
      return reduce(name, sliceAlong(x, axis, span), axis, true);
    });
    return concat(windows, axis);
  }, input);

const adaptive = (className: string, name: string, rank: number) =>
  stateless(
    `${className}${rank}D`,
    { outputSize: perAxis(rank), dataFormat },
    { ranks: exactRank(rank + 2) },
    (x, { outputSize, dataFormat: format }) => poolAdaptively(name, x, outputSize, format),
  );

/** Max pooling of sequences, with windows chosen to give `outputSize`. */
export const adaptiveMaxPooling1d = adaptive("AdaptiveMaxPooling", "Max", 1);
/** Max pooling of images, with windows chosen to give `outputSize`. */
export const adaptiveMaxPooling2d = adaptive("AdaptiveMaxPooling", "Max", 2);
/** Max pooling of volumes, with windows chosen to give `outputSize`. */
export const adaptiveMaxPooling3d = adaptive("AdaptiveMaxPooling", "Max", 3);

/** Average pooling of sequences, with windows chosen to give `outputSize`. */
export const adaptiveAveragePooling1d = adaptive("AdaptiveAveragePooling", "Mean", 1);
/** Average pooling of images, with windows chosen to give `outputSize`. */
export const adaptiveAveragePooling2d = adaptive("AdaptiveAveragePooling", "Mean", 2);
/** Average pooling of volumes, with windows chosen to give `outputSize`. */
export const adaptiveAveragePooling3d = adaptive("AdaptiveAveragePooling", "Mean", 3);
