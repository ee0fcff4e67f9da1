/** tf.nn: activations, normalisation and losses. */
import {
  add,
  cast,
  concat,
  executeOp,
  gather,
  matMul,
  maximum,
  mul,
  squeeze,
  sub,
  type Tensor,
  where,
} from "@tfn/core";
import { clip, op, reduce } from "@tfn/core/internal";
import { gelu } from "../../../activations.ts";
import * as math from "../../../math.ts";
import { asFloat, asIndices } from "../operands.ts";
import {
  alike,
  byOp,
  type Convertible,
  type Functions,
  numberOf,
  orAllAxes,
  tensorOf,
} from "./arguments.ts";
import { clipByNorm } from "./math.ts";
import { layoutOf } from "./windows.ts";

const [negative, relu, softplus] = ["Neg", "Relu", "Softplus"].map(math.unaryOp);

type Optional = Convertible | null;

function normalize(
  given: Convertible,
  mean: Convertible,
  variance: Convertible,
  offset: Optional,
  scale: Optional,
  epsilon: number,
): Tensor {
  const [x, center, spread, shift, gain] = alike(given, mean, variance, offset ?? 0, scale ?? 1);
  const factor = mul(op("Rsqrt", [add(spread, epsilon)]), gain);
  return add(mul(x, factor), sub(shift, mul(center, factor)));
}

/** Gives the result, then the mean and the variance: the batch's in training, else the given ones. */
function fusedBatchNorm(
  x: Tensor,
  scale: Convertible,
  offset: Convertible,
  mean: Optional,
  variance: Optional,
  epsilon: number,
  data_format: string,
  is_training: boolean,
  exponential_avg_factor: number,
): Tensor[] {
  const [, ...parameters] = alike(x, scale, offset, mean ?? [], variance ?? []);
  const [y, ...moments] = executeOp("FusedBatchNormV3", [x, ...parameters], {
    epsilon,
    data_format,
    is_training,
    exponential_avg_factor,
  });
  // As in TensorFlow, no gradient passes through the moments.
  return [y, ...moments.slice(0, 2).map(math.unaryOp("StopGradient"))];
}

export const softmaxCrossentropy = (labels: Tensor, logits: Tensor, axis: number): Tensor =>
  negative(reduce("Sum", mul(labels, math.softmaxOver(logits, axis, "LogSoftmax")), axis));

export function sparseCrossentropy(labels: Convertible, logits: Tensor): Tensor {
  const depth = logits.shape[logits.rank - 1];
  const flags = op("OneHot", [asIndices(tensorOf(labels)), depth, true, false]);
  const logs = math.softmaxOver(logits, -1, "LogSoftmax");
  return negative(reduce("Sum", where(flags, logs, 0), -1));
}

export function sigmoidCrossentropy(targets: Convertible, scores: Convertible): Tensor {
  const [labels, logits] = alike(targets, scores);
  return add(mul(sub(1, labels), softplus(logits)), mul(labels, softplus(negative(logits))));
}

const affine = (x: Convertible, weights: Convertible, bias: Convertible): Tensor => {
  const [a, b, c] = alike(x, weights, bias);
  return op("BiasAdd", [matMul(a, b), c]);
};

export const NETWORK_FUNCTIONS: Functions = {
  "nn.relu6": math.unaryOp("Relu6"),
  "nn.leaky_relu": (x: Tensor, alpha: number | Tensor) =>
    op("LeakyRelu", [asFloat(x)], { alpha: numberOf(alpha) }),
  "nn.gelu": (x: Tensor, approximate: boolean) => gelu(x, approximate),
  "nn.silu": (x: Tensor, beta: number | Tensor) =>
    mul(x, op("Sigmoid", [beta === 1 ? x : mul(x, beta)])),
  "nn.crelu": (x: Tensor, axis: number) => relu(concat([x, negative(x)], axis)),
  ...byOp(
    "nn.softmax:Softmax nn.log_softmax:LogSoftmax",
    (name) => (x: Tensor, axis: number | null) => math.softmaxOver(x, axis ?? -1, name),
  ),
  "nn.bias_add": (x: Convertible, bias: Convertible, format: string | null) =>
    op("BiasAdd", alike(x, bias), {
      data_format: layoutOf(format) === "channels_first" ? "NCHW" : "NHWC",
    }),
  "compat.v1.nn.xw_plus_b": affine,
  "compat.v1.nn.relu_layer": (x: Convertible, weights: Convertible, bias: Convertible) =>
    relu(affine(x, weights, bias)),
  "nn.embedding_lookup"(table: Convertible, given: Convertible, limit: number | null): Tensor {
    const ids = tensorOf(given);
    const rows = gather(tensorOf(table), ids);
    if (limit === null) return rows;
    return clipByNorm(rows, limit, rows.rank > ids.rank ? math.range(ids.rank, rows.rank) : []);
  },

  "math.l2_normalize"(x: Tensor, axis: math.Axes | null, epsilon: number, dim: math.Axes | null) {
    const squares = math.sumOfSquares(x, orAllAxes(axis ?? dim, x));
    return mul(x, op("Rsqrt", [maximum(squares, epsilon)]));
  },
  // TensorFlow no longer reads `shift`.
  "nn.moments": (x: Tensor, axes: math.Axes, _shift: unknown, keepDims: boolean) =>
    math.keptMoments(x, axes).map((moment) => (keepDims ? moment : squeeze(moment, axes))),
  "nn.weighted_moments"(
    given: Tensor,
    axes: math.Axes,
    frequencies: Convertible,
    keepDims: boolean,
  ) {
    const [x, weights] = alike(given, frequencies);
    const total = reduce("Sum", add(weights, op("ZerosLike", [x])), axes, true);
    const average = (values: Tensor): Tensor =>
      op("DivNoNan", [reduce("Sum", mul(weights, values), axes, true), total]);
    const mean = average(x);
    const moments = [mean, average(op("SquaredDifference", [x, mean]))];
    return moments.map((moment) => (keepDims ? moment : squeeze(moment, axes)));
  },
  "nn.batch_normalization": normalize,
  "compat.v1.nn.fused_batch_norm": fusedBatchNorm,

  "nn.sigmoid_cross_entropy_with_logits": sigmoidCrossentropy,
  "nn.softmax_cross_entropy_with_logits"(targets: Convertible, scores: Convertible, axis: number) {
    const logits = tensorOf(scores);
    return softmaxCrossentropy(cast(tensorOf(targets), logits.dtype), logits, axis);
  },
  "nn.sparse_softmax_cross_entropy_with_logits": sparseCrossentropy,
  "nn.weighted_cross_entropy_with_logits"(
    targets: Convertible,
    scores: Convertible,
    given: Convertible,
  ) {
    const [labels, logits, weight] = alike(targets, scores, given);
    const share = add(mul(sub(weight, 1), labels), 1);
    return add(mul(sub(1, labels), logits), mul(share, softplus(negative(logits))));
  },
  "nn.log_poisson_loss"(given: Convertible, rates: Convertible, isFull: boolean): Tensor {
    const [targets, logs] = alike(given, rates);
    const loss = sub(op("Exp", [logs]), mul(logs, targets));
    if (!isFull) return loss;
    const root = mul(op("Log", [mul(targets, 2 * Math.PI)]), 0.5);
    const stirling = add(sub(mul(targets, op("Log", [targets])), targets), root);
    const isSmall = op("Equal", [clip(targets, 0, 1), targets]);
    return add(loss, where(isSmall, 0, stirling));
  },
};
