/** The less common keras.ops functions on elements and axes, each made of a few ops. */
import { imag, real } from "../../../api/complex.ts";
import { DTYPES, type DType, isComplex, isFloat } from "../../../dtype.ts";
import { invalid } from "../../../errors.ts";
import { op } from "../../../execute-op.ts";
import { normalizeAxis } from "../../../shape.ts";
import type { Tensor } from "../../../tensor.ts";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";
import { plus, reshape, sizesOf, withSizes } from "../../sizes.ts";
import { split } from "./numpy.ts";
import { asFloat, type Operand, type Operation, type Table, table } from "./operands.ts";

const { add, cast, div, mul, select, sub } = math;
const [abs, isNan] = ["Abs", "IsNan"].map(math.unary);

/** A function of floats that takes no options. */
const ofFloats =
  (compute: (...operands: Tensor[]) => Tensor): Operation =>
  (_: unknown, ...operands: Operand[]) =>
    compute(...promote(operands).map(asFloat));

function logAddExp(a: Tensor, b: Tensor): Tensor {
  const gap = sub(a, b);
  // Equal infinities have no gap.
  return select(
    isNan(gap),
    add(a, b),
    add(math.maximum(a, b), op("Softplus", [op("Neg", [abs(gap)])])),
  );
}

const LARGEST: Partial<Record<DType, number>> = { float16: 65504, float64: Number.MAX_VALUE };
const largestOf = (dtype: DType): number => LARGEST[dtype] ?? 3.4028234663852886e38;

export function saturate({ dtype }: { dtype: DType }, x: Tensor): Tensor {
  if (isFloat(dtype))
    return cast(math.clip(cast(x, "float64"), -largestOf(dtype), largestOf(dtype)), dtype);
  const span = 2 ** (8 * DTYPES[dtype].bytes);
  const least = dtype.startsWith("u") ? 0 : -span / 2;
  // The largest double below the limit truncates to the largest integer.
  return cast(math.clip(cast(x, "float64"), least, (least + span) * (1 - 2 ** -53)), dtype);
}

type Plane = { offset?: number; axis1?: number; axis2?: number };

/** Moves two axes to the end. */
function asMatrices(x: Tensor, plane: readonly number[]): Tensor {
  const axes = plane.map((axis) => normalizeAxis(axis, x.rank));
  return math.transpose(x, [...math.axesOtherThan(axes, x.rank), ...axes]);
}

const diagonal = ({ offset = 0, axis1 = 0, axis2 = 1 }: Plane, x: Tensor): Tensor =>
  op("MatrixDiagPartV3", [asMatrices(x, [axis1, axis2]), offset, 0]);

