/** A record is its length, a checksum of that, its bytes, and a checksum of those. */
import {
  atOnce,
  dataViewOf,
  decodeText,
  encodeText,
  featuresIn,
  featureValues,
  invalid,
  joinBytes,
  keyOfBytes,
} from "@tfn/core/internal";
import { maskedChecksum } from "@tfn/models/internal";
import type { Chunks } from "../pipeline/elements.ts";
import { badFile, type DataFile } from "./files.ts";
import type { FeatureKind } from "./tf-record-kinds.ts";

type Features = Readonly<Record<string, FeatureKind>>;

const [LENGTH_BYTES, CHECKSUM_BYTES] = [8, 4];
const HEADER_BYTES = LENGTH_BYTES + CHECKSUM_BYTES;
/** Protocol buffers end there. */
const MOST_BYTES = 2 ** 31;

const signed = (value: unknown): bigint => BigInt.asIntN(64, value as bigint);

function exactly(value: unknown): number {
  const number = Number(signed(value));
  return Number.isSafeInteger(number)
    ? number
    : invalid(`${signed(value)} is too large for a number. Read it as "bigint"`);
}

const READERS = {
  float: ["float32", (value: unknown) => value],
  int: ["int64", exactly],
  bigint: ["int64", signed],
  string: ["string", (value: unknown) => decodeText(value as Uint8Array)],
  bytes: ["string", (value: unknown) => value],
} as const;

function exampleReader(features: Features): (record: Uint8Array) => unknown {
  const wanted = Object.entries(features).map(([name, kind]) => ({
    name,
    key: keyOfBytes(encodeText(name)),
    isList: kind.endsWith("[]"),
    reader: READERS[kind.replace("[]", "") as keyof typeof READERS],
  }));
  return (record) => {
    const found = featuresIn(record);
    const entries = wanted.map(({ name, key, isList, reader: [dtype, read] }) => {
      const values = Array.from(
        (featureValues(found.get(key), dtype, key) ?? []) as ArrayLike<unknown>,
        read,
      );
      if (!isList && values.length !== 1)
        invalid(
          `feature "${name}" has ${values.length} values, not one. For a list, add "[]" to its kind`,
        );
      return [name, isList ? values : values[0]];
    });
    return Object.fromEntries(entries);
  };
}

export async function* recordsOf(file: DataFile, features: Features | undefined): Chunks {
  const read = features ? exampleReader(features) : (record: Uint8Array) => new Uint8Array(record);
  let pieces: Uint8Array[] = [];
  let [held, wanted, number] = [0, HEADER_BYTES, 1];
  const refuse = (message: string): Error =>
    badFile(file, `record ${number}`, message.replace(/\.$/, ""));
  function checked(bytes: Uint8Array, start: number, end: number): Uint8Array {
    const part = bytes.subarray(start, end);
    if (maskedChecksum([part]) === dataViewOf(bytes).getUint32(end, true)) return part;
    throw refuse(
      number === 1 && start === 0
        ? "this is not a TFRecord file, plain or gzipped"
        : "its checksum is wrong, so the file is corrupt",
    );
  }
  for await (const piece of file.bytes()) {
    pieces.push(piece);
    held += piece.length;
    if (held < wanted) continue;
    let bytes: Uint8Array = atOnce(joinBytes(pieces));
    const elements: unknown[] = [];
    for (wanted = HEADER_BYTES; bytes.length >= HEADER_BYTES; wanted = HEADER_BYTES) {
      const end =
        HEADER_BYTES + Number(dataViewOf(checked(bytes, 0, LENGTH_BYTES)).getBigUint64(0, true));
      if (end > MOST_BYTES) throw refuse("it is over 2 GiB long");
      wanted = end + CHECKSUM_BYTES;
      if (bytes.length < wanted) break;
      const record = checked(bytes, HEADER_BYTES, end);
      try {
        elements.push(read(record));
      } catch (error) {
        throw refuse((error as Error).message);
      }
      bytes = bytes.subarray(wanted);
      number++;
    }
    [pieces, held] = [[bytes], bytes.length];
    yield elements;
  }
  if (held > 0) throw refuse("the file ends in the middle of it");
}
