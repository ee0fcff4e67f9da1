/**
 * `tfn.callbacks`: ready-made callbacks for `fit`.
 *
 * @module
 */

import { dispose, type Tensor } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import { listNames } from "@tfn/models/internal";
import { checkRange, withDefaults } from "../train/options.ts";
import { overall } from "./progress.ts";
import type { Callback, Logs } from "./types.ts";

/** Which figure a callback watches, and what counts as its improving. */
export interface MonitorOptions {
  /** "val_loss" unless said otherwise. */
  readonly monitor?: string;
  /** Which way is better. "auto" takes accuracies, precision, recall, F1 and AUC to be better higher. */
  readonly mode?: "auto" | "min" | "max";
  /** A smaller change is no improvement. */
  readonly minDelta?: number;
  /** How many epochs without improvement it takes. */
  readonly patience?: number;
}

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

/** Counts the epochs since a figure last improved. */
class Watch {
  waited = 0;
  private readonly options: Required<MonitorOptions>;
  private readonly sign: number;
  private best = Infinity;

  constructor(options: Required<MonitorOptions>) {
    const { monitor, mode, minDelta, patience } = options;
    checkRange("at least 0", { minDelta, patience });
    if (!["auto", "min", "max"].includes(mode))
      invalid(`mode must be "auto", "min" or "max", but is ${JSON.stringify(mode)}.`);
    const rises = /(acc|accuracy|auc|precision|recall|f1_?score|similarity)(_\d+)?$/i.test(monitor);
    this.sign = mode === "max" || (mode === "auto" && rises) ? -1 : 1;
    this.options = options;
  }

  /** Undefined for an epoch that was not validated. */
  improves(logs: Logs, validates: boolean): boolean | undefined {
    const { monitor, minDelta } = this.options;
    if (!Object.hasOwn(logs, monitor)) {
      if (validates && !("val_loss" in logs) && monitor.startsWith("val_")) return undefined;
      invalid(`There is no "${monitor}" to monitor, only ${listNames(Object.keys(logs))}.`);
    }
    const value = this.sign * overall(logs[monitor]);
    const isBetter = value < this.best - minDelta;
    if (isBetter) this.best = value;
    this.waited = isBetter ? 0 : this.waited + 1;
    return isBetter;
  }
}

/** Ends `fit` once a figure has stopped improving. */
export function earlyStopping(given: EarlyStoppingOptions = {}): Callback {
  const defaults = { ...MONITOR, patience: 0, restoreBestWeights: false, startFromEpoch: 0 };
  const options = withDefaults("earlyStopping", given, defaults);
  let watch = new Watch(options);
  let best: Tensor[] = [];
  return {
    onTrainBegin() {
      watch = new Watch(options);
    },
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
  let watch = new Watch(options);
  let cooling = 0;
  return {
    onTrainBegin() {
      [watch, cooling] = [new Watch(options), 0];
    },
    onEpochEnd(_epoch, logs, { optimizer, validates }) {
      const improves = watch.improves(logs, validates);
      logs.learning_rate = optimizer.learningRate;
      if (cooling > 0 && --cooling > 0) watch.waited = 0;
      else if (improves === false && watch.waited >= options.patience) {
        if (optimizer.learningRate > minLearningRate)
          optimizer.learningRate = Math.max(optimizer.learningRate * factor, minLearningRate);
        [watch.waited, cooling] = [0, cooldown];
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
