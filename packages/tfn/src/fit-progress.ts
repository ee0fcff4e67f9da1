/** The progress of `fit`, on stderr. */
import type { Callback } from "@tfn/keras";
import { formatLogs, logEpochs } from "@tfn/keras/internal";

export async function progress(verbose: true | undefined): Promise<Callback | undefined> {
  const { stderr } = process;
  const lines = logEpochs((line) => stderr.write(`${line}\n`));
  if (!stderr.isTTY) return verbose && lines;
  const { SingleBar } = await import("cli-progress");
  const bar = new SingleBar({
    format: "{label}  [{bar}] {value}/{steps}  {figures}",
    barsize: 20,
    clearOnComplete: true,
    linewrap: null,
    gracefulExit: false,
  });
  return {
    onEpochBegin(epoch, _logs, { epochs, steps }) {
      const label = `Epoch ${epoch + 1}/${epochs}`;
      bar.start(steps ?? Number.MAX_SAFE_INTEGER, 0, { label, steps: steps ?? "?", figures: "" });
    },
    onBatchEnd(batch, { batchLoss: _, ...logs }) {
      bar.update(batch + 1, { figures: formatLogs(logs) });
    },
    onEpochEnd(...report) {
      bar.stop();
      lines.onEpochEnd?.(...report);
    },
    onTrainExit: () => bar.stop(),
  };
}
