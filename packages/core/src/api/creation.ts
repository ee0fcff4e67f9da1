import {
  type NaturalDType,
  naturalDType,
  type Scalar,
  type TensorLike,
  tensor,
  type Values,
} from "../dispatch/create.ts";
import { deferredIn, type Like, type Operand, type OrSymbolic } from "../dispatch/deferred.ts";
import { applyOp } from "../dispatch/dispatch.ts";
import { op } from "../dispatch/execute-op.ts";
import { unary } from "../ops/apply.ts";
import { checkRank } from "../rules/rule.ts";
import { isLess, smaller } from "../sizes/arithmetic.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { checkOptions } from "../support/options.ts";
import type { DType } from "../tensor/dtype.ts";
import { checkShape, type Shape } from "../tensor/shape.ts";
import { Tensor } from "../tensor/tensor.ts";
import { asTensor, compose } from "./operands.ts";

const ofRank = (
  name: string,
  rank: number,
  values: Values,
  shape?: Shape | null,
  dtype?: DType,
): Tensor =>
  compose(name, [], () => {
    const result = tensor(values, shape, dtype);
    checkRank("the tensor", result, rank);
    return result;
  });

/**
 * A tensor of rank 0.
 *
 * @example
 * tfn.scalar(3, "int32"); // 3
 */
export const scalar = <V extends Scalar, D extends DType = NaturalDType<V>>(
  value: V,
  dtype?: D,
): Tensor<NoInfer<D>> => ofRank("scalar", 0, value, null, dtype);

/**
 * Like `tensor`, but requires rank 1.
 *
 * @example
 * tfn.tensor1d([1, 2]); // [1, 2]
 */
export const tensor1d = <V extends Values, D extends DType = NaturalDType<V>>(
  values: V,
  dtype?: D,
): Tensor<NoInfer<D>> => ofRank("tensor1d", 1, values, null, dtype);

/**
 * Like `tensor`, but requires rank 2.
 *
 * @example
 * tfn.tensor2d([1, 2], [2, 1]); // [[1], [2]]
 */
export const tensor2d = <V extends Values, D extends DType = NaturalDType<V>>(
  values: V,
  shape?: Shape | null,
  dtype?: D,
): Tensor<NoInfer<D>> => ofRank("tensor2d", 2, values, shape, dtype);

/**
 * Like `tensor`, but requires rank 3.
 *
 * @example
 * tfn.tensor3d([1, 2], [1, 1, 2]); // [[[1, 2]]]
 */
export const tensor3d = <V extends Values, D extends DType = NaturalDType<V>>(
  values: V,
  shape?: Shape | null,
  dtype?: D,
): Tensor<NoInfer<D>> => ofRank("tensor3d", 3, values, shape, dtype);

/**
 * Like `tensor`, but requires rank 4.
 *
 * @example
 * tfn.tensor4d([1, 2], [1, 1, 1, 2]); // [[[[1, 2]]]]
 */
export const tensor4d = <V extends Values, D extends DType = NaturalDType<V>>(
  values: V,
  shape?: Shape | null,
  dtype?: D,
): Tensor<NoInfer<D>> => ofRank("tensor4d", 4, values, shape, dtype);

/**
 * A tensor with `value` everywhere.
 *
 * @example
 * tfn.fill([2], 7); // [7, 7]
 */
export const fill = (shape: Shape, value: Scalar | Tensor, dtype?: DType): Tensor =>
  compose("fill", [], () =>
    op("Fill", [checkShape(shape), value], {
      T: dtype ?? (value instanceof Tensor ? value.dtype : naturalDType(value)),
    }),
  );

/**
 * A tensor of zeros, or of empty strings.
 *
 * @example
 * tfn.zeros([1, 2]); // [[0, 0]]
 */
export const zeros = <D extends DType = "float32">(
  shape: Shape,
  dtype: D = "float32" as D,
): Tensor<NoInfer<D>> => fill(shape, dtype === "string" ? "" : 0, dtype);

/**
 * A tensor of ones.
 *
 * @example
 * tfn.ones([2], "int32"); // [1, 1]
 */
export const ones = <D extends DType = "float32">(
  shape: Shape,
  dtype: D = "float32" as D,
): Tensor<NoInfer<D>> => fill(shape, 1, dtype);

/**
 * Zeros of the shape and dtype of `x`.
 *
 * @example
 * tfn.zerosLike([3, 4]); // [0, 0]
 */
export const zerosLike = <X extends Operand>(x: X): Like<X> => unary("ZerosLike", x);

/**
 * Ones of the shape and dtype of `x`.
 *
 * @example
 * tfn.onesLike([3, 4]); // [1, 1]
 */
export const onesLike = <X extends Operand>(x: X): Like<X> => unary("OnesLike", x);

