/** The ways in and out of a tensor that copy nothing. */

import { activeBackend } from "../dispatch/backend.ts";
import { checkType } from "../support/arguments.ts";
import { invalid, unsupported } from "../support/errors.ts";
import { type DType, isDType, isObject } from "../tensor/dtype.ts";
import { bytesOfArray, type TypedArray } from "../tensor/host-tensor.ts";
import { checkShape, type Shape, specOf } from "../tensor/shape.ts";
import { fromHandle, Tensor } from "../tensor/tensor.ts";

function checkNumeric(dtype: DType): void {
  if (!isDType(dtype) || isObject(dtype)) invalid(`only numeric memory can be lent, not ${dtype}.`);
}

/**
 * Lends a tensor's own memory to `read`, with no copy. The array must not be written, and is
 * invalid once `read` returns. float16 and bfloat16 come as their bits.
 *
 * @example
 * const largest = tfn.withData(tfn.tensor([1, 3, 2]), (values) => Math.max(...values));
 */
export function withData<Result>(tensor: Tensor, read: (values: TypedArray) => Result): Result {
  if (!(tensor instanceof Tensor)) invalid("withData takes a tensor.");
  checkType("withData's callback", read, "function");
  checkNumeric(tensor.dtype);
  using kept = tensor.share();
  const backend = activeBackend();
  if (!backend.lend) unsupported(`the ${backend.info.name} backend cannot lend its memory.`);
  return backend.lend(kept.storage.handleOn(backend), kept.spec, (values) => {
    const { length } = values;
    const result = read(values);
    if (result instanceof Promise)
      invalid("a tensor's memory is lent only until the callback returns, so it cannot be async.");
    if (values.length !== length)
      invalid("memory grew while it was lent. Do not make tensors in the callback.");
    return result;
  });
}

/**
 * Makes a tensor whose memory `fill` writes in place, with no copy. The array starts as zeros, and
 * is invalid once `fill` returns.
 *
 * @example
 * const ramp = tfn.tensorInPlace([4], "float32", (values) => values.set([0, 1, 2, 3]));
 */
export function tensorInPlace(
  shape: Shape,
  dtype: DType,
  fill: (values: TypedArray) => unknown,
): Tensor {
  checkNumeric(dtype);
  const spec = specOf(dtype, checkShape(shape));
  const backend = activeBackend();
  using made = fromHandle(spec, backend, backend.allocate(spec));
  withData(made, (values) => {
    bytesOfArray(values).fill(0);
    return fill(values);
  });
  return made.share();
}
