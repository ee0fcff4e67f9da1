/** tfjs-node's TensorBoard functions. */
import { join } from "node:path";
import * as tf from "@tensorflow/tfjs";
import { invalid } from "@tfn/core/internal";
import { summaryWriter } from "tfn";

export interface SummaryFileWriter {
  scalar(name: string, value: tf.Scalar | number, step: number, description?: string): void;
  histogram(
    name: string,
    data: tf.Tensor,
    step: number,
    buckets?: number,
    description?: string,
  ): void;
  /** Does nothing: every summary is written at once. */
  flush(): void;
}

const writers = new Map<string, SummaryFileWriter>();

function open(logdir: string): SummaryFileWriter {
  const writer = summaryWriter(logdir);
  return {
    scalar(name, value, step) {
      if (typeof value !== "number" && value.size !== 1)
        invalid(`"${name}" must be one number, but has shape [${value.shape}].`);
      writer.scalar(name, typeof value === "number" ? value : value.dataSync()[0], step);
    },
    histogram: (name, data, step, buckets) =>
      writer.histogram(name, data.dataSync(), step, buckets),
    flush() {},
  };
}

/** One writer for each folder. Nothing is queued, so the other arguments have nothing to set. */
export function summaryFileWriter(
  logdir: string,
  _maxQueue = 10,
  _flushMillis = 120000,
  _filenameSuffix = ".v2",
): SummaryFileWriter {
  if (typeof logdir !== "string" || logdir === "")
    invalid(`Invalid logdir: ${logdir}. Expected a non-empty string for logdir.`);
  if (!writers.has(logdir)) writers.set(logdir, open(logdir));
  return writers.get(logdir) as SummaryFileWriter;
}

export interface TensorBoardCallbackArgs {
  updateFreq?: "batch" | "epoch";
  /** Writes a histogram of each weight after every so many epochs. */
  histogramFreq?: number;
}

/** A callback for `fit` that writes the runs "train" and "val". */
export function tensorBoard(logdir = "./logs", args?: TensorBoardCallbackArgs): tf.CustomCallback {
  const { updateFreq = "epoch", histogramFreq = 0 } = args ?? {};
  if (updateFreq !== "batch" && updateFreq !== "epoch")
    invalid(`Expected updateFreq to be 'batch' or 'epoch', but got ${updateFreq}`);
  if (!Number.isInteger(histogramFreq) || histogramFreq < 0)
    invalid(`Expected histogramFreq to be a positive integer, but got ${histogramFreq}`);
  const writerOf = (run: string): SummaryFileWriter => summaryFileWriter(join(logdir, run));
  const write = (unit: string, step: number, logs: tf.Logs = {}): void => {
    for (const [name, value] of Object.entries(logs)) {
      if (name === "batch" || name === "size" || name === "num_steps") continue;
      const run = name.startsWith("val_") ? "val" : "train";
      writerOf(run).scalar(`${unit}_${name.replace(/^val_/, "")}`, value, step);
    }
  };
  let batches = 0;
  let weights: tf.LayerVariable[] = [];
  const callback = new tf.CustomCallback({
    ...(updateFreq === "batch" && { onBatchEnd: (_, logs) => write("batch", ++batches, logs) }),
    onEpochEnd(epoch, logs) {
      write("epoch", epoch + 1, logs);
      if (histogramFreq === 0 || epoch % histogramFreq !== 0) return;
      for (const weight of weights) writerOf("train").histogram(weight.name, weight.read(), epoch);
    },
  });
  callback.setModel = (model) => {
    weights = model.weights;
  };
  return callback;
}
