/** The options that `decodeImage` and `fromPixels` share. */
import { TfnError } from "@tfn/core";
import { checkForm, checkType, invalid, type PixelForm } from "@tfn/core/internal";
import { type Fit, type ImageSize, placementOf } from "./placement.ts";

/** From 0 to 255. */
export type Color = readonly [red: number, green: number, blue: number];

/** How a picture becomes a model's input. */
export interface FramingOptions {
  /** [height, width] of the result. By default the picture's own. */
  readonly size?: ImageSize | undefined;
  /** How a picture of other proportions meets `size`. "stretch" by default. */
  readonly fit?: Fit | undefined;
  /** What black and white become, as float32. [0, 1] by default. */
  readonly range?: readonly [low: number, high: number] | undefined;
  /** What shows through a picture, if the result has no alpha. White by default; null just drops alpha. */
  readonly background?: Color | null | undefined;
  /** The colour of a letterbox's bars. Black by default. */
  readonly padding?: Color | undefined;
  /** Puts an axis of size 1 first. */
  readonly batch?: boolean | undefined;
}

/** The same, checked and with its defaults. */
export interface Framing {
  readonly size: ImageSize | undefined;
  readonly fit: Fit;
  readonly range: readonly [number, number];
  readonly background: Color | null;
  readonly padding: Color;
  readonly batch: boolean;
  readonly channels: NonNullable<PixelForm["channels"]>;
  readonly dtype: NonNullable<PixelForm["dtype"]>;
  readonly antialias: boolean;
}

export function checkColor(name: string, color: readonly number[], lengths = [3]): void {
  const isList = Array.isArray(color) && lengths.includes(color.length);
  if (!isList || !color.every((part) => Number.isFinite(part) && part >= 0 && part <= 255))
    invalid(
      `${name} must be [red, green, blue], each from 0 to 255, not ${JSON.stringify(color)}.`,
    );
}

export function checkRange(range: readonly number[]): void {
  const isPair = Array.isArray(range) && range.length === 2 && range.every(Number.isFinite);
  if (!isPair || range[0] === range[1])
    invalid(`range must be two different numbers, such as [-1, 1], not ${JSON.stringify(range)}.`);
}

export function framingOf(options: FramingOptions & PixelForm, maxPixels = 2 ** 27): Framing {
  const { size, fit = "stretch", range = [0, 1], batch = false, channels = 0 } = options;
  const { background = [255, 255, 255], padding = [0, 0, 0] } = options;
  const { dtype = options.range ? "float32" : "uint8" } = options;
  checkForm({ channels, dtype });
  checkRange(range);
  checkType("batch", batch, "boolean");
  checkColor("padding", padding);
  if (background !== null) checkColor("background", background);
  if (options.range && dtype !== "float32") invalid(`a range gives float32, not ${dtype}.`);
  if (size !== undefined) placementOf(size, size, fit);
  else if (options.fit !== undefined) invalid("fit needs a size.");
  if (size && size[0] * size[1] > maxPixels)
    throw new TfnError(
      "RESOURCE_EXHAUSTED",
      `a size of ${size.join(" x ")} is over the limit of ${maxPixels} pixels.`,
    );
  return { size, fit, range, background, padding, batch, channels, dtype, antialias: false };
}
