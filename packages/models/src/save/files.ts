import { breatheIfDue, byteLengthOf, inSlices, joinBytes } from "@tfn/core/internal";
import { checksumOf, loadCrc32, piecesOf } from "../sources/checksums.ts";

/** Files by their paths in a folder. Each is in parts, so that weights need not be copied. */
export type Files = ReadonlyMap<string, readonly Uint8Array[]>;

const STORED = 0;
/** A file's header has two fields whose lengths take 16 bits each. */
const MOST_HEADER_BYTES = 2 ** 18;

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
  const { ZipWriter } = await import("./zip-writer.ts");
  await breatheIfDue();
  const update = await loadCrc32();
  const zipped: (readonly Uint8Array[])[] = [];
  // The library copies each file behind its header. Only the header is kept, or memory would double.
  let [kept, written, mostKept] = [[] as Uint8Array[], 0, MOST_HEADER_BYTES];
  const sink = new WritableStream<Uint8Array>({
    write(chunk) {
      if (written < mostKept) kept.push(chunk);
      written += chunk.length;
    },
  });
  const archive = new ZipWriter(sink, { useWebWorkers: false, dataDescriptor: false });
  for (const [name, parts] of files) {
    const size = byteLengthOf(parts);
    const crc32 = await inSlices(checksumOf(parts, update));
    const contents = { readable: streamOf(parts), size };
    const asItIs = { passThrough: true, compressionMethod: STORED, uncompressedSize: size, crc32 };
    await archive.add(name, contents, asItIs);
    zipped.push([(await inSlices(joinBytes(kept))).slice(0, written - size)], parts);
    [kept, written] = [[], 0];
  }
  mostKept = Infinity;
  await archive.close();
  return [...zipped, kept].flat();
}
