/** The less common keras.ops functions on elements and axes, each made of a few ops. */

import {
  add,
  cast,
  concat,
  type DType,
  div,
  greater,
  maximum,
  minimum,
  mul,
  reshape,
  sub,
  type Tensor,
  where,
} from "@tfn/core";
import {
  DTYPES,
  invalid,
  isFloat,
  normalizeAxis,
  op,
  plus,
  reduce,
  times,
  unsupported,
} from "@tfn/core/internal";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";
import { largestOf, saturate } from "./cast.ts";
import { split } from "./numpy.ts";
import {
  asFloat,
  asIndices,
  asTensor,
  type Operand,
  type Operation,
  type Table,
  table,
} from "./operands.ts";
import { withLength } from "./signal.ts";

const [abs, isNan] = ["Abs", "IsNan"].map(math.unaryOp);

/** A function of floats that takes no options. */
const ofFloats =
  (compute: (...operands: Tensor[]) => Tensor): Operation =>
  (_: unknown, ...operands: Operand[]) =>
    compute(...promote(operands).map(asFloat));

function logAddExp(a: Tensor, b: Tensor): Tensor {
  const gap = sub(a, b);
  // Equal infinities have no gap.
  return where(isNan(gap), add(a, b), add(maximum(a, b), op("Softplus", [op("Neg", [abs(gap)])])));
}

type Plane = { offset?: number; axis1?: number; axis2?: number };

/** Moves two axes to the end. */
function asMatrices(x: Tensor, plane: readonly number[]): Tensor {
  const axes = plane.map((axis) => normalizeAxis(axis, x.rank));
  return math.inAxisOrder(x, [...math.axesOtherThan(axes, x.rank), ...axes]);
}

const diagonal = ({ offset = 0, axis1 = 0, axis2 = 1 }: Plane, x: Tensor): Tensor =>
  op("MatrixDiagPartV3", [asMatrices(x, [axis1, axis2]), offset, 0]);

export function rotate({ k, axes }: { k: number; axes: number[] }, x: Tensor): Tensor {
  const [a, b] = axes.map((axis) => normalizeAxis(axis, x.rank));
  const order = math.range(0, x.rank).with(a, b).with(b, a);
  return math.range(0, k & 3).reduce((y) => math.inAxisOrder(op("ReverseV2", [y, [b]]), order), x);
}

type Closeness = { equalNan: boolean; rtol: number; atol: number };

function isClose({ equalNan, rtol, atol }: Closeness, ...operands: Operand[]): Tensor {
  const [a, b] = promote(operands.slice(0, 2));
  if (!isFloat(a.dtype)) return op("Equal", [a, b]);
  const isNear = op("LessEqual", [abs(sub(a, b)), add(mul(abs(b), rtol), atol)]);
  return equalNan ? op("LogicalOr", [isNear, op("LogicalAnd", [isNan(a), isNan(b)])]) : isNear;
}

export function withoutNonFinite(
  { nan = 0, posinf, neginf }: Record<string, number | null>,
  x: Tensor,
): Tensor {
  if (!isFloat(x.dtype)) return x;
  const high = where(op("Equal", [x, Infinity]), posinf ?? largestOf(x.dtype), x);
  const low = where(op("Equal", [x, -Infinity]), neginf ?? -largestOf(x.dtype), high);
  return where(isNan(x), nan ?? 0, low);
}

/** Euclid's algorithm, for as many turns as the worst pair of the dtype needs. */
function greatestDivisor(first: Tensor, second: Tensor): Tensor {
  let [a, b] = [first, second].map((x) => (x.dtype.startsWith("u") ? x : abs(x)));
  for (let turn = 0; turn < 12 * DTYPES[first.dtype].bytes; turn++) {
    const isDone = op("Equal", [b, 0]);
    [a, b] = [where(isDone, a, b), op("FloorMod", [a, where(isDone, 1, b)])];
  }
  return a;
}

function cross(options: Record<string, number>, ...operands: Operand[]): Tensor {
  const { axisa, axisb, axisc, axis } = options;
  const vectors = promote(operands).map((x, side) =>
    math.moveAxis(x, axis ?? (side ? axisb : axisa), -1),
  );
  const lengths = vectors.map(({ shape }) => shape.at(-1));
  if (lengths.some((length) => length !== 2 && length !== 3))
    invalid("needs vectors of 2 or 3 elements.");
  const [a, b] = vectors.map((x) => withLength(x, 3));
  const turned = (x: Tensor, by: number): Tensor => op("Roll", [x, by, -1]);
  const y = sub(mul(turned(a, -1), turned(b, 1)), mul(turned(a, 1), turned(b, -1)));
  return lengths.includes(3) ? math.moveAxis(y, -1, axis ?? axisc) : math.sliceAlong(y, -1, 2);
}

