import { type DecodedPng, decode as readPng, encode as writePng } from "fast-png";
import { Unzlib, zlibSync } from "fflate";
import { dataViewOf } from "../tensor/host-tensor.ts";
import type { EncodePngOptions, Encoder } from "./codecs.ts";
import {
  type Conventions,
  checkImage,
  checkSetting,
  checkSize,
  type Decoder,
  type Samples,
} from "./pixels.ts";

const HEADER_END = 33;
const INDEXED = 3;
const CHANNELS_OF_COLOR_TYPE = [1, 0, 3, 1, 2, 0, 4];

/** Each pass's first column, first row, and steps across and down. */
const WHOLE = [[0, 0, 1, 1]];
const ADAM7 = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
];

/** libpng's weights. It rounds only 16-bit samples. */
const conventions = (depth: number): Conventions => ({
  toGrey: (red, green, blue) =>
    (9797 * red + 19234 * green + 3737 * blue + (depth > 8 ? 16384 : 0)) >> 15,
  widening: 257,
});

function* chunksOf(bytes: Uint8Array): Generator<[type: string, data: Uint8Array]> {
  for (let at = 8, type = ""; type !== "IEND"; ) {
    const end = at + 8 + (at + 8 <= bytes.length ? dataViewOf(bytes).getUint32(at) : 0);
    if (end + 4 > bytes.length) throw new Error("it ends early");
    type = String.fromCharCode(...bytes.subarray(at + 4, at + 8));
    yield [type, bytes.subarray(at + 8, end)];
    at = end + 4;
  }
}

/** Stops as soon as it has `size` bytes, so a small file cannot fill the memory. */
function inflate(chunks: readonly Uint8Array[], size: number): Uint8Array {
  const STEP = 65536;
  const rows = new Uint8Array(size);
  let filled = 0;
  const stream = new Unzlib((part) => {
    rows.set(part.subarray(0, size - filled), filled);
    filled = Math.min(size, filled + part.length);
  });
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length && filled < size; at += STEP) {
      stream.push(chunk.subarray(at, at + STEP));
    }
  }
  if (filled < size) stream.push(new Uint8Array(0), true);
  if (filled < size) throw new Error("it has too few pixels");
  return rows;
}

/**
 * Has fast-png unfilter one pass's rows, as an image of their own. Given a whole file it would
 * inflate without limit, and misread interlaced samples of under 8 bits.
 */
function readPass(header: Uint8Array, width: number, height: number, rows: Uint8Array): DecodedPng {
  const data = zlibSync(rows, { level: 0 });
  const file = new Uint8Array(HEADER_END + data.length + 24);
  const view = dataViewOf(file);
  file.set(header.subarray(0, 28));
  view.setUint32(16, width);
  view.setUint32(20, height);
  view.setUint32(HEADER_END, data.length);
  const put = (type: string, at: number): void => file.set(new TextEncoder().encode(type), at);
  put("IDAT", HEADER_END + 4);
  file.set(data, HEADER_END + 8);
  put("IEND", file.length - 8);
  return readPng(file);
}

