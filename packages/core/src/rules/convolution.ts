import { settle } from "../sizes/derive.ts";
import { invalid } from "../support/errors.ts";
import { checkShape, formatShape, type Shape } from "../tensor/shape.ts";
import { checkMatches } from "./movement-checks.ts";
import { checkRank, type Operand, type Rule, type Rules, rule, vectorOf } from "./rule.ts";
import {
  imageAxes,
  isChannelsFirst,
  outputImage,
  type SlidingWindow,
  slide,
  type WindowAttrs,
} from "./window.ts";

/** Describes the forward convolution, for the gradient ops too. A depthwise one has a group per channel. */
export interface Convolution {
  readonly shapes: readonly Shape[];
  readonly window: SlidingWindow;
  readonly filters: number;
  readonly groups: number;
}

type Kind = "2D" | "3D" | "depthwise";
const rankOf = (kind: Kind): number => (kind === "3D" ? 5 : 4);

function convolve(
  kind: Kind,
  image: Shape,
  filter: Shape,
  attrs: WindowAttrs,
  isForward = false,
): Convolution {
  checkRank("input", { shape: image }, rankOf(kind));
  checkRank("filter", { shape: filter }, rankOf(kind));
  const window = slide(image, filter.slice(0, -2), attrs, isForward);
  const [depth, count] = filter.slice(-2).map(Number);
  const channels = window.channels === -1 ? depth : settle(window.channels);
  const isDepthwise = kind === "depthwise";
  const groups = isDepthwise ? depth : channels / depth;
  const filters = isDepthwise ? depth * count : count;
  if (filter.includes(-1))
    return { shapes: [outputImage(window, -1, attrs)], window, filters, groups };
  if (filter.includes(0)) invalid(`the filter ${formatShape(filter)} has no elements.`);
  if (isDepthwise ? channels !== depth : !Number.isInteger(groups) || filters % groups !== 0) {
    invalid(
      `the input ${formatShape(image)} has ${channels} channels, but the filter ${formatShape(filter)} reads ${depth}${isDepthwise ? "" : ", and they do not make equal groups"}.`,
    );
  }
  return { shapes: [outputImage(window, filters, attrs)], window, filters, groups };
}

const forward = (kind: Kind): Rule<Convolution> =>
  rule(([x, filter], attrs: WindowAttrs) => convolve(kind, x.shape, filter.shape, attrs, true), {
    partial: true,
  });

/** Conv2DBackpropInput also takes the height and width alone. */
function inputSizes(
  [sizes, filter, dy]: readonly Operand[],
  kind: Kind,
  attrs: WindowAttrs,
): Shape {
  const shape = checkShape(vectorOf("input_sizes", sizes));
  if (kind !== "2D" || shape.length !== 2) return shape;
  const [images] = imageAxes(checkRank("out_backprop", dy, 4), attrs);
  const channels = checkRank("filter", filter, 4)[2];
  return isChannelsFirst(attrs) ? [images, channels, ...shape] : [images, ...shape, channels];
}

/** The gradient by input 0 or 1, which is given by its sizes. */
const backward = (kind: Kind, by: 0 | 1): Rule<Convolution> =>
  rule(
    (inputs, attrs: WindowAttrs) => {
      const shapes = inputs.map(({ shape }) => shape);
      shapes[by] = by
        ? checkShape(vectorOf("filter_sizes", inputs[1]))
        : inputSizes(inputs, kind, attrs);
      const convolution = convolve(kind, shapes[0], shapes[1], attrs);
      checkMatches("out_backprop", shapes[2], convolution.shapes[0]);
      return { ...convolution, shapes: [shapes[by]] };
    },
    { values: [by] },
  );

export const convolutionRules: Rules = {
  Conv2D: forward("2D"),
  Conv2DBackpropInput: backward("2D", 0),
  Conv2DBackpropFilter: backward("2D", 1),
  Conv3D: forward("3D"),
  Conv3DBackpropInputV2: backward("3D", 0),
  Conv3DBackpropFilterV2: backward("3D", 1),
  DepthwiseConv2dNative: forward("depthwise"),
  DepthwiseConv2dNativeBackpropInput: backward("depthwise", 0),
  DepthwiseConv2dNativeBackpropFilter: backward("depthwise", 1),
};
