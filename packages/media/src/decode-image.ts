import type { FileBytes, Tensor } from "@tfn/core";
import { bytesOfFile, checkOptions } from "@tfn/core/internal";
import type { FramingOptions } from "./framing.ts";

export type { FramingOptions };

/** The dtypes of a decoded image. */
export type ImageDType = "uint8" | "uint16" | "float32";

/** The form of a decoded image, and its greatest size. */
export interface DecodeImageOptions extends FramingOptions {
  /** 1 for grey, 2 for grey and alpha, 3 for RGB, 4 for RGBA, or 0 (the default) for the file's own. */
  readonly channels?: 0 | 1 | 2 | 3 | 4 | undefined;
  /** uint8 by default, or float32 with a `range`. uint16 keeps a 16-bit PNG's precision. */
  readonly dtype?: ImageDType | undefined;
  /** False shrinks as `tf.image.resize` does by default, from every pixel of the file, which is slower. */
  readonly antialias?: boolean | undefined;
  /** False leaves the pixels as they are stored, whatever the EXIF orientation says. */
  readonly orient?: boolean | undefined;
  /** By default a GIF gives [frames, height, width, channels]. False gives its first frame alone. */
  readonly expandAnimations?: boolean | undefined;
  /** Refuses an image with more pixels, counting every frame. 2^27 by default. */
  readonly maxPixels?: number | undefined;
  /** Cancels a decoding that is still waiting for a thread. */
  readonly signal?: AbortSignal | undefined;
}

/** The dtype that some options give. */
export type DTypeOfPixels<Options> = Options extends {
  readonly dtype: infer Given extends ImageDType;
}
  ? Given
  : Options extends { readonly range: object }
    ? "float32"
    : Extract<keyof Options, "dtype" | "range"> extends never
      ? "uint8"
      : ImageDType;

/**
 * Decodes a JPEG, PNG, GIF, BMP or WebP file to [height, width, channels]: the picture that a viewer
 * shows, with the same pixels on every backend and host. It works off the caller's thread.
 *
 * @example
 * const file = await tfn.encodePng(tfn.ones([2, 2, 1], "uint8"));
 * const image = await tfn.decodeImage(file, { channels: 3, size: [4, 4] }); // uint8 [4, 4, 3]
 */
export async function decodeImage<const Options extends DecodeImageOptions = Record<never, never>>(
  file: FileBytes,
  options: Options = {} as Options,
): Promise<Tensor<DTypeOfPixels<Options>>> {
  checkOptions<DecodeImageOptions>("decodeImage", options, {
    channels: true,
    dtype: true,
    size: true,
    fit: true,
    range: true,
    background: true,
    padding: true,
    batch: true,
    antialias: true,
    orient: true,
    expandAnimations: true,
    maxPixels: true,
    signal: true,
  });
  const { signal, ...settings } = options;
  const bytes = await bytesOfFile("decodeImage", file);
  return (await import("./start-decoding.ts")).startDecoding(bytes, settings, signal);
}
