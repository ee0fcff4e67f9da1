import factory from "@jsquash/jpeg/codec/dec/mozjpeg_dec.js";
import { unsupported } from "../support/errors.ts";
import { dataViewOf } from "../tensor/host-tensor.ts";
import binary from "./binaries/jpeg-decoder.gen.ts";
import type { Decoder } from "./codecs.ts";
import { loadCodec } from "./emscripten.ts";
import { checkSize, convert } from "./pixels.ts";

interface MozJpeg {
  decode(bytes: Uint8Array, rotates: boolean): { data: Uint8ClampedArray };
}

const START_OF_SCAN = 0xda;
const END_OF_IMAGE = 0xd9;
const isStartOfFrame = (marker: number): boolean =>
  (marker >> 4 === 0xc && marker % 4 > 0) || marker === 0xc0;

const JFIF = 0xe0;
const ADOBE = 0xee;
const UNUSED = 0xef;
/** An Adobe segment which says that the planes are already RGB. */
const AS_RGB = [0xff, ADOBE, 0, 14, ...new TextEncoder().encode("Adobe"), 0, 100, 0, 0, 0, 0, 0];

/** Where each segment's marker is. Walks on to the end marker, to notice a truncated file. */
function findSegments(bytes: Uint8Array): number[] {
  const segments: number[] = [];
  let hasScan = false;
  for (let at = 2; ; ) {
    at = bytes.indexOf(0xff, at) + 1;
    if (at === 0 || at === bytes.length) throw new Error("it ends early");
    const marker = bytes[at];
    if (marker === END_OF_IMAGE && hasScan) return segments;
    // Stuffed bytes, padding and restart markers have no length.
    if (marker < 0xc0 || marker === 0xff || (marker >= 0xd0 && marker <= END_OF_IMAGE)) continue;
    hasScan ||= marker === START_OF_SCAN;
    segments.push(at);
    at += 1 + 256 * bytes[at + 1] + bytes[at + 2] || bytes.length;
  }
}

/** The same file, marked so that its luma plane, which is TensorFlow's grey, comes out as red. */
function withLumaAsRed(bytes: Uint8Array, segments: readonly number[]): Uint8Array {
  const marked = new Uint8Array(bytes.length + AS_RGB.length);
  marked.set(bytes, AS_RGB.length);
  marked.set([...bytes.subarray(0, 2), ...AS_RGB]);
  for (const at of segments) {
    if (bytes[at] === JFIF || bytes[at] === ADOBE) marked[at + AS_RGB.length] = UNUSED;
  }
  return marked;
}

export function loadDecoder(): Decoder {
  let complaint = "";
  const run = loadCodec<MozJpeg>(factory, binary, (message) => {
    complaint = message;
  });
  return (bytes, options) => {
    const segments = findSegments(bytes);
    const frame = segments.find((at) => isStartOfFrame(bytes[at]));
    if (!frame) throw new Error("it has no frame");
    const shape = [4, 6].map((offset) => dataViewOf(bytes).getUint16(frame + offset));
    const [own, firstPlane] = bytes.subarray(frame + 8);
    checkSize(shape, options);
    if (own === 4) unsupported("this JPEG is CMYK. Convert it to RGB first.");
    const isRgb =
      firstPlane === "R".charCodeAt(0) ||
      segments.some((at) => bytes[at] === ADOBE && !bytes[at + 14]);
    const readsLuma = own === 3 && !isRgb && (options.channels === 1 || options.channels === 2);
    const file = readsLuma ? withLumaAsRed(bytes, segments) : bytes;
    complaint = "";
    try {
      const { data } = run((codec) => codec.decode(file, false));
      const conventions = readsLuma
        ? ({ toGrey: (red: number) => red, widening: 256 } as const)
        : undefined;
      return convert({ shape, samples: data, stored: 4, own }, options, conventions);
    } catch (cause) {
      throw complaint ? new Error(complaint, { cause }) : cause;
    }
  };
}
