/** MediaPipe's pools and its transposed convolution. */

import { dataViewOf, invalid, unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { activate, type Operation, type Translations } from "./operation.ts";
import { transposedConvolution, type Window, windowAttrs } from "./products.ts";

const VALID = 2;

/** The options of the older ops are a C struct, which starts with the padding and the strides. */
function structOf(op: Operation): Window & { field(index: number): number } {
  const view = dataViewOf(op.def.customOptions);
  const field = (index: number): number =>
    4 * index + 4 <= view.byteLength
      ? view.getInt32(4 * index, true)
      : invalid("its options are cut short.");
  return { isValid: field(0) === VALID, strideW: field(1), strideH: field(2), field };
}

function transposeWithBias(op: Operation): Value {
  const { to } = op;
  const window = structOf(op);
  const [input, output] = [op.shapeOf(0, 4), op.output().shape];
  const [images, height, width] = to.sizesOf(op.stored(0), 4);
  // An input of another size leaves the borders as the file has them.
  const grown = (size: Value, axis: number, stride: number): Value =>
    to.plus(to.times(size, stride), output[axis] - input[axis] * stride);
  const shape = [
    images,
    grown(height, 1, window.strideH),
    grown(width, 2, window.strideW),
    op.shapeOf(1, 4)[0],
  ];
  return transposedConvolution(op, to.vector(shape), window, { data: 0, bias: 2 });
}

/** The pools' options go on with the window's size and the activation. */
function poolOf(op: Operation): Window & { height: number; width: number; activation: number } {
  const { field, ...window } = structOf(op);
  return { ...window, width: field(3), height: field(4), activation: field(5) };
}

/** Each maximum's place in its window is a float, with a tenth added against rounding. */
function poolWithPlaces(op: Operation): Value[] {
  const { to } = op;
  const pool = poolOf(op);
  const x = op.real(0);
  const attrs = { ...windowAttrs(pool), ksize: [1, pool.height, pool.width, 1] };
  const [y, flat] = to.emit("MaxPoolWithArgmax", [x], attrs);
  const [[, height, width, channels], [, rows, columns]] = [x, y].map((each) =>
    to.sizesOf(each, 4),
  );
  const pixel = to.math("FloorDiv", to.cast(flat, "int32"), channels);
  const startsOf = (count: Value, size: Value, stride: number, extent: number): Value => {
    const excess = to.minus(to.plus(to.times(to.minus(count, 1), stride), extent), size);
    const padding = to.math("FloorDiv", to.math("Maximum", excess, 0), 2);
    return to.expand(to.minus(to.times(to.range(count), stride), padding), 1);
  };
  const tops = to.expand(startsOf(rows, height, pool.strideH, pool.height), 1);
  const row = to.minus(to.math("FloorDiv", pixel, width), tops);
  const column = to.minus(
    to.math("FloorMod", pixel, width),
    startsOf(columns, width, pool.strideW, pool.width),
  );
  const place = to.cast(to.plus(to.times(row, pool.width), column), "float32");
  return [activate(to, y, pool.activation), to.plus(place, 0.1)];
}

function unpool(op: Operation): Value {
  const { to } = op;
  const { height, width, strideH, strideW } = poolOf(op);
  if (strideH !== height || strideW !== width) unsupported("windows that overlap or leave gaps");
  const x = op.real(0);
  const [images, rows, columns, channels] = to.sizesOf(x, 4);
  const spread = (each: Value): Value => to.reshape(each, [-1, 1, columns, 1, channels]);
  const places = to.reshape(to.range(height * width), [height, 1, width, 1]);
  const isChosen = to.math("Equal", spread(to.cast(op.real(1), "int32")), places);
  const shape = [images, to.times(rows, height), to.times(columns, width), channels];
  return to.reshape(to.select(isChosen, spread(x), 0), shape);
}

export const MEDIAPIPE: Translations = {
  MaxPoolingWithArgmax2D: poolWithPlaces,
  MaxUnpooling2D: unpool,
  Convolution2DTransposeBias: transposeWithBias,
};
