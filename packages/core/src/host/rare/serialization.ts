/** Tensors as the bytes of a TensorProto, in which tf.Example features often hold them. */
import { PbfReader } from "pbf";
import type { DType } from "../../dtype.ts";
import { invalid, TfnError } from "../../errors.ts";
import { AttrDecoder } from "../../formats/tensorflow/decode-attr.ts";
import { encodeMessage, writeTensor } from "../../formats/tensorflow/encode-attr.ts";
import { binaryMessage } from "../../formats/tensorflow/message.ts";
import type { HostTensor } from "../../host-tensor.ts";
import { type Implementations, implement } from "../../implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { fromHost, toHost } from "../../tensor.ts";
import { checkDType, tensorOf } from "../elements.ts";

/** Where an AttrValue keeps its tensor. */
const TENSOR_FIELD = 8;

const malformed = (): never => invalid("the input is not a serialized tensor.");

function parse(bytes: Uint8Array): HostTensor {
  const attr = binaryMessage(encodeMessage((pbf) => pbf.writeBytesField(TENSOR_FIELD, bytes)));
  try {
    return new AttrDecoder(malformed).decode(attr, { kind: "tensor", list: false }) as HostTensor;
  } catch (error) {
    if (error instanceof TfnError && error.code === "RESOURCE_EXHAUSTED") throw error;
    return malformed();
  }
}

export const serializationKernels: Implementations = {
  SerializeTensor: implement(([x]) => {
    const attr = new PbfReader(encodeMessage((pbf) => writeTensor(pbf, TENSOR_FIELD, toHost(x))));
    attr.readVarint();
    return [tensorOf("string", [], [attr.readBytes().slice()])];
  }),
  ParseTensor: implement(([serialized], { attrs }: Call) => {
    checkRank("serialized", serialized, 0);
    const value = parse(serialized.host<Uint8Array[]>()[0]);
    checkDType("the serialized tensor", value.dtype, attrs.out_type as DType);
    return [fromHost(value)];
  }),
};
