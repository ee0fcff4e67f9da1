/** Writes attributes and tensors as TensorFlow's AttrValue and TensorProto messages. */
import { PbfWriter } from "pbf";
import { DTYPES, type DType, isObject } from "../../dtype.ts";
import { unsupported } from "../../errors.ts";
import type { Graph } from "../../graph/graph.ts";
import { bytesOfArray, encodeText, type HostTensor, type TypedArray } from "../../host-tensor.ts";
import type { AttrItem, AttrKind, AttrValue } from "../../registry/op-def.ts";
import type { PartialShape } from "../../shape.ts";

export interface TypedAttr {
  readonly name: string;
  readonly kind: AttrKind;
  readonly list: boolean;
  readonly value: AttrValue;
}

/** Gives the name under which a function is in the library. */
export type FunctionNamer = (graph: Graph) => string;

/** The bytes that `write` writes. */
export function encodeMessage(write: (pbf: PbfWriter) => void): Uint8Array {
  const pbf = new PbfWriter();
  write(pbf);
  return pbf.finish();
}

export const writeNested = (pbf: PbfWriter, field: number, write: () => void): void =>
  pbf.writeMessage(field, write, undefined);

/** One entry of a map with string keys. `writeValue` writes field 2. */
export function writeEntry(
  pbf: PbfWriter,
  field: number,
  key: string,
  writeValue: () => void,
): void {
  writeNested(pbf, field, () => {
    pbf.writeStringField(1, key);
    writeValue();
  });
}

/** pbf's own varints take only numbers. */
function writeInt64(pbf: PbfWriter, field: number, value: number | bigint): void {
  pbf.writeTag(field, 0);
  pbf.realloc(10);
  let bits = BigInt.asUintN(64, BigInt(value));
  for (; bits > 0x7fn; bits >>= 7n) pbf.buf[pbf.pos++] = Number(bits & 0x7fn) | 0x80;
  pbf.buf[pbf.pos++] = Number(bits);
}

export function writeShape(pbf: PbfWriter, field: number, shape: PartialShape): void {
  writeNested(pbf, field, () => {
    if (shape === null) pbf.writeBooleanField(3, true);
    for (const size of shape ?? []) writeNested(pbf, 2, () => pbf.writeVarintField(1, size));
  });
}

function writeTensor(pbf: PbfWriter, field: number, { dtype, shape, data }: HostTensor): void {
  if (isObject(dtype) && dtype !== "string") unsupported(`a ${dtype} cannot be a constant.`);
  writeNested(pbf, field, () => {
    pbf.writeVarintField(1, DTYPES[dtype].code);
    writeShape(pbf, 2, shape);
    if (dtype !== "string") pbf.writeBytesField(4, bytesOfArray(data as TypedArray));
    else for (const bytes of data as Uint8Array[]) pbf.writeBytesField(8, bytes);
  });
}

/** AttrValue and its ListValue number their fields alike, but for functions. */
function writeItem(
  pbf: PbfWriter,
  { kind, list }: TypedAttr,
  item: AttrItem,
  nameOf: FunctionNamer,
): void {
  if (kind === "string") {
    pbf.writeBytesField(2, typeof item === "string" ? encodeText(item) : (item as Uint8Array));
  } else if (kind === "int") writeInt64(pbf, 3, item as number | bigint);
  else if (kind === "float") pbf.writeFloatField(4, item as number);
  else if (kind === "bool") pbf.writeBooleanField(5, item as boolean);
  else if (kind === "type") pbf.writeVarintField(6, DTYPES[item as DType].code);
  else if (kind === "shape") writeShape(pbf, 7, item as PartialShape);
  else if (kind === "tensor") writeTensor(pbf, 8, item as HostTensor);
  else writeNested(pbf, list ? 9 : 10, () => pbf.writeStringField(1, nameOf(item as Graph)));
}

/** Writes the fields of an AttrValue. */
export function writeAttrValue(pbf: PbfWriter, attr: TypedAttr, nameOf: FunctionNamer): void {
  if (!attr.list) writeItem(pbf, attr, attr.value as AttrItem, nameOf);
  else {
    writeNested(pbf, 1, () => {
      for (const item of attr.value as AttrItem[]) writeItem(pbf, attr, item, nameOf);
    });
  }
}

/** Writes a map from names to AttrValues. */
export function writeAttrs(
  pbf: PbfWriter,
  field: number,
  attrs: readonly TypedAttr[],
  nameOf: FunctionNamer,
): void {
  for (const attr of attrs) {
    writeEntry(pbf, field, attr.name, () =>
      writeNested(pbf, 2, () => writeAttrValue(pbf, attr, nameOf)),
    );
  }
}
