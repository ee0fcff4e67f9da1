/** Values that have no data yet, as a functional model's have. A function of one records itself, to be computed later. */
import type { Tensor } from "../tensor/tensor.ts";
import type { TensorLike } from "./create.ts";

export const DEFER: unique symbol = Symbol();

/** A symbolic tensor, as far as functions need to know it. */
export interface Deferred {
  /** Gives what `compute` would give, with more of its kind in place of the tensors. */
  [DEFER](
    name: string,
    operands: readonly unknown[],
    compute: (operands: never) => unknown,
  ): unknown;
}

/** A tensor, values to make one from, or a symbolic tensor. */
export type Operand = TensorLike | Deferred;

/** A function's result: symbolic if an operand is, and otherwise `Plain`. */
export type OrSymbolic<Plain, A, B = A> = [A] extends [Deferred]
  ? A
  : [B] extends [Deferred]
    ? B
    : Plain;

/** A result of its first operand's dtype. */
export type Like<A, B = A> = OrSymbolic<[A] extends [Tensor<infer D>] ? Tensor<D> : Tensor, A, B>;

const isDeferred = (value: unknown): value is Deferred =>
  typeof value === "object" && value !== null && DEFER in value;

/** The first among the operands, or in a list that is one. */
export function deferredIn(operands: readonly unknown[]): Deferred | undefined {
  for (const operand of operands) {
    if (isDeferred(operand)) return operand;
    if (Array.isArray(operand) && typeof operand[0] === "object" && operand.some(isDeferred))
      return operand.find(isDeferred);
  }
  return undefined;
}
