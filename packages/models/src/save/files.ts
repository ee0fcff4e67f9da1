/** Files by their paths in a folder. Each is in parts, so that weights need not be copied. */
export type Files = ReadonlyMap<string, readonly Uint8Array[]>;

const byteLengthOf = (parts: readonly Uint8Array[]): number =>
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
  const { Uint8ArrayReader, ZipWriter } = await import("@zip.js/zip.js/lib/zip-core-custom.js");
  const written: Uint8Array[] = [];
  const sink = new WritableStream<Uint8Array>({ write: (chunk) => void written.push(chunk) });
  const archive = new ZipWriter(sink, { level: 0, useWebWorkers: false });
  for (const [name, parts] of files)
    await archive.add(name, new Uint8ArrayReader(parts.length === 1 ? parts[0] : joinBytes(parts)));
  await archive.close();
  return written;
}
