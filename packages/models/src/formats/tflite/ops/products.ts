/** Convolutions and matrix products. */

import { type Attrs, invalid, unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { activate, type Operation, type Translations } from "./operation.ts";

export interface Window {
  readonly isValid: boolean;
  readonly strideH: number;
  readonly strideW: number;
  readonly dilationH?: number;
  readonly dilationW?: number;
}

export const windowAttrs = (window: Window): Attrs => ({
  padding: window.isValid ? "VALID" : "SAME",
  strides: [1, window.strideH, window.strideW, 1],
  dilations: [1, window.dilationH ?? 1, window.dilationW ?? 1, 1],
});

interface Ports {
  readonly data: number;
  readonly bias: number;
}

const USUAL: Ports = { data: 0, bias: 2 };

/** Adds the bias, if there is one, and applies the activation. */
function finish(op: Operation, sums: Value, activation: number, { data, bias } = USUAL): Value {
  const { to } = op;
  if (!op.has(bias)) return activate(to, sums, activation);
  const isRow = op.input(bias).shape.length === 1;
  const biased = to.one(isRow ? "BiasAdd" : "AddV2", [sums, op.bias(bias, 1, data)]);
  return activate(to, biased, activation);
}

function depthwise(op: Operation): Value {
  const { to } = op;
  const options = op.options("DepthwiseConv2D");
  const [, height, width, filters] = op.shapeOf(1, 4);
  // The option is often 0, or wrong.
  const channels = op.input(0).shape[3] ?? filters / (options.multiplier || 1);
  if (filters % channels !== 0) invalid(`${filters} filters do not go with ${channels} channels.`);
  const laidOut = (shape: readonly number[], innerAxes: number): Value =>
    op.weights(1, { move: (stored) => to.reshape(stored, shape), innerAxes: () => innerAxes });
  const convolve = (name: string, filter: Value): Value =>
    finish(op, to.one(name, [op.real(0), filter], windowAttrs(options)), options.activation);
  // TensorFlow's depthwise op has one stride for both axes. The other takes a group per channel.
  if (channels === 1 || options.strideH !== options.strideW)
    return convolve("Conv2D", laidOut([height, width, 1, filters], 0));
  const shape = [height, width, channels, filters / channels];
  const filter = filters === channels ? laidOut(shape, 1) : to.reshape(op.weights(1), shape);
  return convolve("DepthwiseConv2dNative", filter);
}

function fullyConnected(op: Operation): Value {
  const { to } = op;
  const { activation, isShuffled, keepsRank } = op.options("FullyConnected");
  if (isShuffled) unsupported("shuffled weights");
  const x = op.real(0);
  const weights = op.weights(1);
  const rank = op.input(0).shape.length;
  if (keepsRank && rank > 2)
    return finish(op, to.one("BatchMatMulV2", [x, weights], { adj_y: true }), activation);
  const isConstant = to.constantOf(op.scope.valueOf(op.scope.originOf(op.input(1))));
  const rows = to.reshape(x, [-1, isConstant ? op.shapeOf(1, 2)[1] : to.sizesOf(weights, 2)[1]]);
  const y = finish(op, to.one("MatMul", [rows, weights], { transpose_b: true }), activation);
  if (!keepsRank || rank === 2) return y;
  const outer = to.one("StridedSlice", [
    to.one("Shape", [x]),
    ...[[0], [-1], [1]].map((each) => to.ints(each)),
  ]);
  return to.one("Reshape", [y, to.concat([outer, to.ints([-1])], 0)]);
}

/** The weights are input 1, with the output's channels first. */
export function transposedConvolution(
  op: Operation,
  shape: Value,
  window: Window & { readonly activation?: number },
  ports: Ports,
): Value {
  const filter = op.transposedWeights(1, [1, 2, 0, 3], ports.data);
  const inputs = [shape, filter, op.real(ports.data)];
  const sums = op.to.one("Conv2DBackpropInput", inputs, windowAttrs(window));
  return finish(op, sums, window.activation ?? 0, ports);
}

function volumeOptions(op: Operation): { attrs: Attrs; activation: number } {
  const each = op.options("Conv3D");
  const attrs = {
    ...windowAttrs(each),
    strides: [1, each.strideD, each.strideH, each.strideW, 1],
    dilations: [1, each.dilationD, each.dilationH, each.dilationW, 1],
  };
  return { attrs, activation: each.activation };
}

export const PRODUCTS: Translations = {
  CONV_2D(op) {
    const options = op.options("Conv2D");
    const inputs = [op.real(0), op.transposedWeights(1, [1, 2, 3, 0])];
    return finish(op, op.to.one("Conv2D", inputs, windowAttrs(options)), options.activation);
  },
  DEPTHWISE_CONV_2D: depthwise,
  TRANSPOSE_CONV: (op) =>
    transposedConvolution(op, op.stored(0), op.options("TransposeConv"), { data: 2, bias: 3 }),
  CONV_3D(op) {
    const { attrs, activation } = volumeOptions(op);
    return finish(op, op.to.one("Conv3D", [op.real(0), op.weights(1)], attrs), activation);
  },
  CONV_3D_TRANSPOSE(op) {
    const { attrs, activation } = volumeOptions(op);
    const inputs = [op.stored(0), op.weights(1, undefined, 2), op.real(2)];
    const sums = op.to.one("Conv3DBackpropInputV2", inputs, attrs);
    return finish(op, sums, activation, { data: 2, bias: 3 });
  },
  FULLY_CONNECTED: fullyConnected,
  BATCH_MATMUL(op) {
    const { to } = op;
    const options = op.options("BatchMatMul");
    const { dtype, scaling } = op.output();
    // Bytes may be multiplied into plain int32 sums.
    const inputs =
      dtype === "int32" && !scaling
        ? [0, 1].map((port) => to.cast(op.stored(port), dtype))
        : [op.real(0), op.weights(1)];
    return to.one("BatchMatMulV2", inputs, options);
  },
};
