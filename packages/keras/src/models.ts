/** The public names of models, and of the files that hold them. */
export type {
  ApplyOptions,
  LoadOptions,
  ModelFormat,
  ModelInputs,
  ModelOutputs,
  ModelSource,
  Precision,
  Progress,
  RunnableModel,
  RunOptions,
  RunResults,
  Signature,
  TensorInfo,
} from "@tfn/models/internal";
export { modelFromConfig } from "./formats/from-config.ts";
export { modelToConfig } from "./formats/write-model.ts";
export { type LoadedWeights, type LoadWeightsOptions, loadWeights } from "./model/load-weights.ts";
export { LayersModel, type ModelOptions, model } from "./model/model.ts";
export { Sequential, sequential } from "./model/sequential.ts";
export type { ModelTypes, TypedModel } from "./model/typed-model.ts";
