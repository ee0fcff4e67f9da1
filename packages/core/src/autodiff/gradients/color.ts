/** Colour ops, differentiated through their definitions. */
import { add, clipByValue, div, divNoNan, minimum, mod, mul, sub } from "../../api/arithmetic.ts";
import { cast } from "../../api/creation.ts";
import { equal, where } from "../../api/logic.ts";
import { max, mean, min } from "../../api/reductions.ts";
import { concat, split } from "../../api/slicing.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Gradients } from "../gradient.ts";
import { definedAs } from "./helpers.ts";

/** Hue, saturation and value, each with a last axis of size 1. */
function toHsv(rgb: Tensor): Tensor[] {
  const [red, green, blue] = split(rgb, 3, -1);
  const value = max(rgb, -1, true);
  const range = sub(value, min(rgb, -1, true));
  const sixths = (from: number, rising: Tensor, falling: Tensor): Tensor =>
    add(divNoNan(sub(rising, falling), range), from);
  const hue = where(
    equal(red, value),
    sixths(0, green, blue),
    where(equal(green, value), sixths(2, blue, red), sixths(4, red, green)),
  );
  return [mod(div(hue, 6), 1), divNoNan(range, value), value];
}

function toRgb([hue, saturation, value]: Tensor[]): Tensor {
  const place = mod(add(mul(hue, 6), [5, 3, 1]), 6);
  return mul(value, sub(1, mul(saturation, clipByValue(minimum(place, sub(4, place)), 0, 1))));
}

export const colorGradients = (): Gradients => ({
  RGBToHSV: definedAs(([rgb]) => concat(toHsv(rgb), -1)),
  HSVToRGB: definedAs(([hsv]) => toRgb(split(hsv, 3, -1))),
  AdjustHue: definedAs(([rgb, turn]) => {
    const [hue, ...rest] = toHsv(rgb);
    return toRgb([add(hue, cast(turn, rgb.dtype)), ...rest]);
  }),
  AdjustSaturation: definedAs(([rgb, factor]) => {
    const [hue, saturation, value] = toHsv(rgb);
    return toRgb([hue, clipByValue(mul(saturation, cast(factor, rgb.dtype)), 0, 1), value]);
  }),
  AdjustContrastv2: definedAs(([images, factor]) => {
    const centre = mean(images, [-3, -2], true);
    return add(mul(sub(images, centre), cast(factor, images.dtype)), centre);
  }),
});
