import type { ImageFormat } from "@tfn/core/internal";
import ExifReader from "exifreader";

/** How stored pixels become the picture: mirrored along their own axes, and then the axes swapped. */
export interface Orientation {
  readonly flipsRows: boolean;
  readonly flipsColumns: boolean;
  readonly swapsAxes: boolean;
}

/** `tag` is EXIF's, from 1 to 8. Viewers pass over any other. */
const orientationFor = (tag: unknown): Orientation => ({
  flipsRows: [3, 4, 6, 7].includes(tag as number),
  flipsColumns: [2, 3, 7, 8].includes(tag as number),
  swapsAxes: [5, 6, 7, 8].includes(tag as number),
});

export const UPRIGHT: Orientation = orientationFor(1);

const ONLY_ORIENTATION = { expanded: true as const, includeTags: { exif: ["Orientation"] } };

export function orientationOf(bytes: Uint8Array<ArrayBuffer>, format: ImageFormat): Orientation {
  if (format === "bmp" || format === "gif") return UPRIGHT;
  try {
    return orientationFor(ExifReader.load(bytes.buffer, ONLY_ORIENTATION).exif?.Orientation?.value);
  } catch {
    // Metadata that is missing or spoilt does not keep a viewer from showing the picture.
    return UPRIGHT;
  }
}