/** One array element for each sample, whatever its depth. */
function readSamples(
  header: Uint8Array,
  chunks: Uint8Array[],
  width: number,
  height: number,
): Samples {
  const [depth, colorType, , , isInterlaced] = header.subarray(24);
  const channels = CHANNELS_OF_COLOR_TYPE[colorType];
  if (!channels || ![1, 2, 4, 8, 16].includes(depth)) throw new Error("its header is not valid");
  const passes = (isInterlaced ? ADAM7 : WHOLE)
    .map(([left, top, across, down]) => {
      const [columns, rows] = [
        Math.ceil((width - left) / across),
        Math.ceil((height - top) / down),
      ];
      const rowBytes = Math.ceil((columns * channels * depth) / 8);
      return { left, top, across, down, columns, rows, rowBytes, size: rows * (1 + rowBytes) };
    })
    .filter(({ columns, rows }) => columns > 0 && rows > 0);
  let filtered = inflate(
    chunks,
    passes.reduce((sum, { size }) => sum + size, 0),
  );
  if (!isInterlaced && depth >= 8) return readPass(header, width, height, filtered).data;

  const samples = new (depth > 8 ? Uint16Array : Uint8Array)(width * height * channels);
  for (const { left, top, across, down, columns, rows, rowBytes, size } of passes) {
    const { data } = readPass(header, columns, rows, filtered.subarray(0, size));
    filtered = filtered.subarray(size);
    for (let y = 0; y < rows; y++) {
      for (let index = 0; index < columns * channels; index++) {
        const bit = index * depth;
        const pixel = (top + y * down) * width + left + Math.floor(index / channels) * across;
        samples[pixel * channels + (index % channels)] =
          depth < 8
            ? (data[y * rowBytes + (bit >> 3)] >> (8 - depth - (bit & 7))) & ((1 << depth) - 1)
            : data[y * columns * channels + index];
      }
    }
  }
  return samples;
}

/** RGBA, from indices into the PLTE and tRNS chunks. */
function lookUp(indices: Samples, palette: Uint8Array, alphas: Uint8Array | undefined): Samples {
  const colors = Uint8Array.from({ length: 1024 }, (_, at) =>
    at % 4 < 3 ? (palette[3 * (at >> 2) + (at % 4)] ?? 0) : (alphas?.[at >> 2] ?? 255),
  );
  const [table, pixels] = [new Uint32Array(colors.buffer), new Uint32Array(indices.length)];
  for (let at = 0; at < indices.length; at++) pixels[at] = table[indices[at]];
  return new Uint8Array(pixels.buffer);
}

/** Adds an alpha channel that is clear wherever a pixel has the colour in the tRNS chunk. */
function keyOut(samples: Samples, channels: number, key: Uint8Array): Samples {
  const keyed = new (samples.constructor as Uint8ArrayConstructor)(
    (samples.length / channels) * (channels + 1),
  );
  for (let from = 0, to = 0; from < samples.length; ) {
    let isClear = true;
    for (let channel = 0; channel < channels; channel++, from++) {
      isClear &&= samples[from] === 256 * key[2 * channel] + key[2 * channel + 1];
      keyed[to++] = samples[from];
    }
    keyed[to++] = isClear ? 0 : 65535;
  }
  return keyed;
}

export const decode: Decoder = (bytes, options) => {
  const shape = [dataViewOf(bytes).getUint32(20), dataViewOf(bytes).getUint32(16)];
  checkSize(shape, options);
  const chunks = [...chunksOf(bytes)];
  const named = (name: string): Uint8Array[] =>
    chunks.flatMap(([type, data]) => (type === name ? [data] : []));
  const [[palette], [transparency]] = [named("PLTE"), named("tRNS")];
  const [depth, colorType] = bytes.subarray(24);
  let samples = readSamples(bytes, named("IDAT"), shape[1], shape[0]);
  let own = CHANNELS_OF_COLOR_TYPE[colorType];
  let stored = own;
  if (colorType === INDEXED) {
    if (!palette) throw new Error("it has no palette");
    [samples, stored, own] = [lookUp(samples, palette, transparency), 4, transparency ? 4 : 3];
  } else {
    if (transparency && own % 2) samples = keyOut(samples, stored++, transparency);
    for (let at = 0; depth < 8 && at < samples.length; at += stored)
      samples[at] *= 255 / (2 ** depth - 1);
  }
  return { shape, samples, stored, own, conventions: conventions(depth) };
};

export const encode: Encoder<EncodePngOptions> = (image, { compression = -1 }) => {
  const [height, width, channels] = checkImage(image, ["uint8", "uint16"], [1, 2, 3, 4]);
  checkSetting("compression", compression, -1, 9);
  const [data, depth] = [image.data as Uint8Array, image.dtype === "uint8" ? 8 : 16] as const;
  const level = (compression < 0 ? 6 : compression) as 6;
  return writePng({ width, height, channels, depth, data }, { zlib: { level } });
};
