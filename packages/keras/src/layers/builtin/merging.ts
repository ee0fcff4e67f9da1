import {
  broadcastTo,
  cast,
  concat,
  div,
  fill,
  maximum as larger,
  sub as minus,
  add as plus,
  reshape,
  minimum as smaller,
  type Tensor,
  mul as times,
  where,
  withMask,
} from "@tfn/core";
import {
  DTYPES,
  invalid,
  isFloat,
  normalizeAxis,
  op,
  reduce,
  sameSize,
  sizeOf,
} from "@tfn/core/internal";
import { builtin } from "../define.ts";
import { type Axes, expandToRank, moveAxis, unitLength } from "../math.ts";
import { required } from "../options.ts";
import { promote } from "../promote.ts";
import { leastLength } from "./normalization.ts";

type Mask = Tensor | undefined;
type Combine = (a: Tensor, b: Tensor) => Tensor;

const traits = { casts: "floats", inputs: "list" } as const;

const either = (a: Mask, b: Mask): Mask => a && b && op("LogicalOr", [a, b]);

const spread = (mask: Mask, x: Tensor): Mask =>
  mask && expandToRank(cast(mask, "bool"), x.rank, -1);

/** As in Keras 3, a masked operand is replaced by the other one. */
const replacingMasked = (combine: Combine) => (inputs: Tensor[], masks: Mask[]) => {
  let [output] = inputs;
  let [seen] = masks;
  for (let index = 1; index < inputs.length; index++) {
    const mask = masks[index];
    const next = mask ? where(mask, inputs[index], output) : inputs[index];
    output = combine(seen ? where(seen, output, next) : output, next);
    seen = either(seen, mask);
  }
  return output;
};

/** Then every writer passes that mask on. */
const haveOneMask = (masks: readonly Mask[]): boolean =>
  masks.every((mask) => mask?.storage === masks[0]?.storage);

const elementwise = (
  className: string,
  merge: (inputs: Tensor[], masks: Mask[]) => Tensor,
  { usesMasks = false } = {},
) =>
  builtin(
    className,
    {},
    {
      ...traits,
      build:
        (layer) =>
        (given, { masks }) => {
          const rank = Math.max(...given.map((x) => x.rank));
          const inputs = promote(given).map((x) => expandToRank(x, rank, 1));
          if (!masks.some(Boolean) || (!usesMasks && haveOneMask(masks)))
            return withMask(merge(inputs, []), masks[0]);
          if (layer.differs("mergesFirstMask")) return withMask(merge(inputs, []), masks[0]);
          if (layer.differs("mergesMasksByAll")) {
            // Keras 2 merges the values as they are, and keeps the steps that every input has.
            const present = masks.filter((mask) => mask !== undefined);
            const both = present.reduce((a, b) => op("LogicalAnd", [a, b]));
            return withMask(merge(inputs, []), both);
          }
          // An input loses its mask when it is given more axes.
          const kept = masks.map((mask, at) =>
            given[at].rank === rank ? spread(mask, inputs[at]) : undefined,
          );
          return withMask(merge(inputs, kept), masks.reduce(either));
        },
    },
  );

const sum = (inputs: Tensor[]): Tensor => inputs.reduce((a, b) => plus(a, b));

/** The sum of a list of inputs. */
export const add = elementwise("Add", sum);
/** The mean of a list of inputs. */
export const average = elementwise("Average", (inputs) => {
  const total = sum(inputs);
  // As TensorFlow divides integers.
  const wide = DTYPES[total.dtype].bytes > 2 ? "float64" : "float32";
  return div(isFloat(total.dtype) ? total : cast(total, wide), inputs.length);
});
/** The greatest of a list of inputs, element by element. */
export const maximum = elementwise("Maximum", replacingMasked(larger), { usesMasks: true });
/** The least of a list of inputs, element by element. */
export const minimum = elementwise("Minimum", replacingMasked(smaller), { usesMasks: true });

/** The first of two inputs, less the second. */
export const subtract = elementwise("Subtract", (inputs) =>
  inputs.length === 2
    ? minus(inputs[0], inputs[1])
    : invalid(`takes 2 inputs, not ${inputs.length}.`),
);

/** The product of a list of inputs, element by element. */
export const multiply = elementwise(
  "Multiply",
  (inputs, masks) => {
    const factors = inputs.map((x, index) => (masks[index] ? where(masks[index], x, 1) : x));
    const result = factors.reduce((a, b) => times(a, b));
    const any = masks.length > 0 && masks.reduce(either);
    return any ? where(any, result, 0) : result;
  },
  { usesMasks: true },
);

const describes = (mask: Mask, x: Tensor): boolean =>
  mask?.shape.every((size, axis) => size === 1 || sameSize(size, x.shape[axis])) ?? false;

/** Joins a list of inputs along `axis`, the last by default. */
export const concatenate = builtin(
  "Concatenate",
  { axis: -1 },
  {
    ...traits,
    build:
      (layer) =>
      (inputs, { masks: given }) => {
        const axis = normalizeAxis(layer.config.axis, inputs[0].rank);
        const joined = concat(promote(inputs), axis);
        // In TF.js a mask outlives the axes that it describes.
        const masks = given.map((mask, at) => (describes(mask, inputs[at]) ? mask : undefined));
        if (!masks.some(Boolean)) return joined;
        const isOfSteps = masks[0]?.rank === joined.rank - 1;
        if (axis === joined.rank - 1 && isOfSteps && haveOneMask(masks))
          return withMask(joined, masks[0]);
        const name = layer.differs("mergesMasksByAll") ? "All" : "Any";
        const whole = inputs.map((x, index) => {
          const sizes = x.shape.with(-1, 1);
          const mask = spread(masks[index], x);
          return mask ? broadcastTo(reduce(name, mask, -1, true), sizes) : fill(sizes, 1, "bool");
        });
        return withMask(joined, reduce(name, concat(whole, axis), -1));
      },
  },
);

/** Each sample's dot product of two inputs, along `axes`. With `normalize`, it is their cosine. */
export const dot = builtin(
  "Dot",
  { axes: required<Axes>(), normalize: false },
  {
    ...traits,
    build: (layer) => (inputs) => {
      const { axes, normalize } = layer.config;
      if (inputs.length !== 2) invalid(`takes 2 inputs, not ${inputs.length}.`);
      const [a, b] = promote(inputs).map((x, index) => {
        const last = moveAxis(x, typeof axes === "number" ? axes : axes[index], -1);
        const sizes = last.shape;
        const free = sizes.slice(1, -1);
        const unit = normalize ? unitLength(last, -1, leastLength(layer, 1e-7)) : last;
        return { free, rows: reshape(unit, [sizes[0], sizeOf(free), sizes[x.rank - 1]]) };
      });
      const products = op("BatchMatMulV2", [a.rows, b.rows], { adj_y: true });
      const free = [...a.free, ...b.free];
      return reshape(products, [products.shape[0], ...(free.length > 0 ? free : [1])]);
    },
  },
);
