/**
 * Sizes that a model computes from shapes, such as `tf.shape(x)[1] // 2`. A dynamic trace knows no
 * values, so each such tensor is noted with the value that it has for the trace's example shapes.
 */

import { cast, gather, type Shape, Tensor, TfnError } from "@tfn/core";
import {
  fromHost,
  type HostTensor,
  hostTensor,
  isSymbolic,
  knownElements,
  op,
  SMALL_CONSTANT_SIZE,
  type Storage,
  specOf,
  toHost,
} from "@tfn/core/internal";
import { range } from "../../math.ts";
import { assumeShape, fill, type Size } from "../../sizes.ts";
import { exampleOfUnknownSize } from "../../symbolic-tensor.ts";

const examples = new WeakMap<Storage, HostTensor>();

export const hasExample = (x: Tensor): boolean => examples.has(x.storage);

function exampleFor(x: Tensor): Tensor {
  const example = examples.get(x.storage);
  return example ? fromHost(example) : x;
}

/** Runs Shape, Size or Rank. */
export function measure(name: string, x: Tensor, attrs = {}): Tensor {
  const result = op(name, [x], attrs);
  if (isSymbolic(result) && x.size >= 0) {
    const value = name === "Shape" ? x.shape : name === "Size" ? x.size : x.rank;
    examples.set(result.storage, hostTensor(value, undefined, result.dtype));
  }
  return result;
}

/** Runs `compute` once more, on the inputs' examples, for its results' shapes and examples. */
export function withExamples(inputs: Tensor[], compute: (inputs: Tensor[]) => Tensor[]): Tensor[] {
  const results = compute(inputs);
  if (!inputs.some(hasExample)) return results;
  // This run is pruned from the trace.
  return compute(inputs.map(exampleFor)).map((example, port) => {
    if (example.size < 0) return results[port];
    const result = assumeShape(results[port], example.shape);
    if (isSymbolic(result) && example.size <= SMALL_CONSTANT_SIZE && knownElements(example))
      examples.set(result.storage, toHost(example));
    return result;
  });
}

/** A size, or a list of them, as a function is given it. */
export type Sizes = number | Tensor | readonly (number | Tensor)[];

export function sizesIn(given: Sizes): Size[] {
  if (typeof given === "number") return [given];
  if (!(given instanceof Tensor)) return given.flatMap(sizesIn);
  const known = knownElements(given);
  const values = known ?? examples.get(given.storage)?.data;
  if (!values)
    throw new TfnError("TRACING", "a size depends on the data, so the layer cannot be compiled.");
  const numbers = Array.from(values as ArrayLike<number>, Number);
  if (known) return numbers;
  const sizes = cast(given, "int32");
  return range(0, numbers.length).map((at) => ({
    scalar: given.rank === 0 ? sizes : gather(sizes, at),
    example: numbers[at],
  }));
}

export const sizeIn = (given: number | Tensor): Size => sizesIn(given)[0];

/** Stands in for a reshape of `x`, whatever its size. */
export const shapedAs = (x: Tensor, target: Sizes): Tensor =>
  fill(
    sizesIn(target).map((size) => (size === -1 ? exampleOfUnknownSize() : size)),
    0,
    x.dtype,
  );

/** Tells a trace what is known of a result that no rule could size. What the data decide is -1. */
export const partlyShaped = (x: Tensor, shape: Shape): Tensor =>
  x.size >= 0 ? x : new Tensor(specOf(x.dtype, shape), x.storage, x.id);
