/** Reductions, scans and segments. */

import { add, div, divNoNan, maximum, minimum, mul, sub } from "../../api/arithmetic.ts";
import { fill } from "../../api/creation.ts";
import { gather, gatherND, unsortedSegmentProd, unsortedSegmentSum } from "../../api/indexing.ts";
import { equal, greaterEqual, logicalAnd, where } from "../../api/logic.ts";
import { exp, log, neg, sqrt } from "../../api/math.ts";
import { axesBelow } from "../../api/operands.ts";
import { cumprod, cumsum, sum } from "../../api/reductions.ts";
import { expandDims, transpose } from "../../api/shapes.ts";
import { concat } from "../../api/slicing.ts";
import { op } from "../../dispatch/execute-op.ts";
import { numbersIn } from "../../host/elements.ts";
import { ratio } from "../../ops/ratio.ts";
import { forOps } from "../../rules/rule.ts";
import { quotient } from "../../sizes/arithmetic.ts";
import { normalizeAxis, type Shape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradient, type Gradients, gradient, type Saves, type Step } from "../gradient.ts";
import { zerosFor } from "../tape.ts";
import { conjugate, indicator, inversePermutation, only, spreadTo, withShape } from "./helpers.ts";

interface Reduction {
  readonly axes: number[];
  /** Gives back the reduced axes, with size 1. */
  readonly restore: (reduced: Tensor) => Tensor;
  readonly y: Tensor;
}

/** `backward` gets `dy` with the reduced axes restored. */
const reduction = (
  saves: Saves,
  backward: (dy: Tensor, x: Tensor, reduction: Reduction) => Tensor,
): Gradient =>
  gradient(saves, (dy, [x, given], { y }) => {
    if (x.size === 0) return zerosFor(x);
    const axes = [...new Set(numbersIn(given).map((axis) => normalizeAxis(axis, x.rank)))];
    const kept = x.shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
    const restore = (reduced: Tensor): Tensor => withShape(reduced, kept);
    return backward(restore(dy), x, { axes, restore, y });
  });

/** Ties share the gradient equally, as in TensorFlow. */
function shareAmongTies(dy: Tensor, x: Tensor, winner: Tensor, axes: number[]): Tensor {
  const wins = indicator(equal(x, winner), dy);
  return mul(wins, div(dy, sum(wins, axes, true)));
}

/** The product of all the other elements. Dividing the whole product would fail at zeros. */
function productOfOthers(x: Tensor, axes: number[]): Tensor {
  const order = [...axes, ...axesBelow(x.rank).filter((axis) => !axes.includes(axis))];
  const moved = transpose(x, order);
  const count = sizeOf(moved.shape.slice(0, axes.length));
  const columns = withShape(moved, [count, quotient(x.size, count)]);
  const others = mul(cumprod(columns, 0, true), cumprod(columns, 0, true, true));
  return transpose(withShape(others, moved.shape), inversePermutation(order));
}

type ScanStep = Step<{ exclusive: boolean; reverse: boolean }>;

function cumprodGradient(dy: Tensor, [x, axis]: readonly Tensor[], { y, attrs }: ScanStep): Tensor {
  const { exclusive, reverse } = attrs;
  const over = (products: Tensor): Tensor =>
    op("Cumsum", [mul(dy, conjugate(products)), axis], { exclusive, reverse: !reverse });
  // Dividing is right but at zeros. Only the first zero has a gradient: that of a one in its place.
  const isZero = equal(x, 0);
  const zerosSoFar = cumsum(indicator(isZero, axis), numbersIn(axis)[0], false, reverse);
  const isFirstZero = logicalAnd(isZero, equal(zerosSoFar, 1));
  const withOne = op("Cumprod", [where(isFirstZero, 1, x), axis], { exclusive, reverse });
  return where(isFirstZero, over(withOne), divNoNan(over(y), conjugate(x)));
}

function logCumsumExpGradient(
  dy: Tensor,
  [x, axis]: readonly Tensor[],
  { y, attrs }: ScanStep,
): Tensor {
  // Σ dy × exp(x - y), summed as logarithms so that nothing overflows, one sign at a time.
  const part = (signed: Tensor): Tensor => {
    const counts = logicalAnd(op("Greater", [signed, 0]), op("IsFinite", [y]));
    const terms = where(counts, sub(log(where(counts, signed, 1)), y), -Infinity);
    return exp(
      add(
        x,
        op("CumulativeLogsumexp", [terms, axis], {
          exclusive: attrs.exclusive,
          reverse: !attrs.reverse,
        }),
      ),
    );
  };
  return sub(part(dy), part(neg(dy)));
}

/** Hands each row its segment's slice of `values`. A row with a negative id is in none, and gets zeros. */
function bySegment(values: Tensor, ids: Tensor): Tensor {
  const rowShape: Shape = [...ids.shape, ...axesBelow(values.rank - 1).fill(1)];
  if (values.shape[0] === 0) return fill([...ids.shape, ...values.shape.slice(1)], 0, values.dtype);
  return only(withShape(greaterEqual(ids, 0), rowShape), gather(values, maximum(ids, 0)));
}

