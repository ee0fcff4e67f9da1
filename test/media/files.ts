/** Small files of the kinds that the fixtures lack, made byte by byte. */
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";

export const image = (name) => readFileSync(new URL(`../fixtures/images/${name}`, import.meta.url));

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const little = (length, ...values) =>
  values.flatMap((value) => Array.from({ length }, (_, at) => (value >> (8 * at)) & 255));
const big = (length, value) => little(length, value).reverse();
const riffChunk = (name, body) =>
  join(name, little(4, body.length), body, body.length % 2 ? [0] : []);

/** `size` is [height, width], which only WebP needs. */
export function withOrientation(file, tag, [height, width] = []) {
  const exif = join("II", little(2, 42, 8, 0, 1, 0x112, 3, 1, 0, tag, 0, 0, 0));
  if (file[0] === 0xff) {
    const segment = join([0xff, 0xe1], big(2, exif.length + 8), "Exif\0\0", exif);
    return join(file.subarray(0, 2), segment, file.subarray(2));
  }
  if (file[1] === 0x50) {
    const body = join("eXIf", exif);
    const chunk = join(big(4, exif.length), body, big(4, crc32(body)));
    return join(file.subarray(0, 33), chunk, file.subarray(33));
  }
  const header = riffChunk("VP8X", join([0x18, 0, 0, 0], little(3, width - 1, height - 1)));
  return riffChunk("RIFF", join("WEBP", header, file.subarray(12), riffChunk("EXIF", exif)));
}

const COLORS = [
  [200, 10, 10],
  [10, 200, 10],
  [10, 10, 200],
  [90, 90, 90],
];

/** Of 4 by 2 pixels. */
function bmp(bits, compression, table, rows) {
  const start = 54 + table.length;
  return join(
    "BM",
    little(4, start + rows.length, 0, start, 40, 4, 2),
    little(2, 1, bits),
    little(4, compression, rows.length, 0, 0, bits > 8 ? 0 : table.length / 4, 0),
    table,
    rows,
  );
}

const PALETTE = COLORS.flatMap((color) => [...color.toReversed(), 0]);

export const BITMAPS = {
  "1 bit": bmp(1, 0, PALETTE.slice(0, 8), [0xa0, 0, 0, 0, 0x30, 0, 0, 0]),
  "4 bits": bmp(4, 0, PALETTE, [0x01, 0x23, 0, 0, 0x33, 0x10, 0, 0]),
  "8 bits": bmp(8, 0, PALETTE, [0, 1, 2, 3, 3, 3, 1, 0]),
  "runs of 8 bits": bmp(8, 1, PALETTE, [4, 2, 0, 0, 0, 3, 0, 1, 3, 0, 1, 2, 0, 1]),
  "runs of 4 bits": bmp(4, 2, PALETTE, [4, 0x12, 0, 0, 0, 4, 0x30, 0x21, 0, 1]),
  "565": bmp(16, 3, little(4, 0xf800, 0x7e0, 0x1f), little(2, 0xf800, 0x7e0, 31, -1, 0, 31, 0, -1)),
};

/** Three frames on a screen of 4 by 4. The second is disposed of as asked, and colour 3 is clear. */
export function gif(disposal) {
  function frame(how, left, top, side, colorAt) {
    // A clear code before each pixel keeps every code 8 bits wide.
    const codes = Array.from({ length: side * side }, (_, at) => [128, colorAt(at)]).flat();
    return join(
      [0x21, 0xf9, 4, (how << 2) | 1, 5, 0, 3, 0, 0x2c],
      little(2, left, top, side, side),
      [0, 7, codes.length + 1, ...codes, 129, 0],
    );
  }
  return join(
    "GIF89a",
    little(2, 4, 4),
    [0x81, 0, 0, ...COLORS.flat()],
    frame(1, 0, 0, 4, () => 0),
    frame(disposal, 0, 0, 3, () => 1),
    frame(1, 2, 2, 2, (at) => (at === 0 ? 3 : 2)),
    [0x3b],
  );
}

/** `format` is 1 for integers and 3 for floats. `samples` are bytes. */
export function wav({ format = 1, channels = 1, rate = 8000, bits = 16 }, samples) {
  const block = (channels * bits) / 8;
  const form = join(
    little(2, format, channels),
    little(4, rate, rate * block),
    little(2, block, bits),
  );
  const chunks = [riffChunk("fmt ", form), riffChunk("LIST", "odd"), riffChunk("data", samples)];
  return riffChunk("RIFF", join("WAVE", ...chunks));
}
