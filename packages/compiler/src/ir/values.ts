/** Shorthands for building on values. */
import type { DType, Shape } from "@tfn/core";
import { hostOrSizes, numbersOf, sameShape, sizesIn } from "@tfn/core/internal";
import type { Builder, Value } from "./ir.ts";

export const integers = (build: Builder, numbers: readonly number[], shape?: Shape): Value =>
  build.literal(hostOrSizes(numbers, shape, "int32"));

export const scalar = (build: Builder, number: number | bigint, dtype: DType): Value =>
  build.literal(hostOrSizes(number, [], dtype));

export const reshape = (build: Builder, x: Value, shape: Shape): Value =>
  sameShape(x.shape, shape) ? x : build.op("Reshape", [x, integers(build, shape)])[0];

export const transpose = (build: Builder, x: Value, order: readonly number[]): Value =>
  order.every((axis, index) => axis === index)
    ? x
    : build.op("Transpose", [x, integers(build, order)])[0];

export const broadcast = (build: Builder, x: Value, shape: Shape): Value =>
  sameShape(x.shape, shape) ? x : build.op("BroadcastTo", [x, integers(build, shape)])[0];

export const filled = (build: Builder, number: number, shape: Shape, dtype: DType): Value =>
  broadcast(build, build.literal(hostOrSizes(number, undefined, dtype)), shape);

export const cast = (build: Builder, x: Value, dtype: DType): Value =>
  x.dtype === dtype ? x : build.op("Cast", [x], { DstT: dtype })[0];

/** NaN unless `value` is a literal with one element, which is no free size. */
export const numberOf = (value: Value): number =>
  value.host && value.size === 1 && !sizesIn(value.host) ? numbersOf(value)[0] : Number.NaN;
