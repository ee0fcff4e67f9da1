/** TensorFlow's functions that make, convert, reshape, join and split tensors. */

import {
  broadcastTo,
  cast,
  concat,
  conj,
  type DType,
  executeOp,
  expandDims,
  gather,
  maximum,
  split as splitOp,
  squeeze,
  Tensor,
  tensor,
} from "@tfn/core";
import {
  compatibleShapes,
  formatShape,
  invalid,
  isSymbolic,
  normalizeAxis,
  op,
  reduce,
  subscript,
  times,
} from "@tfn/core/internal";
import * as math from "../../../math.ts";
import { positions } from "../../../math.ts";
import { partlyShaped, type Sizes, sizeIn, sizesIn } from "../computed-sizes.ts";
import { evenlySpaced, identityMatrix } from "../creation.ts";
import { repeat } from "../numpy.ts";
import { alongOne } from "../operands.ts";
import { alike, byOp, type Convertible, type Functions, packed, tensorOf } from "./arguments.ts";

const filled = (shape: Sizes, value: Tensor): Tensor => broadcastTo(value, sizesIn(shape));

/** A single size may stand for a list of one. */
const vector = (sizes: Sizes): Tensor => {
  const given =
    Array.isArray(sizes) && sizes.length === 0 ? tensor([], [0], "int32") : tensorOf(sizes);
  return math.expandToRank(given, 1, 0);
};

const stack = (parts: Convertible[] | Tensor, axis: number): Tensor =>
  parts instanceof Tensor ? math.moveAxis(parts, 0, axis) : op("Pack", [alike(...parts)], { axis });

function split(x: Tensor, parts: Sizes, axis: number, _count: unknown): Tensor[] {
  if (typeof parts === "number") return splitOp(x, parts, axis);
  const sizes = vector(parts);
  return executeOp("SplitV", [x, sizes, axis], { num_split: sizes.size });
}

function pad(x: Tensor, paddings: Convertible, mode: string, value: Convertible): Tensor {
  const [kind, pairs] = [mode.toUpperCase(), tensorOf(paddings)];
  if (kind !== "CONSTANT") return op("MirrorPad", [x, pairs], { mode: kind });
  return value === 0 ? op("Pad", [x, pairs]) : op("PadV2", [x, pairs, alike(x, value)[1]]);
}

function oneHot(
  indices: Convertible,
  depth: number | Tensor,
  on: Convertible | null,
  off: Convertible | null,
  axis: number | null,
  dtype: DType | null,
): Tensor {
  const given = on ?? off;
  const T = dtype ?? (given === null ? "float32" : alike(given, off ?? given)[0].dtype);
  const values = [on ?? 1, off ?? 0].map((value) => cast(tensorOf(value), T));
  return op("OneHot", [tensorOf(indices), depth, ...values], { axis: axis ?? -1 });
}

function sequenceMask(lengths: Tensor, longest: number | Tensor | null, dtype: DType): Tensor {
  const all = math.range(0, lengths.rank);
  const limit = longest ?? maximum(reduce("Max", lengths, all), 0);
  const steps = op("Range", [0, cast(tensorOf(limit), "int32"), 1]);
  const mask = cast(op("Less", [steps, expandDims(cast(lengths, "int32"), -1)]), dtype);
  return longest === null ? partlyShaped(mask, [...lengths.shape, -1]) : mask;
}

function repeatByCounts(given: Convertible, counts: Sizes, axis: number | null): Tensor {
  const [x, at] = alongOne(tensorOf(given), axis);
  if (!(counts instanceof Tensor)) return repeat({ repeats: counts as math.Axes, axis: at }, x);
  if (counts.size === 1) {
    const count = sizeIn(counts);
    const places = positions(times(x.shape[at], count));
    return gather(x, op("FloorDiv", [places, count]), at);
  }
  const ends = expandDims(op("Cumsum", [cast(counts, "int32"), 0]), 0);
  const places = expandDims(op("Range", [0, subscript(ends, [0, -1]), 1]), 0);
  const sources = squeeze(op("UpperBound", [ends, places]), 0);
  return partlyShaped(gather(x, sources, at), x.shape.with(at, -1));
}

