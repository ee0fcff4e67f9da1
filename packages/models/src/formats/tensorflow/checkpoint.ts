/** Reads tensors from a checkpoint: an index, and shards of raw bytes. */

import type { DType, Shape } from "@tfn/core";
import {
  arrayOfBytesInSteps,
  bytesOfArray,
  CHECKPOINT,
  DTYPES,
  decodeDType,
  decodeFullShape,
  encodeText,
  fromBinary,
  type HostTensor,
  invalid,
  isObject,
  keyOfBytes,
  Message,
  mapInSteps,
  sameShape,
  sizeOf,
  unsupported,
  type Work,
} from "@tfn/core/internal";
import { PbfReader } from "pbf";
import type { SavedSlice } from "../../run/imported-graph.ts";
import { type ByteRange, parsing, parsingInSlices, type Source } from "../../sources/source.ts";
import {
  assemble,
  type Box,
  boxOf,
  type Extents,
  keyOfPart,
  overlap,
  parseSlice,
} from "./slices.ts";
import { maskedChecksumInSteps, readSortedTable } from "./sorted-table.ts";

const PREFIX = "variables/variables";
const MAX_SHARDS = 99_999;

/** A tensor, or a part of one, whose bytes lie together in one shard. */
interface Stored extends ByteRange {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: Shape;
  readonly shard: number;
  readonly checksum: number;
  value?: HostTensor;
}

function* checkSum(parts: readonly Uint8Array[], { name, checksum }: Stored): Work<void> {
  if ((yield* maskedChecksumInSteps(parts)) === checksum) return;
  invalid(`${name} fails its checksum, so the file is corrupt. Copy or download it again.`);
}

/** Strings are stored as their lengths, a checksum of those, and then their bytes. */
function* decodeStrings(stored: Stored, bytes: Uint8Array): Work<Uint8Array[]> {
  const pbf = new PbfReader(bytes);
  const count = Math.min(sizeOf(stored.shape), bytes.length);
  const lengths = Uint32Array.from({ length: count }, () => pbf.readVarint());
  yield* checkSum([bytesOfArray(lengths), bytes.subarray(pbf.pos)], stored);
  let end = pbf.pos + 4;
  const strings = Array.from(lengths, (length) => {
    end += length;
    return bytes.subarray(end - length, end);
  });
  if (end !== bytes.length || count < sizeOf(stored.shape))
    invalid(`${stored.name} has the wrong length.`);
  return strings;
}

function* decodeAll(parts: readonly Stored[], bytes: readonly Uint8Array[]): Work<void> {
  for (const [index, part] of parts.entries()) {
    const { dtype, shape } = part;
    if (dtype === "string") {
      part.value = { dtype, shape, data: yield* decodeStrings(part, bytes[index]) };
    } else {
      yield* checkSum([bytes[index]], part);
      part.value = { dtype, shape, data: yield* arrayOfBytesInSteps(dtype, bytes[index]) };
    }
  }
}

const extentsOf = (slice: Message<"TensorSliceProto">): Extents =>
  slice
    .messages("extent")
    .map((extent) => [extent.number("start"), Number(extent.numbers("length")[0] ?? -1)]);

export class Checkpoint {
  private readonly source: Source;
  private readonly entries: ReadonlyMap<string, Uint8Array>;
  /** The shards' file names. */
  readonly shards: readonly string[];

  static async open(source: Source): Promise<Checkpoint> {
    const bytes = await source.read(`${PREFIX}.index`);
    return parseIndex(source, () => new Checkpoint(source, readSortedTable(bytes)));
  }

  private constructor(source: Source, entries: ReadonlyMap<string, Uint8Array>) {
    this.source = source;
    this.entries = entries;
    const header = Message.of(
      CHECKPOINT,
      "BundleHeaderProto",
      fromBinary(entries.get("") ?? invalid("the index has no header.")),
    );
    if (header.number("endianness")) unsupported("it was saved on a big-endian machine.");
    const length = header.number("numShards");
    if (length > MAX_SHARDS) invalid(`it has ${length} shards; the limit is ${MAX_SHARDS}.`);
    const digits = (number: number): string => `${number}`.padStart(5, "0");
    this.shards = Array.from(
      { length },
      (_, at) => `${PREFIX}.data-${digits(at)}-of-${digits(length)}`,
    );
  }

