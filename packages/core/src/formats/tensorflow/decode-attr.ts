/** Reads TensorFlow's AttrValue, TensorProto and TensorShapeProto messages. */
import { DTYPES, type DType, dtypeOfCode, isComplex, isHalf, isObject } from "../../dtype.ts";
import { invalid, TfnError, unsupported } from "../../errors.ts";
import type { Graph } from "../../graph/graph.ts";
import {
  arrayLength,
  arrayOfBytes,
  decodeText,
  type HostTensor,
  type NumberArray,
  zeroedArray,
} from "../../host-tensor.ts";
import type { AttrDef, AttrItem, AttrValue } from "../../registry/op-def.ts";
import { checkShape, formatShape, type PartialShape, type Shape, sizeOf } from "../../shape.ts";
import type { Message, NumberKind } from "./message.ts";

/** A reference type's number is its value type's plus this. */
const REFERENCE_OFFSET = 100;

export const decodeDType = (code: number | bigint): DType =>
  dtypeOfCode(Number(code) % REFERENCE_OFFSET) ??
  unsupported(`TensorFlow's DataType number ${code} is not one that tfn has.`);

export const decodeShape = (shape: Message): PartialShape =>
  shape.number(3, "unknownRank")
    ? null
    : shape.messages(2, "dim").map((dim) => Math.max(dim.number(1, "size"), -1));

export const decodeFullShape = (shape: Message): Shape => checkShape(decodeShape(shape) as Shape);

type ValueField = readonly [field: number, name: string, kind: NumberKind];

const VALUE_FIELDS: Partial<Record<DType, ValueField>> = {
  float32: [5, "floatVal", "float"],
  float64: [6, "doubleVal", "double"],
  complex64: [9, "scomplexVal", "float"],
  int64: [10, "int64Val", "int"],
  bool: [11, "boolVal", "int"],
  complex128: [12, "dcomplexVal", "double"],
  uint32: [16, "uint32Val", "uint"],
  uint64: [17, "uint64Val", "uint"],
};

/** A constant may list only its first values. This is the most that one file's can grow by. */
const MAX_REPEATED_BYTES = 2 ** 31;
const BYTES_PER_STRING = 32;

/** Decodes the attributes of one file. */
export class AttrDecoder {
  private readonly functionNamed: (name: string) => Graph;
  private repeatedBytes = 0;

  constructor(functionNamed: (name: string) => Graph) {
    this.functionNamed = functionNamed;
  }

  /** Undefined if the message holds no value of the attribute's kind. */
  decode(message: Message, attr: Pick<AttrDef, "kind" | "list">): AttrValue | undefined {
    return attr.list
      ? this.items(message.message(1, "list"), attr)
      : this.items(message, attr).at(-1);
  }

  /** AttrValue and its ListValue number their fields alike, but for functions. */
  private items(from: Message, { kind, list }: Pick<AttrDef, "kind" | "list">): AttrItem[] {
    switch (kind) {
      case "string":
        return from.bytesList(2, "s").map((bytes) => {
          const text = decodeText(bytes);
          return /\uFFFD/.test(text) ? bytes : text;
        });
      case "int":
        return from.numbers(3, "i");
      case "float":
        return from.numbers(4, "f", "float");
      case "bool":
        return from.numbers(5, "b").map(Boolean);
      case "type":
        return from.numbers(6, "type").map(decodeDType);
      case "shape":
        return from.messages(7, "shape").map(decodeShape);
      case "tensor":
        return from.messages(8, "tensor").map((tensor) => this.tensor(tensor));
      case "func":
        return from
          .messages(list ? 9 : 10, "func")
          .map((func) => this.functionNamed(func.string(1, "name")));
    }
  }

  tensor(message: Message): HostTensor {
    const dtype = decodeDType(message.number(1, "dtype"));
    const shape = decodeFullShape(message.message(2, "tensorShape"));
    const size = sizeOf(shape);
    const what = `a ${dtype} ${formatShape(shape)} constant`;
    const content = message.bytesList(4, "tensorContent").at(-1);
    if (isObject(dtype) && (dtype !== "string" || content?.length)) {
      unsupported(`${what} is stored in a form that only libtensorflow reads.`);
    }
    if (dtype === "string") {
      const strings = message.bytesList(8, "stringVal");
      this.countRepeated((size - strings.length) * BYTES_PER_STRING, what);
      const last = strings.at(-1) ?? new Uint8Array(0);
      return { dtype, shape, data: Array.from({ length: size }, (_, at) => strings[at] ?? last) };
    }
    const { bytes } = DTYPES[dtype];
    if (content?.length) {
      if (content.length !== size * bytes) invalid(`${what} has ${content.length} bytes.`);
      return { dtype, shape, data: arrayOfBytes(dtype, content) };
    }

    const field: ValueField = isHalf(dtype) ? [13, "halfVal", "int"] : [7, "intVal", "int"];
    const values = message.numbers(...(VALUE_FIELDS[dtype] ?? field));
    if (values.length > arrayLength(dtype, size)) invalid(`${what} has ${values.length} values.`);
    this.countRepeated((size - values.length) * bytes, what);
    const data = zeroedArray(dtype, shape) as NumberArray;
    data.set(values.map<unknown>(dtype.endsWith("int64") ? BigInt : Number) as number[]);
    const width = isComplex(dtype) ? 2 : 1;
    for (let at = values.length; at >= width && at < data.length; at++) data[at] = data[at - width];
    return { dtype, shape, data };
  }

  private countRepeated(bytes: number, what: string): void {
    if (this.repeatedBytes + bytes > MAX_REPEATED_BYTES) {
      const message = `${what} takes the graph's repeated constants past the limit of 2 GiB.`;
      throw new TfnError("RESOURCE_EXHAUSTED", message);
    }
    this.repeatedBytes += Math.max(bytes, 0);
  }
}
