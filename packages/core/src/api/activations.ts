/** Activations and normalisation. */

import type { TensorLike } from "../dispatch/create.ts";
import type { Like, Operand } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { unary } from "../ops/apply.ts";
import { checkType } from "../support/arguments.ts";
import { Tensor } from "../tensor/tensor.ts";
import { add, maximum, mul, sub } from "./arithmetic.ts";
import { erf, neg, rsqrt, square, tanh } from "./math.ts";
import { type Axes, alongAxis, compose } from "./operands.ts";
import { moments, sum } from "./reductions.ts";

/**
 * max(x, 0).
 *
 * @example
 * tfn.relu([-1, 2]); // [0, 2]
 */
export const relu = <X extends Operand>(x: X): Like<X> => unary("Relu", x);

/**
 * min(max(x, 0), 6).
 *
 * @example
 * tfn.relu6([-1, 2, 9]); // [0, 2, 6]
 */
export const relu6 = <X extends Operand>(x: X): Like<X> => unary("Relu6", x);

/**
 * x where it is positive, and `alpha` × x elsewhere.
 *
 * @example
 * tfn.leakyRelu([-1, 2], 0.1); // [-0.1, 2]
 */
export const leakyRelu = <X extends Operand>(x: X, alpha = 0.2): Like<X> =>
  op("LeakyRelu", [x], { alpha });

/**
 * Like `leakyRelu`, with slopes that can be learned.
 *
 * @example
 * tfn.prelu([-1, -1], [0.1, 0.5]); // [-0.1, -0.5]
 */
export const prelu = (x: TensorLike, alpha: TensorLike): Tensor =>
  compose("prelu", [x, alpha], (value, slope) => sub(relu(value), mul(slope, relu(neg(value)))));

/**
 * x where it is positive, and eˣ - 1 elsewhere.
 *
 * @example
 * tfn.elu([-1, 2]); // [-0.6321, 2]
 */
export const elu = <X extends Operand>(x: X): Like<X> => unary("Elu", x);

/**
 * `elu`, scaled so that it keeps the mean at 0 and the variance at 1.
 *
 * @example
 * tfn.selu([-1, 1]); // [-1.1113, 1.0507]
 */
export const selu = <X extends Operand>(x: X): Like<X> => unary("Selu", x);

/**
 * 1 ÷ (1 + e⁻ˣ).
 *
 * @example
 * tfn.sigmoid([0, 1]); // [0.5, 0.7311]
 */
export const sigmoid = <X extends Operand>(x: X): Like<X> => unary("Sigmoid", x);

/**
 * log(1 + eˣ).
 *
 * @example
 * tfn.softplus(0); // 0.6931
 */
export const softplus = <X extends Operand>(x: X): Like<X> => unary("Softplus", x);

/**
 * x ÷ (1 + |x|).
 *
 * @example
 * tfn.softsign([-1, 3]); // [-0.5, 0.75]
 */
export const softsign = <X extends Operand>(x: X): Like<X> => unary("Softsign", x);

/**
 * log(sigmoid(x)), accurate for very negative x.
 *
 * @example
 * tfn.logSigmoid([0, -200]); // [-0.6931, -200]
 */
export const logSigmoid = <X extends Operand>(x: X): Like<X> =>
  compose("logSigmoid", [x], (value) => neg(softplus(neg(value))));

/**
 * x × sigmoid(x), also called swish.
 *
 * @example
 * tfn.silu(1); // 0.7311
 */
export const silu = <X extends Operand>(x: X): Like<X> =>
  compose("silu", [x], (value) => mul(value, sigmoid(value)));

/**
 * x times the normal distribution's cumulative probability, or its approximation by tanh.
 *
 * @example
 * tfn.gelu(1); // 0.8413
 * tfn.gelu(1, true); // 0.8412
 */
export const gelu = <X extends Operand>(x: X, approximate = false): Like<X> =>
  compose("gelu", [x], (value) => {
    checkType("approximate", approximate, "boolean");
    const curve = approximate
      ? tanh(mul(add(value, mul(mul(square(value), value), 0.044715)), Math.sqrt(2 / Math.PI)))
      : erf(mul(value, Math.SQRT1_2));
    return mul(mul(value, 0.5), add(curve, 1));
  });

const overClasses = <Result>(name: string, logits: Operand, axis: number): Result =>
  axis === -1 && logits instanceof Tensor
    ? unary(name, logits)
    : compose(name, [logits], (value) => alongAxis(value, axis, (rows) => unary(name, rows)));

/**
 * Turns logits into probabilities that sum to 1 along `axis`.
 *
 * @example
 * tfn.softmax([0, 0, Math.log(2)]); // [0.25, 0.25, 0.5]
 */
export const softmax = <X extends Operand>(logits: X, axis = -1): Like<X> =>
  overClasses("Softmax", logits, axis);

/**
 * log(softmax(logits)), without underflow.
 *
 * @example
 * tfn.logSoftmax([[0], [0]], 0); // [[-0.6931], [-0.6931]]
 */
export const logSoftmax = <X extends Operand>(logits: X, axis = -1): Like<X> =>
  overClasses("LogSoftmax", logits, axis);

/**
 * (x - mean) ÷ √(variance + epsilon) × scale + offset, with statistics that broadcast against `x`.
 *
 * @example
 * tfn.batchNorm([3, 8], [1, 2], [4, 9], null, null, 0); // [1, 2]
 */
export const batchNorm = (
  x: TensorLike,
  mean: TensorLike,
  variance: TensorLike,
  offset?: TensorLike | null,
  scale?: TensorLike | null,
  epsilon = 0.001,
): Tensor =>
  compose("batchNorm", [x, mean, variance], (value, centre, spread) => {
    const inverse = rsqrt(add(spread, epsilon));
    const scaled = mul(sub(value, centre), scale == null ? inverse : mul(inverse, scale));
    return offset == null ? scaled : add(scaled, offset);
  });

/**
 * Normalises each example by its own mean and variance over `axis`.
 *
 * @example
 * tfn.layerNorm([[1, 3], [10, 30]], null, null, -1, 0); // [[-1, 1], [-1, 1]]
 */
export const layerNorm = (
  x: TensorLike,
  offset?: TensorLike | null,
  scale?: TensorLike | null,
  axis: Axes = -1,
  epsilon = 0.001,
): Tensor =>
  compose("layerNorm", [x], (value) => {
    const { mean, variance } = moments(value, axis, true);
    return batchNorm(value, mean, variance, offset, scale, epsilon);
  });

/**
 * Scales to a length of 1 along `axis`. The squared length is taken to be at least `epsilon`.
 *
 * @example
 * tfn.l2Normalize([3, 4]); // [0.6, 0.8]
 */
export const l2Normalize = <X extends Operand>(x: X, axis: Axes = -1, epsilon = 1e-12): Like<X> =>
  compose("l2Normalize", [x], (value) =>
    mul(value, rsqrt(maximum(sum(square(value), axis, true), epsilon))),
  );

/**
 * Divides each element of NHWC images by (bias + alpha × the sum of squares of nearby channels) to
 * the power beta.
 *
 * @example
 * tfn.localResponseNormalization([[[[3, 4]]]], 1, 0); // [[[[0.6, 0.8]]]]
 */
export const localResponseNormalization = (
  x: TensorLike,
  depthRadius = 5,
  bias = 1,
  alpha = 1,
  beta = 0.5,
): Tensor => op("LRN", [x], { depth_radius: depthRadius, bias, alpha, beta });
