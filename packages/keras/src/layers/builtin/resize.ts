/** Geometry on batches of images whose channels come last. */

import type { Tensor } from "@tfn/core";
import { cast, div, expandDims, split, squeeze } from "@tfn/core";
import { op, subscript as slice } from "@tfn/core/internal";
import { type DataFormat, withChannelsLast } from "../math.ts";
import { type Field, oneOf } from "../options.ts";
import {
  larger,
  minus,
  quotient,
  type Size,
  sizesOf,
  smaller,
  times,
  withSizes,
} from "../sizes.ts";

/** Each method's own op, if it has one, and its kernel for ScaleAndTranslate. */
const METHODS = {
  bilinear: ["ResizeBilinear", "triangle"],
  nearest: ["ResizeNearestNeighbor"],
  bicubic: ["ResizeBicubic", "keyscubic"],
  area: ["ResizeArea"],
  lanczos3: [undefined, "lanczos3"],
  lanczos5: [undefined, "lanczos5"],
  gaussian: [undefined, "gaussian"],
  mitchellcubic: [undefined, "mitchellcubic"],
} satisfies Record<string, [string?, string?]>;

export type Interpolation = keyof typeof METHODS;

export const interpolation = (fallback: Interpolation): Field<Interpolation> =>
  oneOf(...new Set([fallback, ...(Object.keys(METHODS) as Interpolation[])]));

/** The config of a layer that resizes, or why Keras 3 cannot take it. */
export const writeInterpolating = ({ config }: { config: { interpolation: Interpolation } }) =>
  config.interpolation === "gaussian" || config.interpolation === "mitchellcubic"
    ? `only Keras 2 has the interpolation ${config.interpolation}`
    : config;

export function resize(
  x: Tensor,
  height: Size,
  width: Size,
  method: Interpolation,
  antialias = false,
): Tensor {
  const [name, kernel]: [string?, string?] = METHODS[method];
  const resized =
    name && !(antialias && kernel)
      ? withSizes([height, width], (size) =>
          op(name, [x, size], method === "area" ? {} : { half_pixel_centers: true }),
        )
      : withSizes([height, width, ...sizesOf(x).slice(1, 3)], (sizes) => {
          const [to, from] = split(sizes, 2, 0);
          const scale = div(cast(to, "float32"), cast(from, "float32"));
          return op("ScaleAndTranslate", [x, to, scale, [0, 0]], {
            kernel_type: kernel,
            antialias,
          });
        });
  return x.dtype === "float64" ? cast(resized, x.dtype) : resized;
}

export function cropCenter(x: Tensor, height: Size, width: Size): Tensor {
  const [, rows, columns] = sizesOf(x);
  const start = [0, quotient(minus(rows, height), 2), quotient(minus(columns, width), 2), 0];
  return withSizes([...start, -1, height, width, -1], (both) =>
    op("Slice", [x, slice(both, [{ stop: 4 }]), slice(both, [{ start: 4 }])]),
  );
}

/** The largest central window that has the proportions of `height` and `width`. */
export function cropToAspect(x: Tensor, height: number, width: number): Tensor {
  const [, rows, columns] = sizesOf(x);
  return cropCenter(
    x,
    larger(smaller(rows, quotient(times(columns, height), width)), 1),
    larger(smaller(columns, quotient(times(rows, width), height)), 1),
  );
}

/** Image layers also take one image with no batch. */
export const asImageBatch = (format: DataFormat, x: Tensor, body: (x: Tensor) => Tensor): Tensor =>
  x.rank === 3
    ? squeeze(withChannelsLast(format, expandDims(x, 0), body), 0)
    : withChannelsLast(format, x, body);
