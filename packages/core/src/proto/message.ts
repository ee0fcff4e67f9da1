/** Reads protocol buffers on demand, so that what a model never runs is never decoded. */
import { PbfReader } from "pbf";
import { decodeText } from "../tensor/host-tensor.ts";
import {
  entrySchema,
  type Field,
  type FieldLike,
  type Known,
  type MessageName,
  type NumberKind,
  type Schema,
  type Schemas,
} from "./schema.ts";

type Listed<Type> = readonly [number, Type, "repeated"?];
type TextField<Name extends MessageName> = FieldLike<Name, Listed<"string" | "bytes">>;
export type NumberField<Name extends MessageName> = FieldLike<Name, Listed<NumberKind>>;
type MessageField<Name extends MessageName> = FieldLike<Name, Listed<MessageName>>;
type MapField<Name extends MessageName, Type> = FieldLike<Name, readonly [number, Type, "map"]>;
type Inner<Name extends MessageName, Key extends keyof Known[Name]> = Message<
  Extract<(Known[Name][Key] & Field)[1], MessageName>
>;

/** One message in one encoding. A field is asked for by number and by name, of which each needs one. */
export interface Encoded {
  bytesList(field: number, name: string): Uint8Array[];
  strings(field: number, name: string): string[];
  numbers(field: number, name: string, kind: NumberKind): (number | bigint)[];
  messages(field: number, name: string): Encoded[];
  /** A map's entries. */
  entries(field: number, name: string): Encoded[];
}

/** A message of a known schema, in any encoding. */
export class Message<Name extends MessageName> {
  private readonly schemas: Schemas;
  private readonly schema: Schema;
  private readonly encoded: Encoded;

  private constructor(schemas: Schemas, schema: Schema, encoded: Encoded) {
    this.schemas = schemas;
    this.schema = schema;
    this.encoded = encoded;
  }

  static of<Name extends MessageName>(
    schemas: Schemas & Pick<Known, Name>,
    name: Name,
    encoded: Encoded,
  ): Message<Name> {
    return new Message(schemas, schemas[name], encoded);
  }

  bytesList(name: TextField<Name>): Uint8Array[] {
    return this.encoded.bytesList(this.schema[name][0], name);
  }

  strings(name: TextField<Name>): string[] {
    return this.encoded.strings(this.schema[name][0], name);
  }

  string(name: TextField<Name>): string {
    return this.strings(name).at(-1) ?? "";
  }

  /** Booleans and enums too. An integer is a bigint only beyond 2^53. */
  numbers(name: NumberField<Name>): (number | bigint)[] {
    const field = this.schema[name];
    return this.encoded.numbers(field[0], name, field[1] as NumberKind);
  }

  number(name: NumberField<Name>): number {
    return Number(this.numbers(name).at(-1) ?? 0);
  }

  messages<Key extends MessageField<Name>>(name: Key): Inner<Name, Key>[] {
    const { schemas } = this;
    const field = this.schema[name];
    return this.encoded
      .messages(field[0], name)
      .map((encoded) => new Message(schemas, schemas[field[1]], encoded));
  }

  messageIfAny<Key extends MessageField<Name>>(name: Key): Inner<Name, Key> | undefined {
    return this.messages(name).at(-1);
  }

  message<Key extends MessageField<Name>>(name: Key): Inner<Name, Key> {
    return this.messageIfAny(name) ?? this.inner(this.schema[name], undefined);
  }

  map<Key extends MapField<Name, MessageName>>(name: Key): Map<string, Inner<Name, Key>> {
    return this.entries(name, (entry, value) =>
      this.inner(value, entry.messages(value[0], "value").at(-1)),
    );
  }

  stringMap(name: MapField<Name, "string">): Map<string, string> {
    return this.entries(name, (entry, [number]) => entry.strings(number, "value").at(-1) ?? "");
  }

