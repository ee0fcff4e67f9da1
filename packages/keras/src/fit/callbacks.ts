/**
 * `tfn.callbacks`: ready-made callbacks for `fit`.
 *
 * @module
 */

import { dispose, type Tensor } from "@tfn/core";
import { checkRange, withDefaults } from "../train/options.ts";
import type { Callback } from "./types.ts";
import { type MonitorOptions, Watch } from "./watch.ts";

export {
  type BackupOptions,
  backupAndRestore,
  type CsvLoggerOptions,
  csvLogger,
  type ModelCheckpointOptions,
  modelCheckpoint,
} from "./file-callbacks.ts";
export type { MonitorOptions };

/** When to end training early. */
export interface EarlyStoppingOptions extends MonitorOptions {
  /** Ends with the weights of the best epoch, not the last. */
  readonly restoreBestWeights?: boolean;
  /** Epochs before this one are not looked at. */
  readonly startFromEpoch?: number;
}

/** When to lower the learning rate, and how far. */
export interface PlateauOptions extends MonitorOptions {
  /** What the learning rate is multiplied by. 0.1 unless said otherwise. */
  readonly factor?: number;
  readonly minLearningRate?: number;
  /** Epochs to wait after a change before counting again. */
  readonly cooldown?: number;
}

const MONITOR = { monitor: "val_loss", mode: "auto", minDelta: 0 } as const;

/** Ends `fit` once a figure has stopped improving. */
export function earlyStopping(given: EarlyStoppingOptions = {}): Callback {
  const defaults = { ...MONITOR, patience: 0, restoreBestWeights: false, startFromEpoch: 0 };
  const options = withDefaults("earlyStopping", given, defaults);
  const watch = new Watch(options);
  let best: Tensor[] = [];
  return {
    memory: watch,
    onTrainBegin: () => watch.reset(),
    onEpochEnd(epoch, logs, { model, validates }) {
      const improves = epoch < options.startFromEpoch ? undefined : watch.improves(logs, validates);
      if (improves === false && watch.waited >= options.patience) model.stopTraining = true;
      if (!improves || !options.restoreBestWeights) return;
      dispose(best);
      best = model.variables.map((variable) => variable.read());
    },
    onTrainEnd(_logs, { model: { variables } }) {
      for (const [index, value] of best.entries()) variables[index].assign(value);
    },
    onTrainExit: () => dispose(best.splice(0)),
  };
}

/** Lowers the learning rate once a figure has stopped improving. */
export function reduceLROnPlateau(given: PlateauOptions = {}): Callback {
  const own = { minDelta: 1e-4, patience: 10, factor: 0.1, minLearningRate: 0, cooldown: 0 };
  const options = withDefaults("reduceLROnPlateau", given, { ...MONITOR, ...own });
  const { factor, minLearningRate, cooldown } = options;
  checkRange("at least 0 and below 1", { factor });
  checkRange("at least 0", { minLearningRate, cooldown });
  const watch = new Watch(options);
  return {
    memory: watch,
    onTrainBegin: () => watch.reset(),
    onEpochEnd(_epoch, logs, { optimizer, validates }) {
      const improves = watch.improves(logs, validates);
      logs.learning_rate = optimizer.learningRate;
      if (watch.cooling > 0 && --watch.cooling > 0) watch.waited = 0;
      else if (improves === false && watch.waited >= options.patience) {
        if (optimizer.learningRate > minLearningRate)
          optimizer.learningRate = Math.max(optimizer.learningRate * factor, minLearningRate);
        [watch.waited, watch.cooling] = [0, cooldown];
      }
    },
  };
}

/** Sets the learning rate at the start of each epoch. */
export const learningRateScheduler = (
  schedule: (epoch: number, learningRate: number) => number,
): Callback => ({
  onEpochBegin(epoch, _logs, { optimizer }) {
    optimizer.learningRate = schedule(epoch, optimizer.learningRate);
  },
});
