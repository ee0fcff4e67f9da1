import factory from "@jsquash/webp/codec/dec/webp_dec.js";
import { unsupported } from "../support/errors.ts";
import { dataViewOf } from "../tensor/host-tensor.ts";
import { loadCodec } from "./emscripten.ts";
import { checkSize, type Decoder } from "./pixels.ts";

interface LibWebp {
  decode(bytes: Uint8Array): { data: Uint8ClampedArray } | null;
}

/** The first chunk is VP8X (extended), VP8L (lossless) or VP8 (lossy). */
function readHeader(bytes: Uint8Array): [height: number, width: number, hasAlpha: boolean] {
  const bitsAt = (offset: number, first: number, count: number): number =>
    (dataViewOf(bytes).getUint32(offset, true) >>> first) % 2 ** count;
  const kind = String.fromCharCode(bytes[15]);
  if (kind === "L") return [bitsAt(21, 14, 14) + 1, bitsAt(21, 0, 14) + 1, bitsAt(21, 28, 1) > 0];
  if (kind !== "X") return [bitsAt(26, 16, 14), bitsAt(26, 0, 14), false];
  if (bitsAt(20, 1, 1)) unsupported("this WebP is animated, and only still ones can be decoded.");
  return [bitsAt(26, 8, 24) + 1, bitsAt(24, 0, 24) + 1, bitsAt(20, 4, 1) > 0];
}

export function decoderOver(module: WebAssembly.Module): Decoder {
  const run = loadCodec<LibWebp>(factory, module);
  return (bytes, options) => {
    const [height, width, hasAlpha] = readHeader(bytes);
    checkSize([height, width], options);
    const samples = run((codec) => codec.decode(bytes))?.data;
    if (!samples) throw new Error("libwebp refuses it");
    return { shape: [height, width], samples, stored: 4, own: hasAlpha ? 4 : 3 };
  };
}
