/** The ops of StableHLO that TFLite runs, which come from JAX and PyTorch. Their shapes are fixed. */

import type { Shape } from "@tfn/core";
import { DTYPES, invalid, sizeOf, stridesOf, unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { onReals } from "./arithmetic.ts";
import type { Operation, Translation, Translations } from "./operation.ts";
import type { Term, Writer } from "./writer.ts";

type List = readonly number[];

/** What a combining subgraph does to two values, and to many. */
const COMBINERS: Readonly<Record<string, readonly [pair: string, reduction: string]>> = {
  STABLEHLO_ADD: ["AddV2", "Sum"],
  STABLEHLO_MULTIPLY: ["Mul", "Prod"],
  STABLEHLO_MINIMUM: ["Minimum", "Min"],
  STABLEHLO_MAXIMUM: ["Maximum", "Max"],
  STABLEHLO_AND: ["LogicalAnd", "All"],
  STABLEHLO_OR: ["LogicalOr", "Any"],
};

/** Undefined for a subgraph without ops, which picks the newer value. */
function combinerAt(op: Operation, index: number): readonly [string, string] | undefined {
  const { operators } = op.scope.file.subgraphAt(index);
  if (operators.length === 0) return undefined;
  const name = operators[0].op
    .replace(/^(STABLEHLO_|LOGICAL_)?/, "STABLEHLO_")
    .replace(/MUL$/, "MULTIPLY");
  return (
    (operators.length === 1 && COMBINERS[name]) || unsupported("a combining function of its own")
  );
}

const knownList = (op: Operation, port: number): List =>
  op.to.numbersOf(op.stored(port)) ?? unsupported("a window that is not constant");

/** Puts `gaps` between the elements, and `low` and `high` round them. Negative ones cut. */
function pad(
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

/** Every sum of one multiple of each step, with an axis for each. */
function grid(to: Writer, counts: readonly Term[], steps: List): Value {
  return counts.reduce<Value>(
    (sums, count, axis) => to.plus(to.expand(sums, -1), to.times(to.range(count), steps[axis])),
    to.ints(0),
  );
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

const axesOf = (rank: number, except: List): number[] =>
  [...Array(rank).keys()].filter((axis) => !except.includes(axis));

/** The indices as rows, and the shape that the rows came in. */
function rowsOf(op: Operation, vectorAxis: number, length: number): [rows: Value, shape: Shape] {
  const { to } = op;
  const { shape } = op.input(1);
  const others = axesOf(shape.length, [vectorAxis]);
  const indices = to.cast(op.stored(1), "int32");
  const ordered =
    vectorAxis < shape.length ? to.transpose(indices, [...others, vectorAxis]) : indices;
  const batch = others.map((axis) => shape[axis]);
  return [to.reshape(ordered, [sizeOf(batch), length]), batch];
}

/** A slice that would pass an edge is moved back. */
function gather(op: Operation): Value {
  const { to } = op;
  const { windowAxes, collapsedAxes, indexedAxes, vectorAxis, sizes } =
    op.options("StablehloGather");
  const shape = op.shapeOf(0, sizes.length);
  const strides = stridesOf(shape);
  const [rows, batch] = rowsOf(op, vectorAxis, indexedAxes.length);
  const last = to.ints(indexedAxes.map((axis) => shape[axis] - sizes[axis]));
  const starts = to.math("Minimum", to.math("Maximum", rows, 0), last);
  const bases = to.reduce(
    "Sum",
    to.times(starts, to.ints(indexedAxes.map((axis) => strides[axis]))),
    1,
    true,
  );
  const window = axesOf(shape.length, collapsedAxes).map((axis) => sizes[axis]);
  const places = to.plus(bases, to.reshape(grid(to, sizes, strides), [-1]));
  const picked = to.gather(
    to.reshape(op.stored(0), [-1]),
    to.reshape(places, [...batch, ...window]),
  );
  const order = [...axesOf(batch.length + window.length, windowAxes), ...windowAxes];
  return to.transpose(
    picked,
    order.map((_, axis) => order.indexOf(axis)),
  );
}

/** An update that falls outside is dropped. */
function scatter(op: Operation): Value {
  const { to } = op;
  const { windowAxes, insertedAxes, indexedAxes, vectorAxis, subgraph } =
    op.options("StablehloScatter");
  const [{ shape }, updates] = [op.input(0), op.input(2)];
  const [strides, size] = [stridesOf(shape), sizeOf(shape)];
  const [rows] = rowsOf(op, vectorAxis, indexedAxes.length);
  const spanned = axesOf(shape.length, insertedAxes);
  if (spanned.length !== windowAxes.length) invalid("the updates' axes are not the operand's.");
  const window = shape.map((_, axis) => updates.shape[windowAxes[spanned.indexOf(axis)]] ?? 1);
  const offsets = (steps: List): Value => to.reshape(grid(to, window, steps), [-1]);
  let places = to.expand(offsets(strides), 0);
  let isInside = to.numbers(1, "bool");
  indexedAxes.forEach((axis, column) => {
    const start = to.slice(rows, [0, column], [-1, 1]);
    const along = to.plus(start, offsets(shape.map((_, other) => Number(other === axis))));
    isInside = to.math(
      "LogicalAnd",
      isInside,
      to.math("Equal", along, to.clip(along, 0, shape[axis] - 1)),
    );
    places = to.plus(places, to.times(start, strides[axis]));
  });
  // Those go to one more element, at the end.
  const targets = to.reshape(to.select(isInside, places, size), [-1]);
  const flat = to.one("Pad", [to.reshape(op.stored(0), [-1]), to.ints([[0, 1]])]);
  const order = [...axesOf(updates.shape.length, windowAxes), ...windowAxes];
  const values = to.reshape(to.transpose(op.stored(2), order), [-1]);
  const combiner = combinerAt(op, subgraph);
  const result = combiner
    ? to.math(
        combiner[0],
        flat,
        to.one(`UnsortedSegment${combiner[1]}`, [values, targets, to.ints(size + 1)]),
      )
    : to.one("TensorScatterUpdate", [flat, to.expand(targets, 1), values]);
  return to.reshape(to.slice(result, [0], [size]), shape);
}

const [THREEFRY, TENSORFLOW_PHILOX] = [2, 1];
const PHILOX_BYTES = 16;

/** The state is a key and a counter. Where the counter has no upper half, the key stands in. */
function randomBits(op: Operation): Value[] {
  const { to } = op;
  if (op.options("RngBitGenerator").algorithm === THREEFRY) unsupported("the ThreeFry algorithm");
  const [length] = op.shapeOf(0, 1);
  const { dtype, shape } = op.output(1);
  const state = op.stored(0);
  const [key, counter] = [[0], [1, length > 2 ? 2 : 0]].map((parts) =>
    to.gather(state, to.ints(parts)),
  );
  const inputs = [to.ints(shape), key, counter, to.ints(TENSORFLOW_PHILOX)];
  const blocks = Math.ceil((sizeOf(shape) * DTYPES[dtype].bytes) / PHILOX_BYTES);
  const advance = to.numbers([0, blocks, 0].slice(0, length), state.dtype);
  return [to.plus(state, advance), to.one("StatelessRandomUniformFullIntV2", inputs, { dtype })];
}

const logical =
  (onBools: string, onBits: string): Translation =>
  (op) =>
    onReals(op.output().dtype === "bool" ? onBools : onBits)(op);

export const STABLEHLO: Translations = {
  ...Object.fromEntries(Object.entries(COMBINERS).map(([name, [pair]]) => [name, onReals(pair)])),
  STABLEHLO_AND: logical("LogicalAnd", "BitwiseAnd"),
  STABLEHLO_OR: logical("LogicalOr", "BitwiseOr"),
  STABLEHLO_SHIFT_LEFT: onReals("LeftShift"),
  STABLEHLO_GATHER: gather,
  STABLEHLO_SCATTER: scatter,
  STABLEHLO_RNG_BIT_GENERATOR: randomBits,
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
    const combiner = combinerAt(op, subgraph) ?? invalid("it has no combining function.");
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
