/** The image codec ops, over the code that `decodeImage` uses. */

import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { DECODERS, JPEG_ENCODER, PNG_ENCODER } from "../image/codecs.ts";
import { decoding, imageFormatOf } from "../image/formats.ts";
import { checkForm, convert, type Reading } from "../image/pixels.ts";
import { type Call, checkRank, forOps } from "../rules/rule.ts";
import { invalid, TfnError } from "../support/errors.ts";
import type { HostTensor, TypedArray } from "../tensor/host-tensor.ts";
import { sizeOf } from "../tensor/shape.ts";
import { fromHost, type Tensor, toHost } from "../tensor/tensor.ts";
import { integers, numbersIn } from "./elements.ts";

const files = (shape: readonly number[], data: Uint8Array[]): Tensor[] => [
  fromHost({ dtype: "string", shape, data }),
];

/** As in TensorFlow, each of these ops reads every format, and its name decides only the rank. */
function decode(contents: Tensor, { op, attrs }: Call): HostTensor {
  checkRank("contents", contents, 0);
  const [bytes] = contents.host<Uint8Array[]>();
  const { channels, dtype, ratio = 1, expand_animations: expandAnimations } = attrs;
  try {
    const format = imageFormatOf(bytes);
    if (channels === 2) invalid("channels must be 0, 1, 3 or 4.");
    if (op !== "DecodeImage" && (format === "bmp") !== (op === "DecodeBmp")) {
      invalid(`cannot read a ${format.toUpperCase()}. Use DecodeImage.`);
    }
    if (![1, 2, 4, 8].includes(ratio as number)) invalid("ratio must be 1, 2, 4 or 8.");
    const reading = { channels, dtype, expandAnimations, mostReduction: () => ratio } as Reading;
    checkForm(reading);
    const image = decoding(format, () => convert(DECODERS[format].get()(bytes, reading), reading));
    if (op === "DecodeImage") return image;
    const [height, width, depth] = image.shape.slice(-3);
    const frames = sizeOf(image.shape.slice(0, -3));
    if (op !== "DecodeGif" && frames > 1) invalid(`got ${frames} frames. Use DecodeGif.`);
    return { ...image, shape: [...(op === "DecodeGif" ? [frames] : []), height, width, depth] };
  } catch (error) {
    // To an op, a bad file is a bad argument.
    if (error instanceof TfnError && error.code === "INVALID_FILE") invalid(error.message);
    throw error;
  }
}

export const kernels: Implementations = {
  ...forOps(
    "DecodeImage DecodeJpeg DecodePng DecodeGif DecodeBmp",
    implement(([contents], call: Call) => [fromHost(decode(contents, call))], {
      preload: () => Promise.all(Object.values(DECODERS).map((decoder) => decoder.load())),
    }),
  ),
  ExtractJpegShape: implement(
    ([contents], call: Call) => [integers(decode(contents, call).shape, call.outputs[0].dtype)],
    { preload: DECODERS.jpeg.load },
  ),
  DecodeAndCropJpeg: implement(
    ([contents, window], call: Call) => {
      const [top, left, height, width] = numbersIn(window);
      if (window.size !== 4 || height < 1 || width < 1) invalid("crop_window is [y, x, h, w].");
      return [op("Slice", [fromHost(decode(contents, call)), [top, left, 0], [height, width, -1]])];
    },
    { preload: DECODERS.jpeg.load },
  ),
  ...forOps(
    "EncodeJpeg EncodeJpegVariableQuality",
    implement(
      ([image, given], { attrs }: Call) => {
        const channels = { grayscale: 1, rgb: 3 }[attrs.format as string] ?? image.shape[2];
        if (channels !== image.shape[2])
          invalid(`format ${attrs.format} needs ${channels} channels.`);
        const file = JPEG_ENCODER.get()(toHost(image), {
          quality: (given ? given.dataSync()[0] : attrs.quality) as number,
          progressive: attrs.progressive as boolean | undefined,
          chromaDownsampling: attrs.chroma_downsampling as boolean | undefined,
        });
        return files([], [file]);
      },
      { preload: JPEG_ENCODER.load },
    ),
  ),
  EncodePng: implement(
    ([images], { attrs }: Call<unknown, { compression: number }>) => {
      const all = checkRank("image", images, 3, Infinity);
      const [batch, shape] = [all.slice(0, -3), all.slice(-3)];
      const [samples, size] = [images.host<TypedArray>(), sizeOf(shape)];
      const encoded = Array.from({ length: sizeOf(batch) }, (_, index) => {
        const data = samples.subarray(index * size, (index + 1) * size);
        return PNG_ENCODER.get()({ dtype: images.dtype, shape, data }, attrs);
      });
      return files(batch, encoded);
    },
    { preload: PNG_ENCODER.load },
  ),
};
