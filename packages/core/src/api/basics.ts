/// <reference lib="esnext.disposable" preserve="true" />
/** The public names that belong to no larger group. */
export { type BackendInfo, backend } from "../dispatch/backend.ts";
export {
  type NaturalDType,
  type Scalar,
  type TensorLike,
  tensor,
  type Values,
} from "../dispatch/create.ts";
export type { Deferred, Like, Operand, OrSymbolic } from "../dispatch/deferred.ts";
export type { OpAttrs, OpInput } from "../dispatch/execute-op.ts";
export { Variable, type VariableOptions, variable } from "../dispatch/variable.ts";
export { loadRareOps } from "../host/on-demand.ts";
export { type ErrorCode, TfnError } from "../support/errors.ts";
export type { DType } from "../tensor/dtype.ts";
export type { NestedArray } from "../tensor/format.ts";
export type { TypedArray } from "../tensor/host-tensor.ts";
export { dispose, keep, tidy } from "../tensor/lifetime.ts";
export { maskOf, withMask } from "../tensor/mask.ts";
export { type MemoryInfo, memory } from "../tensor/memory.ts";
export type { PartialShape, Shape } from "../tensor/shape.ts";
export { type DataOf, Tensor, type TensorData, type Unstated } from "../tensor/tensor.ts";
export { tensorInPlace, withData } from "./zero-copy.ts";
