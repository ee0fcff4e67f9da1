/** Convolutions and pools. */

import { convolveUndilated, isDilated } from "../../api/dilation.ts";
import { gather } from "../../api/indexing.ts";
import { concat, split } from "../../api/slicing.ts";
import { numbersIn } from "../../host/elements.ts";
import { hasTrait } from "../../registry/traits.ts";
import { forOps } from "../../rules/rule.ts";
import { isChannelsFirst, type WindowAttrs } from "../../rules/window.ts";
import { quotient, sameSize } from "../../sizes/arithmetic.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradient, type Gradients, gradient, type Step } from "../gradient.ts";
import { differentiateAs, related, withShape } from "./helpers.ts";

type WindowStep = Step<WindowAttrs>;

/** libtensorflow's CPU kernels have no gradient for a grouped convolution, so each group goes by itself. */
function convolveGroups(name: string, [x, filter]: Tensor[], attrs: WindowAttrs): Tensor {
  const [channels, depth] = [x.shape[x.rank - 1], filter.shape[x.rank - 2]];
  if (name === "Conv2D" && depth === 1 && attrs.strides[1] === attrs.strides[2]) {
    const perChannel = withShape(filter, [
      ...filter.shape.slice(0, 2),
      channels,
      filter.shape[3] / channels,
    ]);
    return related("DepthwiseConv2dNative", [x, perChannel], attrs);
  }
  const filters = split(filter, channels / depth, -1);
  return concat(
    split(x, filters.length, -1).map((group, index) =>
      related(name, [group, filters[index]], attrs),
    ),
    -1,
  );
}

/** A convolution and its two gradient ops. Each of the three is differentiated by the other two. */
function convolutions(forward: string, byInput: string, byFilter: string): Gradients {
  const inputOf = (x: Tensor, filter: Tensor, dy: Tensor, attrs: WindowAttrs): Tensor =>
    related(byInput, [x.shape, filter, dy], attrs);
  const filterOf = (x: Tensor, filter: Tensor, dy: Tensor, attrs: WindowAttrs): Tensor =>
    related(byFilter, [x, filter.shape, dy], attrs);
  return {
    [forward]: gradient("inputs", (dy, [x, filter], step: WindowStep) => {
      const { attrs } = step;
      if (!isChannelsFirst(attrs)) {
        if (!sameSize(x.shape[x.rank - 1], filter.shape[filter.rank - 2]))
          return differentiateAs(step, (inputs) => convolveGroups(forward, inputs, attrs));
        if (isDilated(attrs))
          return differentiateAs(step, ([image, weights]) =>
            convolveUndilated(forward, image, weights, attrs),
          );
      }
      return [() => inputOf(x, filter, dy, attrs), () => filterOf(x, filter, dy, attrs)];
    }),
    [byInput]: gradient("inputs", (ddx, [, filter, dy], { attrs }: WindowStep) => [
      null,
      () => filterOf(ddx, filter, dy, attrs),
      () => related(forward, [ddx, filter], attrs),
    ]),
    [byFilter]: gradient("inputs", (ddFilter, [x, , dy], { attrs }: WindowStep) => [
      () => inputOf(x, ddFilter, dy, attrs),
      null,
      () => related(forward, [x, ddFilter], attrs),
    ]),
  };
}

/** The V2 pools take as inputs what the others have as attributes. */
function poolAttrs({ op, inputs, attrs }: Step): object {
  if (!hasTrait(op, "takesWindow")) return attrs;
  const [ksize, strides] = inputs.slice(-2).map(numbersIn);
  return { ...attrs, ksize, strides };
}

const maxPool = (name: string): Gradient =>
  gradient("all", (dy, [x], step) => related(name, [x, step.y, dy], poolAttrs(step)));

/** For a max pool's first and second gradients, which are each other's transposes. */
const maxPoolTranspose = (name: string): Gradient =>
  gradient([0, 1], (dy, [x, y], step) => [null, null, related(name, [x, y, dy], poolAttrs(step))]);

const averagePools = (name: string): Gradients => ({
  [name]: gradient("nothing", (dy, [x], { attrs }) => related(`${name}Grad`, [x.shape, dy], attrs)),
  [`${name}Grad`]: gradient("nothing", (ddx, _, { attrs }) => [null, related(name, [ddx], attrs)]),
});

export const windowGradients = (): Gradients => ({
  ...convolutions("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"),
  ...convolutions("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"),
  ...convolutions(
    "DepthwiseConv2dNative",
    "DepthwiseConv2dNativeBackpropInput",
    "DepthwiseConv2dNativeBackpropFilter",
  ),
  Dilation2D: gradient("inputs", (dy, inputs, { attrs }) =>
    ["Input", "Filter"].map(
      (by) => () => related(`Dilation2DBackprop${by}`, [...inputs, dy], attrs),
    ),
  ),
  ...forOps("MaxPool MaxPoolV2 MaxPoolWithArgmax", maxPool("MaxPoolGrad")),
  ...forOps("MaxPoolGrad MaxPoolGradV2", maxPoolTranspose("MaxPoolGradGrad")),
  ...forOps("MaxPoolGradGrad MaxPoolGradGradV2", maxPoolTranspose("MaxPoolGrad")),
  MaxPoolGradWithArgmax: gradient("nothing", (ddx, [, , argmax], { attrs }) => {
    const [images] = ddx.shape;
    const picked = attrs.include_batch_in_index
      ? gather(withShape(ddx, [ddx.size]), argmax)
      : gather(withShape(ddx, [images, quotient(ddx.size, images)]), argmax, 1, 1);
    return [null, picked];
  }),
  MaxPool3D: maxPool("MaxPool3DGrad"),
  MaxPool3DGrad: maxPoolTranspose("MaxPool3DGradGrad"),
  MaxPool3DGradGrad: maxPoolTranspose("MaxPool3DGrad"),
  ...averagePools("AvgPool"),
  ...averagePools("AvgPool3D"),
});