export const ARRAY_FUNCTIONS: Functions = {
  identity: (x: Tensor) => op("Identity", [x]),
  stop_gradient: (x: Tensor) => op("StopGradient", [x]),
  cast: (x: Convertible, dtype: DType) => math.inDtype(tensorOf(x), dtype),
  // The hint is for plain values, of which a layer's input is never wholly made.
  convert_to_tensor: (x: Convertible, _dtype: unknown, _hint: unknown) => tensorOf(x),
  ...byOp(
    `compat.v1.to_float:float32 compat.v1.to_double:float64 compat.v1.to_int32:int32
    compat.v1.to_int64:int64 compat.v1.to_bfloat16:bfloat16 compat.v1.to_complex64:complex64
    compat.v1.to_complex128:complex128`,
    (dtype) => (x: Tensor) => math.inDtype(x, dtype as DType),
  ),
  ensure_shape(x: Tensor, given: (number | null)[]): Tensor {
    const shape = given.map((size) => size ?? -1);
    // A trace's example of a size that may vary is not the one that is promised here.
    if (x.rank !== shape.length || (!isSymbolic(x) && !compatibleShapes(x.shape, shape)))
      invalid(`the shape must be ${formatShape(shape)}.`);
    return x;
  },
  ...byOp(
    "shape:Shape size:Size",
    (name) => (x: Tensor, dtype: DType | null) => op(name, [x], { out_type: dtype ?? "int32" }),
  ),
  shape_n: (all: Tensor[], out_type: DType) => all.map((x) => op("Shape", [x], { out_type })),
  rank: (x: Tensor) => op("Rank", [x]),

  zeros: (shape: Sizes, dtype: DType) => filled(shape, cast(tensorOf(0), dtype)),
  ones: (shape: Sizes, dtype: DType) => filled(shape, cast(tensorOf(1), dtype)),
  fill: (shape: Sizes, value: Convertible) => filled(shape, tensorOf(value)),
  ...byOp(
    "zeros_like:ZerosLike ones_like:OnesLike",
    (name) => (x: Tensor, dtype: DType | null) => cast(op(name, [x]), dtype ?? x.dtype),
  ),
  range(start: Convertible, limit: Convertible | null, delta: Convertible, dtype: DType | null) {
    const bounds = limit === null ? alike(0, start, delta) : alike(start, limit, delta);
    return op(
      "Range",
      bounds.map((bound) => cast(bound, dtype ?? bound.dtype)),
    );
  },
  linspace(start: Convertible, stop: Convertible, count: number | Tensor, axis: number): Tensor {
    const [from, to] = alike(start, stop).map((x) =>
      x.dtype.includes("int") ? cast(x, "float64") : x,
    );
    return evenlySpaced(from, to, sizeIn(count), axis);
  },
  eye(rows: number | Tensor, columns: number | Tensor | null, batch: Sizes | null, dtype: DType) {
    const sizes = [sizeIn(rows), sizeIn(columns ?? rows)];
    return broadcastTo(identityMatrix(sizes[0], sizes[1], dtype), [
      ...sizesIn(batch ?? []),
      ...sizes,
    ]);
  },
  one_hot: oneHot,
  sequence_mask: sequenceMask,

  reshape: (x: Convertible, shape: Sizes) => op("Reshape", [tensorOf(x), vector(shape)]),
  expand_dims: (x: Convertible, axis: math.Axes) => expandDims(tensorOf(x), [axis].flat()[0]),
  squeeze: (x: Tensor, axis: math.Axes | null) => squeeze(x, axis ?? []),
  transpose(x: Tensor, order: number[] | null, conjugate: boolean): Tensor {
    const axes = order?.map((axis) => normalizeAxis(axis, x.rank));
    return math.inAxisOrder(conjugate ? conj(x) : x, axes ?? math.range(0, x.rank).reverse());
  },
  concat: (parts: Convertible[] | Tensor, axis: number) =>
    parts instanceof Tensor ? op("Identity", [parts]) : concat(alike(...parts), axis),
  stack,
  parallel_stack: (parts: Convertible[]) => stack(parts, 0),
  unstack: (x: Tensor, count: number | null, axis: number) =>
    executeOp("Unpack", [x], { axis, num: count ?? x.shape.at(axis) }),
  split,
  pad,
  repeat: repeatByCounts,
  roll: (x: Tensor, shift: Sizes, axis: math.Axes) => op("Roll", [x, tensorOf(shift), axis]),
  reverse_sequence: (x: Tensor, lengths: Convertible, seq_dim: number, batch: number | null) =>
    op("ReverseSequence", [x, tensorOf(lengths)], { seq_dim, batch_dim: batch ?? 0 }),
  ...byOp(
    "space_to_batch:SpaceToBatchND batch_to_space:BatchToSpaceND",
    (name) => (x: Tensor, block: math.Axes, margins: Convertible) =>
      op(name, [x, typeof block === "number" ? [block, block] : block, packed(margins)]),
  ),
};
