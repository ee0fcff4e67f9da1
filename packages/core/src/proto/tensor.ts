/** Reads TensorFlow's TensorProto and TensorShapeProto messages. */

import { invalid, TfnError, unsupported } from "../support/errors.ts";
import { DTYPES, type DType, dtypeOfCode, isComplex, isHalf, isObject } from "../tensor/dtype.ts";
import {
  arrayLength,
  arrayOfBytes,
  type HostTensor,
  type NumberArray,
  zeroedArray,
} from "../tensor/host-tensor.ts";
import { checkShape, formatShape, type PartialShape, type Shape, sizeOf } from "../tensor/shape.ts";
import type { Message, NumberField } from "./message.ts";

/** A reference type's number is its value type's plus this. */
const REFERENCE_OFFSET = 100;

export const decodeDType = (code: number | bigint): DType =>
  dtypeOfCode(Number(code) % REFERENCE_OFFSET) ??
  unsupported(`TensorFlow's DataType number ${code} is not one that tfn has.`);

export const decodeShape = (shape: Message<"TensorShapeProto">): PartialShape =>
  shape.number("unknownRank")
    ? null
    : shape.messages("dim").map((dim) => Math.max(dim.number("size"), -1));

export const decodeFullShape = (shape: Message<"TensorShapeProto">): Shape =>
  checkShape(decodeShape(shape) as Shape);

const VALUE_FIELDS: Partial<Record<DType, NumberField<"TensorProto">>> = {
  float32: "floatVal",
  float64: "doubleVal",
  complex64: "scomplexVal",
  int64: "int64Val",
  bool: "boolVal",
  complex128: "dcomplexVal",
  uint32: "uint32Val",
  uint64: "uint64Val",
};

/** A constant may list only its first values. This is the most that one file's can grow by. */
const MAX_REPEATED_BYTES = 2 ** 31;
const BYTES_PER_STRING = 32;

/** Decodes the tensors of one file. */
export class TensorDecoder {
  private repeatedBytes = 0;

  decode(message: Message<"TensorProto">): HostTensor {
    const dtype = decodeDType(message.number("dtype"));
    const shape = decodeFullShape(message.message("tensorShape"));
    const size = sizeOf(shape);
    const what = `a ${dtype} ${formatShape(shape)} constant`;
    const content = message.bytesList("tensorContent").at(-1);
    if (isObject(dtype) && (dtype !== "string" || content?.length)) {
      unsupported(`${what} is stored in a form that only libtensorflow reads.`);
    }
    if (dtype === "string") {
      const strings = message.bytesList("stringVal");
      this.countRepeated((size - strings.length) * BYTES_PER_STRING, what);
      const last = strings.at(-1) ?? new Uint8Array(0);
      return { dtype, shape, data: Array.from({ length: size }, (_, at) => strings[at] ?? last) };
    }
    const { bytes } = DTYPES[dtype];
    if (content?.length) {
      if (content.length !== size * bytes) invalid(`${what} has ${content.length} bytes.`);
      return { dtype, shape, data: arrayOfBytes(dtype, content) };
    }

    const field = isHalf(dtype) ? "halfVal" : "intVal";
    const values = message.numbers(VALUE_FIELDS[dtype] ?? field);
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
