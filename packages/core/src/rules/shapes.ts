/** Ops that read or relabel shapes, and ops that make a tensor from a description. */

import {
  asAxisSize,
  ceilQuotient,
  isAtMost,
  isLess,
  minus,
  quotient,
  sameSize,
} from "../sizes/arithmetic.ts";
import { isFree } from "../sizes/scope.ts";
import { invalid } from "../support/errors.ts";
import { DTYPES, type DType, isInteger } from "../tensor/dtype.ts";
import { halfBits } from "../tensor/half.ts";
import {
  checkShape,
  formatShape,
  normalizeAxis,
  type PartialShape,
  type Shape,
  sizeOf,
} from "../tensor/shape.ts";
import { checkBetween, checkMatches, onlyNumberOf } from "./movement-checks.ts";
import {
  checkRank,
  forOps,
  numbersOf,
  type Operand,
  type Rules,
  rule,
  scalarOf,
  vectorOf,
} from "./rule.ts";

function reshaped(x: Operand, sizes: number[]): Shape {
  const refuse = (): never =>
    invalid(`cannot reshape ${formatShape(x.shape)} to [${sizes.join(", ")}].`);
  const open = sizes.indexOf(-1);
  if (open !== sizes.lastIndexOf(-1) || sizes.some((size) => size !== -1 && isLess(size, 0)))
    refuse();
  if (x.size === -1) return sizes;
  if (open >= 0) {
    // Zeros on both sides cancel, so [0, 6] can become [0, 2, -1].
    const total = sizes.includes(0) ? sizeOf(x.shape.filter(Boolean)) : x.size;
    const shape = [...sizes];
    shape[open] = quotient(total, sizeOf(sizes.filter((size) => size !== 0 && size !== -1)));
    return sameSize(sizeOf(shape), x.size) ? shape : refuse();
  }
  return sameSize(sizeOf(sizes), x.size) ? sizes : refuse();
}

function squeezed({ shape }: Operand, given: readonly number[]): PartialShape {
  if (given.length === 0) return shape.includes(-1) ? null : shape.filter((size) => size !== 1);
  const axes = given.map((axis) => normalizeAxis(axis, shape.length));
  for (const axis of axes) {
    if (shape[axis] !== 1 && shape[axis] !== -1) {
      invalid(`cannot squeeze axis ${axis} of ${formatShape(shape)}, because its size is not 1.`);
    }
  }
  return shape.filter((_, axis) => !axes.includes(axis));
}

function bitcastShape({ dtype, shape }: Operand, type: DType): Shape {
  const ratio = DTYPES[dtype].bytes / DTYPES[type].bytes;
  if (ratio >= 1) return ratio === 1 ? shape : [...shape, ratio];
  const outer = shape.slice(0, -1);
  checkMatches(`${dtype} that is read as ${type}`, shape, [...outer, 1 / ratio]);
  return outer;
}

/** TensorFlow counts in the op's own dtype, so its rounding decides the length. */
function rangeLength(inputs: readonly Operand[]): number {
  const { dtype } = inputs[0];
  const [start, limit, delta] = ["start", "limit", "delta"].map((name, index) =>
    onlyNumberOf(name, inputs[index]),
  );
  const refuse = (): never => invalid(`cannot count from ${start} to ${limit} by ${delta}.`);
  const [low, high] = delta > 0 ? [start, limit] : [limit, start];
  if (!(Math.abs(delta) > 0 && isAtMost(low, high))) refuse();
  if ([start, limit, delta].some(isFree)) return ceilQuotient(minus(high, low), Math.abs(delta));
  if (isInteger(dtype)) {
    const [first, last, step] = inputs.map(({ host }) => BigInt((host as BigInt64Array)[0]));
    // Past this libtensorflow's count overflows.
    const most = 1n << BigInt(8 * DTYPES[dtype].bytes - 1);
    if (last - first >= most || first - last >= most) {
      invalid(`the distance from ${first} to ${last} does not fit in ${dtype}.`);
    }
    return Number((last - first + step - (delta > 0 ? 1n : -1n)) / step);
  }
  const round = (value: number): number => {
    if (dtype === "float64") return value;
    if (dtype === "float32") return Math.fround(value);
    return numbersOf({ dtype, host: Uint16Array.of(halfBits(dtype, value)) })[0];
  };
  const length = Math.ceil(Math.abs(round(round(limit - start) / delta)));
  return Number.isSafeInteger(length) ? length : refuse();
}

