/** WAV files, for the op and for `decodeWav`. */
import { unsupported } from "../../support/errors.ts";
import { dataViewOf, keyOfBytes } from "../../tensor/host-tensor.ts";

export interface Wav {
  /** As the file has it, so 0xfffe for an extensible one. */
  readonly encoding: number;
  readonly bits: number;
  readonly channels: number;
  readonly sampleRate: number;
  readonly frames: number;
  /** False if the recorder never came back to write the length. */
  readonly isWhole: boolean;
  /** From -1 to 1. The channels are interleaved. */
  sampleAt(index: number): number;
}

const [PCM, FLOAT, A_LAW, MU_LAW, EXTENSIBLE] = [1, 3, 6, 7, 0xfffe];
/** Programs that write to a pipe put a length of nearly 2 or 4 GiB. */
const LEAST_OPEN_LENGTH = 0x7ffff000;

/** G.711: a sign, three bits of exponent and four of mantissa. */
function fromMuLaw(stored: number): number {
  const code = stored ^ 0xff;
  const size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132;
  return code & 128 ? -size : size;
}

function fromALaw(stored: number): number {
  const code = stored ^ 0x55;
  const [exponent, mantissa] = [(code >> 4) & 7, ((code & 15) << 4) + 8];
  const size = exponent === 0 ? mantissa : (mantissa + 256) << (exponent - 1);
  return code & 128 ? size : -size;
}

/** By encoding, and then by the bytes in a sample. */
const readersOf = (data: DataView): Record<number, Record<number, Wav["sampleAt"]>> => ({
  [PCM]: {
    1: (at) => (data.getUint8(at) - 128) / 2 ** 7,
    2: (at) => data.getInt16(2 * at, true) / 2 ** 15,
    3: (at) => (256 * data.getInt16(3 * at + 1, true) + data.getUint8(3 * at)) / 2 ** 23,
    4: (at) => data.getInt32(4 * at, true) / 2 ** 31,
  },
  [FLOAT]: { 4: (at) => data.getFloat32(4 * at, true), 8: (at) => data.getFloat64(8 * at, true) },
  [A_LAW]: { 1: (at) => fromALaw(data.getUint8(at)) / 2 ** 15 },
  [MU_LAW]: { 1: (at) => fromMuLaw(data.getUint8(at)) / 2 ** 15 },
});

export function readWav(file: Uint8Array, refuse: (message: string) => never): Wav {
  const tagAt = (at: number): string => keyOfBytes(file.subarray(at, at + 4));
  if (tagAt(0) !== "RIFF" || tagAt(8) !== "WAVE") refuse("the contents are not a WAV file.");
  const view = dataViewOf(file);
  let format: DataView | undefined;
  let data: DataView | undefined;
  let isWhole = true;
  for (let at = 12; at + 8 <= file.length && !data; ) {
    const [tag, length] = [tagAt(at), view.getUint32(at + 4, true)];
    const isUnwritten = length === 0 && view.getUint32(4, true) <= at && file.length > at + 8;
    const isOpen = length >= LEAST_OPEN_LENGTH && at + 8 + length > file.length;
    isWhole = tag !== "data" || !(isOpen || isUnwritten);
    const end = isWhole ? at + 8 + length : file.length;
    if (end > file.length) refuse("the WAV file is truncated.");
    if (tag === "fmt ") format = dataViewOf(file.subarray(at + 8, end));
    if (tag === "data") data = dataViewOf(file.subarray(at + 8, end));
    at = end + (end % 2);
  }
  if (!format || !data || format.byteLength < 16) refuse("the WAV file has no format or no data.");
  const [encoding, channels, bits] = [0, 2, 14].map((at) => format.getUint16(at, true));
  const sampleRate = format.getInt32(4, true);
  if (channels < 1 || sampleRate < 1)
    refuse(`the WAV file has ${channels} channels at ${sampleRate} Hz.`);
  const inner =
    encoding === EXTENSIBLE && format.byteLength >= 26 ? format.getUint16(24, true) : encoding;
  const bytes = Math.ceil(bits / 8);
  return {
    encoding,
    bits,
    channels,
    sampleRate,
    isWhole,
    frames: Math.floor(data.byteLength / (bytes || 1) / channels),
    sampleAt:
      readersOf(data)[inner]?.[bytes] ??
      (() => unsupported(`this WAV file has format ${inner}, of ${bits} bits. Save it as PCM.`)),
  };
}
