/** Reads a FlatBuffer by its schema. The library trusts every offset, so each is checked here. */

import type { DType } from "@tfn/core";
import { arrayOfBytes, DTYPES, decodeText, invalid } from "@tfn/core/internal";
import { ByteBuffer } from "flatbuffers";

const SCALARS = {
  bool: "readUint8",
  int8: "readInt8",
  uint8: "readUint8",
  int32: "readInt32",
  uint32: "readUint32",
  int64: "readInt64",
  uint64: "readUint64",
  float32: "readFloat32",
} as const;

type Scalar = keyof typeof SCALARS;

/**
 * A list of one dtype or schema is a vector of them. "table" is one whose schema depends on
 * another field, as a union's does.
 */
type Type = Scalar | "string" | "bytes" | "table" | Schema | readonly [DType | Schema];

/** A table's fields by name: the number of each, its type, and its default if that is not 0. */
export interface Schema {
  readonly [name: string]: readonly [number: number, type: Type, fallback?: number];
}

/** Where a table lies. It has been checked to be there. */
export type Table = number & { readonly isTable: true };

type Decoded<T> = T extends "bool"
  ? boolean
  : T extends Scalar
    ? number
    : T extends "string"
      ? string
      : T extends "bytes"
        ? Uint8Array
        : T extends "table"
          ? Table | undefined
          : T extends readonly [infer Item]
            ? readonly (Item extends Schema ? Fields<Item> : number)[]
            : T extends Schema
              ? Fields<T> | undefined
              : never;

export type Fields<S extends Schema> = { readonly [Name in keyof S]: Decoded<S[Name][1]> };

const OFFSET_BYTES = 4;
/** Tables and vectors may be shared, so a small file could otherwise stand for any amount of work. */
const MOST_READS_PER_BYTE = 8;
const NO_BYTES = new Uint8Array(0);

export class FlatBuffer {
  private readonly buffer: ByteBuffer;
  private readsLeft: number;
  readonly bytes: Uint8Array;
  /** Where the last thing ends that has been read. */
  end = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.buffer = new ByteBuffer(bytes);
    this.readsLeft = MOST_READS_PER_BYTE * bytes.length;
  }

  root<S extends Schema>(schema: S): Fields<S> {
    return this.read(this.tableAt(0), schema);
  }

  /** A table that is absent has all its defaults. */
  read<S extends Schema>(table: Table | undefined, schema: S): Fields<S> {
    const fields: Record<string, unknown> = {};
    for (const name in schema) {
      const [number, type, fallback = 0] = schema[name];
      const offset = table === undefined ? 0 : this.buffer.__offset(table, 4 + 2 * number);
      fields[name] = this.field(offset && (table as Table) + offset, type, fallback);
    }
    return fields as Fields<S>;
  }

  /** A view of some of the bytes. */
  span(start: number, length: number): Uint8Array {
    this.check(start, length);
    return this.bytes.subarray(start, start + length);
  }

  /** `at` is 0 for a field that is absent. */
  private field(at: number, type: Type, fallback: number): unknown {
    if (Array.isArray(type)) return at ? this.list(at, type[0]) : [];
    if (typeof type === "object")
      return at ? this.read(this.tableAt(at), type as Schema) : undefined;
    if (type === "table") return at ? this.tableAt(at) : undefined;
    if (type === "bytes") return at ? this.vector(at, 1) : NO_BYTES;
    if (type === "string") return at ? decodeText(this.spend(this.vector(at, 1))) : "";
    if (at) this.check(at, DTYPES[type].bytes);
    const value = at ? Number(this.buffer[SCALARS[type]](at)) : fallback;
    return type === "bool" ? value !== 0 : value;
  }

  private list(at: number, item: DType | Schema): unknown[] {
    if (typeof item === "string") {
      const bytes = this.spend(this.vector(at, DTYPES[item].bytes));
      return Array.from(arrayOfBytes(item, bytes) as Int32Array, Number);
    }
    const length = this.spend(this.vector(at, OFFSET_BYTES)).length / OFFSET_BYTES;
    const start = this.buffer.__vector(at);
    return Array.from({ length }, (_, index) =>
      this.read(this.tableAt(start + OFFSET_BYTES * index), item),
    );
  }

  private vector(at: number, itemBytes: number): Uint8Array {
    this.check(at, OFFSET_BYTES);
    const start = this.buffer.__vector(at);
    this.check(start - OFFSET_BYTES, OFFSET_BYTES);
    return this.span(start, this.buffer.__vector_len(at) * itemBytes);
  }

  private tableAt(at: number): Table {
    const { buffer } = this;
    this.check(at, OFFSET_BYTES);
    const table = buffer.__indirect(at);
    this.check(table, OFFSET_BYTES);
    const layout = table - buffer.readInt32(table);
    this.check(layout, OFFSET_BYTES);
    this.spend(this.span(layout, buffer.readInt16(layout)));
    this.check(table, buffer.readUint16(layout + 2));
    return table as Table;
  }

  private check(start: number, length: number): void {
    const { length: size } = this.bytes;
    if (!(start >= 0 && length >= 0 && start + length <= size)) {
      invalid(
        `the file is truncated or corrupt: it has ${size} bytes, but refers to ${length} at ${start}. Copy or download it again.`,
      );
    }
    this.end = Math.max(this.end, start + length);
  }

  private spend(bytes: Uint8Array): Uint8Array {
    this.readsLeft -= bytes.length;
    if (this.readsLeft < 0)
      invalid("the file is corrupt: its parts refer to each other over and over.");
    return bytes;
  }
}
