/** Ops that take blocks out of a tensor, or join blocks into one. */

import { MAX_LIST_LENGTH } from "../registry/bind.ts";
import {
  ceilQuotient,
  isAtMost,
  isLess,
  larger,
  minus,
  plus,
  sameSize,
  smaller,
  sumOf,
  times,
} from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { checkShape, formatShape, normalizeAxis, type Shape, stridesOf } from "../tensor/shape.ts";
import { checkBetween, checkMatches, divideSize, onlyNumberOf } from "./movement-checks.ts";
import { type Operand, type Rules, rule, scalarOf, vectorOf } from "./rule.ts";
import {
  blockView,
  narrowView,
  type StridedView,
  type Viewed,
  viewed,
  wholeView,
  withItem,
  withoutItem,
} from "./strided-view.ts";

type Masks = Record<`${"begin" | "end" | "ellipsis" | "new_axis" | "shrink_axis"}_mask`, number>;

/** Python's `x[...]`. The view has the result's shape. */
function stridedView(input: Shape, bounds: readonly Operand[], masks: Masks): StridedView {
  const begins = vectorOf("begin", bounds[0]);
  const ends = vectorOf("end", bounds[1], begins.length);
  const steps = vectorOf("strides", bounds[2], begins.length);
  const has = (mask: number, entry: number): boolean => ((mask >> entry) & 1) === 1;
  const { ellipsis_mask: ellipsis, new_axis_mask: newAxis } = masks;
  if (ellipsis & (ellipsis - 1)) invalid("a slice can have only one ellipsis.");
  const indexed = begins.filter((_, entry) => !has(ellipsis | newAxis, entry)).length;
  if (indexed > input.length || begins.length > 31) {
    invalid(`${begins.length} indices are too many for shape ${formatShape(input)}.`);
  }
  const inputStrides = stridesOf(input);
  const view = { offset: 0, shape: [] as number[], strides: [] as number[] };
  const add = (size: number, stride: number): void => {
    view.shape.push(size);
    view.strides.push(stride);
  };
  let axis = 0;
  const keepAxes = (end: number): void => {
    for (; axis < end; axis++) add(input[axis], inputStrides[axis]);
  };
  begins.forEach((begin, entry) => {
    if (has(ellipsis, entry)) keepAxes(axis + input.length - indexed);
    else if (has(newAxis, entry)) add(1, 0);
    else {
      const size = input[axis];
      const step = Number(steps[entry]);
      const isIndex = has(masks.shrink_axis_mask, entry);
      if (step === 0 || (isIndex && step < 0)) invalid(`strides[${entry}] cannot be ${step}.`);
      const low = step > 0 ? 0 : -1;
      const high = plus(size, low);
      const wrap = (place: number): number => (isLess(place, 0) ? plus(place, size) : place);
      const bound = (place: number): number => smaller(larger(wrap(place), low), high);
      const [first, last] = step > 0 ? [low, high] : [high, low];
      let start = isIndex ? wrap(begin) : first;
      if (!isIndex) {
        if (!has(masks.begin_mask, entry)) start = bound(begin);
        const stop = has(masks.end_mask, entry) ? last : bound(ends[entry]);
        const distance = step > 0 ? minus(stop, start) : minus(start, stop);
        const length = larger(0, ceilQuotient(distance, Math.abs(step)));
        add(size === -1 ? -1 : length, times(step, inputStrides[axis]));
      } else if (size !== -1 && (isLess(start, 0) || !isLess(start, size))) {
        invalid(`index ${begin} is out of range for axis ${axis} of ${formatShape(input)}.`);
      }
      view.offset = plus(view.offset, times(start, inputStrides[axis++]));
    }
  });
  keepAxes(input.length);
  return view;
}

/** Geometry of the ops that split or join along one axis. */
export interface Parted extends Viewed {
  readonly axis: number;
}

function partViews(shape: Shape, axis: number, sizes: readonly number[]): StridedView[] {
  const whole = wholeView(shape);
  let end = 0;
  return sizes.map((size) => {
    const start = end;
    end = plus(start, size);
    return narrowView(whole, axis, start, size);
  });
}

function split(shape: Shape, axis: number, sizes: readonly number[]): Parted {
  const views = partViews(shape, axis, sizes);
  return { shapes: views.map((view) => view.shape), views, axis };
}

function concat(parts: readonly Operand[], givenAxis: Operand): Parted {
  const axis = normalizeAxis(onlyNumberOf("axis", givenAxis), parts[0].shape.length);
  const sizes = parts.map(({ shape }) => shape[axis]);
  const common = parts.reduce(
    (known, { shape }, index) => checkMatches(`values[${index}]`, shape, withItem(known, axis, -1)),
    parts[0].shape,
  );
  const total = sizes.includes(-1) ? -1 : sumOf(sizes);
  const shape = withItem(common, axis, total);
  return { shapes: [shape], views: partViews(shape, axis, sizes), axis };
}

