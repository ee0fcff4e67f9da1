import { filled, type Instruction, type Lowering, type Lowerings, type Value } from "@tfn/compiler";
import type { DType, Shape } from "@tfn/core";
import {
  ceilQuotient,
  DTYPES,
  forOps,
  isComplex,
  isInteger,
  isLess,
  type OnAxis,
  quotient,
  type Reduction,
  sizeOf,
  times,
} from "@tfn/core/internal";
import { ARG_REDUCE, type FOLDS, REDUCE, SCAN, SOFTMAX } from "../commands/elementwise.ts";
import { emitTerms, materialize } from "../elementwise/emit-terms.ts";
import { conjugate } from "../elementwise/formulas.ts";
import { convert, read, steps, type Term, widened } from "../elementwise/term.ts";
import { type Emitter, lowering } from "../lowering.ts";

type Fold = (typeof FOLDS)[number];

/** A longer axis is folded in parts first, which spreads it over threads and keeps sums accurate. */
const ROW_PART = 8192;
const COLUMN_PART = 512;

function hasVectorFold(dtype: DType, fold: Fold): boolean {
  if (dtype === "float64" || dtype === "int64") return fold === "sum";
  if (dtype === "uint8" || dtype === "bool") return fold === "max" || fold === "min";
  return dtype === "float32" || dtype === "int32";
}

export const around = (
  shape: Shape,
  start: number,
  end: number = start + 1,
): Record<"outer" | "length" | "inner", number> => ({
  outer: sizeOf(shape.slice(0, start)),
  length: sizeOf(shape.slice(start, end)),
  inner: sizeOf(shape.slice(end)),
});

/** Folds one run of axes after another, from the outermost. */
function foldAxes(emit: Emitter, input: Value, fold: Fold, from: Shape, kept: Shape): Value {
  const { dtype } = input;
  const shape = [...from];
  let x = input;
  for (let start = 0; start < shape.length; start++) {
    if (shape[start] === 1 || kept[start] !== 1) continue;
    let end = start;
    while (kept[end] === 1) end++;
    let { outer, length, inner } = around(shape, start, end);
    shape.fill(1, start, end);
    const isVector = hasVectorFold(dtype, fold);
    while (length !== 1) {
      const most = inner === 1 ? ROW_PART : COLUMN_PART;
      const part = isVector && isLess(most, length) ? most : length;
      const y = emit.temporary(dtype, [
        outer,
        part === length ? 1 : ceilQuotient(length, part),
        inner,
      ]);
      const fields = { x, y, dtype, fold, outer, length, inner };
      if (isVector) emit.command(REDUCE, { ...fields, part });
      else emit.command(SCAN, { ...fields, reverse: false, gives: "total" });
      x = y;
      length = y.shape[1];
    }
  }
  return x;
}

function finish(emit: Emitter, y: Value, wide: Term): void {
  const term = convert(wide, y.dtype);
  if (term.value) emit.alias(y, term.value);
  else emitTerms(emit, [term], [y]);
}

function emptyResult(op: string, fold: Fold, dtype: DType): number | bigint {
  const { kind, bytes } = DTYPES[dtype];
  if (fold === "sum") return op === "Mean" && kind === "float" ? Number.NaN : 0;
  if (fold === "product" || kind === "bool") return fold === "max" ? 0 : 1;
  if (kind === "float") return fold === "max" ? -Infinity : Infinity;
  const lowest = kind === "int" ? -(1n << BigInt(8 * bytes - 1)) : 0n;
  return fold === "max" ? lowest : lowest + (1n << BigInt(8 * bytes)) - 1n;
}

const reduction = (
  fold: Fold,
  before: (x: Term) => Term = (x) => x,
  after: (total: Term, count: number, stored: DType) => Term = (total) => total,
): Lowering =>
  lowering(
    ({ op, inputs: [x], outputs: [y], geometry: { kept } }: Instruction<Reduction>, emit) => {
      if (x.size === 0)
        return emit.alias(
          y,
          filled(emit, emptyResult(op, fold, y.dtype) as number, y.shape, y.dtype),
        );
      let dtype = hasVectorFold(x.dtype, fold) ? x.dtype : widened(x.dtype);
      // TensorFlow takes the mean of narrow integers in 64 bits.
      if (op === "Mean" && dtype === "int32") dtype = "int64";
      const terms = materialize(emit, before(convert(read(x), dtype)), x.shape);
      const total =
        isComplex(dtype) && fold === "sum"
          ? foldAxes(
              emit,
              emit.view(terms, "float64", [times(2, x.size)]),
              fold,
              [...x.shape, 2],
              [...kept, 2],
            )
          : foldAxes(emit, terms, fold, x.shape, kept);
      finish(
        emit,
        y,
        after(read(emit.view(total, dtype, y.shape)), quotient(x.size, y.size), y.dtype),
      );
    },
  );

const squaredSize = (x: Term): Term => steps.mul(x, conjugate(x));

const scan = (fold: Fold): Lowering =>
  lowering(({ inputs: [input], outputs: [output], attrs, geometry }: Instruction<OnAxis>, emit) => {
    const dtype = fold === "logSumExp" ? "float64" : widened(input.dtype);
    const x = materialize(emit, convert(read(input), dtype), input.shape);
    const y = emit.temporary(dtype, output.shape);
    const gives = attrs.exclusive ? "exclusive" : "inclusive";
    const reverse = attrs.reverse as boolean;
    emit.command(SCAN, {
      x,
      y,
      dtype,
      fold,
      ...around(input.shape, geometry.axis),
      reverse,
      gives,
    });
    finish(emit, output, read(y));
  });

const argReduction = (fold: Fold): Lowering =>
  lowering(({ inputs: [input], outputs: [output], geometry }: Instruction<OnAxis>, emit) => {
    const dtype = widened(input.dtype);
    const x = materialize(emit, convert(read(input), dtype), input.shape);
    const wide = output.dtype === "int64";
    const y = emit.temporary(wide ? "int64" : "int32", output.shape);
    emit.command(ARG_REDUCE, { x, y, dtype, fold, ...around(input.shape, geometry.axis), wide });
    finish(emit, output, read(y));
  });

export const reductionLowerings: Lowerings = {
  ...forOps("Sum BiasAddGrad", reduction("sum")),
  ...forOps("Max Any", reduction("max")),
  ...forOps("Min All", reduction("min")),
  Prod: reduction("product"),
  Mean: reduction("sum", undefined, (total, count) => steps.div(total, count)),
  L2Loss: reduction("sum", squaredSize, (total) => steps.mul(total, 0.5)),
  EuclideanNorm: reduction("sum", squaredSize, (total, _, stored) =>
    steps.sqrt(isInteger(stored) ? convert(convert(total, stored), "float64") : total),
  ),
  Cumsum: scan("sum"),
  Cumprod: scan("product"),
  CumulativeLogsumexp: scan("logSumExp"),
  ArgMax: argReduction("max"),
  ArgMin: argReduction("min"),
  ...forOps(
    "Softmax LogSoftmax",
    lowering(
      ({ op, inputs: [x], outputs: [y] }: Instruction, emit) => {
        const { outer: rows, length } = around(x.shape, x.shape.length - 1);
        emit.command(SOFTMAX, { x, y, rows, length, log: op === "LogSoftmax" });
      },
      { supports: ({ T }) => T === "float32" },
    ),
  ),
};
