/** BMPs are rows after a header, or runs. TensorFlow reads only plain rows, and no palette. */

import { unsupported } from "../support/errors.ts";
import { dataViewOf } from "../tensor/host-tensor.ts";
import { checkSize, type Decoder, type Pixels } from "./pixels.ts";

const [PLAIN, RUNS_OF_8, RUNS_OF_4, BIT_FIELDS, ALPHA_BIT_FIELDS] = [0, 1, 2, 3, 6];
const FILE_HEADER_BYTES = 14;
/** OS/2's header has 16-bit sizes, and three bytes for a colour. */
const OS2_HEADER_BYTES = 12;
const MASKS_START = 54;
const LEAST_HEADER_WITH_ALPHA = 56;

interface Header {
  readonly start: number;
  readonly headerBytes: number;
  readonly width: number;
  readonly height: number;
  readonly isTopDown: boolean;
  readonly bits: number;
  readonly compression: number;
}

function readHeader(view: DataView): Header {
  const [start, headerBytes] = [10, 14].map((at) => view.getUint32(at, true));
  const isOs2 = headerBytes === OS2_HEADER_BYTES;
  const [width, signedHeight, compression] = isOs2
    ? [view.getUint16(18, true), view.getUint16(20, true), PLAIN]
    : [18, 22, 30].map((at) => view.getInt32(at, true));
  const [height, isTopDown] = [Math.abs(signedHeight), signedHeight < 0];
  const bits = view.getUint16(isOs2 ? 24 : 28, true);
  return { start, headerBytes, width, height, isTopDown, bits, compression };
}

/** From the top down. */
function rowsOf(
  bytes: Uint8Array,
  { start, width, height, isTopDown, bits }: Header,
): Uint8Array[] {
  const rowBytes = Math.ceil((width * bits) / 8);
  const stride = 4 * Math.ceil(rowBytes / 4);
  if (start + (height - 1) * stride + rowBytes > bytes.length) throw new Error("it ends early");
  return Array.from({ length: height }, (_, row) => {
    const from = start + (isTopDown ? row : height - 1 - row) * stride;
    return bytes.subarray(from, from + rowBytes);
  });
}

/** Each pixel's bytes as they are, but for blue and red. */
function readBytes(bytes: Uint8Array, header: Header): Pixels {
  const { height, width, bits } = header;
  const [own, rows] = [bits / 8, rowsOf(bytes, header)];
  const samples = new Uint8Array(height * width * own);
  for (const [y, row] of rows.entries()) samples.set(row, y * width * own);
  for (let at = 0; own > 1 && at < samples.length; at += own) {
    const blue = samples[at];
    samples[at] = samples[at + 2];
    samples[at + 2] = blue;
  }
  return { shape: [height, width], samples, stored: own, own };
}

/** The `index`th field of `bits` bits, from the byte `start` on. */
const fieldAt = (bytes: Uint8Array, start: number, index: number, bits: number): number =>
  (bytes[start + ((index * bits) >> 3)] >> (8 - bits - ((index * bits) & 7))) & ((1 << bits) - 1);

function readRuns(bytes: Uint8Array, header: Header, indices: Uint8Array): void {
  const { width, height, isTopDown, bits } = header;
  const [END_OF_ROW, END, JUMP] = [0, 1, 2];
  let [x, y] = [0, 0];
  const put = (index: number): void => {
    if (x < width) indices[(isTopDown ? y : height - 1 - y) * width + x] = index;
    x++;
  };
  for (let at = header.start; y < height; at += 2) {
    if (at + 2 > bytes.length) throw new Error("it ends early");
    const [count, code] = [bytes[at], bytes[at + 1]];
    if (count > 0) {
      for (let done = 0; done < count; done++) put(fieldAt(bytes, at + 1, done % (8 / bits), bits));
    } else if (code === END) return;
    else if (code === END_OF_ROW) [x, y] = [0, y + 1];
    else if (code === JUMP) [x, y, at] = [x + bytes[at + 2], y + (bytes[at + 3] ?? 0), at + 2];
    else {
      for (let done = 0; done < code; done++) put(fieldAt(bytes, at + 2, done, bits));
      at += 2 * Math.ceil((code * bits) / 16);
    }
  }
}

