/** The optimizer and the `compile` settings in a .keras file. They are taken up when the model first trains. */
import { TfnError, type Variable } from "@tfn/core";
import { fromHost, type HostTensor, invalid, sameShape } from "@tfn/core/internal";
import { checkCompile } from "../fit/check-compile.ts";
import { savedSetups, setups } from "../fit/setup.ts";
import type { CompileOptions } from "../fit/types.ts";
import type { LayersModel } from "../model/model.ts";
import type { Optimizer } from "../train/optimizer.ts";
import { fromConfig } from "../train/optimizers.ts";
import type { KerasConfig } from "../train/options.ts";
import { readCompileConfig } from "./compile-config.ts";
import type { JsonObject } from "./config.ts";
import type { WeightsFile } from "./weights-file.ts";

export const OPTIMIZER_VARIABLES = "optimizer/vars/";

/** Keras 2 stores no learning rate, and neither Keras stores slots before the first step. */
function restoreState(
  optimizer: Optimizer,
  weights: readonly Variable[],
  values: readonly HostTensor[],
): void {
  const isBuilt = values.length > optimizer.variables.length;
  const { variables, stepState } = isBuilt ? optimizer.build(weights) : optimizer;
  const places = values.length === variables.length ? variables : stepState;
  const fits = ({ shape }: HostTensor, at: number): boolean =>
    sameShape(shape, places[at]?.shape ?? [-1]);
  if (isBuilt && (values.length !== places.length || !values.every(fits)))
    invalid("its optimizer's state is not for the weights that it trains");
  for (const [at, value] of values.entries()) {
    if (places[at]?.dtype !== value.dtype) continue;
    using stored = fromHost(value);
    places[at].assign(stored);
  }
}

function takeUp(
  model: LayersModel,
  config: JsonObject,
  trained: readonly Variable[],
  values: readonly HostTensor[],
): void {
  const saved = config.optimizer as unknown as KerasConfig | string;
  const options: CompileOptions = readCompileConfig(config);
  checkCompile(model, options);
  if (typeof saved === "string") {
    model.compile({ ...options, optimizer: saved });
    return;
  }
  const optimizer = fromConfig(saved);
  try {
    restoreState(optimizer, trained, values);
    model.compile({ ...options, optimizer });
    Object.assign(setups.get(model) as object, { ownOptimizer: optimizer });
  } catch (error) {
    optimizer.dispose();
    throw error;
  }
}

/** A model that is only run thus has no optimizer on its backend, and one with settings that tfn lacks still loads. */
export function keepTraining(model: LayersModel, config: JsonObject, file: WeightsFile): void {
  const values: HostTensor[] = [];
  const next = () => file.datasets.get(OPTIMIZER_VARIABLES + values.length);
  for (let stored = next(); stored; stored = next()) values.push(file.reading(stored.read));
  const trained = model.trainableWeights;
  savedSetups.set(model, () => {
    try {
      takeUp(model, config, trained, values);
    } catch (cause) {
      const reason = (cause as Error).message.replace(/\.$/, "");
      throw new TfnError(
        "UNSUPPORTED",
        `The model cannot train as its file says (${reason}). Call compile first.`,
        { cause },
      );
    }
  });
}
