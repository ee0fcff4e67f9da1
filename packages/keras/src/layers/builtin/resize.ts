/** Geometry on batches of images whose channels come last. */

import { cast, div, expandDims, squeeze, type Tensor, tensor } from "@tfn/core";
import { larger, minus, op, quotient, smaller, times } from "@tfn/core/internal";
import { type DataFormat, withChannelsLast } from "../math.ts";
import { type Field, oneOf } from "../options.ts";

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
  height: number,
  width: number,
  method: Interpolation,
  antialias = false,
): Tensor {
  const [name, kernel]: [string?, string?] = METHODS[method];
  const size = [height, width];
  const scale = (): Tensor => div(tensor(size), tensor(x.shape.slice(1, 3)));
  const resized =
    name && !(antialias && kernel)
      ? op(name, [x, size], method === "area" ? {} : { half_pixel_centers: true })
      : op("ScaleAndTranslate", [x, size, scale(), [0, 0]], { kernel_type: kernel, antialias });
  return x.dtype === "float64" ? cast(resized, x.dtype) : resized;
}

export function cropCenter(x: Tensor, height: number, width: number): Tensor {
  const [, rows, columns] = x.shape;
  const start = [0, quotient(minus(rows, height), 2), quotient(minus(columns, width), 2), 0];
  return op("Slice", [x, start, [-1, height, width, -1]]);
}

/** The largest central window that has the proportions of `height` and `width`. */
export function cropToAspect(x: Tensor, height: number, width: number): Tensor {
  const [, rows, columns] = x.shape;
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