function readIndexed(bytes: Uint8Array, header: Header): Pixels {
  const { start, headerBytes, width, height, bits, compression } = header;
  const indices = new Uint8Array(height * width);
  if (compression !== PLAIN) readRuns(bytes, header, indices);
  else
    for (const [y, row] of rowsOf(bytes, header).entries())
      for (let x = 0; x < width; x++) indices[y * width + x] = fieldAt(row, 0, x, bits);
  const table = bytes.subarray(FILE_HEADER_BYTES + headerBytes, start);
  const entryBytes = headerBytes === OS2_HEADER_BYTES ? 3 : 4;
  const palette = Array.from({ length: 1 << bits }, (_, index) =>
    [2, 1, 0].map((at) => (table.length > 0 ? (table[index * entryBytes + at] ?? 0) : index)),
  );
  const own = palette.every(([red, green, blue]) => red === green && red === blue) ? 1 : 3;
  const samples = new Uint8Array(indices.length * own);
  for (let at = 0, to = 0; at < indices.length; at++)
    for (let channel = 0; channel < own; channel++) samples[to++] = palette[indices[at]][channel];
  return { shape: [height, width], samples, stored: own, own };
}

function masksOf(view: DataView, { headerBytes, bits, compression }: Header): number[] {
  if (compression === PLAIN)
    return bits === 16 ? [0x7c00, 0x3e0, 0x1f] : [0xff0000, 0xff00, 0xff, 0xff000000];
  const hasAlpha = compression === ALPHA_BIT_FIELDS || headerBytes >= LEAST_HEADER_WITH_ALPHA;
  const masks = [0, 4, 8, 12].map((at) => view.getUint32(MASKS_START + at, true));
  const alpha = hasAlpha ? masks[3] : 0;
  return bits === 32 || alpha ? masks.with(3, alpha) : masks.slice(0, 3);
}

function readMasked(bytes: Uint8Array, header: Header): Pixels {
  const { height, width, bits } = header;
  const [masks, rows] = [masksOf(dataViewOf(bytes), header), rowsOf(bytes, header)];
  const own = masks.length;
  const samples = new Uint8Array(height * width * own);
  let to = 0;
  let hasAlpha = false;
  for (const row of rows.map(dataViewOf)) {
    for (let x = 0; x < width; x++) {
      const word = bits === 16 ? row.getUint16(2 * x, true) : row.getUint32(4 * x, true);
      for (const mask of masks) samples[to++] = Math.round((255 * ((word & mask) >>> 0)) / mask);
      hasAlpha ||= samples[to - 1] > 0;
    }
  }
  // Most writers leave the fourth byte at zero, and mean no transparency by it.
  for (let at = 3; own === 4 && !hasAlpha && at < samples.length; at += 4) samples[at] = 255;
  return { shape: [height, width], samples, stored: own, own };
}

export const decode: Decoder = (bytes, reading) => {
  const header = readHeader(dataViewOf(bytes));
  const { height, width, bits, compression } = header;
  const is = (depths: number[], ...kinds: number[]): boolean =>
    depths.includes(bits) && kinds.includes(compression);
  checkSize([height, width], reading);
  if (!reading.asViewed) {
    if (is([8, 24, 32], PLAIN, BIT_FIELDS)) return readBytes(bytes, header);
    unsupported("TensorFlow reads only uncompressed BMPs of 8, 24 or 32 bits. Use decodeImage.");
  }
  if (is([24], PLAIN)) return readBytes(bytes, header);
  if (is([16, 32], PLAIN, BIT_FIELDS, ALPHA_BIT_FIELDS)) return readMasked(bytes, header);
  if (is([1, 2, 4, 8], PLAIN) || is([8], RUNS_OF_8) || is([4], RUNS_OF_4))
    return readIndexed(bytes, header);
  return unsupported(`this BMP has ${bits} bits a pixel and compression ${compression}.`);
};