/** The number of rows in each segment, in a shape that broadcasts against `dy`. */
function segmentSizes(dy: Tensor, ids: Tensor): Tensor {
  const counts = unsortedSegmentSum(fill(ids.shape, 1, dy.dtype), ids, dy.shape[0]);
  return withShape(
    counts,
    dy.shape.map((size, axis) => (axis ? 1 : size)),
  );
}

const segmentExtreme = /* @__PURE__ */ gradient("all", (dy, [x, ids], { y }) => {
  const wins = indicator(equal(x, bySegment(y, ids)), dy);
  return mul(wins, bySegment(divNoNan(dy, unsortedSegmentSum(wins, ids, dy.shape[0])), ids));
});

const segmentProduct = /* @__PURE__ */ gradient("inputs", (dy, [x, ids]) => {
  const [count] = dy.shape;
  const isZero = indicator(equal(x, 0), dy);
  const nonzero = add(x, isZero);
  const otherZeros = sub(bySegment(unsortedSegmentSum(isZero, ids, count), ids), isZero);
  const others = div(bySegment(unsortedSegmentProd(nonzero, ids, count), ids), nonzero);
  return only(equal(otherZeros, 0), mul(bySegment(dy, ids), conjugate(others)));
});

const sparseSegment = (scale: (dy: Tensor, ids: Tensor) => Tensor): Gradient =>
  gradient("nothing", (dy, [x, rows, ids]) =>
    unsortedSegmentSum(gather(scale(dy, ids), ids), rows, x.shape[0]),
  );

const perRow = (dy: Tensor, ids: Tensor): Tensor => divNoNan(dy, segmentSizes(dy, ids));

export const reductionGradients = (): Gradients => ({
  Sum: reduction("nothing", (dy, x) => spreadTo(dy, x.shape)),
  Mean: reduction("nothing", (dy, x, { axes }) => {
    const count = sizeOf(axes.map((axis) => x.shape[axis]));
    return spreadTo(mul(dy, ratio(1, count, dy.dtype)), x.shape);
  }),
  ...forOps(
    "Max Min",
    reduction("all", (dy, x, { axes, restore, y }) => shareAmongTies(dy, x, restore(y), axes)),
  ),
  Prod: reduction("inputs", (dy, x, { axes }) => mul(dy, conjugate(productOfOthers(x, axes)))),
  EuclideanNorm: reduction("all", (dy, x, { restore, y }) => mul(x, div(dy, restore(y)))),
  L2Loss: gradient("inputs", (dy, [x]) => mul(x, dy)),
  NthElement: gradient("all", (dy, [x], { y }) =>
    shareAmongTies(expandDims(dy, -1), x, expandDims(y, -1), [-1]),
  ),

  Cumsum: gradient("nothing", (dy, [, axis], { attrs }: ScanStep) =>
    op("Cumsum", [dy, axis], { exclusive: attrs.exclusive, reverse: !attrs.reverse }),
  ),
  Cumprod: gradient("all", cumprodGradient),
  CumulativeLogsumexp: gradient("all", logCumsumExpGradient),

  ...forOps(
    "SegmentSum UnsortedSegmentSum",
    gradient("nothing", (dy, [, ids]) => bySegment(dy, ids)),
  ),
  ...forOps(
    "Bincount DenseBincount",
    gradient("nothing", (dy, [bins, size, weights], { op: name }) => {
      if (weights.size === 0) return [null, null, null];
      // One more bin, of zeros, for the values that are too large to count.
      const padded = concat([dy, fill(dy.shape.with(-1, 1), 0, dy.dtype)], -1);
      const rows = name === "Bincount" ? 0 : bins.rank - 1;
      return [null, null, gather(padded, minimum(bins, size), rows, rows)];
    }),
  ),
  SparseReduceSum: gradient("nothing", (dy, [indices, , shape, given]) => {
    const sizes = numbersIn(shape);
    const axes = numbersIn(given).map((axis) => normalizeAxis(axis, sizes.length));
    const isKept = sizes.map((_, axis) => !axes.includes(axis));
    const restored = withShape(
      dy,
      sizes.map((size, axis) => (isKept[axis] ? size : 1)),
    );
    return [null, gatherND(restored, where(isKept, indices, 0))];
  }),
  SegmentMean: gradient("nothing", (dy, [, ids]) => gather(perRow(dy, ids), ids)),
  ...forOps("SegmentMax SegmentMin UnsortedSegmentMax UnsortedSegmentMin", segmentExtreme),
  ...forOps("SegmentProd UnsortedSegmentProd", segmentProduct),
  ...forOps(
    "SparseSegmentSum SparseSegmentSumWithNumSegments",
    sparseSegment((dy) => dy),
  ),
  ...forOps("SparseSegmentMean SparseSegmentMeanWithNumSegments", sparseSegment(perRow)),
  ...forOps(
    "SparseSegmentSqrtN SparseSegmentSqrtNWithNumSegments",
    sparseSegment((dy, ids) => divNoNan(dy, sqrt(segmentSizes(dy, ids)))),
  ),
});
