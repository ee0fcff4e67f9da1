/** Unpacks a zip or a tar, gzipped or not, into memory. Nothing is ever written to disk. */

import { TfnError } from "@tfn/core";
import { breatheIfDue, inSlices, invalid, keyOfBytes, throwIfAborted } from "@tfn/core/internal";
import type { FileEntry } from "@zip.js/zip.js";
import { checksumOf, loadCrc32 } from "./checksums.ts";
import { memoryFolder } from "./folders.ts";
import { mostUnpackedBytes } from "./limits.ts";
import { blameFile, type ModelFile, Source } from "./source.ts";

const MAX_ENTRIES = 100_000;

export type ArchiveKind = "zip" | "tar" | "gzip";

class Unpacked {
  readonly files = new Map<string, Uint8Array>();
  private readonly archive: ModelFile;
  private readonly mostBytes: number;
  private bytes = 0;
  private entries = 0;

  constructor(archive: ModelFile) {
    this.archive = archive;
    this.mostBytes = mostUnpackedBytes(archive.bytes.length);
  }

  /** Counts an entry against the limits. */
  admit(size: number): void {
    this.bytes += size;
    if (++this.entries <= MAX_ENTRIES && this.bytes <= this.mostBytes) return;
    const limit = this.entries > MAX_ENTRIES ? `${MAX_ENTRIES} files` : `${this.mostBytes} bytes`;
    throw new TfnError(
      "RESOURCE_EXHAUSTED",
      `it unpacks to more than the limit of ${limit}. Unpack it yourself, and load the folder.`,
    );
  }

  add(name: string, bytes: Uint8Array): Uint8Array {
    this.files.set(this.archive.source.confined(name), bytes);
    return bytes;
  }

  streamTo(bytes: Uint8Array): WritableStream<Uint8Array> {
    const { source } = this.archive;
    let filled = 0;
    return new WritableStream({
      async write(chunk) {
        await breatheIfDue();
        throwIfAborted(source.loading.signal);
        bytes.set(chunk, filled);
        filled += chunk.length;
      },
    });
  }
}

const LOCAL_HEADER_BYTES = 30;
const ENTRY_MARK = "PK\x03\x04";

/** The bytes of an entry that is not compressed, as a .keras file's are not. */
function storedBytes(zip: Uint8Array, { offset, uncompressedSize }: FileEntry): Uint8Array {
  const header = new DataView(zip.buffer, zip.byteOffset + offset, LOCAL_HEADER_BYTES);
  const start =
    offset + LOCAL_HEADER_BYTES + header.getUint16(26, true) + header.getUint16(28, true);
  return zip.subarray(start, start + uncompressedSize);
}

/**
 * A zip is read from its end. One that is cut short may end in a zip that it holds, as a .task file's
 * models hold their labels, and would pass for that one.
 */
function checkListsFirstEntry(zip: Uint8Array, lowestOffset: number): void {
  const start = keyOfBytes(zip.subarray(0, 8)).indexOf(ENTRY_MARK);
  if (start >= 0 && lowestOffset > start)
    invalid("the archive is truncated: its list of files is missing. Copy or download it again.");
}

async function unzip(bytes: Uint8Array, into: Unpacked): Promise<void> {
  const { ZipReader, Uint8ArrayReader } = await import("./zip-reader.ts");
  await breatheIfDue();
  const crc32 = await loadCrc32();
  const reader = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false });
  const entries: FileEntry[] = [];
  let lowestOffset = bytes.length;
  for await (const entry of reader.getEntriesGenerator()) {
    lowestOffset = Math.min(lowestOffset, entry.offset);
    into.admit(entry.uncompressedSize);
    if (!entry.directory) entries.push(entry);
  }
  checkListsFirstEntry(bytes, lowestOffset);
  for (const entry of entries) {
    const isStored = entry.compressionMethod === 0 && !entry.encrypted;
    const file = isStored ? storedBytes(bytes, entry) : new Uint8Array(entry.uncompressedSize);
    if (!isStored) await entry.getData(into.streamTo(file));
    if ((await inSlices(checksumOf([file], crc32))) !== entry.crc32) {
      invalid(
        `${entry.filename} fails its checksum, so the file is corrupt. Copy or download it again.`,
      );
    }
    into.add(entry.filename, file);
  }
}

async function untar(bytes: Uint8Array, isGzipped: boolean, into: Unpacked): Promise<void> {
  const { createTarDecoder } = await import("modern-tar");
  let offset = 0;
  // In pieces, so that the limits are checked before much has been inflated.
  const packed = new ReadableStream<Uint8Array<ArrayBuffer>>({
    pull(stream) {
      stream.enqueue(bytes.slice(offset, offset + 2 ** 16));
      offset += 2 ** 16;
      if (offset >= bytes.length) stream.close();
    },
  });
  const tar = isGzipped ? packed.pipeThrough(new DecompressionStream("gzip")) : packed;
  const entries = tar.pipeThrough(createTarDecoder({ strict: true })).getReader();
  try {
    for (let entry = await entries.read(); !entry.done; entry = await entries.read()) {
      const { header, body } = entry.value;
      into.admit(header.size);
      // Links are left out: they could lead anywhere.
      if (header.type === "file")
        await body.pipeTo(into.streamTo(into.add(header.name, new Uint8Array(header.size))));
      else await body.cancel();
    }
  } finally {
    entries.cancel().catch(() => {});
  }
}

export async function unpack(archive: ModelFile, kind: ArchiveKind): Promise<Source> {
  const { source, name, bytes } = archive;
  const file = source.locate(name);
  const unpacked = new Unpacked(archive);
  try {
    await (kind === "zip" ? unzip(bytes, unpacked) : untar(bytes, kind === "gzip", unpacked));
  } catch (error) {
    throw blameFile(file, kind === "gzip" ? "tar.gz archive" : `${kind} archive`, error);
  }
  return new Source(memoryFolder(unpacked.files, `${file}/`), source.loading);
}
