/** Running an op by its name, for the three kinds of op that differ in nothing else. */
import type { TensorLike } from "../dispatch/create.ts";
import type { Operand } from "../dispatch/deferred.ts";
import { applyOp } from "../dispatch/dispatch.ts";
import { op } from "../dispatch/execute-op.ts";
import { Tensor } from "../tensor/tensor.ts";

export const unary = <Result = Tensor>(name: string, x: Operand): Result =>
  x instanceof Tensor ? (applyOp(name, [x])[0] as Result) : op(name, [x]);

export const binary = <Result = Tensor>(name: string, a: Operand, b: Operand): Result =>
  a instanceof Tensor && b instanceof Tensor
    ? (applyOp(name, [a, b])[0] as Result)
    : op(name, [a, b]);

export const reduce = (name: string, x: Tensor, axes: TensorLike, keepDims = false): Tensor =>
  op(name, [x, axes], { keep_dims: keepDims });
