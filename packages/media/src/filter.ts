/** Resizing's weighted sums, across and then down. */
import type { Pixels } from "@tfn/core/internal";
import type { Taps } from "./taps.ts";

/** How pixels are stored. */
export interface Layout {
  /** Samples in a pixel. */
  readonly stored: number;
  readonly opaque: number;
  /** Whether colours are weighted by their alpha, which becomes a fourth sum. */
  readonly readsAlpha: boolean;
}

/** Neighbouring rows of the result share lines. One that has been dropped is filtered again. */
const KEPT_LINES = 16;

function filterLine(
  samples: Pixels["samples"],
  start: number,
  { stored, opaque, readsAlpha }: Layout,
  { starts, offsets, weights }: Taps,
  line: Float32Array,
): void {
  const toGreen = stored < 3 ? 0 : 1;
  const toBlue = 2 * toGreen;
  const alphaUnit = 1 / opaque;
  for (let x = 1, tap = 0, to = 0; x < starts.length; x++) {
    let red = 0;
    let green = 0;
    let blue = 0;
    let covered = 0;
    for (const end = starts[x]; tap < end; tap++) {
      const at = (start + offsets[tap]) | 0;
      let weight = weights[tap];
      if (readsAlpha) {
        weight *= samples[(at + stored - 1) | 0] * alphaUnit;
        covered += weight;
      }
      red += weight * samples[at];
      green += weight * samples[(at + toGreen) | 0];
      blue += weight * samples[(at + toBlue) | 0];
    }
    line[to++] = red;
    line[to++] = green;
    line[to++] = blue;
    if (readsAlpha) line[to++] = covered;
  }
}

function addLine(sums: Float32Array, line: Float32Array, weight: number): void {
  for (let at = 0; at < sums.length; at++) sums[at] += weight * line[at];
}

/** Gives each row's sums, which are good until the next call. A row outside the picture has none. */
export function filtering(
  samples: Pixels["samples"],
  layout: Layout,
  { starts, offsets, weights, stride }: Taps,
  columns: Taps,
): (y: number) => Float32Array | undefined {
  const sums = new Float32Array((columns.starts.length - 1) * (layout.readsAlpha ? 4 : 3));
  const kept: { offset: number; line: Float32Array }[] = [];
  return (y) => {
    if (starts[y] === starts[y + 1]) return undefined;
    sums.fill(0);
    for (let tap = starts[y]; tap < starts[y + 1]; tap++) {
      const offset = offsets[tap];
      const slot = (offset / stride) % KEPT_LINES;
      kept[slot] ??= { offset: -1, line: new Float32Array(sums.length) };
      if (kept[slot].offset !== offset)
        filterLine(samples, offset, layout, columns, kept[slot].line);
      kept[slot].offset = offset;
      addLine(sums, kept[slot].line, weights[tap]);
    }
    return sums;
  };
}
