import { invalid } from "@tfn/core/internal";
import { listNames } from "@tfn/models/internal";
import { checkRange } from "../train/options.ts";
import { overall } from "./progress.ts";
import type { Logs } from "./types.ts";

/** Which figure a callback watches, and what counts as its improving. */
export interface MonitorOptions {
  /** "val_loss" unless said otherwise. */
  readonly monitor?: string;
  /** Which way is better. "auto" takes accuracies, precision, recall, F1, AUC, IoU and R² to be better higher. */
  readonly mode?: "auto" | "min" | "max";
  /** A smaller change is no improvement. */
  readonly minDelta?: number;
  /** How many epochs without improvement it takes. */
  readonly patience?: number;
}

/** Counts the epochs since a figure last improved. */
export class Watch {
  waited = 0;
  /** Epochs until it counts again. */
  cooling = 0;
  private readonly options: Required<MonitorOptions>;
  private readonly sign: number;
  private best = Infinity;

  constructor(options: Required<MonitorOptions>) {
    const { monitor, mode, minDelta, patience } = options;
    checkRange("at least 0", { minDelta, patience });
    if (!["auto", "min", "max"].includes(mode))
      invalid(`mode must be "auto", "min" or "max", but is ${JSON.stringify(mode)}.`);
    const rises =
      /(acc|accuracy|auc|precision|recall|f1_?score|similarity|io_?u|r2(_?score)?)(_\d+)?$/i.test(
        monitor,
      );
    this.sign = mode === "max" || (mode === "auto" && rises) ? -1 : 1;
    this.options = options;
  }

  /** What a backup keeps. JSON has no Infinity. */
  get saved(): readonly (number | null)[] {
    return [this.waited, this.cooling, this.best];
  }

  set saved([waited, cooling, best]: readonly (number | null)[]) {
    [this.waited, this.cooling, this.best] = [waited ?? 0, cooling ?? 0, best ?? Infinity];
  }

  reset(): void {
    this.saved = [];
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
