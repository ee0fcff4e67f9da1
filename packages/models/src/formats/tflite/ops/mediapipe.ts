/** MediaPipe's custom ops. */

import { dataViewOf } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { Operation, Translations } from "./operation.ts";
import { transposedConvolution } from "./products.ts";

const VALID = 2;

/** The options of the older ops are a C struct, which starts with the padding and the strides. */
function structOf(op: Operation) {
  const view = dataViewOf(op.def.customOptions);
  const field = (index: number): number => view.getInt32(4 * index, true);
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

export const MEDIAPIPE: Translations = {
  Convolution2DTransposeBias: transposeWithBias,
};
