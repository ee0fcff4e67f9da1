/** Turns, resizes, blends and scales pixels, in one pass. */
import { convertPixels, type HostTensor, type Pixels, zeroedArray } from "@tfn/core/internal";
import type { Framing } from "./framing.ts";
import type { Orientation } from "./orientation.ts";
import { type ImageSize, placementOf } from "./placement.ts";
import { type Axis, type Taps, tapsOf } from "./taps.ts";

/** How stored samples become the result's elements. Colours are in the samples' units. */
interface Tone {
  readonly stored: number;
  readonly channels: number;
  readonly opaque: number;
  readonly readsAlpha: boolean;
  readonly background: readonly number[];
  readonly padding: readonly number[];
  readonly scale: number;
  /** For integers a half, since storing drops the fraction. */
  readonly shift: number;
}

type Samples = Pixels["samples"];

/** Writes the result's row `y` of one frame at `to`. */
function renderRow(
  samples: Samples,
  rows: Taps,
  columns: Taps,
  y: number,
  tone: Tone,
  data: Float32Array,
  to: number,
): void {
  const { stored, channels, opaque, readsAlpha, background, padding, scale, shift } = tone;
  const { starts, offsets, weights } = columns;
  const [firstRow, endRow] = [rows.starts[y], rows.starts[y + 1]];
  const toGreen = stored < 3 ? 0 : 1;
  const toBlue = 2 * toGreen;
  for (let x = 0; x + 1 < starts.length; x++) {
    const firstColumn = starts[x];
    const endColumn = starts[x + 1];
    let red = 0;
    let green = 0;
    let blue = 0;
    let covered = 0;
    for (let row = firstRow; row < endRow; row++) {
      const rowOffset = rows.offsets[row];
      const rowWeight = rows.weights[row];
      for (let column = firstColumn; column < endColumn; column++) {
        const at = (rowOffset + offsets[column]) | 0;
        let weight = rowWeight * weights[column];
        if (readsAlpha) {
          weight *= samples[at + stored - 1] / opaque;
          covered += weight;
        }
        red += weight * samples[at];
        green += weight * samples[(at + toGreen) | 0];
        blue += weight * samples[(at + toBlue) | 0];
      }
    }
    if (firstRow === endRow || firstColumn === endColumn) {
      red = padding[0];
      green = padding[1];
      blue = padding[2];
      covered = 1;
    } else if (!readsAlpha) covered = 1;
    else if (channels % 2 === 1) {
      red += (1 - covered) * background[0];
      green += (1 - covered) * background[1];
      blue += (1 - covered) * background[2];
    } else if (covered > 0) {
      red /= covered;
      green /= covered;
      blue /= covered;
    }
    if (channels < 3) data[to++] = (0.299 * red + 0.587 * green + 0.114 * blue) * scale + shift;
    else {
      data[to++] = red * scale + shift;
      data[to++] = green * scale + shift;
      data[to++] = blue * scale + shift;
    }
    if (channels % 2 === 0) data[to++] = covered * opaque * scale + shift;
  }
}

/** For colours that keep their places, as a frame's do once a canvas has resized it. */
function scaleColors(samples: Samples, { stored, scale, shift }: Tone, data: Float32Array): void {
  for (let from = 0, to = 0; to < data.length; from += stored) {
    data[to++] = samples[from] * scale + shift;
    data[to++] = samples[from + 1] * scale + shift;
    data[to++] = samples[from + 2] * scale + shift;
  }
}

function isOpaque({ samples, stored }: Pixels, opaque: number): boolean {
  for (let at = stored - 1; at < samples.length; at += stored)
    if (samples[at] !== opaque) return false;
  return true;
}

function toneOf(pixels: Pixels, framing: Framing): Tone {
  const { samples, stored, own, conventions } = pixels;
  const { dtype, range, background, padding } = framing;
  const channels = framing.channels || own;
  const opaque = samples instanceof Uint16Array ? 65535 : 255;
  const white = {
    uint8: 255,
    uint16: opaque > 255 ? opaque : 255 * (conventions?.widening ?? 256),
    float32: range[1] - range[0],
  }[dtype];
  const inSamples = (color: readonly number[]): number[] =>
    color.map((part) => (part * opaque) / 255);
  const wantsAlpha = channels % 2 === 0 || background !== null;
  return {
    stored,
    channels,
    opaque,
    readsAlpha:
      stored % 2 === 0 && wantsAlpha && (framing.size !== undefined || !isOpaque(pixels, opaque)),
    background: inSamples(background ?? padding),
    padding: inSamples(padding),
    scale: white / opaque,
    shift: dtype === "float32" ? range[0] : 0.5,
  };
}

export function render(pixels: Pixels, framing: Framing, orientation?: Orientation): HostTensor {
  const { samples, stored, shape: sizes } = pixels;
  const { size, dtype, range } = framing;
  const { flipsRows = false, flipsColumns = false, swapsAxes = false } = orientation ?? {};
  const tone = toneOf(pixels, framing);
  const [height, width] = sizes.slice(-2);
  const frames = sizes.length > 2 ? [sizes[0]] : framing.batch ? [1] : [];
  const extent = pixels.extent ?? [height, width];
  const isResized = size?.some((side, axis) => side !== extent[axis]);
  const keepsPlaces = !isResized && !flipsRows && !flipsColumns && !swapsAxes;
  const isBlended = tone.readsAlpha && tone.channels % 2 === 1;
  const isPlain = keepsPlaces && !isBlended;
  // With nothing to do, the samples are converted exactly as TensorFlow does it.
  if (isPlain && range[0] === 0 && range[1] === 1)
    return { ...convertPixels(pixels, framing), shape: [...frames, height, width, tone.channels] };

  const axes: Axis[] = [
    { stored: height, extent: extent[0], stride: width * stored, isFlipped: flipsRows },
    { stored: width, extent: extent[1], stride: stored, isFlipped: flipsColumns },
  ];
  const [down, across] = swapsAxes ? axes.reverse() : axes;
  const wanted: ImageSize = size ?? [down.stored, across.stored];
  const shape = [...frames, ...wanted, tone.channels];
  const data = zeroedArray(dtype, shape) as Float32Array;
  if (isPlain && tone.channels === 3 && stored >= 3) {
    scaleColors(samples, tone, data);
    return { dtype, shape, data };
  }

  // Extents are in eighths, and only their proportion matters here.
  const place = placementOf([8 * down.extent, 8 * across.extent], wanted, framing.fit);
  const rows = tapsOf(down, wanted[0], place.top, place.height, framing.antialias);
  const columns = tapsOf(across, wanted[1], place.left, place.width, framing.antialias);
  const rowLength = wanted[1] * tone.channels;
  for (let frame = 0, to = 0; to < data.length; frame++) {
    const own = samples.subarray(frame * height * width * stored);
    for (let y = 0; y < wanted[0]; y++, to += rowLength)
      renderRow(own, rows, columns, y, tone, data, to);
  }
  return { dtype, shape, data };
}
