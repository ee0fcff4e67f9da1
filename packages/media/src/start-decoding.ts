/** The caller's side of `decodeImage`, which loads with the first image. */
import type { Tensor } from "@tfn/core";
import {
  checkType,
  DECODER_MODULES,
  fromHost,
  imageFormatOf,
  invalid,
  throwIfAborted,
} from "@tfn/core/internal";
import type { DecodeImageOptions } from "./decode-image.ts";
import { framingOf } from "./framing.ts";
import { doElsewhere } from "./workers.ts";

export async function startDecoding(
  bytes: Uint8Array<ArrayBuffer>,
  options: DecodeImageOptions,
  signal: AbortSignal | undefined,
): Promise<Tensor> {
  const { antialias = true, orient = true, expandAnimations = true, maxPixels } = options;
  for (const [name, flag] of Object.entries({ antialias, orient, expandAnimations }))
    checkType(name, flag, "boolean");
  if (maxPixels !== undefined && !(maxPixels > 0))
    invalid(`maxPixels must be a positive number, not ${maxPixels}.`);
  const framing = { ...framingOf(options, maxPixels), antialias };
  const format = imageFormatOf(bytes);
  const module =
    format === "jpeg" || format === "webp" ? await DECODER_MODULES[format].load() : undefined;
  const job = { bytes, format, module, framing, orient, expandAnimations, maxPixels };
  const image = await doElsewhere(job, bytes.buffer, signal);
  throwIfAborted(signal);
  return fromHost(image);
}
