/** Running an op by its name, for the three kinds of op that differ in nothing else. */
import type { TensorLike } from "../dispatch/create.ts";
import { applyOp } from "../dispatch/dispatch.ts";
import { op } from "../dispatch/execute-op.ts";
import { Tensor } from "../tensor/tensor.ts";

export const unary = (name: string, x: TensorLike): Tensor =>
  x instanceof Tensor ? applyOp(name, [x])[0] : op(name, [x]);

export const binary = (name: string, a: TensorLike, b: TensorLike): Tensor =>
  a instanceof Tensor && b instanceof Tensor ? applyOp(name, [a, b])[0] : op(name, [a, b]);

export const reduce = (name: string, x: Tensor, axes: TensorLike, keepDims = false): Tensor =>
  op(name, [x, axes], { keep_dims: keepDims });
