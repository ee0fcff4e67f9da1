import { type Tensor, TfnError, tensor } from "@tfn/core";
import { checkOptions, DTYPES, invalid, type Pixels, sizeOf } from "@tfn/core/internal";
import { framesOnGpu, scratchCanvas } from "./canvas.ts";
import type { DTypeOfPixels } from "./decode-image.ts";
import { type Color, type Framing, type FramingOptions, framingOf } from "./framing.ts";
import { type ImageSize, placementOf } from "./placement.ts";
import { render } from "./render.ts";

export type { Color };

/** RGBA, as in ImageData. */
export interface PixelData {
  readonly data: Uint8Array | Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
}

type Drawable =
  | HTMLCanvasElement
  | OffscreenCanvas
  | HTMLImageElement
  | HTMLVideoElement
  | ImageBitmap
  | VideoFrame;

/** What `fromPixels` reads. */
export type PixelSource = Drawable | ImageData | PixelData;

/** The form of a frame's tensor. */
export interface FromPixelsOptions extends FramingOptions {
  /** 1 for grey, 3 (the default) for RGB, 4 for RGBA. */
  readonly channels?: 1 | 3 | 4 | undefined;
  /** uint8 by default, or float32 with a `range`. */
  readonly dtype?: "uint8" | "float32" | undefined;
}

const HAVE_CURRENT_DATA = 2;

/** Its own pixels, whatever size the page shows it at. */
function sizeOfSource(source: PixelSource): ImageSize {
  const given: Partial<HTMLVideoElement & Omit<HTMLImageElement, keyof HTMLElement> & VideoFrame> =
    Object(source);
  const height = given.videoHeight ?? given.naturalHeight ?? given.displayHeight ?? given.height;
  const width = given.videoWidth ?? given.naturalWidth ?? given.displayWidth ?? given.width;
  if (typeof height !== "number" || typeof width !== "number") {
    invalid(
      "fromPixels takes a canvas, an image, a video, an ImageBitmap, a VideoFrame or ImageData. For a file, use decodeImage.",
    );
  }
  const isWaiting =
    given.complete === false || (given.readyState ?? HAVE_CURRENT_DATA) < HAVE_CURRENT_DATA;
  if (!isWaiting && height > 0 && width > 0) return [height, width];
  throw new TfnError(
    "FAILED_PRECONDITION",
    "fromPixels: the source has no pixels. Await an image's decode() or a video's play(), and close a frame only afterwards.",
  );
}

function pixelsIn({ data, height, width }: PixelData): Pixels {
  if (data?.BYTES_PER_ELEMENT !== 1 || data.length !== 4 * height * width)
    invalid(`fromPixels: ${width} x ${height} pixels need ${4 * height * width} bytes of RGBA.`);
  return { shape: [height, width], samples: data, stored: 4, own: 3 };
}

const scratch = scratchCanvas({ willReadFrequently: true });
const css = (color: Color): string => `rgb(${color})`;

/** Another origin's pixels taint a canvas for good, so after a failure the next call must get a new one. */
function reading<Result>(
  { canvas }: OffscreenCanvasRenderingContext2D,
  read: () => Result,
): Result {
  try {
    return read();
  } catch (error) {
    canvas.width = 0;
    throw error;
  }
}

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

const staging = scratchCanvas();

/** WebGPU would convert a video's colours in another way than a canvas does. This canvas is on the GPU too. */
function withStill(source: Drawable, own: ImageSize, use: (still: Drawable) => Tensor): Tensor {
  if (!("videoWidth" in source || "displayWidth" in source)) return use(source);
  const context = staging(...own);
  context.globalCompositeOperation = "copy";
  context.drawImage(source, 0, 0);
  return reading(context, () => use(context.canvas));
}

function tensorOf(source: PixelSource, framing: Framing): Tensor {
  const own = sizeOfSource(source);
  const { size = own, dtype, channels } = framing;
  const shape = [...(framing.batch ? [1] : []), ...size, channels];
  const frames = framesOnGpu();
  if (!("data" in source) && frames?.canHold(own, sizeOf(shape) * DTYPES[dtype].bytes)) {
    const place = placementOf(own, size, framing.fit);
    const sampling = { ...framing, dtype: dtype as "uint8", shape, place };
    return withStill(source, own, (still) => frames.sample(still, own, sampling));
  }
  const { data } =
    "data" in source
      ? render(pixelsIn(source as PixelData), framing)
      : render(pixelsDrawn(source, own, framing), {
          ...framing,
          size: undefined,
          background: null,
        });
  return tensor(data as Uint8Array, shape, dtype);
}

/**
 * A frame as [height, width, channels], resized and scaled in one pass. It works in workers, and on
 * WebGPU the frame stays on the GPU.
 *
 * @example
 * const frame = { width: 4, height: 2, data: new Uint8ClampedArray(32) };
 * tfn.fromPixels(frame, { size: [2, 2], fit: "crop", range: [-1, 1], batch: true }); // float32 [1, 2, 2, 3]
 */
export function fromPixels<const Options extends FromPixelsOptions = Record<never, never>>(
  source: PixelSource,
  options: Options = {} as Options,
): Tensor<DTypeOfPixels<Options>> {
  checkOptions<FromPixelsOptions>("fromPixels", options, {
    channels: true,
    dtype: true,
    size: true,
    fit: true,
    range: true,
    background: true,
    padding: true,
    batch: true,
  });
  const { channels = 3, dtype = "uint8" } = options;
  if (![1, 3, 4].includes(channels)) invalid(`channels must be 1, 3 or 4, not ${channels}.`);
  if (dtype !== "uint8" && dtype !== "float32")
    invalid(`dtype must be uint8 or float32, not ${dtype}.`);
  try {
    return tensorOf(source, framingOf({ ...options, channels }));
  } catch (cause) {
    if (cause instanceof TfnError) throw cause;
    const { name, message } = cause as Error;
    if (name !== "SecurityError")
      throw new TfnError("INVALID_ARGUMENT", `fromPixels: ${message}`, { cause });
    const remedy = 'Serve it with CORS, and set crossOrigin = "anonymous" on its element.';
    throw new TfnError(
      "PERMISSION_DENIED",
      `fromPixels: the picture is another origin's. ${remedy}`,
      { cause },
    );
  }
}
