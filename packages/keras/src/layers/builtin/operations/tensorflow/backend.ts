/**
 * The functions of Keras 2's backend that appear in files under their own names. The others hand
 * their tensors straight to TensorFlow's, and so appear as those.
 */

import { add, cast, mul, reshape, sub, type Tensor, where } from "@tfn/core";
import { op, sizeOf } from "@tfn/core/internal";
import * as math from "../../../math.ts";
import { clipToProbability, crossentropy, EPSILON } from "../network.ts";
import { alike, type Convertible, type Functions, tensorOf } from "./arguments.ts";
import { sigmoidCrossentropy, sparseCrossentropy } from "./network.ts";

const [log, negative] = ["Log", "Neg"].map(math.unaryOp);

function binaryCrossentropy(
  targets: Convertible,
  outputs: Convertible,
  fromLogits: boolean,
): Tensor {
  if (fromLogits) return sigmoidCrossentropy(targets, outputs);
  const [y, given] = alike(targets, outputs);
  const p = clipToProbability(given);
  return negative(add(mul(y, log(add(p, EPSILON))), mul(sub(1, y), log(add(sub(1, p), EPSILON)))));
}

function sparseCategorical(
  targets: Convertible,
  outputs: Tensor,
  fromLogits: boolean,
  axis: number,
  ignored: number | null,
): Tensor {
  const logits = math.moveAxis(fromLogits ? outputs : log(clipToProbability(outputs)), axis, -1);
  const labels = reshape(cast(tensorOf(targets), "int64"), logits.shape.slice(0, -1));
  const losses = sparseCrossentropy(labels, logits);
  return ignored === null ? losses : where(op("Equal", [labels, ignored]), 0, losses);
}

export const BACKEND_FUNCTIONS: Functions = {
  "keras.backend.batch_flatten": (x: Tensor) => reshape(x, [-1, sizeOf(x.shape.slice(1))]),
  "keras.backend.cast_to_floatx": (x: Tensor) => cast(x, "float32"),
  "keras.backend.binary_crossentropy": binaryCrossentropy,
  "keras.backend.categorical_crossentropy": (
    y: Convertible,
    p: Convertible,
    fromLogits: boolean,
    axis: number,
  ) => crossentropy({ fromLogits, axis }, ...alike(y, p)),
  "keras.backend.sparse_categorical_crossentropy": sparseCategorical,
};
