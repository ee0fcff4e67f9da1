/** From a frame to its tensor's data, on the CPU. It runs on the caller's thread or in a worker. */
import { type HostTensor, invalid, type Pixels } from "@tfn/core/internal";
import { reading, scratchCanvas } from "./canvas.ts";
import type { Color, Framing } from "./framing.ts";
import { type ImageSize, placementOf } from "./placement.ts";
import { render } from "./render.ts";

/** RGBA, as in ImageData. */
export interface PixelData {
  readonly data: Uint8Array | Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
}

export type Drawable =
  | HTMLCanvasElement
  | OffscreenCanvas
  | HTMLImageElement
  | HTMLVideoElement
  | ImageBitmap
  | VideoFrame;

export interface FrameJob {
  readonly source: Drawable | PixelData;
  readonly own: ImageSize;
  readonly framing: Framing;
}

function pixelsIn({ data, height, width }: PixelData): Pixels {
  if (data?.BYTES_PER_ELEMENT !== 1 || data.length !== 4 * height * width)
    invalid(`fromPixels: ${width} x ${height} pixels need ${4 * height * width} bytes of RGBA.`);
  return { shape: [height, width], samples: data, stored: 4, own: 3 };
}

const scratch = scratchCanvas({ willReadFrequently: true });
const css = (color: Color): string => `rgb(${color})`;

/** The browser resizes and blends, so that only the result's pixels are read back. */
function pixelsDrawn(source: Drawable, own: ImageSize, framing: Framing): Pixels {
  const { size = own, fit, channels, background, padding } = framing;
  const { top, left, height, width } = placementOf(own, size, fit);
  const context = scratch(...size);
  if (fit === "letterbox") {
    context.fillStyle = css(padding);
    context.fillRect(0, 0, size[1], size[0]);
  }
  if (background && channels !== 4) {
    context.fillStyle = css(background);
    context.fillRect(left, top, width, height);
  } else context.clearRect(left, top, width, height);
  context.drawImage(source, left, top, width, height);
  return reading(context, () =>
    pixelsIn(context.getImageData(0, 0, size[1], size[0]) as PixelData),
  );
}

export const renderFrame = ({ source, own, framing }: FrameJob): HostTensor =>
  "data" in source
    ? render(pixelsIn(source), framing)
    : render(pixelsDrawn(source, own, framing), { ...framing, size: undefined, background: null });
