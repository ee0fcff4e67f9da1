/** Loads each format's code on first use. Once it is loaded, decoding and encoding are synchronous. */
import { TfnError } from "../support/errors.ts";
import { bytesOfRaw, type HostTensor } from "../tensor/host-tensor.ts";
import type { ImageFormat } from "./formats.ts";
import type { Decoder } from "./pixels.ts";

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

/** The binaries are embedded, because no other way of finding a dependency's .wasm file works in every host and bundler. */
const compiling = (load: () => Promise<{ binary: string }>): Lazy<WebAssembly.Module> =>
  lazy(async () => WebAssembly.compile(bytesOfRaw(atob((await load()).binary))));

/** For the formats that have one. They are compiled once, and can be sent to workers. */
export const DECODER_MODULES = {
  jpeg: compiling(() => import("./binaries/jpeg-decoder.gen.ts")),
  webp: compiling(() => import("./binaries/webp-decoder.gen.ts")),
} as const;

export const DECODERS: Readonly<Record<ImageFormat, Lazy<Decoder>>> = {
  jpeg: lazy(async () =>
    (await import("./jpeg-decoder.ts")).decoderOver(await DECODER_MODULES.jpeg.load()),
  ),
  png: lazy(async () => (await import("./png.ts")).decode),
  gif: lazy(async () => (await import("./gif.ts")).decode),
  bmp: lazy(async () => (await import("./bmp.ts")).decode),
  webp: lazy(async () =>
    (await import("./webp.ts")).decoderOver(await DECODER_MODULES.webp.load()),
  ),
};

export const JPEG_ENCODER: Lazy<Encoder<EncodeJpegOptions>> = lazy(async () =>
  (await import("./jpeg-encoder.ts")).loadEncoder(),
);
export const PNG_ENCODER: Lazy<Encoder<EncodePngOptions>> = lazy(
  async () => (await import("./png.ts")).encode,
);
