/** tf.math: arithmetic, comparisons, reductions and scans. */
import {
  abs,
  add,
  angle,
  cast,
  conj,
  type DType,
  div,
  greater,
  imag,
  maximum,
  mul,
  real,
  scalar,
  sub,
  type Tensor,
  where,
} from "@tfn/core";
import { clip, DTYPES, isInteger, op, reduce } from "@tfn/core/internal";
import * as math from "../../../math.ts";
import { saturate } from "../cast.ts";
import { partlyShaped } from "../computed-sizes.ts";
import { logSumExp, variance } from "../numpy.ts";
import { pairOf } from "../signal.ts";
import {
  alike,
  byOp,
  type Convertible,
  type Functions,
  orAllAxes,
  type TfFunction,
  tensorOf,
} from "./arguments.ts";

type Axes = math.Axes | null;

const binary =
  (name: string) =>
  (a: Convertible, b: Convertible): Tensor =>
    op(name, alike(a, b));

function plus(a: Convertible, b: Convertible): Tensor {
  const operands = alike(a, b);
  return op(operands[0].dtype === "string" ? "Add" : "AddV2", operands);
}

/** Integers become the floats that hold them. */
function trueDivide(a: Convertible, b: Convertible): Tensor {
  const operands = alike(a, b);
  const { dtype } = operands[0];
  const float = DTYPES[dtype].bytes > 2 ? "float64" : "float32";
  return op("RealDiv", isInteger(dtype) ? operands.map((x) => cast(x, float)) : operands);
}

const addAll = (parts: Convertible[]): Tensor => op("AddN", [alike(...parts)]);

const reduction =
  (compute: (x: Tensor, axes: math.Axes, keepDims: boolean) => Tensor): TfFunction =>
  (given: Convertible, axis: Axes, keepDims: boolean | null) => {
    const x = tensorOf(given);
    return compute(x, orAllAxes(axis, x), keepDims ?? false);
  };

const segmentMean =
  (divisor: (counts: Tensor) => Tensor): TfFunction =>
  (data: Tensor, ids: Convertible, count: number | Tensor) => {
    const total = (x: Tensor): Tensor => op("UnsortedSegmentSum", [x, tensorOf(ids), count]);
    return div(total(data), divisor(maximum(total(op("OnesLike", [data])), 1)));
  };

export function clipByNorm(x: Tensor, limit: Convertible, axes: Axes): Tensor {
  const squares = math.sumOfSquares(x, orAllAxes(axes, x));
  // The root's gradient at zero would be NaN.
  const isPositive = greater(squares, 0);
  const length = where(isPositive, op("Sqrt", [where(isPositive, squares, 1)]), squares);
  const most = maximum(cast(tensorOf(limit), x.dtype), 0);
  return div(mul(x, most), maximum(length, most));
}

