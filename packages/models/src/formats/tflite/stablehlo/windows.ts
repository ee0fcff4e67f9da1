/** Padding, and reductions over windows. */

import { unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { Operation, Translations } from "../ops/operation.ts";
import type { Writer } from "../ops/writer.ts";
import { grid, type List } from "./axes.ts";
import { COMBINERS, combinerAt, OWN_COMBINER } from "./elementwise.ts";

const knownList = (op: Operation, port: number): List =>
  op.to.numbersOf(op.stored(port)) ?? unsupported("a window that is not constant");

/** Puts `gaps` between the elements, and `low` and `high` round them. Negative ones cut. */
export function pad(
  to: Writer,
  x: Value,
  filler: Value,
  gaps: List,
  low: List = [],
  high: List = [],
): Value {
  const rank = gaps.length;
  if (rank === 0) return x;
  let spread = x;
  if (gaps.some((gap) => gap > 0)) {
    const sizes = to.sizesOf(x, rank);
    const apart = to.reshape(
      x,
      sizes.flatMap((size) => [size, 1]),
    );
    const padded = to.one("PadV2", [
      apart,
      to.ints(
        gaps.flatMap((gap) => [
          [0, 0],
          [0, gap],
        ]),
      ),
      filler,
    ]);
    spread = to.reshape(
      padded,
      sizes.map((size, axis) => to.times(size, gaps[axis] + 1)),
    );
  }
  const ends = gaps.map((gap, axis) => [low[axis] ?? 0, (high[axis] ?? 0) - gap]);
  const grown = to.one("PadV2", [
    spread,
    to.ints(ends.map((pair) => pair.map((end) => Math.max(end, 0)))),
    filler,
  ]);
  const cuts = ends.map((pair) => pair.map((end) => Math.max(-end, 0)));
  const size = to.minus(
    to.one("Shape", [grown]),
    to.ints(cuts.map(([before, after]) => before + after)),
  );
  return to.one("Slice", [grown, to.ints(cuts.map(([before]) => before)), size]);
}

/** Axis by axis. */
function reduceWindows(
  to: Writer,
  x: Value,
  start: Value,
  [pair, reduction]: readonly string[],
  window: List,
  strides: List,
  dilations: List,
): Value {
  const sizes = window.length > 0 ? to.sizesOf(x, window.length) : [];
  const reduced = window.reduce((y, length, axis) => {
    const [stride, dilation] = [strides[axis] ?? 1, dilations[axis] ?? 1];
    if (length === 1 && stride === 1) return y;
    const count = to.math(
      "FloorDiv",
      to.plus(sizes[axis], stride - (length - 1) * dilation - 1),
      stride,
    );
    const places = grid(to, [to.math("Maximum", count, 0), length], [stride, dilation]);
    return to.reduce(reduction, to.gather(y, places, axis), axis + 1);
  }, x);
  return to.math(pair, reduced, start);
}

export const WINDOWS: Translations = {
  STABLEHLO_PAD(op) {
    const { low, high, gaps } = op.options("StablehloPad");
    return pad(op.to, op.stored(0), op.scalar(1), gaps, low, high);
  },
  DILATE: (op) =>
    pad(
      op.to,
      op.stored(0),
      op.scalar(2),
      knownList(op, 1).map((step) => step - 1),
    ),
  STABLEHLO_REDUCE_WINDOW(op) {
    const { window, strides, spacings, dilations, padding, subgraph } =
      op.options("StablehloReduceWindow");
    const combiner = combinerAt(op, subgraph) ?? unsupported(OWN_COMBINER);
    const [low, high] = [0, 1].map((end) => window.map((_, axis) => padding[2 * axis + end] ?? 0));
    const gaps = window.map((_, axis) => (spacings[axis] ?? 1) - 1);
    const padded = pad(op.to, op.stored(0), op.scalar(1), gaps, low, high);
    return reduceWindows(op.to, padded, op.scalar(1), combiner, window, strides, dilations);
  },
  REDUCE_WINDOW(op) {
    // The functions are numbered from 1, in the table's order.
    const combiner = Object.values(COMBINERS)[op.options("ReduceWindow").combiner - 1];
    const [window, strides, dilations] = [2, 3, 4].map((port) => knownList(op, port));
    return reduceWindows(
      op.to,
      op.stored(0),
      op.scalar(1),
      combiner ?? unsupported("an unknown function"),
      window,
      strides,
      dilations,
    );
  },
};
