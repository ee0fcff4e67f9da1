/** An image file as a model's input. */
import { decodeImage, type Tensor, tidy } from "@tfn/core";
import { invalid, isFloat, op } from "@tfn/core/internal";
import { describeTensor, type TensorInfo } from "@tfn/models/internal";

const CHANNEL_COUNTS = [1, 3, 4];

/** Gives the image the input's size, channels, layout and dtype. `note` hears what was changed. */
export async function tensorFromImage(
  bytes: Uint8Array,
  info: TensorInfo,
  [low, high]: readonly number[],
  note: (text: string) => void,
): Promise<Tensor> {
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

  using pixels = await decodeImage(bytes, {
    channels: channels as 1 | 3 | 4,
    expandAnimations: false,
  });
  const size = [height, width].map((wanted, axis) => (wanted === -1 ? pixels.shape[axis] : wanted));
  const isScaled = isFloat(info.dtype);
  const change = `${pixels.shape[1]}×${pixels.shape[0]} pixels, given as ${size[1]}×${size[0]}`;
  note(isScaled ? `${change} with values from ${low} to ${high} (see --pixel-range)` : change);
  return tidy(() => {
    const images = op("ExpandDims", [pixels, 0]);
    const resized = op("ResizeBilinear", [images, size], { half_pixel_centers: true });
    const values = isScaled
      ? op("AddV2", [op("Mul", [resized, (high - low) / 255]), low])
      : op("Round", [resized]);
    const ordered = isPlanar ? op("Transpose", [values, [0, 3, 1, 2]]) : values;
    const fitted = ordered.shape.slice(isBatched ? 0 : 1, sizes.length + 1);
    return op("Cast", [op("Reshape", [ordered, fitted])], { DstT: info.dtype });
  });
}
