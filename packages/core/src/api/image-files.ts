import { loadCodecOps } from "../host/on-demand.ts";
import {
  DECODERS,
  type EncodeJpegOptions,
  type EncodePngOptions,
  JPEG_ENCODER,
  PNG_ENCODER,
} from "../image/codecs.ts";
import { checkOptions } from "../support/options.ts";
import { type Tensor, toHostAsync } from "../tensor/tensor.ts";

export type { EncodeJpegOptions, EncodePngOptions };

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
  const pixels = await toHostAsync(image);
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
  const pixels = await toHostAsync(image);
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
  const codecs = [...Object.values(DECODERS), JPEG_ENCODER, PNG_ENCODER];
  await Promise.all([loadCodecOps(), ...codecs.map((codec) => codec.load())]);
}
