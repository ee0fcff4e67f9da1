import { tensor } from "../dispatch/create.ts";
import {
  DECODERS,
  type DecodeImageOptions,
  decodeImageSync,
  type EncodeJpegOptions,
  type EncodePngOptions,
  imageFormatOf,
  JPEG_ENCODER,
  PNG_ENCODER,
} from "../image/codecs.ts";
import { invalid } from "../support/errors.ts";
import { checkOptions } from "../support/options.ts";
import { type Tensor, toHost } from "../tensor/tensor.ts";

export type { DecodeImageOptions, EncodeJpegOptions, EncodePngOptions };

/**
 * Decodes a JPEG, PNG, GIF, BMP or WebP file to [height, width, channels], with the same pixels on
 * every backend and host. Colour profiles and EXIF orientation are ignored, as in TensorFlow.
 *
 * @example
 * const file = await tfn.encodePng(tfn.ones([2, 2, 1], "uint8"));
 * const image = await tfn.decodeImage(file, { channels: 3 }); // uint8 [2, 2, 3]
 */
export async function decodeImage(
  file: Uint8Array | ArrayBuffer,
  options: DecodeImageOptions = {},
): Promise<Tensor> {
  checkOptions("decodeImage", options, {
    channels: true,
    dtype: true,
    expandAnimations: true,
    maxPixels: true,
  });
  if (typeof file?.byteLength !== "number") {
    invalid("decodeImage takes a file's bytes, as a Uint8Array or an ArrayBuffer.");
  }
  // A copy, so that the caller may reuse the buffer while the codec loads.
  const bytes = new Uint8Array(ArrayBuffer.isView(file) ? file : new Uint8Array(file));
  await DECODERS[imageFormatOf(bytes)].load();
  const { data, shape, dtype } = decodeImageSync(bytes, options);
  return tensor(data as Uint8Array, shape, dtype);
}

/**
 * Encodes a uint8 image of [height, width, 1 or 3] as a JPEG file.
 *
 * @example
 * const file = await tfn.encodeJpeg(tfn.zeros([8, 8, 3], "uint8"), { quality: 80 });
 */
export async function encodeJpeg(
  image: Tensor,
  options: EncodeJpegOptions = {},
): Promise<Uint8Array> {
  checkOptions("encodeJpeg", options, {
    quality: true,
    progressive: true,
    chromaDownsampling: true,
  });
  const pixels = toHost(image);
  return (await JPEG_ENCODER.load())(pixels, options);
}

/**
 * Encodes a uint8 or uint16 image of [height, width, 1 to 4] as a PNG file.
 *
 * @example
 * const file = await tfn.encodePng(tfn.zeros([8, 8, 4], "uint8"));
 */
export async function encodePng(
  image: Tensor,
  options: EncodePngOptions = {},
): Promise<Uint8Array> {
  checkOptions("encodePng", options, { compression: true });
  const pixels = toHost(image);
  return (await PNG_ENCODER.load())(pixels, options);
}

/**
 * Loads every codec, so that ops such as DecodeJpeg can run eagerly on the WASM backend.
 * `decodeImage`, the encoders and models load what they need by themselves.
 *
 * @example
 * await tfn.loadImageCodecs();
 * tfn.raw.EncodePng({ image: tfn.zeros([2, 2, 3], "uint8") });
 */
export async function loadImageCodecs(): Promise<void> {
  await Promise.all(
    [...Object.values(DECODERS), JPEG_ENCODER, PNG_ENCODER].map((codec) => codec.load()),
  );
}
