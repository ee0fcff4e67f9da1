import { invalid, refuseName } from "@tfn/core/internal";

/** "stretch" changes a picture's proportions, "crop" keeps its middle, and "letterbox" pads it. */
export type Fit = "stretch" | "crop" | "letterbox";

/** In pixels. */
export type ImageSize = readonly [height: number, width: number];

/** Where a whole picture lies in a tensor, in the tensor's pixels. After a crop it passes the edges. */
export interface Placement {
  readonly top: number;
  readonly left: number;
  readonly height: number;
  readonly width: number;
}

const FITS: readonly Fit[] = ["stretch", "crop", "letterbox"];

/**
 * Where `decodeImage` and `fromPixels` put a picture, for taking a model's boxes and points back to
 * it: x in the tensor is `(x - left) / width` of the way across the picture.
 *
 * @example
 * tfn.placementOf([720, 1280], [320, 320], "letterbox"); // { top: 70, left: 0, height: 180, width: 320 }
 */
export function placementOf(picture: ImageSize, size: ImageSize, fit: Fit = "stretch"): Placement {
  for (const pair of [picture, size]) {
    const isSize = Array.isArray(pair) && pair.length === 2;
    if (!isSize || !pair.every((side) => Number.isInteger(side) && side > 0))
      invalid(`a size is [height, width], in whole pixels, not ${JSON.stringify(pair)}.`);
  }
  if (!FITS.includes(fit)) refuseName("fit", fit, FITS);
  const scales = size.map((side, axis) => side / picture[axis]);
  const scale = fit === "crop" ? Math.max(...scales) : Math.min(...scales);
  const [height, width] =
    fit === "stretch" ? size : picture.map((side) => Math.max(1, Math.round(side * scale)));
  const [top, left] = [height, width].map((side, axis) => Math.trunc((size[axis] - side) / 2) + 0);
  return { top, left, height, width };
}
