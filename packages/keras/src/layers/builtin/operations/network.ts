/** keras.ops.nn: activations, normalisation, convolution, pooling, attention and losses. */

import type { DType, Tensor } from "@tfn/core";
import {
  add,
  cast,
  div,
  expandDims,
  greater,
  maximum,
  minimum,
  mul,
  squeeze,
  sub,
  where,
} from "@tfn/core";
import { clip, invalid, op, reduce, unsupported } from "@tfn/core/internal";
import { ACTIVATIONS, gelu, type ReluOptions, rectify, scaledElu } from "../../activations.ts";
import * as math from "../../math.ts";
import { positions, repeatAlong } from "../../math.ts";
import { camelCase } from "../../options.ts";
import { promote } from "../../promote.ts";
import {
  convolve,
  convolveDepthwise,
  convolveTransposed,
  plainWindow,
  type Window,
} from "../convolve.ts";
import { pool, poolAdaptively } from "../pooling.ts";
import { vectorNorm } from "./linalg.ts";
import {
  type Along,
  asFloat,
  asIndices,
  axesOf,
  type Formatted,
  formatOf,
  type Operand,
  type Operation,
  perSpatialAxis,
  type Table,
  table,
} from "./operands.ts";

type Optional = Tensor | null;
type Normalizing = { readonly axis?: math.Axes; readonly epsilon?: number | null };

export const EPSILON = 1e-7;
const MASKED = -1e38;

/** A parameter may have only the normalised axes. */
const spreadOver = (parameter: Tensor, x: Tensor, axes: math.Axes): Tensor =>
  parameter.rank === x.rank
    ? parameter
    : math.axesOtherThan(math.sortedAxes(axes, x.rank), x.rank).reduce(expandDims, parameter);

function attend(
  { isCausal, attnLogitsSoftCap }: { isCausal: boolean; attnLogitsSoftCap: number | null },
  query: Tensor,
  keys: Tensor,
  values: Tensor,
  bias?: Optional,
  mask?: Optional,
  scale?: number | null,
): Tensor {
  if (query.rank !== 4) invalid(`the query needs 4 axes, but has ${query.rank}.`);
  // Several query heads may share one of the others'.
  const [key, value] = [keys, values].map((x) => repeatAlong(x, 2, query.shape[2] / x.shape[2]));
  const products = op("Einsum", [[query, key]], { equation: "btnh,bsnh->bnts" });
  let scores = mul(products, scale ?? query.shape[3] ** -0.5);
  if (bias) scores = add(scores, bias);
  if (attnLogitsSoftCap)
    unsupported("attn_logits_soft_cap is not supported, as on any processor but a TPU.");
  if (mask) scores = where(cast(mask, "bool"), scores, MASKED);
  if (isCausal) {
    const [rows, columns] = scores.shape.slice(-2).map(positions);
    scores = where(op("LessEqual", [columns, expandDims(rows, 1)]), scores, MASKED);
  }
  return op("Einsum", [[math.softmaxOver(scores), value]], { equation: "bnts,bsnh->btnh" });
}

const pooling =
  (name: string): Operation =>
  (
    options: Formatted & { poolSize: math.Axes; strides?: math.Axes; padding: string },
    input: Tensor,
  ) => {
    const [sizes, strides] = [options.poolSize, options.strides ?? options.poolSize].map((given) =>
      perSpatialAxis(given, input),
    );
    return math.withChannelsLast(formatOf(options), input, (x) =>
      pool(name, x, sizes, strides, options.padding),
    );
  };

interface Convolving extends Formatted {
  readonly strides?: math.Axes;
  readonly dilationRate?: math.Axes;
  readonly padding?: Window["padding"];
}

const convolution =
  (body: (x: Tensor, kernels: Tensor[], window: Window) => Tensor) =>
  (options: Convolving, ...operands: Operand[]): Tensor => {
    const [input, ...kernels] = promote(operands);
    const window = {
      strides: perSpatialAxis(options.strides ?? 1, input),
      dilationRate: perSpatialAxis(options.dilationRate ?? 1, input),
      padding: options.padding ?? "valid",
    };
    return math.withChannelsLast(formatOf(options), input, (x) => body(x, kernels, window));
  };