/**
 * The same value, with a lifetime of its own. No bytes are copied.
 *
 * @example
 * tfn.clone(tfn.tensor([1, 2])); // [1, 2]
 */
export const clone = <X extends Operand>(x: X): Like<X> => unary("Identity", x);

/**
 * Numbers from `start` up to, but not including, `stop`. With no `step` it counts by 1 or -1,
 * towards `stop`.
 *
 * @example
 * tfn.range(0, 6, 2, "int32"); // [0, 2, 4]
 */
export const range = (
  start: number | bigint,
  stop: number | bigint,
  step: number | bigint = isLess(stop as number, start as number) ? -1 : 1,
  dtype: DType = naturalDType(start),
): Tensor => op("Range", [start, stop, step], { Tidx: dtype });

/**
 * `count` evenly spaced numbers, both ends included.
 *
 * @example
 * tfn.linspace(0, 1, 3); // [0, 0.5, 1]
 */
export const linspace = (
  start: number,
  stop: number,
  count: number,
  dtype: DType = "float32",
): Tensor => op("LinSpace", [start, stop, count], { T: dtype });

/**
 * An identity matrix, or a batch of them.
 *
 * @example
 * tfn.eye(2); // [[1, 0], [0, 1]]
 */
export const eye = (
  rows: number,
  columns: number = rows,
  batchShape: Shape = [],
  dtype: DType = "float32",
): Tensor =>
  compose("eye", [], () =>
    op("MatrixSetDiagV3", [
      zeros([...checkType("batchShape", batchShape, "array"), rows, columns], dtype),
      ones([...batchShape, smaller(rows, columns)], dtype),
      0,
    ]),
  );

/**
 * A tensor of twice the rank, with `x` on its diagonal.
 *
 * @example
 * tfn.diag([1, 2]); // [[1, 0], [0, 2]]
 */
export const diag = (x: TensorLike): Tensor => unary("Diag", x);

/**
 * Adds an axis of size `depth` that holds `onValue` at each index and `offValue` elsewhere. An
 * index out of range gives only `offValue`. The result is float32 unless said otherwise.
 *
 * @example
 * tfn.oneHot([0, 2], 3); // [[1, 0, 0], [0, 0, 1]]
 */
export const oneHot = (
  indices: TensorLike,
  depth: number,
  onValue: Scalar = 1,
  offValue: Scalar = 0,
  dtype: DType = naturalDType(onValue),
): Tensor => op("OneHot", [indices, depth, onValue, offValue], { T: dtype });

/**
 * Repeats each of two vectors along the other's axis. "xy" puts `x` along the columns, and "ij"
 * along the rows.
 *
 * @example
 * tfn.meshgrid([1, 2], [3, 4]); // [[[1, 2], [1, 2]], [[3, 3], [4, 4]]]
 */
export const meshgrid = (
  x: TensorLike,
  y: TensorLike,
  options: { readonly indexing?: "xy" | "ij" } = {},
): Tensor[] =>
  compose("meshgrid", [x, y], (...vectors) => {
    const { indexing = "xy" } = checkOptions("meshgrid", options, { indexing: true });
    if (indexing !== "xy" && indexing !== "ij")
      invalid(`indexing must be "xy" or "ij", but is ${indexing}.`);
    const rowVector = indexing === "xy" ? 1 : 0;
    const shape = [vectors[rowVector].spec.size, vectors[1 - rowVector].spec.size];
    return vectors.map((vector, index) =>
      op("BroadcastTo", [op("Reshape", [vector, index === rowVector ? [-1, 1] : [1, -1]]), shape]),
    );
  });

/**
 * Converts to another dtype: the only function that does. Floats become integers by dropping the
 * fraction.
 *
 * @example
 * tfn.cast([1.7, -1.7], "int32"); // [1, -1]
 */
export function cast<D extends DType, X extends Operand = TensorLike>(
  x: X,
  dtype: D,
): OrSymbolic<Tensor<D>, X>;
export function cast(operand: Operand, dtype: DType): Tensor {
  if (!(operand instanceof Tensor) && deferredIn([operand]))
    return compose("cast", [operand], (x) => cast(x, dtype));
  const x = operand as TensorLike;
  if (x instanceof Tensor)
    return x.dtype === dtype ? x.share() : applyOp("Cast", [x], { DstT: dtype })[0];
  // Numbers start as float64, so that they are rounded only once.
  const natural = naturalDType(x);
  return compose("cast", [], () =>
    cast(asTensor(x, natural === "float32" ? "float64" : natural), dtype),
  );
}

/**
 * Reads the same bytes as another dtype.
 *
 * @example
 * tfn.bitcast(1, "int32"); // 1065353216
 */
export const bitcast = <D extends DType>(x: TensorLike, dtype: D): Tensor<D> =>
  op("Bitcast", [x], { type: dtype });
