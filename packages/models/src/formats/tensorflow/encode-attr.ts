/** Attributes and tensors as TensorFlow's AttrValue and TensorProto messages. */

import type { DType, PartialShape, TypedArray } from "@tfn/core";
import {
  type AttrItem,
  type AttrKind,
  type AttrValue,
  bytesOfArray,
  DTYPES,
  encodeText,
  type Fields,
  type Graph,
  type HostTensor,
  isObject,
  unsupported,
} from "@tfn/core/internal";

export interface TypedAttr {
  readonly name: string;
  readonly kind: AttrKind;
  readonly list: boolean;
  readonly value: AttrValue;
}

/** Gives the name under which a function is in the library. */
export type FunctionNamer = (graph: Graph) => string;

export const shapeProto = (shape: PartialShape): Fields<"TensorShapeProto"> =>
  shape === null ? { unknownRank: true } : { dim: shape.map((size) => ({ size })) };

function tensorProto({ dtype, shape, data }: HostTensor): Fields<"TensorProto"> {
  if (isObject(dtype) && dtype !== "string") unsupported(`a ${dtype} cannot be a constant.`);
  const header = { dtype: DTYPES[dtype].code, tensorShape: shapeProto(shape) };
  return dtype === "string"
    ? { ...header, stringVal: data as Uint8Array[] }
    : { ...header, tensorContent: bytesOfArray(data as TypedArray) };
}

/** The field that holds each kind, in an AttrValue and in its ListValue. */
export const FIELD_OF: Readonly<Record<AttrKind, keyof Fields<"ListValue">>> = {
  string: "s",
  int: "i",
  float: "f",
  bool: "b",
  type: "type",
  shape: "shape",
  tensor: "tensor",
  func: "func",
};

export function attrValue(
  { kind, list, value }: TypedAttr,
  nameOf: FunctionNamer,
): Fields<"AttrValue"> {
  function stored(item: AttrItem): unknown {
    if (kind === "type") return DTYPES[item as DType].code;
    if (kind === "shape") return shapeProto(item as PartialShape);
    if (kind === "tensor") return tensorProto(item as HostTensor);
    if (kind === "func") return { name: nameOf(item as Graph) };
    return typeof item === "string" ? encodeText(item) : item;
  }
  return list
    ? { list: { [FIELD_OF[kind]]: (value as AttrItem[]).map(stored) } }
    : { [FIELD_OF[kind]]: stored(value as AttrItem) };
}

/** The `attr` of a NodeDef. */
export const attrEntries = (
  attrs: readonly TypedAttr[],
  nameOf: FunctionNamer,
): Fields<"NodeDef">["attr"] => attrs.map((attr) => [attr.name, attrValue(attr, nameOf)]);
