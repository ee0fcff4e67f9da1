/** The image codecs with no dynamic import, for a caller that cannot await. Not a public API. */
import { kernels } from "./host/codec.ts";
import { supply } from "./host/supplied.ts";
import { binary as jpegBinary } from "./image/binaries/jpeg-decoder.gen.ts";
import * as bmp from "./image/bmp.ts";
import { DECODERS, JPEG_ENCODER, PNG_ENCODER } from "./image/codecs.ts";
import * as gif from "./image/gif.ts";
import { compileNow } from "./image/instances.ts";
import { decoderOver } from "./image/jpeg-decoder.ts";
import { loadEncoder } from "./image/jpeg-encoder.ts";
import * as png from "./image/png.ts";

/** Each is still set up only when it is first used. WebP is left to `loadImageCodecs`. */
export function provideCodecs(): void {
  supply(kernels);
  DECODERS.jpeg.provide(() => decoderOver(compileNow(jpegBinary)));
  DECODERS.png.provide(() => png.decode);
  DECODERS.gif.provide(() => gif.decode);
  DECODERS.bmp.provide(() => bmp.decode);
  JPEG_ENCODER.provide(loadEncoder);
  PNG_ENCODER.provide(() => png.encode);
}
