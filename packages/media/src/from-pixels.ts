import { type Tensor, TfnError, tensor } from "@tfn/core";
import { checkOptions, DTYPES, fromHost, invalid, sizeOf } from "@tfn/core/internal";
import { framesOnGpu, reading, scratchCanvas } from "./canvas.ts";
import type { DTypeOfPixels } from "./decode-image.ts";
import { type Drawable, type FrameJob, type PixelData, renderFrame } from "./frame.ts";
import { type Color, type FramingOptions, framingOf } from "./framing.ts";
import { type ImageSize, placementOf } from "./placement.ts";

export type { Color, PixelData };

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

const isVideo = (source: PixelSource): source is HTMLVideoElement | VideoFrame =>
  "videoWidth" in source || "displayWidth" in source;

const staging = scratchCanvas();

/** WebGPU would convert a video's colours in another way than a canvas does. This canvas is on the GPU too. */
function withStill(source: Drawable, own: ImageSize, use: (still: Drawable) => Tensor): Tensor {
  if (!isVideo(source)) return use(source);
  const context = staging(...own);
  context.globalCompositeOperation = "copy";
  context.drawImage(source, 0, 0);
  return reading(context, () => use(context.canvas));
}

function tensorOf(job: FrameJob): Tensor {
  const { source, own, framing } = job;
  const { size = own, dtype, channels } = framing;
  const shape = [...(framing.batch ? [1] : []), ...size, channels];
  const frames = framesOnGpu();
  if ("data" in source || !frames?.canHold(own, sizeOf(shape) * DTYPES[dtype].bytes)) {
    const { data } = renderFrame(job);
    // It may be the caller's own array.
    return tensor(data as Uint8Array, shape, dtype);
  }
  const place = placementOf(own, size, framing.fit);
  const sampling = { ...framing, dtype: dtype as "uint8", shape, place };
  return withStill(source, own, (still) => frames.sample(still, own, sampling));
}

function jobOf(source: PixelSource, options: FromPixelsOptions): FrameJob {
  checkOptions("fromPixels", options, {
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
  return { source, framing: framingOf({ ...options, channels }), own: sizeOfSource(source) };
}

function explained(cause: unknown): TfnError {
  if (cause instanceof TfnError) return cause;
  const { name, message } = cause as Error;
  if (name !== "SecurityError")
    return new TfnError("INVALID_ARGUMENT", `fromPixels: ${message}`, { cause });
  const remedy = 'Serve it with CORS, and set crossOrigin = "anonymous" on its element.';
  return new TfnError(
    "PERMISSION_DENIED",
    `fromPixels: the picture is another origin's. ${remedy}`,
    { cause },
  );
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
  try {
    return tensorOf(jobOf(source, options));
  } catch (cause) {
    throw explained(cause);
  }
}

/**
 * `fromPixels`, but a video's frame, which is slow to read, is converted by a worker. The source is read at the call.
 *
 * @example
 * await tfn.fromPixelsAsync({ width: 4, height: 2, data: new Uint8ClampedArray(32) }, { size: [2, 2] });
 */
export async function fromPixelsAsync<
  const Options extends FromPixelsOptions = Record<never, never>,
>(source: PixelSource, options: Options = {} as Options): Promise<Tensor<DTypeOfPixels<Options>>> {
  let frame: VideoFrame | undefined;
  try {
    const job = jobOf(source, options);
    if (!isVideo(source) || framesOnGpu()) return tensorOf(job);
    frame = new VideoFrame(source);
    const { doElsewhere } = await import("./workers.ts");
    return fromHost(await doElsewhere({ ...job, source: frame }, frame));
  } catch (cause) {
    throw explained(cause);
  } finally {
    frame?.close();
  }
}
