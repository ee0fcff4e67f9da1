/** How the friendly functions take their arguments. */
import { type TensorLike, tensor } from "../dispatch/create.ts";
import { DEFER, deferredIn, type Operand } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { blame, invalid } from "../support/errors.ts";
import type { DType } from "../tensor/dtype.ts";
import { tidy } from "../tensor/lifetime.ts";
import { normalizeAxis } from "../tensor/shape.ts";
import { Tensor } from "../tensor/tensor.ts";

/** One axis or several; negative ones count from the end. Null or absent means all of them. */
export type Axes = number | readonly number[] | null;

/** Only for use inside `tidy`, since the result may be `x` itself or a new tensor. */
export const asTensor = (x: TensorLike, dtype?: DType): Tensor =>
  x instanceof Tensor ? x : tensor(x, null, dtype);

/**
 * The frame of a function that is made of several ops. Plain operands take the dtype of the
 * first tensor among them, temporaries are freed, and errors that name no op name the function.
 */
export function compose<Made, Result = Made>(
  name: string,
  given: readonly Operand[],
  body: (...tensors: Tensor[]) => Made,
): Result {
  const deferred = deferredIn(given);
  if (deferred)
    return deferred[DEFER](name, given, (tensors) => compose(name, tensors, body)) as Result;
  const operands = given as readonly TensorLike[];
  try {
    return tidy(() => {
      const dtype = operands.find((operand) => operand instanceof Tensor)?.dtype;
      const result = body(...operands.map((operand) => asTensor(operand, dtype)));
      return operands.includes(result as Tensor) ? (result as Tensor).share() : result;
    }) as Result;
  } catch (error) {
    throw blame(name, error);
  }
}

export const listOf = <T>(value: T | readonly T[]): readonly T[] =>
  Array.isArray(value) ? value : [value as T];

export const axesBelow = (rank: number): number[] =>
  Array.from({ length: rank }, (_, axis) => axis);

/** Distinct axes, counted from the start. */
export function normalizeAxes(axes: Axes | undefined, rank: number): number[] {
  if (axes == null) return axesBelow(rank);
  const normalized = listOf(axes).map((axis) => normalizeAxis(axis, rank));
  if (new Set(normalized).size < normalized.length) invalid(`axes [${axes}] name an axis twice.`);
  return normalized;
}

/** Runs an op that works on the last axis along any other, by swapping the two. */
export function alongAxis(x: Tensor, axis: number, body: (x: Tensor) => Tensor): Tensor {
  if (axis === -1 || normalizeAxis(axis, x.rank) === x.rank - 1) return body(x);
  const swap = axesBelow(x.rank)
    .with(axis, x.rank - 1)
    .with(-1, normalizeAxis(axis, x.rank));
  return op("Transpose", [body(op("Transpose", [x, swap])), swap]);
}
