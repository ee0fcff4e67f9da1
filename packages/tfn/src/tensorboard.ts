/** Event files for TensorBoard. */
import { dirname, join } from "node:path";
import { Tensor, type TensorLike, TfnError, tensor } from "@tfn/core";
import { checkNoOptions, invalid, numbersOf, whenReadable } from "@tfn/core/internal";
import type { Callback, Logs } from "@tfn/keras";
import {
  fileVersionRecord,
  histogramRecord,
  overall,
  scalarRecord,
  withDefaults,
} from "@tfn/keras/internal";
import { pathOf } from "./save.ts";

/** Each call appends at once, so there is nothing to flush or close. */
export interface SummaryWriter {
  /** The event file. */
  readonly path: string;
  /** Writes one point of a curve. */
  scalar(name: string, value: number | Tensor, step: number): void;
  /** Writes how `values` are distributed at one step. */
  histogram(name: string, values: TensorLike, step: number, buckets?: number): void;
}

function numbersIn(name: string, values: TensorLike): number[] {
  using given = values instanceof Tensor ? values.share() : tensor(values, null, "float64");
  if (!/int|float|bool/.test(given.dtype)) invalid(`"${name}" is ${given.dtype}, not numbers.`);
  return numbersOf({ dtype: given.dtype, host: given.host() });
}

/** Starts a new event file in a folder, which is made if need be. */
export function summaryWriter(folder: string | URL, ...none: []): SummaryWriter {
  checkNoOptions("summaryWriter", none);
  // Importing node:fs would load all of Node's streams at the start of every program.
  const { appendFileSync, mkdirSync } = process.getBuiltinModule("node:fs");
  const seconds = Math.floor(Date.now() / 1000);
  const path = join(pathOf(folder), `events.out.tfevents.${seconds}.${crypto.randomUUID()}`);
  const append = (record: Uint8Array, isFirst = false): void => {
    try {
      if (isFirst) mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, record);
    } catch (cause) {
      const message = `cannot be written (${(cause as Error).message}).`;
      throw new TfnError("IO", message, { file: path, cause });
    }
  };
  append(fileVersionRecord(), true);
  return {
    path,
    scalar(name, value, step) {
      const numbers = numbersIn(name, value);
      if (numbers.length !== 1) invalid(`"${name}" must be one number, but is ${numbers.length}.`);
      append(scalarRecord(name, numbers[0], step));
    },
    histogram: (name, values, step, buckets) =>
      append(histogramRecord(name, numbersIn(name, values), step, buckets)),
  };
}

/** What the TensorBoard callback writes, beside each epoch's figures. */
export interface TensorBoardOptions {
  /** Also writes the training figures after each batch, or after every so many. */
  readonly updateFreq?: "epoch" | "batch" | number;
  /** Writes a histogram of each variable after every so many epochs. */
  readonly histogramFreq?: number;
}

/** A callback that writes the runs "train" and "validation", with Keras's names for the figures. */
export function tensorBoard(folder: string | URL, options: TensorBoardOptions = {}): Callback {
  const defaults: Required<TensorBoardOptions> = { updateFreq: "epoch", histogramFreq: 0 };
  const { updateFreq, histogramFreq } = withDefaults("tensorBoard", options, defaults);
  const batchFreq = updateFreq === "epoch" ? 0 : updateFreq === "batch" ? 1 : updateFreq;
  if (![batchFreq, histogramFreq].every((count) => Number.isInteger(count) && count >= 0))
    invalid(
      'updateFreq must be "epoch", "batch" or a whole number, and histogramFreq a whole number.',
    );
  const root = pathOf(folder);
  const writers = new Map<string, SummaryWriter>();
  const writerOf = (run: string): SummaryWriter => {
    if (!writers.has(run)) writers.set(run, summaryWriter(join(root, run)));
    return writers.get(run) as SummaryWriter;
  };
  const write = (unit: string, logs: Logs<number | number[]>, step: number): void => {
    for (const [name, value] of Object.entries(logs)) {
      const run = name.startsWith("val_") ? "validation" : "train";
      writerOf(run).scalar(`${unit}_${name.replace(/^val_/, "")}`, overall(value), step);
    }
  };
  return {
    onTrainBegin: () => writerOf("train"),
    ...(batchFreq > 0 && {
      onBatchEnd(_batch, { batchLoss, ...logs }, { optimizer }) {
        const step = Number(optimizer.iterations.arraySync());
        if (step % batchFreq === 0) write("batch", { ...logs, loss: batchLoss }, step);
      },
    }),
    async onEpochEnd(epoch, logs, { model, optimizer }) {
      write("epoch", { learning_rate: optimizer.learningRate, ...logs }, epoch);
      if (histogramFreq === 0 || epoch % histogramFreq !== 0) return;
      for (const variable of model.variables) {
        if (!variable.dtype.includes("float")) continue;
        using values = variable.read();
        await whenReadable([values]);
        writerOf("train").histogram(variable.name, values, epoch);
      }
    },
  };
}
