/**
 * Sizes for graphs that will meet other shapes. A `keepDynamic` trace runs on one example of each
 * shape but must not bake it in, so there a size is a scalar tensor together with its example.
 */
import { type DType, executeOp, expandDims, type Shape, type Tensor, tensor } from "@tfn/core";
import { isSymbolic, op, specOf, viewOf } from "@tfn/core/internal";
import { repeated } from "./math.ts";

export type Size = number | { readonly scalar: Tensor; readonly example: number };

export const isFixed = (size: Size): size is number => typeof size === "number";
export const exampleOf = (size: Size): number => (isFixed(size) ? size : size.example);
export const scalarOf = (size: Size): Tensor =>
  isFixed(size) ? tensor(size, null, "int32") : size.scalar;

export function sizesOf(x: Tensor): readonly Size[] {
  const { shape } = x;
  const traced = isSymbolic(x) && shape.length > 0 && op("Shape", [x]);
  if (!traced || !isSymbolic(traced)) return shape;
  return executeOp("Unpack", [traced], { num: shape.length }).map((scalar, axis) => ({
    scalar,
    example: shape[axis],
  }));
}

const arithmetic =
  (name: string, compute: (a: number, b: number) => number) =>
  (a: Size, b: Size): Size => {
    const example = compute(exampleOf(a), exampleOf(b));
    if (isFixed(a) && isFixed(b)) return example;
    return { scalar: op(name, [scalarOf(a), scalarOf(b)]), example };
  };

export const plus = arithmetic("AddV2", (a, b) => a + b);
export const minus = arithmetic("Sub", (a, b) => a - b);
export const times = arithmetic("Mul", (a, b) => a * b);
export const quotient = arithmetic("FloorDiv", (a, b) => Math.floor(a / b));
export const modulo = arithmetic("FloorMod", (a, b) => ((a % b) + b) % b);
export const smaller = arithmetic("Minimum", Math.min);
export const larger = arithmetic("Maximum", Math.max);

export const product = (sizes: readonly Size[]): Size =>
  sizes.length === 0 ? 1 : sizes.reduce((total, size) => times(total, size));

export const vectorOf = (sizes: readonly Size[]): Tensor =>
  sizes.every(isFixed) ? tensor(sizes, null, "int32") : op("Pack", [sizes.map(scalarOf)]);

/** Tells a trace the shape of a result that it could not work out. */
export const assumeShape = (x: Tensor, shape: Shape): Tensor =>
  x.size >= 0 ? x : viewOf(x, specOf(x.dtype, shape));

/** Runs an op whose result's shape `sizes` decide. `body` gets them as an int32 vector. */
export function withSizes(sizes: readonly Size[], body: (vector: Tensor) => Tensor): Tensor {
  // In a dynamic trace this result only lends its shape, and is pruned.
  const example = body(vectorOf(sizes.map(exampleOf)));
  return sizes.every(isFixed) ? example : assumeShape(body(vectorOf(sizes)), example.shape);
}

export const reshape = (x: Tensor, sizes: readonly Size[]): Tensor =>
  withSizes(sizes, (shape) => op("Reshape", [x, shape]));

export const fill = (sizes: readonly Size[], value: number, dtype: DType): Tensor =>
  withSizes(sizes, (dims) => op("Fill", [dims, value], { T: dtype }));

export const broadcastTo = (x: Tensor, sizes: readonly Size[]): Tensor =>
  withSizes(sizes, (shape) => op("BroadcastTo", [x, shape]));

/** 0 to size - 1. */
export const positions = (size: Size): Tensor =>
  withSizes([size], (limit) => op("Range", [0, op("Reshape", [limit, []]), 1]));

/** A vector of before and after amounts, as the matrix that padding ops take. */
export const inPairs = (vector: Tensor): Tensor => op("Reshape", [vector, [-1, 2]]);

/** Repeats each element along an axis. */
export function repeatAlong(x: Tensor, axis: number, count: number): Tensor {
  if (count === 1) return x;
  const sizes = sizesOf(x);
  const tiled = op("Tile", [
    expandDims(x, axis + 1),
    repeated(x.rank + 1, 1).with(axis + 1, count),
  ]);
  return reshape(tiled, sizes.with(axis, times(sizes[axis], count)));
}

/** Runs `body` with the first `count` axes merged into one. */
export function withMergedAxes(x: Tensor, count: number, body: (x: Tensor) => Tensor): Tensor {
  if (count === 1) return body(x);
  const sizes = sizesOf(x);
  const leading = sizes.slice(0, count);
  const y = body(reshape(x, [product(leading), ...sizes.slice(count)]));
  return reshape(y, [...leading, ...sizesOf(y).slice(1)]);
}
