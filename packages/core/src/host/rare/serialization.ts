/** Tensors as the bytes of a TensorProto, in which tf.Example features often hold them. */
import { DTYPES, type DType } from "../../dtype.ts";
import { invalid, TfnError } from "../../errors.ts";
import { AttrDecoder } from "../../formats/tensorflow/decode-attr.ts";
import { binaryMessage } from "../../formats/tensorflow/message.ts";
import { bytesOfArray, type HostTensor, keyOfBytes, type TypedArray } from "../../host-tensor.ts";
import { type Implementations, implement } from "../../implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { fromHost } from "../../tensor.ts";
import { checkDType } from "../elements.ts";
import { rawsIn, strings, textOp } from "../text/bytes.ts";

const malformed = (): never => invalid("the input is not a serialized tensor.");

function parse(bytes: Uint8Array): HostTensor {
  try {
    return new AttrDecoder(malformed).tensor(binaryMessage(bytes));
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
const numberField = (field: number, value: number): string => varint(8 * field) + varint(value);
const bytesField = (field: number, raw: string): string =>
  varint(8 * field + 2) + varint(raw.length) + raw;

export const serializationKernels: Implementations = {
  SerializeTensor: textOp(([x]) => {
    const dims = x.shape.map((size) => bytesField(2, size > 0 ? numberField(1, size) : ""));
    const content =
      x.dtype === "string"
        ? rawsIn(x)
            .map((raw) => bytesField(8, raw))
            .join("")
        : bytesField(4, keyOfBytes(bytesOfArray(x.host<TypedArray>())));
    const header = numberField(1, DTYPES[x.dtype].code) + bytesField(2, dims.join(""));
    return [strings([x.size > 0 ? header + content : header], [])];
  }),
  ParseTensor: implement(([serialized], { attrs }: Call) => {
    checkRank("serialized", serialized, 0);
    const value = parse(serialized.host<Uint8Array[]>()[0]);
    checkDType("the serialized tensor", value.dtype, attrs.out_type as DType);
    return [fromHost(value)];
  }),
};
