import { breatheIfDue, byteLengthOf, inSlices } from "@tfn/core/internal";
import { checksumOf, loadCrc32, piecesOf } from "../sources/checksums.ts";

/** Files by their paths in a folder. Each is in parts, so that weights need not be copied. */
export type Files = ReadonlyMap<string, readonly Uint8Array[]>;

const STORED = 0;

function streamOf(parts: readonly Uint8Array[]): ReadableStream<Uint8Array> {
  const pieces = piecesOf(parts);
  return new ReadableStream({
    async pull(stream) {
      await breatheIfDue();
      const { done, value } = pieces.next();
      if (done) stream.close();
      else stream.enqueue(value);
    },
  });
}

/** The parts of a zip. Weights hardly compress, so they are stored as they are. */
export async function zip(files: Files): Promise<Uint8Array[]> {
  await breatheIfDue();
  const { ZipWriter } = await import("@zip.js/zip.js/lib/zip-core-custom.js");
  await breatheIfDue();
  const update = await loadCrc32();
  const written: Uint8Array[] = [];
  const sink = new WritableStream<Uint8Array>({ write: (chunk) => void written.push(chunk) });
  const archive = new ZipWriter(sink, { useWebWorkers: false });
  for (const [name, parts] of files) {
    const size = byteLengthOf(parts);
    const crc32 = await inSlices(checksumOf(parts, update));
    const contents = { readable: streamOf(parts), size };
    const asItIs = { passThrough: true, compressionMethod: STORED, uncompressedSize: size, crc32 };
    await archive.add(name, contents, asItIs);
  }
  await archive.close();
  return written;
}
