/** What the formats share: limits, and conversion between channel counts and depths. */

import { invalid, TfnError } from "../support/errors.ts";
import type { DType } from "../tensor/dtype.ts";
import { type HostTensor, zeroedArray } from "../tensor/host-tensor.ts";
import { formatShape, type Shape } from "../tensor/shape.ts";

export type Samples = Uint8Array | Uint8ClampedArray | Uint16Array;

export interface Pixels {
  /** The axes before the channels. */
  readonly shape: Shape;
  readonly samples: Samples;
  /** The channels of `samples`: grey, grey and alpha, RGB or RGBA. */
  readonly stored: number;
  /** The channels that the file itself has. */
  readonly own: number;
  readonly conventions?: Conventions | undefined;
  /** The picture's height and width in these pixels. After a reduction, the last ones are only in part inside it. */
  readonly extent?: readonly [number, number];
}

/** The form of a decoded image. */
export interface PixelForm {
  /** 1 for grey, 2 for grey and alpha, 3 for RGB, 4 for RGBA, or 0 (the default) for the file's own. */
  readonly channels?: 0 | 1 | 2 | 3 | 4 | undefined;
  /** uint8 by default. uint16 keeps a 16-bit PNG's precision, and float32 is in [0, 1]. */
  readonly dtype?: "uint8" | "uint16" | "float32" | undefined;
}

/** What a decoder is asked for. */
export interface Reading extends PixelForm {
  readonly expandAnimations?: boolean | undefined;
  readonly maxPixels?: number | undefined;
  /** Follows viewers where they differ from TensorFlow. */
  readonly asViewed?: boolean;
  /** By how much a picture of this size may be reduced, where that is quicker. */
  readonly mostReduction?: ((height: number, width: number) => number) | undefined;
}

/** The samples may lie in the codec's memory, and are then good only until it is called again. */
export type Decoder = (bytes: Uint8Array, reading: Reading) => Pixels;

/** How TensorFlow converts, which depends on the library that it reads the format with. */
export interface Conventions {
  readonly toGrey: (red: number, green: number, blue: number) => number;
  /** What an 8-bit sample is multiplied by to make a 16-bit one. */
  readonly widening: 256 | 257;
}

export const LUMA: Conventions = {
  toGrey: (red, green, blue) => (19595 * red + 38470 * green + 7471 * blue + 32768) >> 16,
  widening: 256,
};

export function checkForm({ channels = 0, dtype = "uint8" }: PixelForm): void {
  if (![0, 1, 2, 3, 4].includes(channels)) invalid(`channels must be 0 to 4, not ${channels}.`);
  if (!/^(uint8|uint16|float32)$/.test(dtype))
    invalid(`dtype must be uint8, uint16 or float32, not ${dtype}.`);
}

/** Call it with the header's sizes, before decoding anything. */
export function checkSize(shape: Shape, { maxPixels = 2 ** 27 }: Reading): void {
  if (!shape.every((size) => size > 0)) throw new Error(`its size is ${shape.join(" x ")}`);
  if (shape.reduce((a, b) => a * b) <= maxPixels) return;
  const message = `an image of ${shape.join(" x ")} pixels is over the limit of ${maxPixels}.`;
  throw new TfnError("RESOURCE_EXHAUSTED", `${message} Raise maxPixels if you trust it.`);
}

/** Returns the height, width and channels. */
export function checkImage(
  { dtype, shape }: HostTensor,
  dtypes: readonly DType[],
  channels: readonly number[],
): Shape {
  const isImage = shape.length === 3 && channels.includes(shape[2]) && !shape.includes(0);
  if (isImage && dtypes.includes(dtype)) return shape;
  const wanted = `${dtypes.join(" or ")} [height, width, ${channels.join(" or ")}]`;
  return invalid(
    `the image must be ${wanted} and not empty, but is ${dtype} ${formatShape(shape)}.`,
  );
}

export function checkSetting(name: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  invalid(`${name} must be an integer from ${least} to ${most}, but is ${value}.`);
}

export function convert(
  { shape: sizes, samples, stored, own, conventions: { toGrey, widening } = LUMA }: Pixels,
  { channels: wanted, dtype = "uint8" }: PixelForm,
): HostTensor {
  const channels = wanted || own;
  const shape = [...sizes, channels];
  const isDeep = samples instanceof Uint16Array;
  const opaque = isDeep ? 65535 : 255;
  const widened = isDeep ? 1 : widening;
  const toUnit = widening === 257 ? widened * Math.fround(1 / 65535) : Math.fround(1 / 255);
  // Storing into an integer array drops the fraction, which is the low byte of a deep sample.
  const scale = { uint8: isDeep ? 1 / 256 : 1, uint16: widened, float32: toUnit }[dtype];
  const data = zeroedArray(dtype, shape) as Float32Array;
  if (channels === stored && scale === 1) {
    data.set(samples);
    return { dtype, shape, data };
  }
  const step = stored < 3 ? 0 : 1;
  for (let from = 0, to = 0; to < data.length; from += stored) {
    const red = samples[from];
    const green = samples[from + step];
    const blue = samples[from + 2 * step];
    if (channels < 3) data[to++] = (step ? toGrey(red, green, blue) : red) * scale;
    else {
      data[to++] = red * scale;
      data[to++] = green * scale;
      data[to++] = blue * scale;
    }
    if (channels % 2 === 0) data[to++] = (stored % 2 ? opaque : samples[from + stored - 1]) * scale;
  }
  return { dtype, shape, data };
}
