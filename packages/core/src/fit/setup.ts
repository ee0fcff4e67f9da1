/** What `compile` was told for each model, and what training has made of it since. */
import type { Jitted } from "../jit.ts";
import type { LayersModel } from "../layers/model.ts";
import type { Model, ModelOutputs } from "../model/model.ts";
import type { Optimizer } from "../train/optimizer.ts";
import type { Trainer } from "./trainer.ts";
import type { CompileOptions } from "./types.ts";

interface Setup {
  readonly options: CompileOptions;
  /** One that was made from a name, and so goes with the model. */
  ownOptimizer?: Optimizer | undefined;
  trainer?: Trainer | undefined;
  predictor?: Jitted<[ModelOutputs, string | undefined], ModelOutputs> | undefined;
}

export const setups = new WeakMap<Model, Setup>();

export const asLayers = (model: Model): LayersModel | undefined =>
  "layers" in model ? (model as LayersModel) : undefined;
