import { invalid } from "../../errors.ts";
import { op } from "../../execute-op.ts";
import { normalizeAxis } from "../../shape.ts";
import type { Tensor } from "../../tensor.ts";
import { builtin } from "../define.ts";
import { withMask } from "../mask.ts";
import {
  type Axes,
  cast,
  concat,
  div,
  expandToRank,
  maximum as larger,
  sub as minus,
  moveAxis,
  add as plus,
  reduce,
  select,
  minimum as smaller,
  mul as times,
  unitLength,
} from "../math.ts";
import { required } from "../options.ts";
import { promote } from "../promote.ts";
import { broadcastTo, fill, product, reshape, sizesOf } from "../sizes.ts";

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
    const next = mask ? select(mask, inputs[index], output) : inputs[index];
    output = combine(seen ? select(seen, output, next) : output, next);
    seen = either(seen, mask);
  }
  return output;
};

const elementwise = (className: string, merge: (inputs: Tensor[], masks: Mask[]) => Tensor) =>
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
          if (layer.followsKeras2) {
            // Keras 2 merges the values as they are, and keeps the steps that every input has.
            const present = masks.filter((mask) => mask !== undefined);
            const both = present.reduce<Mask>(
              (a, b) => (a ? op("LogicalAnd", [a, b]) : b),
              undefined,
            );
            return withMask(merge(inputs, []), both);
          }
          const merged = merge(
            inputs,
            masks.map((mask, index) => spread(mask, inputs[index])),
          );
          return withMask(merged, masks.reduce(either));
        },
    },
  );

const sum = (inputs: Tensor[]): Tensor => inputs.reduce((a, b) => plus(a, b));

/** The sum of a list of inputs. */
export const add = elementwise("Add", sum);
/** The mean of a list of inputs. */
export const average = elementwise("Average", (inputs) => div(sum(inputs), inputs.length));
/** The greatest of a list of inputs, element by element. */
export const maximum = elementwise("Maximum", replacingMasked(larger));
/** The least of a list of inputs, element by element. */
export const minimum = elementwise("Minimum", replacingMasked(smaller));

/** The first of two inputs, less the second. */
export const subtract = elementwise("Subtract", (inputs) =>
  inputs.length === 2
    ? minus(inputs[0], inputs[1])
    : invalid(`takes 2 inputs, not ${inputs.length}.`),
);

/** The product of a list of inputs, element by element. */
export const multiply = elementwise("Multiply", (inputs, masks) => {
  const factors = inputs.map((x, index) => (masks[index] ? select(masks[index], x, 1) : x));
  const result = factors.reduce((a, b) => times(a, b));
  const any = masks.length > 0 && masks.reduce(either);
  return any ? select(any, result, 0) : result;
});

/** Joins a list of inputs along `axis`, the last by default. */
export const concatenate = builtin(
  "Concatenate",
  { axis: -1 },
  {
    ...traits,
    build:
      ({ config, followsKeras2 }) =>
      (inputs, { masks }) => {
        const axis = normalizeAxis(config.axis, inputs[0].rank);
        const joined = concat(promote(inputs), axis);
        if (!masks.some(Boolean)) return joined;
        const whole = inputs.map((x, index) => {
          const sizes = sizesOf(x).with(-1, 1);
          const mask = spread(masks[index], x);
          return mask ? broadcastTo(mask, sizes) : fill(sizes, 1, "bool");
        });
        return withMask(joined, reduce(followsKeras2 ? "All" : "Any", concat(whole, axis), -1));
      },
  },
);

/** Each sample's dot product of two inputs, along `axes`. With `normalize`, it is their cosine. */
export const dot = builtin(
  "Dot",
  { axes: required<Axes>(), normalize: false },
  {
    ...traits,
    build:
      ({ config: { axes, normalize } }) =>
      (inputs) => {
        if (inputs.length !== 2) invalid(`takes 2 inputs, not ${inputs.length}.`);
        const [a, b] = promote(inputs).map((x, index) => {
          const last = moveAxis(x, typeof axes === "number" ? axes : axes[index], -1);
          const sizes = sizesOf(last);
          const free = sizes.slice(1, -1);
          const unit = normalize ? unitLength(last, -1, 1e-7) : last;
          return { free, rows: reshape(unit, [sizes[0], product(free), sizes[x.rank - 1]]) };
        });
        const products = op("BatchMatMulV2", [a.rows, b.rows], { adj_y: true });
        const free = [...a.free, ...b.free];
        return reshape(products, [sizesOf(products)[0], ...(free.length > 0 ? free : [1])]);
      },
  },
);
