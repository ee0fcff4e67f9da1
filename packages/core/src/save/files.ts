import { TfnError } from "../errors.ts";

/** Files by their paths in a folder. Each is in parts, so that weights need not be copied. */
export type Files = ReadonlyMap<string, readonly Uint8Array[]>;

/** What a zip without the 64-bit extension holds, less room for its directory. */
const MAX_ZIP_BYTES = 2 ** 32 - 2 ** 20;

export const byteLengthOf = (parts: readonly Uint8Array[]): number =>
  parts.reduce((total, { length }) => total + length, 0);

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(byteLengthOf(parts));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** The parts of a zip. Weights hardly compress, so they are stored as they are. */
export async function zip(files: Files): Promise<Uint8Array[]> {
  const size = byteLengthOf([...files.values()].flat());
  if (size > MAX_ZIP_BYTES) {
    const message = `${size} bytes are past the 4 GiB limit of one file. Save to a folder instead.`;
    throw new TfnError("RESOURCE_EXHAUSTED", message);
  }
  const { Zip, ZipPassThrough } = await import("fflate");
  const written: Uint8Array[] = [];
  const archive = new Zip((error, chunk) => {
    if (error) throw error;
    written.push(chunk);
  });
  for (const [name, parts] of files) {
    const file = new ZipPassThrough(name);
    archive.add(file);
    for (const part of parts) file.push(part);
    file.push(new Uint8Array(0), true);
  }
  archive.end();
  return written;
}