export const COMPOSITE_OPERATIONS: Readonly<Table> = {
  Diff: ({ n = 1, axis = -1 }: { n?: number; axis?: number }, x: Tensor): Tensor =>
    math
      .range(0, n)
      .reduce(
        (y) => sub(math.sliceAlong(y, axis, { start: 1 }), math.sliceAlong(y, axis, { stop: -1 })),
        x,
      ),
  Trunc: (_: unknown, x: Tensor): Tensor =>
    isFloat(x.dtype) ? math.select(op("Less", [x, 0]), op("Ceil", [x]), op("Floor", [x])) : x,
  Vstack: (_: unknown, parts: Tensor[]): Tensor =>
    math.concat(
      promote(parts).map((part) => math.expandToRank(part, 2, 0)),
      0,
    ),
  Dstack(_: unknown, parts: Tensor[]): Tensor {
    const matrices = promote(parts).map((part) => math.expandToRank(part, 2, 0));
    return math.concat(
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
  Rot90({ k = 1, axes = [0, 1] }: { k?: number; axes?: number[] }, x: Tensor): Tensor {
    const [a, b] = axes.map((axis) => normalizeAxis(axis, x.rank));
    const order = math.range(0, x.rank).with(a, b).with(b, a);
    return math.range(0, k & 3).reduce((y) => math.transpose(op("ReverseV2", [y, [b]]), order), x);
  },
  Diagonal: diagonal,
  Trace: (plane: Plane, x: Tensor) => math.reduce("Sum", diagonal(plane, x), -1),
  Exp2: ofFloats((x) => op("Pow", [2, x])),
  Cbrt: ofFloats((x) => mul(op("Sign", [x]), op("Pow", [abs(x), 1 / 3]))),
  Deg2rad: ofFloats((x) => mul(x, Math.PI / 180)),
  Rad2deg: ofFloats((x) => mul(x, 180 / Math.PI)),
  Sinc: ofFloats((x) => {
    const angle = mul(select(op("Equal", [x, 0]), 1e-20, x), Math.PI);
    return div(op("Sin", [angle]), angle);
  }),
  Hypot: ofFloats((a, b) => {
    const larger = math.maximum(abs(a), abs(b));
    const ratio = op("DivNoNan", [math.minimum(abs(a), abs(b)), larger]);
    return mul(larger, op("Sqrt", [add(op("Square", [ratio]), 1)]));
  }),
  Logaddexp: ofFloats(logAddExp),
  Logaddexp2: ofFloats((a, b) => mul(logAddExp(mul(a, Math.LN2), mul(b, Math.LN2)), Math.LOG2E)),
  Heaviside: ofFloats((x, atZero) =>
    select(op("Equal", [x, 0]), atZero, cast(math.greater(x, 0), x.dtype)),
  ),
  Signbit: ofFloats((x) => op("Less", [select(op("Equal", [x, 0]), div(1, x), x), 0])),
  Isposinf: ofFloats((x) => op("Equal", [x, Infinity])),
  Isneginf: ofFloats((x) => op("Equal", [x, -Infinity])),
  ...table("Fmax:Maximum Fmin:Minimum", (name) => (_: unknown, ...operands: Operand[]) => {
    const [a, b] = promote(operands);
    return select(op("NotEqual", [a, a]), b, select(op("NotEqual", [b, b]), a, op(name, [a, b])));
  }),
  Isclose(
    { equalNan }: { equalNan?: boolean },
    x: Operand,
    y: Operand,
    rtol = 1e-5,
    atol = 1e-8,
  ): Tensor {
    const [a, b] = promote([x, y]).map(asFloat);
    const isNear = op("LessEqual", [abs(sub(a, b)), add(mul(abs(b), rtol), atol)]);
    return equalNan ? op("LogicalOr", [isNear, op("LogicalAnd", [isNan(a), isNan(b)])]) : isNear;
  },
  NanToNum({ nan = 0, posinf, neginf }: Record<string, number | null>, x: Tensor): Tensor {
    if (!isFloat(x.dtype)) return x;
    const high = select(op("Equal", [x, Infinity]), posinf ?? largestOf(x.dtype), x);
    const low = select(op("Equal", [x, -Infinity]), neginf ?? -largestOf(x.dtype), high);
    return select(isNan(x), nan ?? 0, low);
  },
  SaturateCast: saturate,
  Select(_: unknown, conditions: Tensor[], choices: Operand[], fallback: Operand = 0): Tensor {
    const [otherwise, ...values] = promote([fallback, ...choices]);
    return conditions.reduceRight((rest, holds, at) => select(holds, values[at], rest), otherwise);
  },
  Real: (_: unknown, x: Tensor) => (isComplex(x.dtype) ? real(x) : x),
  Imag: (_: unknown, x: Tensor) => (isComplex(x.dtype) ? imag(x) : op("ZerosLike", [x])),
  Outer(_: unknown, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands);
    return mul(reshape(a, [-1, 1]), reshape(b, [-1]));
  },
  Cross(
    { axisa = -1, axisb = -1, axisc = -1, axis }: Record<string, number>,
    ...operands: Operand[]
  ): Tensor {
    const [a, b] = promote(operands).map((x, side) =>
      math.moveAxis(x, axis ?? (side ? axisb : axisa), -1),
    );
    if (a.shape.at(-1) !== 3 || b.shape.at(-1) !== 3) invalid("needs vectors of 3 elements.");
    const turned = (x: Tensor, by: number): Tensor => op("Roll", [x, by, -1]);
    const y = sub(mul(turned(a, -1), turned(b, 1)), mul(turned(a, 1), turned(b, -1)));
    return math.moveAxis(y, -1, axis ?? axisc);
  },
  SliceUpdate(_: unknown, given: Operand, starts: number[], patch: Operand): Tensor {
    const [x, update] = promote([given, patch]);
    const ends = sizesOf(update).map((size, axis) => plus(size, starts[axis]));
    return withSizes(ends, (end) =>
      op("TensorStridedSliceUpdate", [x, starts, end, starts.map(() => 1), update]),
    );
  },
};
