/** Reads protocol buffers on demand, so that what a model never runs is never decoded. */
import { PbfReader } from "pbf";
import { decodeText } from "../../host-tensor.ts";

export type NumberKind = "int" | "uint" | "float" | "double" | "fixed32";

/** A field is asked for by number and by name, so one decoder serves every encoding. */
export abstract class Message {
  abstract bytesList(field: number, name: string): Uint8Array[];
  /** Booleans and enums too. An integer is a bigint only beyond 2^53. */
  abstract numbers(field: number, name: string, kind?: NumberKind): (number | bigint)[];
  abstract messages(field: number, name: string): Message[];

  strings(field: number, name: string): string[] {
    return this.bytesList(field, name).map(decodeText);
  }

  /** A map's entries, whose field 1 is "key" and field 2 "value". */
  entries(field: number, name: string): Message[] {
    return this.messages(field, name);
  }

  string(field: number, name: string): string {
    return this.strings(field, name).at(-1) ?? "";
  }

  number(field: number, name: string, kind?: NumberKind): number {
    return Number(this.numbers(field, name, kind).at(-1) ?? 0);
  }

  messageIfAny(field: number, name: string): Message | undefined {
    return this.messages(field, name).at(-1);
  }

  message(field: number, name: string): Message {
    return this.messageIfAny(field, name) ?? binaryMessage(new Uint8Array(0));
  }

  map(field: number, name: string): Map<string, Message> {
    return new Map(
      this.entries(field, name).map((entry) => [entry.string(1, "key"), entry.message(2, "value")]),
    );
  }
}

const LENGTH_DELIMITED = 2;

class BinaryMessage extends Message {
  private readonly pbf: PbfReader;
  private readonly start: number;
  private readonly end: number;
  /** Each value's field, start and end. */
  private spans: number[] | undefined;

  constructor(pbf: PbfReader, start: number, end: number) {
    super();
    this.pbf = pbf;
    this.start = start;
    this.end = end;
  }

  bytesList(field: number): Uint8Array[] {
    return this.collect(field, (start, end) => this.pbf.buf.subarray(start, end));
  }

  messages(field: number): Message[] {
    return this.collect(field, (start, end) => new BinaryMessage(this.pbf, start, end));
  }

  numbers(field: number, _name: string, kind: NumberKind = "int"): (number | bigint)[] {
    const { pbf } = this;
    const values: (number | bigint)[] = [];
    // A packed field and a single value are both just numbers end to end.
    this.collect(field, (start, end) => {
      for (pbf.pos = start; pbf.pos < end; ) values.push(readNumber(pbf, kind));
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

function readNumber(pbf: PbfReader, kind: NumberKind): number | bigint {
  if (kind === "float") return pbf.readFloat();
  if (kind === "double") return pbf.readDouble();
  if (kind === "fixed32") return pbf.readFixed32();
  const start = pbf.pos;
  const value = pbf.readVarint(kind === "int");
  if (Number.isSafeInteger(value)) return value;
  // pbf rounds integers beyond 2^53.
  const bits = pbf.buf
    .subarray(start, pbf.pos)
    .reduceRight((high, byte) => (high << 7n) | BigInt(byte & 0x7f), 0n);
  return kind === "int" ? BigInt.asIntN(64, bits) : BigInt.asUintN(64, bits);
}

export const binaryMessage = (bytes: Uint8Array): Message =>
  new BinaryMessage(new PbfReader(bytes), 0, bytes.length);
