/** A sparse tensor is indices, values and a dense shape. Coordinates stay bigints, as hashed ids fill 64 bits. */

import { op } from "../../dispatch/execute-op.ts";
import { invalid } from "../../support/errors.ts";
import { type Shape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { elementsIn, integers, range, tensorOf } from "../elements.ts";

export type Point = readonly bigint[];

export const bigintsIn = (tensor: Tensor): bigint[] =>
  Array.from(elementsIn(tensor) as number[], BigInt);

export function pointsIn(indices: Tensor): Point[] {
  const [count = 1, rank = 1] = indices.shape;
  const flat = bigintsIn(indices);
  return range(count).map((row) => flat.slice(row * rank, (row + 1) * rank));
}

export const int64s = (values: readonly bigint[], shape: Shape = [values.length]): Tensor =>
  tensorOf("int64", shape, BigInt64Array.from(values));

export const indicesOf = (points: readonly Point[], rank: number): Tensor =>
  int64s(points.flat(), [points.length, rank]);

export function comparePoints(a: Point, b: Point): number {
  const axis = a.findIndex((coordinate, at) => coordinate !== b[at]);
  return axis < 0 ? 0 : Number(a[axis] - b[axis]);
}

/** The positions of the points in row-major order. */
export const orderOf = (points: readonly Point[]): number[] =>
  range(points.length).sort((a, b) => comparePoints(points[a], points[b]));

export function checkInside(point: Point, shape: readonly (number | bigint)[]): Point {
  if (point.every((coordinate, axis) => coordinate >= 0 && coordinate < shape[axis])) return point;
  return invalid(`index [${point.join(", ")}] is outside the shape [${shape.join(", ")}].`);
}

export const offsetOf = (point: Point, shape: Shape): number =>
  checkInside(point, shape).reduce((offset, at, axis) => offset * shape[axis] + Number(at), 0);

/** Sums `values` into a new tensor, at flat offsets. Those of -1 are dropped. */
export const sumInto = (shape: Shape, values: Tensor, offsets: readonly number[]): Tensor =>
  op("Reshape", [
    op("UnsortedSegmentSum", [values, integers(offsets), integers(sizeOf(shape))]),
    integers(shape),
  ]);
