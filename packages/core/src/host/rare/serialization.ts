/** Tensors as the bytes of a TensorProto, in which tf.Example features often hold them. */

import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { fromBinary, Message } from "../../proto/message.ts";
import type { Field } from "../../proto/schema.ts";
import { TENSOR } from "../../proto/schemas/tensor.ts";
import { TensorDecoder } from "../../proto/tensor.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid, TfnError } from "../../support/errors.ts";
import { DTYPES, type DType } from "../../tensor/dtype.ts";
import {
  bytesOfArray,
  type HostTensor,
  keyOfBytes,
  type TypedArray,
} from "../../tensor/host-tensor.ts";
import { fromHost } from "../../tensor/tensor.ts";
import { checkDType } from "../elements.ts";
import { rawsIn, strings, textOp } from "../text/bytes.ts";

const malformed = (): never => invalid("the input is not a serialized tensor.");

function parse(bytes: Uint8Array): HostTensor {
  try {
    return new TensorDecoder().decode(Message.of(TENSOR, "TensorProto", fromBinary(bytes)));
  } catch (error) {
    if (error instanceof TfnError && error.code === "RESOURCE_EXHAUSTED") throw error;
    return malformed();
  }
}

// pbf's writer shares a module with its reader, so using it here would add it to every page.
const varint = (value: number): string =>
  value < 128
    ? String.fromCharCode(value)
    : String.fromCharCode(128 + (value % 128)) + varint(Math.floor(value / 128));
const numberField = ([field]: Field, value: number): string => varint(8 * field) + varint(value);
const bytesField = ([field]: Field, raw: string): string =>
  varint(8 * field + 2) + varint(raw.length) + raw;

export const serializationKernels: Implementations = {
  SerializeTensor: textOp(([x]) => {
    const { TensorProto, TensorShapeProto, Dim } = TENSOR;
    const dims = x.shape.map((size) =>
      bytesField(TensorShapeProto.dim, size > 0 ? numberField(Dim.size, size) : ""),
    );
    const content =
      x.dtype === "string"
        ? rawsIn(x)
            .map((raw) => bytesField(TensorProto.stringVal, raw))
            .join("")
        : bytesField(TensorProto.tensorContent, keyOfBytes(bytesOfArray(x.host<TypedArray>())));
    const header =
      numberField(TensorProto.dtype, DTYPES[x.dtype].code) +
      bytesField(TensorProto.tensorShape, dims.join(""));
    return [strings([x.size > 0 ? header + content : header], [])];
  }),
  ParseTensor: implement(([serialized], { attrs }: Call) => {
    checkRank("serialized", serialized, 0);
    const value = parse(serialized.host<Uint8Array[]>()[0]);
    checkDType("the serialized tensor", value.dtype, attrs.out_type as DType);
    return [fromHost(value)];
  }),
};
