import factory from "@jsquash/jpeg/codec/dec/mozjpeg_dec.js";
import { unsupported } from "../errors.ts";
import binary from "./binaries/jpeg-decoder.gen.ts";
import type { Decoder } from "./codecs.ts";
import { loadCodec } from "./emscripten.ts";
import { checkSize, convert, viewOf } from "./pixels.ts";

interface MozJpeg {
  decode(bytes: Uint8Array, rotates: boolean): { data: Uint8ClampedArray };
}

const START_OF_SCAN = 0xda;
const END_OF_IMAGE = 0xd9;
const isStartOfFrame = (marker: number): boolean =>
  (marker >> 4 === 0xc && marker % 4 > 0) || marker === 0xc0;

/** The height, width and channels. Walks on to the end marker, to notice a truncated file. */
function readHeader(bytes: Uint8Array): number[] {
  const view = viewOf(bytes);
  let header: number[] | undefined;
  let hasScan = false;
  for (let at = 2; ; ) {
    at = bytes.indexOf(0xff, at) + 1;
    if (at === 0 || at === bytes.length) throw new Error("it ends early");
    const marker = bytes[at];
    if (marker === END_OF_IMAGE && header && hasScan) return header;
    // Stuffed bytes, padding and restart markers have no length.
    if (marker < 0xc0 || marker === 0xff || (marker >= 0xd0 && marker <= END_OF_IMAGE)) continue;
    if (isStartOfFrame(marker)) {
      header ??= [view.getUint16(at + 4), view.getUint16(at + 6), view.getUint8(at + 8)];
    }
    hasScan ||= marker === START_OF_SCAN;
    at += 1 + view.getUint16(at + 1);
  }
}

export async function loadDecoder(): Promise<Decoder> {
  let complaint = "";
  const run = await loadCodec<MozJpeg>(factory, binary, (message) => {
    complaint = message;
  });
  return (bytes, options) => {
    const [height, width, own] = readHeader(bytes);
    checkSize([height, width], options);
    if (own === 4) unsupported("this JPEG is CMYK. Convert it to RGB first.");
    complaint = "";
    try {
      const { data } = run((codec) => codec.decode(bytes, false));
      return convert({ shape: [height, width], samples: data, stored: 4, own }, options);
    } catch (cause) {
      throw complaint ? new Error(complaint, { cause }) : cause;
    }
  };
}
