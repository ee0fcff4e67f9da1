import { invalid } from "../support/errors.ts";
import { formatShape } from "../tensor/shape.ts";
import { checkRank, forOps, type Rule, type Rules, rule } from "./rule.ts";

const recolor = (needsThreeChannels: boolean): Rule =>
  rule(([images, amount]) => {
    const shape = checkRank("images", images, amount ? 3 : 1, Infinity);
    if (amount) checkRank("the amount", amount, 0);
    if (needsThreeChannels && shape.at(-1) !== 3) {
      invalid(`images must have 3 channels, but have shape ${formatShape(shape)}.`);
    }
    return { shapes: [shape] };
  });

export const colorRules: Rules = {
  ...forOps("RGBToHSV HSVToRGB AdjustHue AdjustSaturation", recolor(true)),
  AdjustContrastv2: recolor(false),
};
