/** Pools, morphological dilation and local response normalisation. */

import { sameSize } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { checkShape, formatShape, type Shape, sizeOf } from "../tensor/shape.ts";
import { checkMatches } from "./movement-checks.ts";
import { checkRank, forOps, type Operand, type Rule, type Rules, rule, vectorOf } from "./rule.ts";
import {
  isChannelsFirst,
  outputImage,
  type SlidingWindow,
  slide,
  spatialSteps,
  type WindowAttrs,
} from "./window.ts";

/** Describes the forward op, for the gradient ops too. */
export interface Pooling {
  readonly shapes: readonly Shape[];
  readonly window: SlidingWindow;
}

interface PoolAttrs extends WindowAttrs {
  readonly ksize: Shape;
}

function pool(shape: Shape, rank: number, attrs: PoolAttrs, isForward = false): Pooling {
  checkRank("input", { shape }, rank);
  const size = spatialSteps("ksize", attrs.ksize, rank, attrs);
  const window = slide(shape, size, attrs, isForward);
  if (attrs.explicit_paddings?.some((pad, index) => pad >= attrs.ksize[index >> 1])) {
    invalid(
      `explicit_paddings [${attrs.explicit_paddings}] must be less than ksize [${attrs.ksize}].`,
    );
  }
  return { shapes: [outputImage(window, window.channels, attrs)], window };
}

/** MaxPool alone can pool runs of channels, as if each pixel were an image of one row. */
function maxPool(shape: Shape, attrs: PoolAttrs): Pooling {
  const run = attrs.ksize[3];
  if (isChannelsFirst(attrs) || !(run > 1)) return pool(shape, 4, attrs);
  const channels = checkRank("input", { shape }, 4)[3];
  if (`${attrs.ksize},${attrs.strides}` !== `1,1,1,${run},1,1,1,${run}` || channels % run > 0) {
    invalid(
      `to pool channels, ksize and strides must both be [1, 1, 1, n], where n divides ${channels}, but they are [${attrs.ksize}] and [${attrs.strides}].`,
    );
  }
  const [pixels, steps] = [shape.slice(0, 3), [1, 1, run, 1]];
  const along = { ksize: steps, strides: steps, padding: "VALID" };
  const { window } = pool([sizeOf(pixels), 1, channels, 1], 4, along);
  return { shapes: [[...pixels, window.output[1]]], window };
}

/** The V2 ops take ksize and strides as their last inputs. */
const withStepInputs = ({ infer }: Rule<Pooling>): Rule<Pooling> =>
  rule(
    (inputs, attrs: PoolAttrs) => {
      const [ksize, strides] = inputs.slice(-2);
      const steps = { ksize: vectorOf("ksize", ksize), strides: vectorOf("strides", strides) };
      return infer(inputs, { ...attrs, ...steps } as never);
    },
    { values: [-2, -1] },
  );

const forward = (rank: number): Rule<Pooling> =>
  rule(([x], attrs: PoolAttrs) => pool(x.shape, rank, attrs, true), { partial: true });

const averageGradient = (rank: number): Rule<Pooling> =>
  rule(
    ([sizes, dy], attrs: PoolAttrs) => {
      const shape = checkShape(vectorOf("orig_input_shape", sizes));
      const { shapes, window } = pool(shape, rank, attrs);
      checkMatches("grad", dy.shape, shapes[0]);
      return { shapes: [shape], window };
    },
    { values: [0] },
  );

/** The second gradient goes the way of the forward op again. */
const maxGradient = (rank: number, order: 1 | 2): Rule<Pooling> =>
  rule(([x, y, gradient], attrs: PoolAttrs) => {
    const { shapes, window } = pool(x.shape, rank, attrs);
    const [from, to] = order === 1 ? [shapes[0], x.shape] : [x.shape, shapes[0]];
    checkMatches("orig_output", y.shape, shapes[0]);
    checkMatches("grad", gradient.shape, from);
    return { shapes: [to], window };
  });

function dilate([x, filter]: readonly Operand[], attrs: WindowAttrs & { rates: Shape }): Pooling {
  const [rows, columns, channels] = checkRank("filter", filter, 3);
  if (!sameSize(checkRank("input", x, 4)[3], channels)) {
    invalid(
      `the input ${formatShape(x.shape)} and the filter ${formatShape(filter.shape)} disagree on the channels.`,
    );
  }
  const window = slide(x.shape, [rows, columns], { ...attrs, dilations: attrs.rates });
  return { shapes: [outputImage(window, channels, attrs)], window };
}

const dilationGradient = (by: 0 | 1): Rule<Pooling> =>
  rule((inputs, attrs: WindowAttrs & { rates: Shape }) => {
    const { shapes, window } = dilate(inputs, attrs);
    checkMatches("out_backprop", inputs[2].shape, shapes[0]);
    return { shapes: [inputs[by].shape], window };
  });

const MaxPool = rule(([x], attrs: PoolAttrs) => maxPool(x.shape, attrs), { partial: true });

export const poolRules: Rules = {
  AvgPool: forward(4),
  AvgPool3D: forward(5),
  AvgPoolGrad: averageGradient(4),
  AvgPool3DGrad: averageGradient(5),
  MaxPool,
  MaxPoolV2: withStepInputs(MaxPool),
  MaxPool3D: forward(5),
  MaxPoolGrad: maxGradient(4, 1),
  MaxPoolGradV2: withStepInputs(maxGradient(4, 1)),
  MaxPool3DGrad: maxGradient(5, 1),
  MaxPoolGradGrad: maxGradient(4, 2),
  MaxPool3DGradGrad: maxGradient(5, 2),
  MaxPoolGradGradV2: withStepInputs(maxGradient(4, 2)),
  MaxPoolWithArgmax: rule(([x], attrs: PoolAttrs) => {
    const { shapes, window } = pool(x.shape, 4, attrs);
    if (x.size === 0) invalid(`the input ${formatShape(x.shape)} must not be empty.`);
    return { shapes: [shapes[0], shapes[0]], window };
  }),
  MaxPoolGradWithArgmax: rule(([x, dy, argmax], attrs: PoolAttrs) => {
    const { shapes, window } = pool(x.shape, 4, attrs);
    checkMatches("grad", dy.shape, shapes[0]);
    checkMatches("argmax", argmax.shape, shapes[0]);
    return { shapes: [x.shape], window };
  }),
  Dilation2D: rule(dilate),
  Dilation2DBackpropInput: dilationGradient(0),
  Dilation2DBackpropFilter: dilationGradient(1),
  ...forOps(
    "LRN LRNGrad",
    rule(([first, ...others], { depth_radius }: { depth_radius: number }) => {
      if (depth_radius < 0) invalid(`depth_radius must be at least 0, but is ${depth_radius}.`);
      for (const { shape } of others) checkMatches("each input", shape, first.shape);
      return { shapes: [checkRank("input", first, 4)] };
    }),
  ),
};
