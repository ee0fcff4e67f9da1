/** test/numerics/codecs.test.ts covers the formats. These cover the ops around them. */
import type { OpAttrs } from "@tfn/core";
import { type Case, type Input, ints, type ProgramCase } from "../case.ts";

const error = "INVALID_ARGUMENT";

const file = (base64: string): Input => ({
  dtype: "string",
  shape: [],
  values: Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
});

// Two pixels each: red, then blue.
const PNG = file(
  "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAAD0lEQVQI12P4z8DAwPAfAAcAAf921adgAAAAAElFTkSuQmCC",
);
const GIF = file("R0lGODlhAgABAPAAAP8AAAAA/yH5BAAAAAAALAAAAAACAAEAAAICRAoAOw==");
const BMP = file(
  "Qk0+AAAAAAAAADYAAAAoAAAAAgAAAAEAAAABABgAAAAAAAgAAAAAAAAAAAAAAAAAAAAAAAAAAAD//wAAAAA=",
);

/** Encoders differ in the bytes that they write, so this compares what is read back. */
const roundTrip = (
  encoder: string,
  decoder: string,
  inputs: Input[],
  attrs: OpAttrs = {},
): ProgramCase => ({
  name: `${encoder} then ${decoder}`,
  inputs,
  program: (tfn, ...given) => tfn.executeOp(decoder, tfn.executeOp(encoder, given), attrs),
});

const GREY: Input = { dtype: "uint8", shape: [8, 8, 1], values: new Array(64).fill(90) };

export const cases: (Case | ProgramCase)[] = [
  ...[PNG, GIF].flatMap((contents) =>
    ["DecodeImage", "DecodePng", "DecodeJpeg", "DecodeGif"].map((op) => ({
      op,
      inputs: [contents],
    })),
  ),
  { op: "DecodeBmp", inputs: [BMP] },
  { op: "DecodePng", inputs: [PNG], attrs: { channels: 1, dtype: "uint16" } },
  ...["uint16", "float32"].map((dtype) => ({ op: "DecodeImage", inputs: [BMP], attrs: { dtype } })),
  { op: "DecodeBmp", inputs: [PNG], error },
  { op: "DecodePng", inputs: [BMP], error },
  { op: "DecodeImage", inputs: [{ dtype: "string", values: "not an image" }], error },
  ...(["uint8", "uint16"] as const).map((dtype) =>
    roundTrip("EncodePng", "DecodePng", [{ dtype, shape: [3, 5, 4], range: [0, 60000] }], {
      dtype,
    }),
  ),
  roundTrip("EncodeJpeg", "DecodeJpeg", [GREY]),
  roundTrip("EncodeJpegVariableQuality", "DecodeJpeg", [GREY, ints(100)]),
  ...["int32", "int64"].map((output_type) => ({
    name: `ExtractJpegShape as ${output_type}`,
    inputs: [GREY],
    program: (tfn, image) =>
      tfn.executeOp("ExtractJpegShape", tfn.executeOp("EncodeJpeg", [image]), { output_type }),
  })),
  {
    name: "DecodeAndCropJpeg",
    inputs: [GREY, ints([1, 2, 3, 4])],
    program: (tfn, image, window) =>
      tfn.executeOp("DecodeAndCropJpeg", [...tfn.executeOp("EncodeJpeg", [image]), window]),
  },
  { op: "EncodeJpeg", inputs: [{ dtype: "uint8", shape: [2, 2, 2] }], error },
];
