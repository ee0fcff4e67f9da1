import { invalid } from "@tfn/core/internal";
import { hostIfAny } from "./host.ts";
import type { Callback, Logs } from "./types.ts";

const formatNumber = (value: number): string =>
  value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential(3) : value.toFixed(4);

/** One number for a figure that may have one for each class: their mean, as Keras shows it. */
export const overall = (figure: number | number[]): number =>
  Array.isArray(figure) ? figure.reduce((a, b) => a + b) / figure.length : figure;

export const formatLogs = (logs: Logs<number | number[]>): string =>
  Object.entries(logs)
    .map(([name, value]) => `${name} ${formatNumber(overall(value))}`)
    .join("  ");

/** A line for each epoch. */
export const logEpochs = (write: (line: string) => void): Callback => ({
  onEpochEnd: (epoch, logs, { epochs }) =>
    write(`Epoch ${epoch + 1}/${epochs}  ${formatLogs(logs)}`),
});

export async function progressFor(verbose: unknown): Promise<Callback | undefined> {
  if (typeof verbose === "string") invalid(`verbose must be true or false, but is "${verbose}".`);
  if (verbose !== undefined && !verbose) return undefined;
  const host = hostIfAny();
  if (host?.showProgress) return host.showProgress(verbose ? true : undefined);
  return verbose ? logEpochs(console.log) : undefined;
}
