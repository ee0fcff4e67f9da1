/// <reference path="./untyped.d.ts" />
/** The LevelDB table that indexes a checkpoint, and the checksums that both use. */

import { atOnce, dataViewOf, invalid, keyOfBytes, type Work } from "@tfn/core/internal";
import crc32c from "crc-32/crc32c.js";
import { PbfReader } from "pbf";
import snappy from "snappyjs/snappy_decompressor.js";
import { checksumOf } from "../../sources/checksums.ts";

const FOOTER_BYTES = 48;
// Not a string: minifiers unescape those, and a page with no charset then misreads them.
const MAGIC = [0x57, 0xfb, 0x80, 0x8b, 0x24, 0x75, 0x47, 0xdb];
const MAX_KEY_BYTES = 8192;
const MAX_SNAPPY_RATIO = 32;

/** CRC-32C, rotated and offset as it is in the files. */
export const maskedChecksum = (parts: readonly Uint8Array[]): number =>
  atOnce(maskedChecksumInSteps(parts));

export function* maskedChecksumInSteps(parts: readonly Uint8Array[]): Work<number> {
  const crc = yield* checksumOf(parts, crc32c.buf);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

/** The package's own entry would bring a page its compressor too. */
function uncompress(stored: Uint8Array): Uint8Array {
  const stream = new snappy.SnappyDecompressor(stored);
  const length = stream.readUncompressedLength();
  const block = length >= 0 && length <= stored.length * MAX_SNAPPY_RATIO && new Uint8Array(length);
  if (block && stream.uncompressToBuffer(block)) return block;
  return invalid("a compressed block is corrupt. Copy or download the file again.");
}

/** Reads the block whose position and size come next in `handle`. */
function* readBlock(table: Uint8Array, handle: PbfReader): Generator<[string, Uint8Array]> {
  const start = handle.readVarint();
  const end = start + handle.readVarint();
  const checksum = dataViewOf(table).getUint32(end + 1, true);
  if (maskedChecksum([table.subarray(start, end + 1)]) !== checksum) {
    invalid("the file fails its checksum, so it is corrupt. Copy or download it again.");
  }
  const stored = table.subarray(start, end);
  const block = table[end] ? uncompress(stored) : stored;
  const pbf = new PbfReader(block);
  const entriesEnd = block.length - 4 * (dataViewOf(block).getUint32(block.length - 4, true) + 1);
  let key = "";
  while (pbf.pos < entriesEnd) {
    const [shared, fresh, valueLength] = [pbf.readVarint(), pbf.readVarint(), pbf.readVarint()];
    if (shared + fresh > MAX_KEY_BYTES) invalid(`a name is over ${MAX_KEY_BYTES} bytes long.`);
    const valueStart = pbf.pos + fresh;
    key = key.slice(0, shared) + keyOfBytes(block.subarray(pbf.pos, valueStart));
    pbf.pos = valueStart + valueLength;
    yield [key, block.subarray(valueStart, pbf.pos)];
  }
}

/** Keys have one character for each byte. */
export function readSortedTable(table: Uint8Array): Map<string, Uint8Array> {
  if (table.length < FOOTER_BYTES || table.subarray(-MAGIC.length).join() !== MAGIC.join()) {
    invalid("the file is truncated, or is not a checkpoint's index. Copy or download it again.");
  }
  const footer = new PbfReader(table.subarray(-FOOTER_BYTES));
  // The first block that it names is one that TensorFlow leaves empty.
  footer.readVarint();
  footer.readVarint();
  const entries = new Map<string, Uint8Array>();
  let previous = -1;
  for (const [, handle] of readBlock(table, footer)) {
    const start = new PbfReader(handle).readVarint();
    if (start <= previous) invalid("the index lists a block twice.");
    previous = start;
    for (const [key, value] of readBlock(table, new PbfReader(handle))) entries.set(key, value);
  }
  return entries;
}
