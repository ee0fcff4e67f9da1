import { decompressFrame, type ParsedFrameWithoutPatch, parseGIF } from "gifuct-js";
import type { Decoder } from "./codecs.ts";
import { checkSize, convert } from "./pixels.ts";

const TRAILER = 0x3b;
const FRAME_HEADER_BYTES = 11;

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

/** As in TensorFlow, each frame is drawn over the last, whatever disposal the file asks for. */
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
  // TensorFlow sizes the result by the frames, not by the screen that the header declares.
  const [height, width] = [largest("height"), largest("width")];
  const shape = [frames.length, height, width];
  checkSize(shape, options);

  const size = 4 * height * width;
  const samples = new Uint8Array(frames.length * size);
  frames.forEach((frame, index) => {
    if (frame.image.data.minCodeSize > 11) throw new Error("its codes are too wide");
    if (index > 0) samples.copyWithin(index * size, (index - 1) * size, index * size);
    draw(samples.subarray(index * size), width, height, decompressFrame(frame, gif.gct, false));
  });
  return convert({ shape: shape.slice(isAnimation ? 0 : 1), samples, stored: 4, own: 3 }, options);
};
