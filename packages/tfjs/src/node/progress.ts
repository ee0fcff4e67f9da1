/** The progress bar of `fit`. */
import * as tf from "@tensorflow/tfjs";
import { SingleBar } from "cli-progress";

/** Three significant digits, or two decimals, as programs that read tfjs-node's lines expect. */
const formatFigure = (value: number): string =>
  value === 0 || !(Math.abs(value) <= 1)
    ? value.toFixed(2)
    : Math.abs(value) < 0.01
      ? value.toExponential(2)
      : value.toPrecision(3);

const formatFigures = (logs: tf.Logs = {}): string =>
  Object.keys(logs)
    .filter((name) => name !== "batch" && name !== "size")
    .sort()
    .map((name) => `${name}=${formatFigure(logs[name])} `)
    .join("");

export class ProgbarLogger extends tf.CustomCallback {
  constructor() {
    const bar = new SingleBar({
      format: "{bar} {value}/{steps} {figures}",
      barsize: 30,
      clearOnComplete: true,
      linewrap: null,
      gracefulExit: false,
    });
    let [start, batches] = [0, 0];
    const params = () => this.params as Record<string, number | null>;
    super({
      onEpochBegin(epoch) {
        console.log(`Epoch ${epoch + 1} / ${params().epochs}`);
        [start, batches] = [performance.now(), 0];
      },
      onBatchEnd(_batch, logs) {
        batches++;
        if (!process.stderr.isTTY) return;
        const { samples, batchSize, steps } = params();
        const total = samples ? Math.ceil(samples / (batchSize as number)) : steps;
        if (batches === 1)
          bar.start(total ?? Number.MAX_SAFE_INTEGER, 0, { steps: total ?? "?", figures: "" });
        bar.update(batches, { figures: formatFigures(logs) });
      },
      onEpochEnd(_epoch, logs) {
        bar.stop();
        const ms = performance.now() - start;
        const each = (1000 * ms) / (params().samples ?? batches);
        console.log(`${ms.toFixed(0)}ms ${each.toFixed(0)}us/step - ${formatFigures(logs)}`);
      },
    });
  }
}
