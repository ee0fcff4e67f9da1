/// <reference lib="esnext.disposable" preserve="true" />
/** The public names that belong to no larger group. */
export { type BackendInfo, backend } from "./backend.ts";
export { type Scalar, type TensorLike, tensor, type Values } from "./create.ts";
export type { DType } from "./dtype.ts";
export { type ErrorCode, TfnError } from "./errors.ts";
export { executeOp, type OpAttrs, type OpInput } from "./execute-op.ts";
export type { NestedArray } from "./format.ts";
export { loadRareOps } from "./host/on-demand.ts";
export type { TypedArray } from "./host-tensor.ts";
export { dispose, keep, tidy } from "./lifetime.ts";
export { type MemoryInfo, memory } from "./memory.ts";
export { type LoadedWeights, type LoadWeightsOptions, loadWeights } from "./model/load-weights.ts";
export type { ModelSource } from "./model/locate.ts";
export type {
  ApplyOptions,
  LoadOptions,
  Model,
  ModelFormat,
  ModelInputs,
  ModelOutputs,
  Progress,
  RunOptions,
  Signature,
  TensorInfo,
} from "./model/model.ts";
export { raw } from "./raw.ts";
export type { PartialShape, Shape } from "./shape.ts";
export { Tensor, type TensorData } from "./tensor.ts";
export { Variable, type VariableOptions, variable } from "./variable.ts";
export { tensorInPlace, withData } from "./zero-copy.ts";
