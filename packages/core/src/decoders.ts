/** Every image decoder, but none of their binaries. Not a public API. */
import * as bmp from "./image/bmp.ts";
import type { ImageFormat } from "./image/formats.ts";
import * as gif from "./image/gif.ts";
import * as jpeg from "./image/jpeg-decoder.ts";
import type { Decoder } from "./image/pixels.ts";
import * as png from "./image/png.ts";
import * as webp from "./image/webp.ts";

/** `module` is the format's in `DECODER_MODULES`, if it has one. */
export function decoderFor(format: ImageFormat, module: WebAssembly.Module | undefined): Decoder {
  if (format === "jpeg" || format === "webp")
    return { jpeg, webp }[format].decoderOver(module as WebAssembly.Module);
  return { png, gif, bmp }[format].decode;
}
