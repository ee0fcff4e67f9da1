/** From a file to the picture that a viewer shows. */
import { decoderFor } from "@tfn/core/decoders";
import {
  checkSize,
  type Decoder,
  decoding,
  type HostTensor,
  type ImageFormat,
} from "@tfn/core/internal";
import type { Framing } from "./framing.ts";
import { orientationOf, UPRIGHT } from "./orientation.ts";
import { type ImageSize, placementOf } from "./placement.ts";
import { render } from "./render.ts";

export interface FileJob {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly format: ImageFormat;
  readonly module: WebAssembly.Module | undefined;
  readonly framing: Framing;
  readonly orient: boolean;
  readonly expandAnimations: boolean;
  readonly maxPixels: number | undefined;
}

const decoders: Partial<Record<ImageFormat, Decoder>> = {};

export function decodePicture({
  bytes,
  format,
  module,
  framing,
  orient,
  ...limits
}: FileJob): HostTensor {
  const { size, fit, channels, antialias } = framing;
  const orientation = orient ? orientationOf(bytes, format) : UPRIGHT;
  function mostReduction(rows: number, columns: number): number {
    if (!size || !antialias) return 1;
    const upright: ImageSize = orientation.swapsAxes ? [columns, rows] : [rows, columns];
    const { height, width } = placementOf(upright, size, fit);
    return Math.min(upright[0] / height, upright[1] / width);
  }
  const decode = decoders[format] ?? decoderFor(format, module);
  decoders[format] = decode;
  const pixels = decoding(format, () =>
    decode(bytes, { ...limits, channels, asViewed: true, mostReduction }),
  );
  if (size) checkSize([...pixels.shape.slice(0, -2), ...size], limits);
  return render(pixels, framing, orientation);
}
