import factory from "@jsquash/jpeg/codec/enc/mozjpeg_enc.js";
import { defaultOptions } from "@jsquash/jpeg/meta.js";
import { binary } from "./binaries/jpeg-encoder.gen.ts";
import type { EncodeJpegOptions, Encoder } from "./codecs.ts";
import { loadCodec } from "./emscripten.ts";
import { compileNow } from "./instances.ts";
import { checkImage, checkSetting, convert } from "./pixels.ts";

interface MozJpeg {
  encode(rgba: unknown, width: number, height: number, settings: object): Uint8Array;
}

const MAX_SIDE = 65500;
const GREY = 1;
const YCBCR = 3;
/** The JPEG standard's own tables, with which a quality means what it does to libjpeg. */
const STANDARD_TABLES = 0;

export function loadEncoder(): Encoder<EncodeJpegOptions> {
  const run = loadCodec<MozJpeg>(factory, compileNow(binary));
  return (image, { quality = 95, progressive = false, chromaDownsampling = true }) => {
    const [height, width, own] = checkImage(image, ["uint8"], [1, 3]);
    checkSetting("quality", quality, 0, 100);
    checkSetting("a JPEG's longer side", Math.max(height, width), 1, MAX_SIDE);
    const samples = image.data as Uint8Array;
    const { data } = convert(
      { shape: [height, width], samples, stored: own, own },
      { channels: 4 },
    );
    const settings = {
      ...defaultOptions,
      quality,
      progressive,
      baseline: !progressive,
      quant_table: STANDARD_TABLES,
      color_space: own === 1 ? GREY : YCBCR,
      auto_subsample: false,
      chroma_subsample: chromaDownsampling ? 2 : 1,
    };
    return run((codec) => codec.encode(data, width, height, settings).slice());
  };
}
