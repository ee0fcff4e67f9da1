/** Writes TensorFlow's checkpoint format: an index, and one shard of raw bytes. */

import type { TypedArray } from "@tfn/core";
import {
  bytesOfArray,
  CHECKPOINT,
  DTYPES,
  encodeMessage,
  encodeText,
  type HostTensor,
  keyOfBytes,
  mapInSteps,
  type Work,
} from "@tfn/core/internal";
import { PbfWriter } from "pbf";
import { shapeProto } from "../formats/tensorflow/encode-attr.ts";
import { maskedChecksum, maskedChecksumInSteps } from "../formats/tensorflow/sorted-table.ts";
import type { Files } from "./files.ts";

export const BUNDLE_PREFIX = "variables/variables";

const HANDLES_BYTES = 40;
const TABLE_MAGIC = [0x8b80fb57, 0xdb477524];

type Entry = readonly [key: Uint8Array, value: Uint8Array];

function varints(values: Iterable<number>): Uint8Array {
  const pbf = new PbfWriter();
  for (const value of values) pbf.writeVarint(value);
  return pbf.finish();
}

const words = (values: readonly number[]): Uint8Array => bytesOfArray(Uint32Array.from(values));

function append(bytes: number[], ...parts: Iterable<number>[]): void {
  for (const part of parts) for (const byte of part) bytes.push(byte);
}

const NOT_COMPRESSED = 0;

/** Appends a block in which no key is abbreviated, and gives its position and size. */
function* writeBlock(table: number[], entries: readonly Entry[]): Work<Uint8Array> {
  const start = table.length;
  const restarts = yield* mapInSteps(entries, ([key, value]) => {
    const offset = table.length - start;
    append(table, varints([0, key.length, value.length]), key, value);
    return offset;
  });
  if (restarts.length === 0) restarts.push(0);
  append(table, words([...restarts, restarts.length]));
  const size = table.length - start;
  table.push(NOT_COMPRESSED);
  append(table, words([maskedChecksum([Uint8Array.from(table.slice(start))])]));
  return varints([start, size]);
}

function* encodeSortedTable(entries: readonly Entry[]): Work<Uint8Array> {
  const table: number[] = [];
  const sorted = entries
    .map((entry) => [keyOfBytes(entry[0]), entry] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, entry]) => entry);
  const data = yield* writeBlock(table, sorted);
  const filters = yield* writeBlock(table, []);
  const index = yield* writeBlock(table, [[sorted[sorted.length - 1][0], data]]);
  const handles = new Uint8Array(HANDLES_BYTES);
  handles.set([...filters, ...index]);
  append(table, handles, words(TABLE_MAGIC));
  return Uint8Array.from(table);
}

/** Strings are stored as their lengths, a checksum of those, and then their bytes. */
function* storedForm({ dtype, data }: HostTensor): Work<{ parts: Uint8Array[]; checksum: number }> {
  if (dtype !== "string") {
    const parts = [bytesOfArray(data as TypedArray)];
    return { parts, checksum: yield* maskedChecksumInSteps(parts) };
  }
  const strings = data as Uint8Array[];
  const lengths = Uint32Array.from(strings, ({ length }) => length);
  const rest = [words([maskedChecksum([bytesOfArray(lengths)])]), ...strings];
  return {
    parts: [varints(lengths), ...rest],
    checksum: yield* maskedChecksumInSteps([bytesOfArray(lengths), ...rest]),
  };
}

export function* encodeBundle(tensors: ReadonlyMap<string, HostTensor>): Work<Files> {
  const header = encodeMessage(CHECKPOINT, "BundleHeaderProto", {
    numShards: 1,
    version: { producer: 1 },
  });
  const entries: Entry[] = [[new Uint8Array(0), header]];
  const shard: Uint8Array[] = [];
  let end = 0;
  for (const [key, value] of tensors) {
    const { parts, checksum } = yield* storedForm(value);
    const offset = end;
    for (const part of parts) {
      shard.push(part);
      end += part.length;
    }
    const entry = encodeMessage(CHECKPOINT, "BundleEntryProto", {
      dtype: DTYPES[value.dtype].code,
      shape: shapeProto(value.shape),
      offset,
      size: end - offset,
      crc32c: checksum,
    });
    entries.push([encodeText(key), entry]);
  }
  return new Map([
    [`${BUNDLE_PREFIX}.index`, [yield* encodeSortedTable(entries)]],
    [`${BUNDLE_PREFIX}.data-00000-of-00001`, shard],
  ]);
}
