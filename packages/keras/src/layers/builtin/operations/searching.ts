/** The keras.ops functions that sort, search and count. */

import {
  add,
  cast,
  executeOp,
  expandDims,
  gather,
  maximum,
  minimum,
  mul,
  reshape,
  type Tensor,
  where,
} from "@tfn/core";
import {
  clip,
  invalid,
  isFloat,
  op,
  reduce,
  sizeOf,
  subscript,
  unsupported,
} from "@tfn/core/internal";
import * as math from "../../math.ts";
import { moveAxis, positions } from "../../math.ts";
import { promote } from "../../promote.ts";
import { partlyShaped } from "./computed-sizes.ts";
import { evenlySpaced } from "./creation.ts";
import {
  type Axis,
  alongOne,
  asIndices,
  asTensor,
  type Operand,
  type Operation,
  type Table,
} from "./operands.ts";

/** The values in order along an axis, and where they were. Ties keep their order. */
export function sorted(given: Tensor, axis: number, isDescending: boolean): Tensor[] {
  const x = moveAxis(given, axis, -1);
  // TopKV2 keeps ties in order, so the values are turned round and not its result.
  const turn = (values: Tensor): Tensor =>
    isDescending ? values : op(isFloat(x.dtype) ? "Neg" : "Invert", [values]);
  const count = x.shape[x.rank - 1];
  const [values, places] = executeOp("TopKV2", [turn(x), count]);
  return [turn(values), places].map((y) => moveAxis(partlyShaped(y, x.shape), -1, axis));
}

const sorting =
  (port: number): Operation =>
  ({ axis }: Axis, x: Tensor) =>
    sorted(...alongOne(x, axis), false)[port];

/** One row of coordinates for each element that is not zero. */
export const placesOf = (x: Tensor): Tensor => partlyShaped(op("Where", [x]), [-1, x.rank]);

export const nonzero = (x: Tensor): Tensor[] =>
  executeOp("Unpack", [cast(placesOf(x), "int32")], { axis: 1, num: x.rank }).map((y) =>
    partlyShaped(y, [-1]),
  );

/** Each row of `values` is looked for in its own row of `sequences`. */
export function searchSorted(sequences: Tensor, values: Tensor, side: string): Tensor {
  if (side !== "left" && side !== "right") invalid(`side must be left or right, but is ${side}.`);
  const count = sizeOf(sequences.shape.slice(0, -1));
  const rows = [sequences, values].map((x) => reshape(x, [count, -1]));
  return reshape(op(side === "left" ? "LowerBound" : "UpperBound", rows), values.shape);
}

/** Adds up the weights of each whole number in a vector, or in each row of a matrix. */
export function countValues(
  given: Tensor,
  weights: Tensor,
  least: number,
  most: number | null,
): Tensor {
  const values = cast(given, "int32");
  const needed = maximum(add(reduce("Max", values, math.range(0, values.rank)), 1), least);
  const isFixed = most !== null && least >= most;
  const length = isFixed ? asTensor(most) : minimum(needed, most ?? needed);
  const rows = values.rank === 2 ? values.shape[0] : 1;
  const starts = math.expandToRank(mul(positions(rows), length), values.rank, -1);
  const places = where(op("Less", [values, length]), add(values, starts), -1);
  const totals = op("UnsortedSegmentSum", [weights, places, mul(length, rows)]);
  const shape = [...values.shape.slice(0, -1), isFixed ? most : -1];
  return partlyShaped(
    values.rank === 2 ? op("Reshape", [totals, op("Pack", [[rows, length]])]) : totals,
    shape,
  );
}

function histogram(
  { bins, range }: { bins: number; range: number[] | null },
  given: Tensor,
): Tensor[] {
  const x = reshape(given, [-1]);
  const [, low, high] = promote([x, ...(range ?? [reduce("Min", x, 0), reduce("Max", x, 0)])]);
  const edges = evenlySpaced(low, high, bins + 1, 0);
  const places = searchSorted(subscript(edges, [{ start: 1, stop: -1 }]), x, "right");
  const isInside = cast(op("Equal", [clip(x, low, high), x]), x.dtype);
  return [op("UnsortedSegmentSum", [isInside, places, bins]), edges];
}

interface Distinct {
  readonly sorted: boolean;
  readonly returnIndex: boolean;
  readonly returnInverse: boolean;
  readonly returnCounts: boolean;
  readonly axis: number | null;
  readonly size: number | null;
  readonly fillValue: number | null;
}

function unique(options: Distinct, x: Tensor): Tensor[] {
  const { size } = options;
  if (options.axis !== null) unsupported("Unique is supported only without an axis.");
  const flat = reshape(x, [-1]);
  const [found, places, counts] = executeOp("UniqueWithCounts", [flat]);
  const count = op("Size", [found]);
  const order = options.sorted
    ? executeOp("TopKV2", [op(isFloat(x.dtype) ? "Neg" : "Invert", [found]), count])[1]
    : op("Range", [0, count, 1]);
  const arranged = (values: Tensor, filler: number): Tensor => {
    const all = gather(values, order);
    if (size === null) return partlyShaped(all, [-1]);
    return partlyShaped(op("Slice", [op("PadV2", [all, [[0, size]], filler]), [0], [size]]), [
      size,
    ]);
  };
  const firsts = op("UnsortedSegmentMin", [positions(flat.shape[0]), places, count]);
  const inverse = partlyShaped(gather(op("InvertPermutation", [order]), places), flat.shape);
  return [
    arranged(found, options.fillValue ?? 0),
    ...(options.returnIndex ? [arranged(firsts, 1)] : []),
    ...(options.returnInverse ? [reshape(inverse, x.shape)] : []),
    ...(options.returnCounts ? [arranged(counts, 0)] : []),
  ];
}

export const SEARCHING_OPERATIONS: Readonly<Table> = {
  Sort: sorting(0),
  Argsort: sorting(1),
  TopK: ({ k, sorted }: { k: number; sorted: boolean }, x: Tensor) =>
    executeOp("TopKV2", [x, k], { sorted }),
  InTopK: ({ k }: { k: number }, targets: Operand, predictions: Operand) =>
    op("InTopKV2", [asTensor(predictions), asIndices(targets), k]),
  Nonzero: (_: unknown, x: Tensor) => nonzero(x),
  SearchSorted({ side }: { side: string }, ...operands: Operand[]): Tensor {
    const [sequence, values] = promote(operands);
    return searchSorted(sequence, values, side);
  },
  Digitize(_: unknown, x: Tensor, bins: Operand): Tensor {
    const [values, edges] = promote([x, bins]);
    return searchSorted(edges, values, "right");
  },
  IsIn({ invert }: { invert: boolean }, ...operands: Operand[]): Tensor {
    const [x, candidates] = promote(operands);
    const isIn = reduce("Any", op("Equal", [expandDims(x, -1), reshape(candidates, [-1])]), -1);
    return invert ? op("LogicalNot", [isIn]) : isIn;
  },
  Bincount: ({ weights, minlength }: { weights: Operand | null; minlength: number }, x: Tensor) =>
    countValues(
      x,
      weights === null ? cast(op("OnesLike", [x]), "int32") : asTensor(weights),
      minlength,
      null,
    ),
  Histogram: histogram,
  Unique: unique,
  UnravelIndex: ({ shape }: { shape: number[] }, indices: Tensor) =>
    shape.map((size, axis) => {
      const stride = shape.slice(axis + 1).reduce((total, next) => total * next, 1);
      return op("FloorMod", [op("FloorDiv", [indices, stride]), size]);
    }),
};
