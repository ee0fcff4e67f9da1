import { decompressFrame, type ParsedFrameWithoutPatch, parseGIF } from "gifuct-js";
import { checkSize, type Decoder } from "./pixels.ts";

const TRAILER = 0x3b;
const FRAME_HEADER_BYTES = 11;
/** What becomes of a frame's rectangle before the next frame. */
const [TO_BACKGROUND, TO_PREVIOUS] = [2, 3];

/** Whether an empty block and the trailer come at or after `start`. */
function hasTrailer(bytes: Uint8Array, start: number): boolean {
  return bytes.subarray(start).some((byte, at, rest) => byte === TRAILER && rest[at - 1] === 0);
}

function draw(
  canvas: Uint8Array,
  width: number,
  height: number,
  frame: ParsedFrameWithoutPatch,
): void {
  const { dims, pixels, colorTable, transparentIndex } = frame;
  for (let y = 0; y < Math.min(dims.height, height - dims.top); y++) {
    for (let x = 0; x < Math.min(dims.width, width - dims.left); x++) {
      const index = pixels[y * dims.width + x];
      if (index === transparentIndex) continue;
      const color = colorTable?.[index];
      if (!color) throw new Error(`colour ${index} is not in its palette`);
      const at = 4 * ((dims.top + y) * width + dims.left + x);
      canvas[at] = color[0];
      canvas[at + 1] = color[1];
      canvas[at + 2] = color[2];
      canvas[at + 3] = 255;
    }
  }
}

function clear(canvas: Uint8Array, width: number, { dims }: ParsedFrameWithoutPatch): void {
  const right = Math.min(dims.left + dims.width, width);
  for (let y = dims.top; y < dims.top + dims.height; y++)
    canvas.fill(0, 4 * (y * width + dims.left), 4 * (y * width + right));
}

/** TensorFlow draws each frame over the last, whatever disposal the file asks for. */
export const decode: Decoder = (bytes, options) => {
  const gif = parseGIF(new Uint8Array(bytes).buffer);
  const all = gif.frames.filter((frame) => "image" in frame);
  // The parser takes a truncated file in silence, so look for the trailer past all that it read.
  const imageBytes = all.reduce(
    (sum, { image: { data, descriptor } }) => {
      const paletteBytes = descriptor.lct.exists ? 6 << descriptor.lct.size : 0;
      return sum + FRAME_HEADER_BYTES + paletteBytes + Math.floor((data.blocks.length * 256) / 255);
    },
    3 * (gif.gct?.length ?? 0),
  );
  if (!hasTrailer(bytes, imageBytes)) throw new Error("it ends early");

  const isAnimation = options.expandAnimations ?? true;
  const frames = isAnimation ? all : all.slice(0, 1);
  const largest = (side: "width" | "height"): number =>
    all.reduce((most, { image }) => Math.max(most, image.descriptor[side]), 0);
  const first = all[0]?.image.descriptor;
  // TensorFlow sizes the result by the frames. Viewers take the screen, if the first frame fits it.
  const [height, width] =
    options.asViewed && first
      ? [
          Math.max(gif.lsd.height, first.top + first.height),
          Math.max(gif.lsd.width, first.left + first.width),
        ]
      : [largest("height"), largest("width")];
  const shape = [frames.length, height, width];
  checkSize(shape, options);

  const size = 4 * height * width;
  const samples = new Uint8Array(frames.length * size);
  frames.forEach((stored, index) => {
    const { data, descriptor } = stored.image;
    if (data.minCodeSize > 11) throw new Error("its codes are too wide");
    checkSize([descriptor.height || 1, descriptor.width || 1], options);
    const frame = decompressFrame(stored, gif.gct, false);
    const [canvas, next] = [index, index + 1].map((at) =>
      samples.subarray(at * size, (at + 1) * size),
    );
    const disposal = options.asViewed ? frame.disposalType : undefined;
    if (next.length > 0 && disposal === TO_PREVIOUS) next.set(canvas);
    draw(canvas, width, height, frame);
    if (next.length > 0 && disposal !== TO_PREVIOUS) next.set(canvas);
    if (disposal === TO_BACKGROUND) clear(next, width, frame);
  });
  return { shape: shape.slice(isAnimation ? 0 : 1), samples, stored: 4, own: 3 };
};
