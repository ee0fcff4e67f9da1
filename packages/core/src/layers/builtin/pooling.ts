import { op } from "../../execute-op.ts";
import type { Tensor } from "../../tensor.ts";
import { builtin, eachRank, exactRank, stateless } from "../define.ts";
import {
  cast,
  concat,
  type DataFormat,
  div,
  expandDims,
  range,
  reduce,
  select,
  sliceAlong,
  squeeze,
  withChannelsLast,
} from "../math.ts";
import { dataFormat, Field, oneOf, type PerAxis, perAxis } from "../options.ts";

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

const windowed = (className: string, name: string) =>
  eachRank((rank) =>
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
        withChannelsLast(format, input, (x) =>
          pool(name, x, poolSize, strides ?? poolSize, padding),
        ),
    ),
  );

export const [maxPooling1d, maxPooling2d, maxPooling3d] = windowed("MaxPooling", "MaxPool");
export const [averagePooling1d, averagePooling2d, averagePooling3d] = windowed(
  "AveragePooling",
  "AvgPool",
);

const global = (className: string, name: string) =>
  eachRank((rank) =>
    builtin(
      `${className}${rank}D`,
      { dataFormat, keepdims: false },
      {
        ranks: exactRank(rank + 2),
        build:
          ({ config: { dataFormat: format, keepdims } }) =>
          ([x], { masks: [mask] }) => {
            const axes = spatialAxes(rank, format);
            if (!mask || rank > 1 || name !== "Mean") return reduce(name, x, axes, keepdims);
            const used = cast(expandDims(mask, 3 - axes[0]), "bool");
            const total = (values: Tensor): Tensor => reduce("Sum", values, axes, keepdims);
            return div(total(select(used, x, 0)), total(cast(used, x.dtype)));
          },
      },
    ),
  );

export const [globalMaxPooling1d, globalMaxPooling2d, globalMaxPooling3d] = global(
  "GlobalMaxPooling",
  "Max",
);
export const [globalAveragePooling1d, globalAveragePooling2d, globalAveragePooling3d] = global(
  "GlobalAveragePooling",
  "Mean",
);

const adaptive = (className: string, name: string) =>
  eachRank((rank) =>
    stateless(
      `${className}${rank}D`,
      { outputSize: perAxis(rank), dataFormat },
      { ranks: exactRank(rank + 2) },
      // The windows are boxes, so the axes can be pooled one after another.
      (input, { outputSize, dataFormat: format }) =>
        spatialAxes(rank, format).reduce((x, axis, index) => {
          const [from, to] = [x.shape[axis], outputSize[index]];
          const windows = range(0, to).map((at) => {
            const span = {
              start: Math.floor((at * from) / to),
              stop: Math.ceil(((at + 1) * from) / to),
            };
            return reduce(name, sliceAlong(x, axis, span), axis, true);
          });
          return concat(windows, axis);
        }, input),
    ),
  );

export const [adaptiveMaxPooling1d, adaptiveMaxPooling2d, adaptiveMaxPooling3d] = adaptive(
  "AdaptiveMaxPooling",
  "Max",
);
export const [adaptiveAveragePooling1d, adaptiveAveragePooling2d, adaptiveAveragePooling3d] =
  adaptive("AdaptiveAveragePooling", "Mean");