export const slicingRules: Rules = {
  Slice: rule(
    ([{ shape }, begin, size]) => {
      const starts = vectorOf("begin", begin, shape.length);
      const given = vectorOf("size", size, shape.length);
      const sizes = shape.map((whole, axis) => {
        const start = starts[axis];
        const length = given[axis] === -1 && whole !== -1 ? minus(whole, start) : given[axis];
        const fits =
          whole === -1
            ? !isLess(length, -1)
            : !isLess(length, 0) && isAtMost(plus(start, length), whole);
        if (isLess(start, 0) || !fits) {
          invalid(`size [${given}] at [${starts}] does not fit in ${formatShape(shape)}.`);
        }
        return length;
      });
      return viewed(blockView(shape, starts, sizes));
    },
    { values: [1, 2], partial: true },
  ),
  StridedSlice: rule(
    ([x, ...bounds], masks: Masks) => viewed(stridedView(x.shape, bounds, masks)),
    { values: [1, 2, 3], partial: true },
  ),
  StridedSliceGrad: rule(
    ([sizes, ...rest], masks: Masks) => {
      const shape = checkShape(vectorOf("shape", sizes));
      const view = stridedView(shape, rest, masks);
      checkMatches("dy", rest[3].shape, view.shape);
      return viewed(view, shape);
    },
    { values: [0, 1, 2, 3], partial: true },
  ),
  TensorStridedSliceUpdate: rule(
    ([x, ...rest], masks: Masks) => {
      const view = stridedView(x.shape, rest, masks);
      const { shape } = rest[3];
      const extra = shape.length - view.shape.length;
      const fits = shape.every(
        (size, axis) => size === 1 || sameSize(size, view.shape[axis - extra]),
      );
      if (!fits && !view.shape.includes(0)) {
        invalid(`cannot broadcast ${formatShape(shape)} to the slice, ${formatShape(view.shape)}.`);
      }
      return viewed(view, x.shape);
    },
    { values: [1, 2, 3] },
  ),
  Concat: rule(([axis, ...parts]) => concat(parts, axis), { values: [0], partial: true }),
  ConcatV2: rule((inputs) => concat(inputs.slice(0, -1), inputs[inputs.length - 1]), {
    values: [-1],
    partial: true,
  }),
  Pack: rule(
    (parts, attrs: { axis: number }): Parted => {
      const common = parts.reduce(
        (known, { shape }, index) => checkMatches(`values[${index}]`, shape, known),
        parts[0].shape,
      );
      const axis = normalizeAxis(attrs.axis, common.length + 1);
      const shape = [...common.slice(0, axis), parts.length, ...common.slice(axis)];
      return { shapes: [shape], views: partViews(shape, axis, Array(parts.length).fill(1)), axis };
    },
    { partial: true },
  ),
  Unpack: rule(
    ([x], attrs: { axis: number; num: number }): Parted => {
      const axis = normalizeAxis(attrs.axis, x.shape.length);
      checkMatches("value", x.shape, withItem(x.shape, axis, attrs.num));
      checkBetween("num", attrs.num, 0, MAX_LIST_LENGTH);
      const views = partViews(x.shape, axis, Array(attrs.num).fill(1));
      return { shapes: Array(attrs.num).fill(withoutItem(x.shape, axis)), views, axis };
    },
    { partial: true },
  ),
  Split: rule(
    ([dim, { shape }], { num_split: count }: { num_split: number }) => {
      const axis = normalizeAxis(scalarOf("split_dim", dim), shape.length);
      const size = divideSize(`axis ${axis} of ${formatShape(shape)}`, shape[axis], count);
      checkBetween("num_split", count, 1, MAX_LIST_LENGTH);
      return split(shape, axis, Array(count).fill(size));
    },
    { values: [0], partial: true },
  ),
  SplitV: rule(
    ([{ shape }, splits, dim], { num_split: count }: { num_split: number }) => {
      const axis = normalizeAxis(onlyNumberOf("split_dim", dim), shape.length);
      const sizes = vectorOf("size_splits", splits, count);
      const open = sizes.indexOf(-1);
      const rest = minus(shape[axis], sumOf(withoutItem(sizes, open)));
      const isKnown = shape[axis] !== -1;
      if (
        sizes.some((size, index) => isLess(size, 0) && (index !== open || count === 1)) ||
        (isKnown && (open < 0 ? !sameSize(rest, 0) : isLess(rest, 0)))
      ) {
        invalid(`cannot split axis ${axis} of ${formatShape(shape)} into sizes [${sizes}].`);
      }
      return split(shape, axis, isKnown ? withItem(sizes, open, rest) : sizes);
    },
    { values: [1, 2], partial: true },
  ),
};
