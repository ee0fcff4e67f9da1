/** An image file as a model's input. */
import { type Tensor, tidy } from "@tfn/core";
import {
  DTYPES,
  fromHost,
  invalid,
  isFloat,
  type LevelType,
  type NodeWriter,
  op,
  quantize,
} from "@tfn/core/internal";
import { decodeImage } from "@tfn/media";
import { describeTensor, type TensorInfo } from "@tfn/models/internal";

const CHANNEL_COUNTS = [1, 3, 4];

const EAGER: NodeWriter<Tensor> = { constant: fromHost, one: op };

/** What an image's 0 and 255 become. */
export type PixelRange = readonly number[];

interface PixelValues {
  /** For the note, if the pixels change. */
  readonly description?: string;
  convert(pixels: Tensor): Tensor;
}

const spread = ([low, high]: PixelRange): PixelValues => ({
  description: `values from ${low} to ${high}`,
  convert: (pixels) => op("AddV2", [op("Mul", [pixels, (high - low) / 255]), low]),
});

/** The numbers that pixels are to the model, if the user or the model says. */
function statedValues(
  { normalization }: TensorInfo,
  range: PixelRange | undefined,
): PixelValues | undefined {
  if (range) return spread(range);
  if (!normalization) return undefined;
  const { mean, std } = normalization;
  return {
    description: "values normalised as the model's metadata says",
    convert: (pixels) => op("RealDiv", [op("Sub", [pixels, mean]), std]),
  };
}

function pixelValuesFor(info: TensorInfo, range: PixelRange | undefined): PixelValues {
  const { dtype, quantization } = info;
  const stated = statedValues(info, range);
  const reals = stated ?? spread([0, 1]);
  if (isFloat(dtype)) return reals;
  // A scale of 8 bits was chosen to span the pixels, whatever they were normalised to.
  if (!quantization || (!stated && DTYPES[dtype].bytes === 1))
    return { convert: (pixels) => op("Sub", [op("Round", [pixels]), dtype === "int8" ? 128 : 0]) };
  const [scales, zeroPoints] = [[quantization.scale].flat(), [quantization.zeroPoint].flat()];
  return {
    description: `${reals.description}, quantised`,
    convert: (pixels) =>
      quantize(EAGER, reals.convert(pixels), dtype as LevelType, { scales, zeroPoints }),
  };
}

type Channels = 1 | 3 | 4;

/** Where an input has its height, width and channels. A size that it leaves free is -1. */
export interface ImageLayout {
  readonly size: readonly [height: number, width: number];
  readonly channels: Channels;
  /** The axis of the height. The width's is the next. */
  readonly heightAxis: number;
  readonly isBatched: boolean;
  readonly isPlanar: boolean;
}

export function imageLayoutOf(info: TensorInfo): ImageLayout {
  const shape = info.shape ?? [-1, -1, -1, 3];
  const isBatched =
    shape.length === 4 ||
    (shape.length === 3 && (shape[0] === -1 || shape[0] === 1) && shape[2] > 4);
  const sizes = isBatched ? shape.slice(1) : shape;
  const isPlanar =
    sizes.length === 3 && CHANNEL_COUNTS.includes(sizes[0]) && !CHANNEL_COUNTS.includes(sizes[2]);
  const [height, width, depth = 1] = isPlanar ? [sizes[1], sizes[2], sizes[0]] : sizes;
  const channels = depth === -1 ? 3 : depth;
  if (shape.length < 3 || shape.length > 4 || !CHANNEL_COUNTS.includes(channels)) {
    invalid(`an image does not fit an input of ${describeTensor(info)}. Give it as .npy or JSON.`);
  }
  const heightAxis = Number(isBatched) + Number(isPlanar);
  return { size: [height, width], channels: channels as Channels, heightAxis, isBatched, isPlanar };
}

export async function tensorFromImage(
  bytes: Uint8Array,
  info: TensorInfo,
  range: PixelRange | undefined,
  note: (text: string) => void,
): Promise<Tensor> {
  const { channels } = imageLayoutOf(info);
  using pixels = await decodeImage(bytes, { channels, expandAnimations: false });
  return tensorFromPixels(pixels, info, range, note);
}

/** Gives uint8 pixels the input's size, layout and dtype. `note` hears what was changed. */
export function tensorFromPixels(
  pixels: Tensor,
  info: TensorInfo,
  range: PixelRange | undefined,
  note: (text: string) => void,
): Tensor {
  const { size: asked, isBatched, isPlanar } = imageLayoutOf(info);
  const size = asked.map((wanted, axis) => (wanted === -1 ? pixels.shape[axis] : wanted));
  const { description, convert } = pixelValuesFor(info, range);
  const change = `${pixels.shape[1]}×${pixels.shape[0]} pixels, given as ${size[1]}×${size[0]}`;
  note(description ? `${change} with ${description} (see --pixel-range)` : change);
  return tidy(() => {
    const images = op("ExpandDims", [pixels, 0]);
    const resized = op("ResizeBilinear", [images, size], { half_pixel_centers: true });
    const values = convert(resized);
    const ordered = isPlanar ? op("Transpose", [values, [0, 3, 1, 2]]) : values;
    const fitted = ordered.shape.slice(isBatched ? 0 : 1).slice(0, info.shape?.length);
    return op("Cast", [op("Reshape", [ordered, fitted])], { DstT: info.dtype });
  });
}
