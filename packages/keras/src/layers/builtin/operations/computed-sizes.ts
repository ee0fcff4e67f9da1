/** Sizes that a model computes from shapes, such as `tf.shape(x)[1] // 2`. */
import { type Shape, Tensor, TfnError } from "@tfn/core";
import { elementsOrSizes, numbersOf, specOf, viewOf } from "@tfn/core/internal";

/** A size, or a list of them, as a function is given it. */
export type Sizes = number | Tensor | readonly (number | Tensor)[];

export function sizesIn(given: Sizes): number[] {
  if (Array.isArray(given)) return given.flatMap(sizesIn);
  if (!(given instanceof Tensor)) return [given as number];
  const host = elementsOrSizes(given);
  if (host) return numbersOf({ dtype: given.dtype, host });
  throw new TfnError("TRACING", "a size depends on the data, so the layer cannot be compiled.");
}

export const sizeIn = (given: number | Tensor): number => sizesIn(given)[0];

/** Stands in for a reshape of `x`, whatever its size. */
export const shapedAs = (x: Tensor, target: Sizes): Tensor =>
  viewOf(x, specOf(x.dtype, sizesIn(target)));

/** Tells a trace what is known of a result that no rule could size. What the data decide is -1. */
export const partlyShaped = (x: Tensor, shape: Shape): Tensor =>
  x.size === -1 ? new Tensor(specOf(x.dtype, shape), x.storage, x.id) : x;