type Encoding = { numClasses: number; axis?: number; dtype?: DType };

const oneHot = ({ numClasses, axis = -1, dtype }: Encoding, x: Tensor): Tensor =>
  op("OneHot", [asIndices(x), numClasses, 1, 0], { axis, T: dtype ?? "float32" });

type Crossentropy = { fromLogits?: boolean; axis?: number };

export const clipToProbability = (p: Tensor): Tensor => clip(p, EPSILON, 1 - EPSILON);

const clippedLog = (p: Tensor): Tensor => op("Log", [clipToProbability(p)]);

export function crossentropy(
  { fromLogits, axis = -1 }: Crossentropy,
  ...operands: Operand[]
): Tensor {
  const [y, p] = promote(operands);
  const logs = fromLogits
    ? math.softmaxOver(p, axis, "LogSoftmax")
    : clippedLog(div(p, reduce("Sum", p, axis, true)));
  return op("Neg", [reduce("Sum", mul(y, logs), axis)]);
}

const activations = Object.entries(ACTIVATIONS).map(([name, activate]): [string, Operation] => [
  name[0].toUpperCase() + camelCase(name).slice(1),
  (_: unknown, x: Tensor) => activate(asFloat(x)),
]);

type Shrinking = { threshold?: number };

export const NETWORK_OPERATIONS: Readonly<Table> = {
  ...Object.fromEntries(activations),
  ReLU: (options: ReluOptions, x: Tensor) => rectify(x, options),
  LeakyRelu: ({ negativeSlope = 0.2 }: ReluOptions, x: Tensor) => rectify(x, { negativeSlope }),
  Elu: ({ alpha }: { alpha?: number }, x: Tensor) => scaledElu(x, alpha),
  Gelu: ({ approximate }: { approximate?: boolean }, x: Tensor) => gelu(x, approximate),
  Celu: ({ alpha = 1 }: { alpha?: number }, x: Tensor) =>
    add(maximum(x, 0), mul(op("Expm1", [div(minimum(x, 0), alpha)]), alpha)),
  Squareplus: ({ b = 4 }: { b?: number }, x: Tensor) =>
    mul(add(x, op("Sqrt", [add(op("Square", [x]), b)])), 0.5),
  HardShrink: ({ threshold = 0.5 }: Shrinking, x: Tensor) =>
    where(greater(op("Abs", [x]), threshold), x, 0),
  SoftShrink: ({ threshold = 0.5 }: Shrinking, x: Tensor) => sub(x, clip(x, -threshold, threshold)),
  Threshold: ({ threshold, defaultValue }: Record<string, number>, x: Tensor) =>
    where(greater(x, threshold), x, defaultValue),
  ...table(
    "Glu:glu Sparsemax:sparsemax",
    (name) =>
      ({ axis = -1 }: { axis?: number }, x: Tensor) =>
        math.moveAxis(ACTIVATIONS[name as "glu"](math.moveAxis(x, axis, -1)), -1, axis),
  ),
  ...table(
    "Softmax LogSoftmax",
    (name) =>
      ({ axis = -1 }: Along, x: Tensor) =>
        math.softmaxOver(x, axesOf(x, { axis }), name),
  ),
  ...table("MaxPool AveragePool:AvgPool", pooling),
  ...table(
    "AdaptiveMaxPool:Max AdaptiveAveragePool:Mean",
    (name) => (options: Formatted & { outputSize: math.Axes }, x: Tensor) =>
      poolAdaptively(name, x, perSpatialAxis(options.outputSize, x), formatOf(options)),
  ),
  Conv: convolution((x, [kernel], window) => convolve(x, kernel, window, true)),
  DepthwiseConv: convolution((x, [kernel], window) => convolveDepthwise(x, kernel, window)),
  SeparableConv: convolution((x, [depthwise, pointwise], window) =>
    convolve(
      convolveDepthwise(x, depthwise, window),
      pointwise,
      plainWindow(x.rank - 2, "valid"),
      true,
    ),
  ),
  ConvTranspose(options: Convolving & { outputPadding: math.Axes | null }, ...operands: Operand[]) {
    const { outputPadding } = options;
    return convolution((x, [kernel], window) =>
      convolveTransposed(
        x,
        kernel,
        window,
        outputPadding === null ? null : perSpatialAxis(outputPadding, x),
        true,
      ),
    )(options, ...operands);
  },
  OneHot: oneHot,
  MultiHot(options: Encoding, x: Tensor): Tensor {
    const flags = oneHot({ ...options, dtype: "float32" }, x);
    return cast(reduce("Max", flags, x.rank > 1 ? 1 : 0), options.dtype ?? "float32");
  },
  Moments: ({ axes, keepdims }: { axes: math.Axes; keepdims?: boolean }, x: Tensor) =>
    math.keptMoments(x, axes).map((moment) => (keepdims ? moment : squeeze(moment, axes))),
  Normalize(
    { axis = -1, epsilon, order = 2 }: Normalizing & { order?: number },
    x: Tensor,
  ): Tensor {
    const [axes, least] = [axesOf(x, { axis }), epsilon ?? EPSILON];
    if (order === 2) return math.unitLength(x, axes, least);
    return div(x, maximum(vectorNorm(x, order, axes, true), least));
  },
  BatchNorm(
    { axis, epsilon = 1e-3 }: { axis: number; epsilon?: number },
    x: Tensor,
    ...given: (Operand | null)[]
  ): Tensor {
    const [mean, variance, offset, scale] = given.map(
      (values) => values && spreadOver(promote([x, values])[1], x, axis),
    );
    const y = mul(sub(x, mean as Tensor), op("Rsqrt", [add(variance as Tensor, epsilon)]));
    return add(mul(y, scale ?? 1), offset ?? 0);
  },
  DotProductAttention: attend,
  RMSNorm({ axis = -1, epsilon }: Normalizing, x: Tensor, scale?: Optional): Tensor {
    const power = reduce("Mean", op("Square", [x]), axis, true);
    const y = mul(x, op("Rsqrt", [add(power, epsilon ?? EPSILON)]));
    return scale ? mul(y, scale) : y;
  },
  LayerNorm(
    { axis = -1, epsilon, rmsScaling }: Normalizing & { rmsScaling?: boolean },
    x: Tensor,
    gamma?: Optional,
    beta?: Optional,
  ): Tensor {
    const [mean, variance] = math.keptMoments(x, axis);
    const y = mul(rmsScaling ? x : sub(x, mean), op("Rsqrt", [add(variance, epsilon ?? EPSILON)]));
    const scaled = gamma ? mul(y, spreadOver(gamma, x, axis)) : y;
    return beta && !rmsScaling ? add(scaled, spreadOver(beta, x, axis)) : scaled;
  },
  BinaryCrossentropy({ fromLogits }: Crossentropy, ...operands: Operand[]): Tensor {
    const [y, p] = promote(operands);
    if (fromLogits) return sub(op("Softplus", [p]), mul(y, p));
    return sub(mul(sub(y, 1), clippedLog(sub(1, p))), mul(y, clippedLog(p)));
  },
  CategoricalCrossentropy: crossentropy,
  SparseCategoricalCrossentropy(options: Crossentropy, labels: Tensor, outputs: Tensor): Tensor {
    const [{ fromLogits, axis = -1 }, { rank }] = [options, outputs];
    const p = math.moveAxis(outputs, axis, -1);
    const classes = labels.rank === rank ? squeeze(labels, axis) : labels;
    const y = oneHot({ numClasses: p.shape[p.rank - 1], dtype: p.dtype }, classes);
    return crossentropy({ fromLogits: true }, y, fromLogits ? p : clippedLog(p));
  },
};
