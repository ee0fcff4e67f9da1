/** Telling an image's format, and what is wrong with a file. */
import { TfnError, unsupported } from "../support/errors.ts";

export type ImageFormat = "jpeg" | "png" | "gif" | "bmp" | "webp";

const KNOWN = "a JPEG, PNG, GIF, BMP or WebP image";

const SIGNATURES: readonly [ImageFormat, RegExp][] = [
  ["jpeg", /^\xff\xd8\xff/],
  ["png", /^\x89PNG/],
  ["gif", /^GIF8/],
  ["bmp", /^BM/],
  ["webp", /^RIFF.{4}WEBP/s],
];

const OTHERS: readonly [string, RegExp][] = [
  ["an AVIF", /^.{4}ftypavi/s],
  ["a HEIC", /^.{4}ftyp(he|m[is]f)/s],
  ["a TIFF", /^(II\*\0|MM\0\*)/],
];

export function imageFormatOf(bytes: Uint8Array): ImageFormat {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  for (const [format, signature] of SIGNATURES) if (signature.test(start)) return format;
  for (const [name, signature] of OTHERS)
    if (signature.test(start)) unsupported(`this is ${name} file, not ${KNOWN}. Convert it first.`);
  const text = /^[ -~]+$/.test(start) ? ` that begin ${JSON.stringify(start)}` : "";
  throw new TfnError("INVALID_FILE", `${bytes.length} bytes${text} are not ${KNOWN}.`);
}

/** Whatever else a library throws on a malformed file becomes INVALID_FILE. */
export function decoding<Result>(format: ImageFormat, decode: () => Result): Result {
  try {
    return decode();
  } catch (cause) {
    if (cause instanceof TfnError) throw cause;
    const reason = (cause as Error).message;
    const message = `this ${format.toUpperCase()} is truncated or corrupt (${reason}).`;
    throw new TfnError("INVALID_FILE", message, { cause });
  }
}
