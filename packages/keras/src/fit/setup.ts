/** What `compile` was told for each model, and what training has made of it since. */

import type { ApplyOptions, ModelInputs, ModelOutputs, RunOptions } from "@tfn/models/internal";
import type { EarlyPart } from "../layers/early.ts";
import type { CallOptions } from "../layers/kind.ts";
import type { Layer } from "../layers/layer.ts";
import type { Network } from "../layers/network.ts";
import type { Side } from "../layers/runner.ts";
import type { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import type { Optimizer } from "../train/optimizer.ts";
import type { Trainer } from "./trainer.ts";
import type { CompileOptions, Model } from "./types.ts";

interface Setup {
  readonly options: CompileOptions;
  /** One that was made from a name, and so goes with the model. */
  ownOptimizer?: Optimizer | undefined;
  trainer?: Trainer | undefined;
}

export const setups = new WeakMap<Model, Setup>();

/** Each compiles a model as its file says, or throws why it cannot. */
export const savedSetups = new WeakMap<Model, () => void>();

export function setupOf(model: Model): Setup | undefined {
  savedSetups.get(model)?.();
  return setups.get(model);
}

/** What training needs of a model of layers, beyond what each layer has. */
interface OfLayers {
  readonly wiring: Network | undefined;
  readonly outputs: readonly SymbolicTensor[];
  readonly earlyPart: EarlyPart;
  readonly addsLoss: boolean;
  readonly addedMetricNames: readonly string[];
  portName(side: Side, name: string): string;
  withAliases(outputs: ModelOutputs): ModelOutputs;
  infer(inputs: ModelInputs, options: RunOptions, isInTraining: boolean): Promise<ModelOutputs>;
  apply(inputs: ModelInputs, options: ApplyOptions & CallOptions): ModelOutputs;
}

type ModelOfLayers = Model & OfLayers & Layer;

export const asLayers = (model: Model): ModelOfLayers | undefined =>
  "layers" in model ? (model as Model as ModelOfLayers) : undefined;

/** Whether it is compiled, by the user or by its file. */
export function canTrain(model: Model): boolean {
  try {
    return setupOf(model) !== undefined;
  } catch {
    // Training is where the reason is told.
    return false;
  }
}
