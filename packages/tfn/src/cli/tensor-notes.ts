/** What a signature says of a tensor besides its dtype and shape, as lines of text. */
import type { TensorInfo } from "@tfn/models/internal";

const MOST_SHOWN = 6;

function list(items: readonly string[]): string {
  const rest = items.length - MOST_SHOWN;
  return items.slice(0, MOST_SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

function numbers(values: number | readonly number[]): string {
  const all = [values].flat().map((value) => `${Number(value.toPrecision(7))}`);
  return all.length === 1 ? all[0] : `[${list(all)}]`;
}

export function notesOn({
  description,
  quantization,
  normalization,
  labels,
}: TensorInfo): string[] {
  const along = quantization?.axis === undefined ? "" : `, along axis ${quantization.axis}`;
  return [
    // The file's own text must not be able to steer a terminal.
    description?.replace(/[\s\p{Cc}]+/gu, " ").trim(),
    quantization &&
      `Scale ${numbers(quantization.scale)}, zero point ${numbers(quantization.zeroPoint)}${along}`,
    normalization &&
      `Normalised with mean ${numbers(normalization.mean)}, std ${numbers(normalization.std)}`,
    labels && `Labels (${labels.length}): ${list(labels.map((label) => JSON.stringify(label)))}`,
  ].filter((line): line is string => Boolean(line));
}