  /** Reads only the bytes that these need, from all shards at once. */
  async read(slices: readonly SavedSlice[]): Promise<HostTensor[]> {
    const stored = new Map<string, Stored>();
    const plans = await parseIndexInSlices(
      this.source,
      mapInSteps(slices, (slice) => this.plan(slice, stored)),
    );
    const byShard = new Map<number, Stored[]>();
    for (const part of stored.values()) {
      if (!byShard.get(part.shard)?.push(part)) byShard.set(part.shard, [part]);
    }
    await Promise.all(
      [...byShard].map(([shard, parts]) => this.readShard(this.shards[shard], parts)),
    );
    return parseIndexInSlices(
      this.source,
      mapInSteps(plans, ({ wanted, parts }) =>
        assemble(
          wanted,
          parts.map(({ box, part }) => ({ box, value: part.value as HostTensor })),
        ),
      ),
    );
  }

  private async readShard(name: string, parts: Stored[]): Promise<void> {
    parts.sort((a, b) => a.offset - b.offset || a.size - b.size);
    parseIndex(this.source, () => {
      parts.reduce(
        (end, { offset, size, name }) =>
          offset < end ? invalid(`${name} overlaps another tensor.`) : offset + size,
        0,
      );
    });
    const bytes = await this.source.readRanges(name, parts);
    await parsingInSlices(this.source.locate(name), "checkpoint", decodeAll(parts, bytes));
  }

  private plan(
    { name, slice }: SavedSlice,
    stored: Map<string, Stored>,
  ): { wanted: Box; parts: { box: Box; part: Stored }[] } {
    const key = keyOfBytes(encodeText(name));
    const entry = this.entryOf(key, name);
    const whole = decodeFullShape(entry.message("shape"));
    const wanted = parseSlice(slice, whole);
    const partAt = (partKey: string, box: Box): { box: Box; part: Stored } => {
      const part = stored.get(partKey) ?? this.describe(this.entryOf(partKey, name), name);
      if (!sameShape(part.shape, box.shape)) invalid(`a part of ${name} has the wrong shape.`);
      stored.set(partKey, part);
      return { box, part };
    };
    const pieces = entry.messages("slices").map(extentsOf);
    if (pieces.length === 0) return { wanted, parts: [partAt(key, parseSlice("", whole))] };
    const isUsed = (extents: Extents): boolean =>
      sizeOf(overlap(boxOf(extents, whole), wanted).shape) > 0 || sizeOf(wanted.shape) === 0;
    const parts = pieces
      .filter(isUsed)
      .map((extents) => partAt(keyOfPart(key, extents), boxOf(extents, whole)));
    return { wanted, parts };
  }

  private entryOf(key: string, name: string): Message<"BundleEntryProto"> {
    const bytes =
      this.entries.get(key) ??
      invalid(`it has no variable ${name}. Is it from the same export as the graph?`);
    return Message.of(CHECKPOINT, "BundleEntryProto", fromBinary(bytes));
  }

  private describe(entry: Message<"BundleEntryProto">, name: string): Stored {
    const dtype = decodeDType(entry.number("dtype"));
    const shape = decodeFullShape(entry.message("shape"));
    const [shard, offset, size] = [
      entry.number("shardId"),
      entry.number("offset"),
      entry.number("size"),
    ];
    if (isObject(dtype) && dtype !== "string") unsupported(`${name} is a ${dtype}.`);
    const isRightSize =
      dtype === "string" ? size >= 0 : size === sizeOf(shape) * DTYPES[dtype].bytes;
    if (!isRightSize || !this.shards[shard]) invalid(`the entry for ${name} is malformed.`);
    return {
      name,
      dtype,
      shape,
      shard,
      offset,
      size,
      checksum: entry.number("crc32c"),
    };
  }
}

const parseIndex = <T>(source: Source, parse: () => T): T =>
  parsing(source.locate(`${PREFIX}.index`), "checkpoint index", parse);

const parseIndexInSlices = <T>(source: Source, work: Work<T>): Promise<T> =>
  parsingInSlices(source.locate(`${PREFIX}.index`), "checkpoint index", work);