  private entries<Value>(
    name: string,
    read: (entry: Encoded, value: Field) => Value,
  ): Map<string, Value> {
    const field = this.schema[name];
    const { key, value } = entrySchema(field);
    const map = new Map<string, Value>();
    for (const entry of this.encoded.entries(field[0], name))
      map.set(entry.strings(key[0], "key").at(-1) ?? "", read(entry, value));
    return map;
  }

  private inner<Held extends MessageName>(
    field: Field,
    encoded: Encoded | undefined,
  ): Message<Held> {
    return new Message(
      this.schemas,
      this.schemas[field[1]],
      encoded ?? fromBinary(new Uint8Array(0)),
    );
  }
}

const LENGTH_DELIMITED = 2;

class BinaryMessage implements Encoded {
  private readonly bytes: Uint8Array;
  private readonly pbf: PbfReader;
  private readonly start: number;
  private readonly end: number;
  /** Each value's field, start and end. */
  private spans: number[] | undefined;

  constructor(bytes: Uint8Array, pbf: PbfReader, start: number, end: number) {
    this.bytes = bytes;
    this.pbf = pbf;
    this.start = start;
    this.end = end;
  }

  bytesList(field: number): Uint8Array[] {
    return this.collect(field, (start, end) => this.bytes.subarray(start, end));
  }

  strings(field: number): string[] {
    return this.bytesList(field).map(decodeText);
  }

  entries(field: number): Encoded[] {
    return this.messages(field);
  }

  messages(field: number): Encoded[] {
    return this.collect(field, (start, end) => new BinaryMessage(this.bytes, this.pbf, start, end));
  }

  numbers(field: number, _name: string, kind: NumberKind): (number | bigint)[] {
    const { pbf } = this;
    const values: (number | bigint)[] = [];
    // A packed field and a single value are both just numbers end to end.
    this.collect(field, (start, end) => {
      for (pbf.pos = start; pbf.pos < end; ) values.push(readNumber(this.bytes, pbf, kind));
      if (pbf.pos !== end) throw new Error(`a number at byte ${start} is malformed`);
    });
    return values;
  }

  private collect<T>(field: number, read: (start: number, end: number) => T): T[] {
    this.spans ??= this.scan();
    const { spans } = this;
    const values: T[] = [];
    for (let at = 0; at < spans.length; at += 3) {
      if (spans[at] === field) values.push(read(spans[at + 1], spans[at + 2]));
    }
    return values;
  }

  private scan(): number[] {
    const { pbf, end } = this;
    const spans: number[] = [];
    for (pbf.pos = this.start; pbf.pos < end; ) {
      const tag = pbf.readVarint();
      const length = (tag & 7) === LENGTH_DELIMITED ? pbf.readVarint() : undefined;
      const start = pbf.pos;
      if (length === undefined) pbf.skip(tag);
      else pbf.pos += length;
      if (tag < 8 || !(pbf.pos >= start && pbf.pos <= end)) {
        throw new Error(`the field at byte ${start} runs past the end`);
      }
      spans.push(tag >>> 3, start, pbf.pos);
    }
    return spans;
  }
}

function readNumber(bytes: Uint8Array, pbf: PbfReader, kind: NumberKind): number | bigint {
  if (kind === "float") return pbf.readFloat();
  if (kind === "double") return pbf.readDouble();
  if (kind === "fixed32") return pbf.readFixed32();
  const start = pbf.pos;
  const value = pbf.readVarint(kind === "int");
  if (Number.isSafeInteger(value)) return value;
  // pbf rounds integers beyond 2^53.
  const bits = bytes
    .subarray(start, pbf.pos)
    .reduceRight((high, byte) => (high << 7n) | BigInt(byte & 0x7f), 0n);
  return kind === "int" ? BigInt.asIntN(64, bits) : BigInt.asUintN(64, bits);
}

export const fromBinary = (bytes: Uint8Array): Encoded =>
  new BinaryMessage(bytes, new PbfReader(bytes), 0, bytes.length);
