/** Writes protocol buffers, from plain objects. */

import { PbfWriter } from "pbf";
import { byteLengthOf, type Work } from "../support/breathing.ts";
import {
  entrySchema,
  type Field,
  type Known,
  type MessageName,
  type Schema,
  type Schemas,
} from "./schema.ts";

const VARINT = 0;
const LENGTH_DELIMITED = 2;

type ValueOf<Type> = Type extends MessageName
  ? Fields<Type>
  : Type extends "string"
    ? string
    : Type extends "bytes"
      ? Uint8Array
      : Type extends "bool"
        ? boolean
        : number | bigint;

type Held<Described> = Described extends readonly [number, infer Type, "map"]
  ? readonly (readonly [key: string, value: ValueOf<Type>])[]
  : Described extends readonly [number, infer Type, "repeated" | "array"]
    ? readonly ValueOf<Type>[]
    : Described extends readonly [number, infer Type]
      ? ValueOf<Type>
      : never;

/** A message to be written. A map is a list of entries, and what is undefined is left out. */
export type Fields<Name extends MessageName> = {
  readonly [Key in keyof Known[Name]]?: Held<Known[Name][Key]> | undefined;
};

/** pbf's varints take only numbers, so the first eight bytes of a longer one go as two words. */
function writeInt64(pbf: PbfWriter, field: number, value: number | bigint): void {
  if (Number.isSafeInteger(Number(value))) {
    pbf.writeVarintField(field, Number(value));
    return;
  }
  const bits = BigInt.asUintN(64, BigInt(value));
  const bytes = Uint8Array.from(
    { length: 8 },
    (_, at) => Number((bits >> BigInt(7 * at)) & 0x7fn) | 0x80,
  );
  pbf.writeTag(field, VARINT);
  for (const word of new Uint32Array(bytes.buffer)) pbf.writeFixed32(word);
  pbf.writeVarint(Number(bits >> 56n));
}

/** Each value that a message holds, with its field. A map's entries are messages of their own. */
function eachValue(
  schemas: Schemas,
  schema: Schema,
  fields: object,
  use: (field: Field, value: unknown, inner: Schema | undefined) => void,
): void {
  for (const [key, held] of Object.entries(fields)) {
    if (held === undefined) continue;
    const field = schema[key];
    const [, type, rule] = field;
    if (!rule) use(field, held, schemas[type]);
    else if (rule === "repeated") for (const value of held) use(field, value, schemas[type]);
    else {
      for (const [key, value] of rule === "map" ? held : held.entries())
        use(field, { key, value }, entrySchema(field));
    }
  }
}

type Write = (field: Field, value: unknown, inner: Schema | undefined) => void;

function writerTo(pbf: PbfWriter, schemas: Schemas): Write {
  const write: Write = ([number, type], value, inner) => {
    if (inner)
      pbf.writeMessage(number, () => eachValue(schemas, inner, value as object, write), undefined);
    else if (type === "string") pbf.writeStringField(number, value as string);
    else if (type === "bytes") pbf.writeBytesField(number, value as Uint8Array);
    else if (type === "bool") pbf.writeBooleanField(number, value as boolean);
    else if (type === "float") pbf.writeFloatField(number, value as number);
    else if (type === "double") pbf.writeDoubleField(number, value as number);
    else if (type === "fixed32") pbf.writeFixed32Field(number, value as number);
    else writeInt64(pbf, number, value as number | bigint);
  };
  return write;
}

export function encodeMessage<Name extends MessageName>(
  schemas: Schemas & Pick<Known, Name>,
  name: Name,
  message: NoInfer<Fields<Name>>,
): Uint8Array {
  const pbf = new PbfWriter();
  eachValue(schemas, schemas[name], message, writerTo(pbf, schemas));
  return pbf.finish();
}

/** A value that weighs more is not written in one step. An object weighs 1, as do this many bytes. */
const MOST_WEIGHT = 256;
const BYTES_IN_WEIGHT = 64;

/** What is left of `allowance` after weighing `value`. It stops once that is negative. */
function lessWeight(allowance: number, value: unknown): number {
  if (value instanceof Uint8Array) return allowance - value.length / BYTES_IN_WEIGHT;
  if (typeof value !== "object" || value === null) return allowance;
  let left = allowance - 1;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    if (left < 0) break;
    left = lessWeight(left, item);
  }
  return left;
}

function* partsOf(schemas: Schemas, schema: Schema, fields: object): Work<Uint8Array[]> {
  const values: Parameters<Write>[] = [];
  eachValue(schemas, schema, fields, (...value) => void values.push(value));
  const parts: Uint8Array[] = [];
  let pbf = new PbfWriter();
  for (const [field, value, inner] of values) {
    yield;
    if (lessWeight(MOST_WEIGHT, value) >= 0) {
      writerTo(pbf, schemas)(field, value, inner);
      continue;
    }
    const body = inner ? yield* partsOf(schemas, inner, value as object) : [value as Uint8Array];
    pbf.writeTag(field[0], LENGTH_DELIMITED);
    pbf.writeVarint(byteLengthOf(body));
    for (const part of [pbf.finish(), ...body]) parts.push(part);
    pbf = new PbfWriter();
  }
  return pbf.pos > 0 ? [...parts, pbf.finish()] : parts;
}

/** For a large message. Its long runs of bytes are among the parts, with no copy. */
export const encodeMessageInParts = <Name extends MessageName>(
  schemas: Schemas & Pick<Known, Name>,
  name: Name,
  message: NoInfer<Fields<Name>>,
): Work<Uint8Array[]> => partsOf(schemas, schemas[name], message);
