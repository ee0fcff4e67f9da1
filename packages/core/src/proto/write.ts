/** Writes protocol buffers, from plain objects. */
import { PbfWriter } from "pbf";
import {
  entrySchema,
  type Field,
  type Known,
  type MessageName,
  type Schema,
  type Schemas,
} from "./schema.ts";

const VARINT = 0;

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

export function encodeMessage<Name extends MessageName>(
  schemas: Schemas & Pick<Known, Name>,
  name: Name,
  message: NoInfer<Fields<Name>>,
): Uint8Array {
  const pbf = new PbfWriter();

  function writeValue([number, type]: Field, value: unknown): void {
    if (type === "string") pbf.writeStringField(number, value as string);
    else if (type === "bytes") pbf.writeBytesField(number, value as Uint8Array);
    else if (type === "bool") pbf.writeBooleanField(number, value as boolean);
    else if (type === "float") pbf.writeFloatField(number, value as number);
    else if (type === "double") pbf.writeDoubleField(number, value as number);
    else if (type === "fixed32") pbf.writeFixed32Field(number, value as number);
    else if (type !== "int" && type !== "uint") writeNested(number, schemas[type], value as object);
    else writeInt64(pbf, number, value as number | bigint);
  }

  function writeNested(number: number, schema: Schema, fields: object): void {
    pbf.writeMessage(number, () => writeFields(schema, fields), undefined);
  }

  function writeFields(schema: Schema, fields: object): void {
    for (const [key, held] of Object.entries(fields)) {
      if (held === undefined) continue;
      const field = schema[key];
      const [number, , rule] = field;
      if (!rule) writeValue(field, held);
      else if (rule === "repeated") for (const value of held) writeValue(field, value);
      else {
        for (const [key, value] of rule === "map" ? held : held.entries())
          writeNested(number, entrySchema(field), { key, value });
      }
    }
  }

  writeFields(schemas[name], message);
  return pbf.finish();
}
