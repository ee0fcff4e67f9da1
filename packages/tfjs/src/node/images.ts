/** tfjs-node's image functions. They give int32, and decode without a promise. */
import type * as tf from "@tensorflow/tfjs";
import { provideCodecs } from "@tfn/core/codecs";
import { type Attrs, imageFormatOf, invalid } from "@tfn/core/internal";
import { borrow, cast, constant, int32, run, scoped } from "../kernels/kernel.ts";
import { toTfjs } from "../store.ts";

function decode<Image extends tf.Tensor>(op: string, bytes: Uint8Array, attrs?: Attrs): Image {
  if (!(bytes instanceof Uint8Array)) invalid("An image is decoded from a Uint8Array or a Buffer.");
  provideCodecs();
  return toTfjs(scoped(() => int32(run(op, [constant(bytes, "string")], attrs)))) as Image;
}

function checkDType(dtype: string): void {
  if (dtype !== "int32") invalid(`An image is decoded to int32, not to ${dtype}.`);
}

export const decodeJpeg = (
  contents: Uint8Array,
  channels = 0,
  ratio = 1,
  fancyUpscaling = true,
  tryRecoverTruncated = false,
  acceptableFraction = 1,
  dctMethod = "",
): tf.Tensor3D =>
  decode("DecodeJpeg", contents, {
    channels,
    ratio,
    fancy_upscaling: fancyUpscaling,
    try_recover_truncated: tryRecoverTruncated,
    acceptable_fraction: acceptableFraction,
    dct_method: dctMethod,
  });

export function decodePng(contents: Uint8Array, channels = 0, dtype = "int32"): tf.Tensor3D {
  checkDType(dtype);
  return decode("DecodePng", contents, { channels });
}

export const decodeBmp = (contents: Uint8Array, channels = 0): tf.Tensor3D =>
  decode("DecodeBmp", contents, { channels });

export const decodeGif = (contents: Uint8Array): tf.Tensor4D => decode("DecodeGif", contents);

export function decodeImage(
  content: Uint8Array,
  channels = 0,
  dtype = "int32",
  expandAnimations = true,
): tf.Tensor3D | tf.Tensor4D {
  checkDType(dtype);
  // A GIF has three channels, whatever is asked for.
  const isGif = content instanceof Uint8Array && imageFormatOf(content) === "gif";
  const attrs = { channels: isGif ? 3 : channels, expand_animations: expandAnimations };
  return decode("DecodeImage", content, attrs);
}

function encode(op: string, image: tf.Tensor3D, attrs: Attrs): Uint8Array {
  provideCodecs();
  using encoded = scoped(() => run(op, [cast(int32(borrow(image)), "uint8")], attrs));
  return (encoded.bytesSync() as Uint8Array[])[0];
}

export const encodeJpeg = async (
  image: tf.Tensor3D,
  format: "" | "grayscale" | "rgb" = "",
  quality = 95,
  progressive = false,
  optimizeSize = false,
  chromaDownsampling = true,
  densityUnit: "in" | "cm" = "in",
  xDensity = 300,
  yDensity = 300,
  xmpMetadata = "",
): Promise<Uint8Array> =>
  encode("EncodeJpeg", image, {
    format,
    quality,
    progressive,
    optimize_size: optimizeSize,
    chroma_downsampling: chromaDownsampling,
    density_unit: densityUnit,
    x_density: xDensity,
    y_density: yDensity,
    xmp_metadata: xmpMetadata,
  });

export const encodePng = async (image: tf.Tensor3D, compression = 1): Promise<Uint8Array> =>
  encode("EncodePng", image, { compression });
