/** Loads each format's code on first use. Once it is loaded, decoding and encoding are synchronous. */
import { invalid, TfnError } from "../support/errors.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";

export type ImageFormat = "jpeg" | "png" | "gif" | "bmp" | "webp";

/** The form of a decoded image, and its greatest size. */
export interface DecodeImageOptions {
  /** 1 for grey, 2 for grey and alpha, 3 for RGB, 4 for RGBA, or 0 (the default) for the file's own. */
  readonly channels?: 0 | 1 | 2 | 3 | 4 | undefined;
  /** uint8 by default. uint16 keeps a 16-bit PNG's precision, and float32 is in [0, 1]. */
  readonly dtype?: "uint8" | "uint16" | "float32" | undefined;
  /** By default a GIF gives [frames, height, width, channels]. False gives its first frame alone. */
  readonly expandAnimations?: boolean | undefined;
  /** Refuses an image with more pixels, counting every frame. 2^27 by default. */
  readonly maxPixels?: number | undefined;
}

/** The options of `encodeJpeg`. */
export interface EncodeJpegOptions {
  /** From 0 to 100. 95 by default. */
  readonly quality?: number | undefined;
  readonly progressive?: boolean | undefined;
  /** Whether colour is stored at half the resolution. True by default. */
  readonly chromaDownsampling?: boolean | undefined;
}

/** The options of `encodePng`. */
export interface EncodePngOptions {
  /** zlib's level, from 0 to 9, or -1 for its default. */
  readonly compression?: number | undefined;
}

export type Decoder = (bytes: Uint8Array, options: DecodeImageOptions) => HostTensor;
export type Encoder<Options> = (image: HostTensor, options: Options) => Uint8Array;

export interface Lazy<T> {
  load(): Promise<T>;
  /** Throws unless `load` has finished. */
  get(): T;
  /** Gives `get` a way that needs no `load`. */
  provide(make: () => T): void;
}

function lazy<T>(start: () => Promise<T>): Lazy<T> {
  let loading: Promise<T> | undefined;
  let loaded: T | undefined;
  let provided: (() => T) | undefined;
  return {
    provide(make): void {
      provided = make;
    },
    async load(): Promise<T> {
      loading ??= start();
      try {
        loaded = await loading;
        return loaded;
      } catch (cause) {
        loading = undefined;
        throw new TfnError("IO", `could not load an image codec: ${cause}`, { cause });
      }
    },
    get(): T {
      loaded ??= provided?.();
      if (loaded) return loaded;
      const remedy = "Call `await tfn.loadImageCodecs()` first.";
      throw new TfnError("FAILED_PRECONDITION", `this image codec has not been loaded. ${remedy}`);
    },
  };
}

export const DECODERS: Readonly<Record<ImageFormat, Lazy<Decoder>>> = {
  jpeg: lazy(async () => (await import("./jpeg-decoder.ts")).loadDecoder()),
  png: lazy(async () => (await import("./png.ts")).decode),
  gif: lazy(async () => (await import("./gif.ts")).decode),
  bmp: lazy(async () => (await import("./bmp.ts")).decode),
  webp: lazy(async () => (await import("./webp.ts")).loadDecoder()),
};

export const JPEG_ENCODER: Lazy<Encoder<EncodeJpegOptions>> = lazy(async () =>
  (await import("./jpeg-encoder.ts")).loadEncoder(),
);
export const PNG_ENCODER: Lazy<Encoder<EncodePngOptions>> = lazy(
  async () => (await import("./png.ts")).encode,
);

const SIGNATURES: readonly [ImageFormat, RegExp][] = [
  ["jpeg", /^\xff\xd8\xff/],
  ["png", /^\x89PNG/],
  ["gif", /^GIF8/],
  ["bmp", /^BM/],
  ["webp", /^RIFF.{4}WEBP/s],
];

export function imageFormatOf(bytes: Uint8Array): ImageFormat {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  for (const [format, signature] of SIGNATURES) if (signature.test(start)) return format;
  const found = `${bytes.length} bytes that begin ${JSON.stringify(start)}`;
  throw new TfnError("INVALID_FILE", `${found} are not a JPEG, PNG, GIF, BMP or WebP image.`);
}

/** For a format whose decoder is loaded. */
export function decodeImageSync(bytes: Uint8Array, options: DecodeImageOptions = {}): HostTensor {
  const { channels = 0, dtype = "uint8" } = options;
  if (![0, 1, 2, 3, 4].includes(channels)) invalid(`channels must be 0 to 4, not ${channels}.`);
  if (!/^(uint8|uint16|float32)$/.test(dtype)) {
    invalid(`dtype must be uint8, uint16 or float32, not ${dtype}.`);
  }
  const format = imageFormatOf(bytes);
  try {
    return DECODERS[format].get()(bytes, options);
  } catch (cause) {
    if (cause instanceof TfnError) throw cause;
    const reason = (cause as Error).message;
    const message = `this ${format.toUpperCase()} is truncated or corrupt (${reason}).`;
    throw new TfnError("INVALID_FILE", message, { cause });
  }
}
