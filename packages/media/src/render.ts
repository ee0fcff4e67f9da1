/** Turns, resizes, blends and scales pixels, in one pass. */
import { convertPixels, type HostTensor, type Pixels, zeroedArray } from "@tfn/core/internal";
import { filtering, type Layout } from "./filter.ts";
import type { Framing } from "./framing.ts";
import type { Orientation } from "./orientation.ts";
import { type ImageSize, placementOf } from "./placement.ts";
import { type Axis, type Taps, tapsOf } from "./taps.ts";

/** How stored samples become the result's elements. Colours are in the samples' units. */
interface Tone extends Layout {
  readonly channels: number;
  readonly background: readonly number[];
  readonly padding: readonly number[];
  readonly scale: number;
  /** For integers a half, since storing drops the fraction. */
  readonly shift: number;
}

type Samples = Pixels["samples"];

/** Writes one row of the result at `to`, from its sums. */
function renderRow(
  sums: Float32Array | undefined,
  { starts }: Taps,
  tone: Tone,
  data: Float32Array,
  to: number,
): void {
  const { channels, opaque, readsAlpha, background, padding, scale, shift } = tone;
  for (let x = 0, at = 0; x + 1 < starts.length; x++) {
    let red = sums ? sums[at++] : 0;
    let green = sums ? sums[at++] : 0;
    let blue = sums ? sums[at++] : 0;
    let covered = sums && readsAlpha ? sums[at++] : 1;
    if (!sums || starts[x] === starts[x + 1]) {
      red = padding[0];
      green = padding[1];
      blue = padding[2];
      covered = 1;
    } else if (channels % 2 === 1) {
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
    const sumsOf = filtering(own, tone, rows, columns);
    for (let y = 0; y < wanted[0]; y++, to += rowLength)
      renderRow(sumsOf(y), columns, tone, data, to);
  }
  return { dtype, shape, data };
}