function kronecker(_: unknown, ...operands: Operand[]): Tensor {
  const given = promote(operands);
  const rank = Math.max(given[0].rank, given[1].rank);
  const [left, right] = given.map((x) => math.expandToRank(x, rank, 0).shape);
  const a = reshape(
    given[0],
    left.flatMap((size) => [size, 1]),
  );
  const b = reshape(
    given[1],
    right.flatMap((size) => [1, size]),
  );
  return reshape(
    mul(a, b),
    left.map((size, axis) => times(size, right[axis])),
  );
}

/** Reads the bytes of the last axis as another dtype. */
function view({ dtype }: { dtype: DType | null }, x: Tensor): Tensor {
  const type = dtype ?? x.dtype;
  const [leading, ratio] = [x.shape.slice(0, -1), DTYPES[type].bytes / DTYPES[x.dtype].bytes];
  if (ratio === 1) return op("Bitcast", [x], { type });
  const length = x.shape[x.rank - 1] / ratio;
  const grouped = ratio > 1 ? reshape(x, [...leading, length, ratio]) : x;
  return reshape(op("Bitcast", [grouped], { type }), [...leading, length]);
}

/** From each element to the next along an axis. */
export const difference = (x: Tensor, axis: number): Tensor =>
  sub(math.sliceAlong(x, axis, { start: 1 }), math.sliceAlong(x, axis, { stop: -1 }));

function trapezoid(
  { x, dx, axis }: { x: Operand | null; dx: number; axis: number },
  given: Tensor,
): Tensor {
  const y = math.moveAxis(asFloat(given), axis, -1);
  const places = x === null ? null : math.moveAxis(cast(asTensor(x), y.dtype), axis, -1);
  const heights = add(math.sliceAlong(y, -1, { start: 1 }), math.sliceAlong(y, -1, { stop: -1 }));
  return reduce("Sum", mul(mul(heights, 0.5), places ? difference(places, -1) : dx), -1);
}

const SCATTERS = new Map([
  [null, "TensorScatterUpdate"],
  ["add", "TensorScatterAdd"],
  ["max", "TensorScatterMax"],
  ["min", "TensorScatterMin"],
]);

type Quantizing = { axis: number | null; numBits: number; narrowRange: boolean };

