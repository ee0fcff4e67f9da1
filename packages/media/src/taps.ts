/** Which pixels along one axis make each of the result's, and with what weights. */

export interface Axis {
  /** How many pixels are stored, and how far the picture reaches in them. */
  readonly stored: number;
  readonly extent: number;
  /** Samples between one stored pixel and the next. */
  readonly stride: number;
  readonly isFlipped: boolean;
}

export interface Taps {
  /** Pixel `at` has the taps from `starts[at]` up to `starts[at + 1]`. One outside the picture has none. */
  readonly starts: Int32Array;
  readonly offsets: Int32Array;
  readonly weights: Float64Array;
  readonly stride: number;
}

/** A triangle filter with half-pixel centres. The picture covers `length` of `count` pixels, from `first`. */
export function tapsOf(
  axis: Axis,
  count: number,
  first: number,
  length: number,
  antialias: boolean,
): Taps {
  const { stored, extent, stride, isFlipped } = axis;
  const step = extent / length;
  const radius = antialias ? Math.max(1, step) : 1;
  const starts = new Int32Array(count + 1);
  const most = count * Math.ceil(2 * radius + 1);
  const [offsets, weights] = [new Int32Array(most), new Float64Array(most)];
  let used = 0;
  for (let at = 0; at < count; starts[++at] = used) {
    const inside = at - first + 0.5;
    if (inside < 0 || inside > length) continue;
    const centre = (isFlipped ? length - inside : inside) * step - 0.5;
    const last = Math.min(stored - 1, Math.ceil(centre + radius) - 1);
    let total = 0;
    for (let pixel = Math.max(0, Math.floor(centre - radius) + 1); pixel <= last; pixel++) {
      offsets[used] = pixel * stride;
      weights[used] = radius - Math.abs(pixel - centre);
      total += weights[used++];
    }
    for (let tap = starts[at]; tap < used; tap++) weights[tap] /= total;
  }
  return { starts, offsets, weights, stride };
}
