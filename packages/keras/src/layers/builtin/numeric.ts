/** Preprocessing of numbers and images. */

import {
  add,
  broadcastTo,
  cast,
  div,
  maximum,
  mul,
  pad,
  reshape,
  sub,
  type Tensor,
  tensor,
  transpose,
  type Values,
} from "@tfn/core";
import {
  formatShape,
  invalid,
  isAtMost,
  larger,
  minus,
  op,
  quotient,
  sameShape,
  times,
} from "@tfn/core/internal";
import { builtin, stateless } from "../define.ts";
import { type Axes, axesOtherThan, sortedAxes } from "../math.ts";
import { count, dataFormat, Field, optional, required } from "../options.ts";
import { alignTo } from "./normalization.ts";
import { asImageBatch, cropCenter, cropToAspect, type Interpolation, resize } from "./resize.ts";
import { Moments } from "./summaries.ts";

/** `x * scale + offset`. */
export const rescaling = stateless(
  "Rescaling",
  { scale: required<Values>(), offset: 0 as Values },
  { keepsMask: true },
  (x, { scale, offset }) => (offset === 0 ? mul(x, scale) : add(mul(x, scale), offset)),
);

/** The axes that keep statistics of their own. With null, all values share theirs. */
const keptAxes = new Field<Axes | null, number[]>((value) =>
  value === null ? [] : [(value ?? -1) as Axes].flat(),
);

/** Standardises by a fixed `mean` and `variance`. Give both, or call `adapt`. */
export const normalization = builtin(
  "Normalization",
  { axis: keptAxes, mean: optional<Values>(), variance: optional<Values>(), invert: false },
  {
    keepsMask: true,
    build(layer, [shape]) {
      const { config } = layer;
      if ((config.mean === null) !== (config.variance === null))
        invalid("give both mean and variance, or neither.");
      const axes = sortedAxes(config.axis, shape.length);
      const sizes = axes.map((axis) => shape[axis]);
      if (config.mean === null) {
        layer.addWeight("mean", sizes, { initializer: "zeros", trainable: false });
        layer.addWeight("variance", sizes, { initializer: "ones", trainable: false });
        layer.addWeight("count", [], { initializer: "zeros", trainable: false, dtype: "int64" });
      }
      return ([x]) => {
        const [mean, variance] = [config.mean, config.variance].map((given, index) => {
          const values = given === null ? layer.weights[index] : tensor(given, null, x.dtype);
          const fitted =
            values.rank > sizes.length ? reshape(values, sizes) : broadcastTo(values, sizes);
          return alignTo(fitted, sortedAxes(config.axis, x.rank), x.rank);
        });
        const deviation = maximum(op("Sqrt", [variance]), 1e-7);
        return config.invert ? add(mul(x, deviation), mean) : div(sub(x, mean), deviation);
      };
    },
    adapt(layer) {
      if (layer.config.mean !== null) invalid("already has a mean and a variance.");
      let moments: Moments | undefined;
      return {
        add(batch) {
          // A column of single values is one feature, whatever the size of its batches.
          const isColumn = batch.rank === 1 && layer.config.axis.length > 0;
          const data = isColumn ? reshape(batch, [-1, 1]) : batch;
          layer.build([data.shape]);
          const [kept, { shape, size }] = [
            sortedAxes(layer.config.axis, data.rank),
            layer.weights[0],
          ];
          if (
            !sameShape(
              kept.map((axis) => data.shape[axis]),
              shape,
            )
          )
            invalid(
              `keeps statistics of shape ${formatShape(shape)}, which a batch of ${formatShape(data.shape)} does not fit.`,
            );
          moments ??= new Moments(size);
          moments.add(
            transpose(cast(data, "float64"), [...axesOtherThan(kept, data.rank), ...kept]).host(),
          );
        },
        finish() {
          const values = (moments as Moments)
            .result()
            .map((moment, at) => tensor(moment, layer.weights[at].shape, layer.dtype));
          if (values.some((value) => value.host<Float32Array>().includes(Infinity)))
            invalid(`the data's variance is too large for ${layer.dtype}. Scale them down first.`);
          for (const [at, value] of values.entries()) layer.weights[at].assign(value);
        },
      };
    },
  },
);

/** Boxes come only in a dictionary beside the images, and such a call is refused. */
export const imageTraits = { ranks: [3, 4], file: { harmless: ["boundingBoxFormat"] } } as const;

function padToAspect(x: Tensor, height: number, width: number, value: number): Tensor {
  const [, rows, columns] = x.shape;
  const [top, left] = [
    minus(quotient(times(columns, height), width), rows),
    minus(quotient(times(rows, width), height), columns),
  ].map((missing) => quotient(larger(missing, 0), 2));
  return pad(
    x,
    [
      [0, 0],
      [top, top],
      [left, left],
      [0, 0],
    ],
    value,
  );
}

export interface Framing {
  readonly interpolation?: Interpolation;
  readonly cropToAspectRatio?: boolean;
  readonly padToAspectRatio?: boolean;
  readonly fillValue?: number;
  readonly antialias?: boolean;
}

export function resizeFramed(
  x: Tensor,
  options: Framing & { height: number; width: number },
): Tensor {
  const { height, width, fillValue = 0 } = options;
  const padded = options.padToAspectRatio ? padToAspect(x, height, width, fillValue) : x;
  const framed = options.cropToAspectRatio ? cropToAspect(x, height, width) : padded;
  return resize(framed, height, width, options.interpolation ?? "bilinear", options.antialias);
}

/** It acts only on boxes, so on images alone it does nothing. It is loaded, but not exported. */
export const maxNumBoundingBoxes = stateless(
  "MaxNumBoundingBoxes",
  { maxNumber: count(), fillValue: -1, dataFormat },
  { ...imageTraits, casts: "floats" },
  (x) => x,
);

export const fitWithin = (x: Tensor, height: number, width: number): Tensor =>
  resize(cropToAspect(x, height, width), height, width, "bilinear");

/** Cuts `height` by `width` from the centre of images. Smaller ones are enlarged to fit. */
export const centerCrop = stateless(
  "CenterCrop",
  { height: count(), width: count(), dataFormat },
  imageTraits,
  (input, config) =>
    asImageBatch(config.dataFormat, input, (x) => {
      const { height, width } = config;
      return isAtMost(height, x.shape[1]) && isAtMost(width, x.shape[2])
        ? cropCenter(x, height, width)
        : fitWithin(x, height, width);
    }),
);
