import { type Instruction, type Lowerings, NORMALIZE, scalar, type Value } from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import {
  ceilQuotient,
  isLess,
  type OnAxis,
  quotient,
  type Reduction,
  smaller,
  times,
} from "@tfn/core/internal";
import { around } from "@tfn/cpu";
import type { Lines } from "../kernels/lanes.ts";
import { LAYER_NORM, SOFTMAX } from "../kernels/normalization.ts";
import { ARG_REDUCE, type Fold, REDUCE, SCAN } from "../kernels/reductions.ts";
import { type Emitter, isFloat32, isOrdered, type Lower, lowerings, lowers } from "./lowering.ts";

/** A longer axis is folded in parts first, which spreads it over the GPU and keeps sums accurate. */
const LONGEST_LINE = 4096;
const MOST_PARTS = 1024;

function foldLines(emit: Emitter, x: Value, y: Value, fold: Fold, lines: Lines, divisor = 1): void {
  const { outer, length, inner } = lines;
  if (!isLess(LONGEST_LINE, length)) {
    emit.command(REDUCE, { x, y, fold, ...lines, parts: 1, divisor });
    return;
  }
  const parts = smaller(ceilQuotient(length, LONGEST_LINE / 4), MOST_PARTS);
  const partial = emit.temporary(x.dtype, [times(y.size, parts)]);
  emit.command(REDUCE, { x, y: partial, fold, ...lines, parts, divisor: 1 });
  emit.command(REDUCE, { x: partial, y, fold, outer, length: parts, inner, parts: 1, divisor });
}

/** The runs of neighbouring axes that are folded, from the outermost. */
function runsOf(from: Shape, kept: Shape): Lines[] {
  const [shape, runs] = [[...from], [] as Lines[]];
  for (let start = 0; start < shape.length; start++) {
    if (shape[start] === 1 || kept[start] !== 1) continue;
    let end = start;
    while (kept[end] === 1) end++;
    runs.push(around(shape, start, end));
    shape.fill(1, start, end);
  }
  return runs;
}

function reduce(emit: Emitter, input: Value, y: Value, kept: Shape, fold: Fold, divisor = 1): void {
  const runs =
    input.size === 0 ? [{ outer: y.size, length: 0, inner: 1 }] : runsOf(input.shape, kept);

  let x = input;
  for (const lines of runs.slice(0, -1)) {
    const partial = emit.temporary(y.dtype, [times(lines.outer, lines.inner)]);
    foldLines(emit, x, partial, fold, lines);
    x = partial;
  }
  if (runs.length === 0) emit.alias(y, x);
  else foldLines(emit, x, y, fold, runs[runs.length - 1], divisor);
}

const reduction =
  (fold: Fold): Lower<Reduction> =>
  ({ op, inputs: [x], outputs: [y], geometry }, emit) =>
    reduce(emit, x, y, geometry.kept, fold, op === "Mean" ? quotient(x.size, y.size) : 1);

const sumOfSquares: Lower<Reduction> = ({ op, inputs, outputs: [y], geometry }, emit) => {
  const sums = emit.temporary(y.dtype, y.shape);
  reduce(emit, emit.op("Square", [inputs[0]])[0], sums, geometry.kept, "add");
  const [result] =
    op === "L2Loss" ? emit.op("Mul", [sums, scalar(emit, 0.5, y.dtype)]) : emit.op("Sqrt", [sums]);
  emit.alias(y, result);
};

const scan =
  (fold: Fold): Lower<OnAxis, Record<"reverse" | "exclusive", boolean>> =>
  ({ inputs: [x], outputs: [y], attrs: { reverse, exclusive }, geometry }, emit) =>
    emit.command(SCAN, { x, y, fold, reverse, exclusive, ...around(x.shape, geometry.axis) });

const argReduction =
  (fold: Fold): Lower<OnAxis> =>
  ({ inputs: [x], outputs: [y], geometry }, emit) =>
    emit.command(ARG_REDUCE, { x, y, fold, ...around(x.shape, geometry.axis) });

export const reductionLowerings: Lowerings = {
  ...lowerings("Sum BiasAddGrad", isOrdered, reduction("add")),
  ...lowerings("Prod", isOrdered, reduction("mul")),
  ...lowerings("Max Any", isOrdered, reduction("max")),
  ...lowerings("Min All", isOrdered, reduction("min")),
  ...lowerings("Mean", isFloat32, reduction("add")),
  ...lowerings("L2Loss EuclideanNorm", isFloat32, sumOfSquares),
  ...lowerings("Cumsum", isOrdered, scan("add")),
  ...lowerings("Cumprod", isOrdered, scan("mul")),
  ...lowerings("ArgMax", isOrdered, argReduction("max")),
  ...lowerings("ArgMin", isOrdered, argReduction("min")),
  ...lowerings("Softmax LogSoftmax", isFloat32, ({ op, inputs, outputs: [y] }: Instruction, emit) =>
    emit.command(SOFTMAX, {
      x: inputs[0],
      y,
      length: y.shape[y.shape.length - 1],
      log: op === "LogSoftmax",
    }),
  ),
};

export const lowerLayerNorm = lowers(
  NORMALIZE,
  ({ inputs: [x, ...rest], outputs: [y], geometry }, emit) => {
    const [scale, offset] = geometry.hasScale ? rest : [undefined, ...rest];
    emit.command(LAYER_NORM, { ...geometry, x, y, scale, offset });
  },
);