export const COMPOSITE_OPERATIONS: Readonly<Table> = {
  Diff: ({ n, axis }: Record<string, number>, x: Tensor): Tensor =>
    math.range(0, n).reduce((y) => difference(y, axis), x),
  Trapezoid: trapezoid,
  Trunc: (_: unknown, x: Tensor): Tensor =>
    isFloat(x.dtype) ? where(op("Less", [x, 0]), op("Ceil", [x]), op("Floor", [x])) : x,
  Vstack: (_: unknown, parts: Tensor[]): Tensor =>
    concat(
      promote(parts).map((part) => math.expandToRank(part, 2, 0)),
      0,
    ),
  Dstack(_: unknown, parts: Tensor[]): Tensor {
    const matrices = promote(parts).map((part) => math.expandToRank(part, 2, 0));
    return concat(
      matrices.map((part) => math.expandToRank(part, 3, -1)),
      2,
    );
  },
  ...table(
    "Vsplit:0 Hsplit:1 Dsplit:2",
    (axis) => (options: { indicesOrSections: number }, x: Tensor) =>
      split({ ...options, axis: Math.min(Number(axis), x.rank - 1) }, x),
  ),
  ArraySplit({ indicesOrSections: parts, axis = 0 }: Record<string, number>, x: Tensor): Tensor[] {
    const size = x.shape[normalizeAxis(axis, x.rank)];
    const startOf = (part: number): number =>
      part * Math.floor(size / parts) + Math.min(part, size % parts);
    return split({ indicesOrSections: math.range(1, parts).map(startOf), axis }, x);
  },
  ...table(
    "Flipud:0 Fliplr:1",
    (axis) => (_: unknown, x: Tensor) => op("ReverseV2", [x, [Number(axis)]]),
  ),
  Rot90: rotate,
  Diagonal: diagonal,
  Trace: (plane: Plane, x: Tensor) => reduce("Sum", diagonal(plane, x), -1),
  Exp2: ofFloats((x) => op("Pow", [2, x])),
  Cbrt: ofFloats((x) => mul(op("Sign", [x]), op("Pow", [abs(x), 1 / 3]))),
  Deg2rad: ofFloats((x) => mul(x, Math.PI / 180)),
  Rad2deg: ofFloats((x) => mul(x, 180 / Math.PI)),
  Sinc: ofFloats((x) => {
    const angle = mul(where(op("Equal", [x, 0]), 1e-20, x), Math.PI);
    return div(op("Sin", [angle]), angle);
  }),
  Hypot: ofFloats((a, b) => {
    const larger = maximum(abs(a), abs(b));
    const ratio = op("DivNoNan", [minimum(abs(a), abs(b)), larger]);
    return mul(larger, op("Sqrt", [add(op("Square", [ratio]), 1)]));
  }),
  Logaddexp: ofFloats(logAddExp),
  Logaddexp2: ofFloats((a, b) => mul(logAddExp(mul(a, Math.LN2), mul(b, Math.LN2)), Math.LOG2E)),
  Heaviside: ofFloats((x, atZero) =>
    where(op("Equal", [x, 0]), atZero, cast(greater(x, 0), x.dtype)),
  ),
  Signbit: ofFloats((x) => op("Less", [where(op("Equal", [x, 0]), div(1, x), x), 0])),
  Isposinf: ofFloats((x) => op("Equal", [x, Infinity])),
  Isneginf: ofFloats((x) => op("Equal", [x, -Infinity])),
  ...table("Fmax:Maximum Fmin:Minimum", (name) => (_: unknown, ...operands: Operand[]) => {
    const [a, b] = promote(operands);
    return where(op("NotEqual", [a, a]), b, where(op("NotEqual", [b, b]), a, op(name, [a, b])));
  }),
  Isclose: isClose,
  AllClose(options: Closeness, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands);
    // Infinities are close only to themselves.
    const isClosed = where(op("IsInf", [asFloat(b)]), op("Equal", [a, b]), isClose(options, a, b));
    return reduce("All", isClosed, math.range(0, isClosed.rank));
  },
  NanToNum: withoutNonFinite,
  View: view,
  Ldexp: ofFloats((x, exponent) => mul(x, op("Pow", [2, exponent]))),
  Gcd: (_: unknown, a: Operand, b: Operand) =>
    greatestDivisor(...(promote([a, b]) as [Tensor, Tensor])),
  Lcm(_: unknown, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands);
    return abs(mul(a, op("FloorDiv", [b, maximum(greatestDivisor(a, b), 1)])));
  },
  Kron: kronecker,
  Vdot(_: unknown, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands).map((x) => reshape(x, [-1]));
    return reduce("Sum", mul(a, b), 0);
  },
  Diag: ({ k }: { k: number }, x: Tensor) =>
    x.rank === 1 ? op("MatrixDiagV3", [x, k, -1, -1, 0]) : diagonal({ offset: k }, x),
  Diagflat: ({ k }: { k: number }, x: Tensor) =>
    op("MatrixDiagV3", [reshape(x, [-1]), k, -1, -1, 0]),
  SaturateCast: saturate,
  Select(_: unknown, conditions: Tensor[], choices: Operand[], fallback: Operand = 0): Tensor {
    const [otherwise, ...values] = promote([fallback, ...choices]);
    return conditions.reduceRight((rest, holds, at) => where(holds, values[at], rest), otherwise);
  },
  Outer(_: unknown, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands);
    return mul(reshape(a, [-1, 1]), reshape(b, [-1]));
  },
  Cross: cross,
  SliceUpdate(_: unknown, given: Operand, starts: number[], patch: Operand): Tensor {
    const [x, update] = promote([given, patch]);
    const ends = update.shape.map((size, axis) => plus(size, starts[axis]));
    return op("TensorStridedSliceUpdate", [x, starts, ends, starts.map(() => 1), update]);
  },
  Scatter: ({ shape }: { shape: number[] }, indices: Operand, values: Operand) =>
    op("ScatterNd", [cast(asTensor(indices), "int32"), asTensor(values), shape]),
  ScatterUpdate(
    { reduction }: { reduction: string | null },
    given: Operand,
    indices: Operand,
    values: Operand,
  ) {
    const [x, updates] = promote([given, values]);
    const name =
      SCATTERS.get(reduction) ?? unsupported(`the reduction ${reduction} is not supported.`);
    return op(name, [x, asIndices(indices), updates]);
  },
  FakeQuantWithMinMaxVars(options: Quantizing, x: Tensor, ...limits: Operand[]): Tensor {
    const { axis, numBits: num_bits, narrowRange: narrow_range } = options;
    const bounds = limits.map((limit) =>
      reshape(cast(asTensor(limit), "float32"), axis === null ? [] : [-1]),
    );
    const name = `FakeQuantWithMinMaxVars${axis === null ? "" : "PerChannel"}`;
    const y = op(name, [math.moveAxis(x, axis ?? -1, -1), ...bounds], { num_bits, narrow_range });
    return math.moveAxis(y, -1, axis ?? -1);
  },
};