export const MATH_FUNCTIONS: Functions = {
  ...byOp(
    `math.acos:Acos math.ceil:Ceil math.floor:Floor math.exp:Exp math.sqrt:Sqrt math.rsqrt:Rsqrt
    math.round:Round math.sigmoid:Sigmoid math.sign:Sign math.softplus:Softplus math.erfinv:Erfinv
    math.ndtri:Ndtri math.bessel_i0:BesselI0 math.bessel_i0e:BesselI0e math.bessel_i1:BesselI1
    math.bessel_i1e:BesselI1e`,
    math.unaryOp,
  ),
  ...byOp(
    `math.subtract:Sub math.multiply:Mul math.scalar_mul:Mul math.pow:Pow math.floordiv:FloorDiv
    math.divide_no_nan:DivNoNan math.multiply_no_nan:MulNoNan math.xdivy:Xdivy math.xlog1py:Xlog1py
    math.equal:Equal math.not_equal:NotEqual __operators__.eq:Equal __operators__.ne:NotEqual
    math.logical_xor:NotEqual`,
    binary,
  ),
  "__operators__.add": plus,
  "math.add": plus,
  "math.truediv": trueDivide,
  "math.divide": trueDivide,
  "compat.v1.div"(a: Convertible, b: Convertible): Tensor {
    const operands = alike(a, b);
    return op(isInteger(operands[0].dtype) ? "FloorDiv" : "RealDiv", operands);
  },
  "math.add_n": addAll,
  // The shape and the dtype are only checked.
  "math.accumulate_n": (parts: Convertible[], _shape: unknown, _dtype: unknown) => addAll(parts),
  "math.abs": abs,
  "math.real": real,
  "math.imag": imag,
  "math.angle": angle,
  "math.conj": conj,
  "dtypes.complex": (re: Convertible, im: Convertible) => pairOf(alike(re, im)),
  "dtypes.saturate_cast": (x: Tensor, dtype: DType) => saturate({ dtype }, x),
  "math.reciprocal_no_nan": (x: Tensor) => op("DivNoNan", [1, x]),
  "math.log_sigmoid": (x: Tensor) => op("Neg", [op("Softplus", [op("Neg", [x])])]),
  "math.erfcinv": (x: Tensor) => mul(op("Ndtri", [mul(x, 0.5)]), -Math.SQRT1_2),
  "math.lbeta": (x: Tensor) =>
    sub(reduce("Sum", op("Lgamma", [x]), -1), op("Lgamma", [reduce("Sum", x, -1)])),
  "math.polyval"(coefficients: Convertible[], given: Convertible): Tensor {
    const [x, ...terms] = alike(given, ...coefficients);
    return terms.reduce((total, term) => add(term, mul(total, x)));
  },
  clip_by_value(given: Convertible, low: Convertible, high: Convertible): Tensor {
    const [x, least, most] = alike(given, low, high);
    return clip(x, least, most);
  },
  clip_by_norm: clipByNorm,

  ...byOp(
    `math.reduce_sum:Sum math.reduce_prod:Prod math.reduce_mean:Mean math.reduce_max:Max
    math.reduce_min:Min math.reduce_all:All math.reduce_any:Any
    math.reduce_euclidean_norm:EuclideanNorm`,
    (name) => reduction((x, axes, keepDims) => reduce(name, x, axes, keepDims)),
  ),
  "math.reduce_variance": reduction((x, axis, keepdims) => variance({ axis, keepdims }, x)),
  "math.reduce_std": reduction((x, axis, keepdims) =>
    op("Sqrt", [variance({ axis, keepdims }, x)]),
  ),
  "math.reduce_logsumexp": reduction((x, axis, keepdims) => logSumExp({ axis, keepdims }, x)),
  "math.count_nonzero"(x: Tensor, axis: Axes, keepDims: boolean | null, dtype: DType): Tensor {
    const flags = cast(op("NotEqual", [x, op("ZerosLike", [x])]), "int64");
    return cast(reduce("Sum", flags, orAllAxes(axis, x), keepDims ?? false), dtype);
  },
  "math.zero_fraction": (x: Tensor) =>
    div(reduce("Sum", cast(op("Equal", [x, 0]), "float32"), orAllAxes(null, x)), scalar(x.size)),
  ...byOp(
    "math.argmax:ArgMax math.argmin:ArgMin",
    (name) => (x: Tensor, axis: number | null, output_type: DType) =>
      op(name, [x, axis ?? 0], { output_type }),
  ),
  ...byOp(
    "math.cumsum:Cumsum math.cumprod:Cumprod math.cumulative_logsumexp:CumulativeLogsumexp",
    (name) => (x: Tensor, axis: number, exclusive: boolean, reverse: boolean) =>
      op(name, [x, axis], { exclusive, reverse }),
  ),
  ...byOp(
    `math.segment_sum:SegmentSum math.segment_prod:SegmentProd math.segment_mean:SegmentMean
    math.segment_max:SegmentMax math.segment_min:SegmentMin`,
    (name) => (data: Tensor, ids: Convertible) =>
      partlyShaped(op(name, [data, tensorOf(ids)]), data.shape.with(0, -1)),
  ),
  "math.unsorted_segment_mean": segmentMean((counts) => counts),
  "math.unsorted_segment_sqrt_n": segmentMean(math.unaryOp("Sqrt")),
};
