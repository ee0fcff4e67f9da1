import {
  abs,
  add,
  cast,
  div,
  elu,
  exp,
  greater,
  leakyRelu,
  logSigmoid,
  maximum,
  minimum,
  mul,
  relu,
  relu6,
  selu,
  sigmoid,
  silu,
  softplus,
  softsign,
  split,
  sub,
  type Tensor,
  tanh,
  where,
} from "@tfn/core";
import { clip, op, reduce } from "@tfn/core/internal";
import { positions, softmaxOver } from "./math.ts";

export type ActivationFunction = (x: Tensor) => Tensor;

export interface ReluOptions {
  readonly maxValue?: number | null;
  readonly negativeSlope?: number;
  readonly threshold?: number;
}

export function rectify(x: Tensor, { maxValue, negativeSlope, threshold }: ReluOptions): Tensor {
  if (!threshold && !negativeSlope && maxValue === 6) return relu6(x);
  if (!threshold && maxValue == null) {
    return negativeSlope ? leakyRelu(x, negativeSlope) : relu(x);
  }
  const above = threshold ? where(greater(x, threshold), x, 0) : relu(x);
  const capped = maxValue == null ? above : clip(above, 0, maxValue);
  return negativeSlope ? sub(capped, mul(relu(sub(threshold ?? 0, x)), negativeSlope)) : capped;
}

export function scaledElu(x: Tensor, alpha = 1): Tensor {
  const y = elu(x);
  return alpha === 1 ? y : where(greater(x, 0), y, mul(y, alpha));
}

/** In the pieces that TensorFlow exports, which the compiler knows. */
export function gelu(x: Tensor, approximate = false): Tensor {
  const curve = approximate
    ? tanh(mul(add(x, mul(op("Pow", [x, 3]), 0.044715)), Math.sqrt(2 / Math.PI)))
    : op("Erf", [mul(x, Math.SQRT1_2)]);
  return mul(mul(x, 0.5), add(curve, 1));
}

/** As Keras computes it: its threshold adds up the running totals, so a row need not sum to 1. */
function sparsemax(x: Tensor): Tensor {
  const sorted = op("TopKV2", [x, x.shape[x.rank - 1]]);
  const counts = cast(add(positions(x.shape[x.rank - 1]), 1), x.dtype);
  const totals = op("Cumsum", [sorted, -1]);
  const support = cast(greater(sorted, div(sub(totals, 1), counts)), x.dtype);
  const sum = (values: Tensor): Tensor => reduce("Sum", values, -1, true);
  return relu(sub(x, div(sub(sum(mul(totals, support)), 1), sum(support))));
}

const hardSigmoid = (x: Tensor): Tensor => mul(relu6(add(x, 3)), 1 / 6);
const hardSilu = (x: Tensor): Tensor => mul(x, hardSigmoid(x));

export const ACTIVATIONS = {
  linear: (x) => x,
  relu,
  relu6,
  sigmoid,
  tanh,
  softplus,
  softsign,
  selu,
  exponential: exp,
  elu,
  gelu: (x) => gelu(x),
  gelu_new: (x) => gelu(x, true),
  silu,
  swish: silu,
  softmax: (x) => softmaxOver(x),
  log_softmax: (x) => softmaxOver(x, -1, "LogSoftmax"),
  sparsemax,
  leaky_relu: (x) => rectify(x, { negativeSlope: 0.2 }),
  hard_sigmoid: hardSigmoid,
  /** What Keras 2 and TF.js mean by hard_sigmoid. */
  legacy_hard_sigmoid: (x) => clip(add(mul(x, 0.2), 0.5), 0, 1),
  hard_silu: hardSilu,
  hard_swish: hardSilu,
  hard_tanh: (x) => clip(x, -1, 1),
  hard_shrink: (x) => where(greater(abs(x), 0.5), x, 0),
  soft_shrink: (x) => sub(x, clip(x, -0.5, 0.5)),
  tanh_shrink: (x) => sub(x, tanh(x)),
  log_sigmoid: logSigmoid,
  mish: (x) => mul(x, tanh(softplus(x))),
  celu: (x) => add(maximum(x, 0), op("Expm1", [minimum(x, 0)])),
  squareplus: (x) => mul(add(x, op("Sqrt", [add(op("Square", [x]), 4)])), 0.5),
  sparse_plus: (x) => where(greater(x, 1), x, mul(op("Square", [relu(add(x, 1))]), 0.25)),
  sparse_sigmoid: (x) => clip(mul(add(x, 1), 0.5), 0, 1),
  glu: (x) => {
    const [value, gate] = split(x, 2, -1);
    return mul(value, sigmoid(gate));
  },
} satisfies Record<string, ActivationFunction>;

export type ActivationName = keyof typeof ACTIVATIONS;

const ALONG_LAST_AXIS = ["softmax", "log_softmax", "sparsemax", "glu"];

/** Nothing is known of a function or a layer. */
export const isElementwise = (activation: unknown): boolean =>
  typeof activation === "string" && !ALONG_LAST_AXIS.includes(activation);