const partial = { partial: true };
const shapeOfEach = rule(
  (inputs) => ({ shapes: inputs.map(({ shape }) => [shape.length]) }),
  partial,
);

export const shapeRules: Rules = {
  ...forOps("Shape ShapeN", shapeOfEach),
  ...forOps(
    "Size Rank",
    rule(() => ({ shapes: [[]] }), partial),
  ),
  ...forOps(
    "DeepCopy ZerosLike OnesLike",
    rule(([x]) => ({ shapes: [x.shape] }), partial),
  ),
  Reshape: rule(
    ([x, shape]) => {
      checkRank("shape", shape, 0, 1);
      return { shapes: [reshaped(x, numbersOf(shape).map(asAxisSize))] };
    },
    { values: [1], partial: true },
  ),
  Squeeze: rule(
    ([x], attrs: { squeeze_dims: number[] }) => ({ shapes: [squeezed(x, attrs.squeeze_dims)] }),
    partial,
  ),
  ExpandDims: rule(
    ([{ shape }, dim]) => {
      const axis = normalizeAxis(onlyNumberOf("dim", dim), shape.length + 1);
      return { shapes: [[...shape.slice(0, axis), 1, ...shape.slice(axis)]] };
    },
    { values: [1], partial: true },
  ),
  EnsureShape: rule(
    ([x], { shape }: { shape: PartialShape }) => ({
      shapes: [checkMatches("input", x.shape, shape ?? x.shape)],
    }),
    partial,
  ),
  Bitcast: rule(([x], { type }: { type: DType }) => ({ shapes: [bitcastShape(x, type)] }), partial),
  BroadcastArgs: rule(([s0, s1]) => ({
    shapes: [[Math.max(checkRank("s0", s0, 1)[0], checkRank("s1", s1, 1)[0])]],
  })),
  BroadcastGradientArgs: rule((inputs) => ({
    shapes: inputs.map((input) => checkRank("a shape", input, 1).map(() => -1)),
  })),
  ConcatOffset: rule(
    ([axis, ...shapes]) => {
      const [rank] = checkRank("a shape", shapes[0], 1);
      return {
        shapes: shapes.map(({ shape }) => checkMatches("every shape", shape, [rank])),
        axis: normalizeAxis(scalarOf("concat_dim", axis), rank),
      };
    },
    { values: [0] },
  ),
  InvertPermutation: rule(([x]) => ({ shapes: [checkRank("x", x, 1)] }), partial),
  UnravelIndex: rule(
    ([indices, dims]) => {
      const sizes = vectorOf("dims", dims);
      if (indices.size === 0) invalid("indices cannot be empty.");
      if (sizes.some((size) => size <= 0)) invalid(`dims must be positive, but are [${sizes}].`);
      if (indices.dtype === "int32")
        checkBetween("the size of dims", sizeOf(sizes), 1, 2 ** 31 - 1);
      return { shapes: [[sizes.length, ...checkRank("indices", indices, 0, 1)]] };
    },
    { values: [1] },
  ),
  Fill: rule(
    ([dims, value]) => {
      checkRank("dims", dims, 0, 1);
      checkRank("value", value, 0, value.size === 1 ? 1 : 0);
      return { shapes: [checkShape(numbersOf(dims))] };
    },
    { values: [0] },
  ),
  Empty: rule(([shape]) => ({ shapes: [checkShape(vectorOf("shape", shape))] }), { values: [0] }),
  Range: rule((inputs) => ({ shapes: [[rangeLength(inputs)]] }), { values: [0, 1, 2] }),
  LinSpace: rule(
    ([start, stop, num]) => {
      checkRank("start", start, 0);
      checkRank("stop", stop, 0);
      return { shapes: [[checkBetween("num", scalarOf("num", num), 1, Infinity)]] };
    },
    { values: [2] },
  ),
};
