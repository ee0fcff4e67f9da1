import { unsupported } from "../support/errors.ts";
import { dataViewOf } from "../tensor/host-tensor.ts";
import { checkSize, type Decoder } from "./pixels.ts";
import { loadTurboJpeg } from "./turbojpeg.ts";

const START_OF_SCAN = 0xda;
const END_OF_IMAGE = 0xd9;
const isStartOfFrame = (marker: number): boolean =>
  (marker >> 4 === 0xc && marker % 4 > 0) || marker === 0xc0;

const ADOBE = 0xee;
/** Baseline, extended and progressive. The others are lossless or arithmetic. */
const LAST_HUFFMAN_FRAME = 0xc2;
/** Each scan passes over the whole image, so thousands would take minutes. Real files have about ten. */
const MOST_SCANS = 500;
/** By these, most of the inverse transform can be left out. */
const REDUCTIONS = [8, 4, 2];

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

/** In place, as TensorFlow does it: with no colour profile. Adobe's programs store inks inverted. */
function inksToRgb(samples: Uint8Array, isInverted: boolean): Uint8Array {
  const flip = isInverted ? 0 : 255;
  for (let from = 0, to = 0; from < samples.length; from += 4) {
    const paper = samples[from + 3] ^ flip;
    for (let ink = 0; ink < 3; ink++) samples[to++] = (paper * (samples[from + ink] ^ flip)) / 255;
  }
  return samples.subarray(0, (samples.length / 4) * 3);
}

export function decoderOver(module: WebAssembly.Module): Decoder {
  const decompress = loadTurboJpeg(module);
  return (bytes, reading) => {
    const segments = findSegments(bytes);
    const frame = segments.find((at) => isStartOfFrame(bytes[at]));
    if (!frame) throw new Error("it has no frame");
    const [height, width] = [4, 6].map((offset) => dataViewOf(bytes).getUint16(frame + offset));
    checkSize([height, width], reading);
    if (bytes[frame] > LAST_HUFFMAN_FRAME || bytes[frame + 3] !== 8)
      unsupported("this JPEG is lossless, arithmetic-coded or of 12 bits. Save it as a usual one.");
    if (segments.filter((at) => bytes[at] === START_OF_SCAN).length > MOST_SCANS)
      throw new Error(`it has over ${MOST_SCANS} scans`);
    const most = reading.mostReduction?.(height, width) ?? 1;
    const reduction = REDUCTIONS.find((factor) => factor <= most) ?? 1;
    const extent = [height / reduction, width / reduction] as const;
    const shape = extent.map(Math.ceil);
    const planes = bytes[frame + 8];
    if (planes === 4) {
      const isInverted = segments.some((at) => bytes[at] === ADOBE);
      const samples = inksToRgb(decompress(bytes, shape, 4), isInverted);
      return { shape, extent, samples, stored: 3, own: 3 };
    }
    const stored = planes === 1 || reading.channels === 1 || reading.channels === 2 ? 1 : 3;
    const samples = decompress(bytes, shape, stored);
    return { shape, extent, samples, stored, own: planes };
  };
}
