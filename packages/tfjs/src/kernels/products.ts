/** Products of matrices, and convolutions. */
import * as tf from "@tensorflow/tfjs";
import type { Shape, Tensor } from "@tfn/core";
import { type Attrs, invalid } from "@tfn/core/internal";
import { commonDType, family, prelu } from "./elementwise.ts";
import { fused } from "./fused.ts";
import {
  cast,
  float,
  type Inputs,
  ints,
  type Kernel,
  type Kernels,
  numeric,
  reshape,
  run,
  transpose,
} from "./kernel.ts";
import { namedPadding, paddingsOf, perAxis, type WindowAttrs } from "./window.ts";

function matMul({ a, b }: Inputs, attrs: tf.BatchMatMulAttrs): Tensor {
  const { transposeA = false, transposeB = false } = attrs;
  const dtype = commonDType(a, b);
  const operands = [numeric(cast(a, dtype)), numeric(cast(b, dtype))];
  const product =
    a.rank === 2 && b.rank === 2
      ? run("MatMul", operands, { transpose_a: transposeA, transpose_b: transposeB })
      : run("BatchMatMulV2", operands, { adj_x: transposeA, adj_y: transposeB });
  return cast(product, dtype);
}

function einsum(equation: string, operands: Tensor[]): Tensor {
  // For its checks, so that the equations that TF.js refuses are refused in its words.
  const { allDims, idDims } = tf.backend_util.decodeEinsumEquation(equation, operands.length);
  tf.backend_util.checkEinsumDimSizes(allDims.length, idDims, operands as unknown as tf.Tensor[]);
  const dtype = operands.every((operand) => operand.dtype === "int32") ? "int32" : "float32";
  const typed = operands.map((operand) => cast(operand, dtype));
  return run("Einsum", typed, { equation: equation.replace(/\s/g, "") });
}

const ACTIVATIONS = new Map([
  ["relu", "Relu"],
  ["relu6", "Relu6"],
  ["elu", "Elu"],
  ["sigmoid", "Sigmoid"],
]);

type Activation = Pick<tf._FusedMatMulAttrs, "activation" | "leakyreluAlpha">;

function finish(product: Tensor, inputs: Inputs, attrs: Activation & Partial<WindowAttrs>): Tensor {
  const { activation, leakyreluAlpha = 0.2, dataFormat } = attrs;
  const perChannel = (values: Tensor): Tensor =>
    float(dataFormat === "NCHW" && values.rank === 1 ? reshape(values, [-1, 1, 1]) : values);
  const x = inputs.bias ? run("AddV2", [float(product), perChannel(inputs.bias)]) : product;
  if (!activation || activation === "linear") return x;
  if (activation === "prelu") return prelu(float(x), perChannel(inputs.preluActivationWeights));
  if (activation === "leakyrelu") return run("LeakyRelu", [float(x)], { alpha: leakyreluAlpha });
  const op = ACTIVATIONS.get(activation) ?? invalid(`${activation} is not a fused activation.`);
  return run(op, [float(x)]);
}

const isChannelsFirst = ({ dataFormat }: WindowAttrs): boolean =>
  dataFormat === "NCHW" || dataFormat === "NCDHW";

const channelsLast = <T>([batch, channels, ...rest]: readonly T[]): T[] => [
  batch,
  ...rest,
  channels,
];

const toLast = (x: Tensor, attrs: WindowAttrs): Tensor =>
  float(isChannelsFirst(attrs) ? transpose(x, channelsLast([...x.shape.keys()])) : x);

const fromLast = (x: Tensor, attrs: WindowAttrs): Tensor =>
  isChannelsFirst(attrs) ? transpose(x, [0, x.rank - 1, ...[1, 2, 3].slice(0, x.rank - 2)]) : x;

function convAttrs(input: Shape, filter: Shape, attrs: WindowAttrs): Attrs {
  const strides = perAxis(attrs.strides, input.length);
  const dilations = perAxis(attrs.dilations, input.length);
  const padding = namedPadding(attrs);
  if (padding) return { strides, dilations, padding };
  const explicit_paddings = paddingsOf(input, filter.slice(0, -2), attrs).flat();
  return { strides, dilations, padding: "EXPLICIT", explicit_paddings };
}

function convolve(op: string, { x, filter }: Inputs, attrs: WindowAttrs): Tensor {
  const input = toLast(x, attrs);
  const settings = convAttrs(input.shape, filter.shape, attrs);
  return fromLast(run(op, [input, float(filter)], settings), attrs);
}

const fusedConvolution = (op: string): Kernel =>
  fused((inputs, attrs: tf.FusedConv2DAttrs) => finish(convolve(op, inputs, attrs), inputs, attrs));

const inputGradient =
  (op: string): Kernel =>
  ({ dy, filter }, attrs: WindowAttrs & { inputShape: number[] }) => {
    const shape = isChannelsFirst(attrs) ? channelsLast(attrs.inputShape) : attrs.inputShape;
    const inputs = [ints(shape), float(filter), toLast(dy, attrs)];
    return fromLast(run(op, inputs, convAttrs(shape, filter.shape, attrs)), attrs);
  };

const filterGradient =
  (op: string): Kernel =>
  ({ x, dy }, attrs: WindowAttrs & { filterShape: number[] }) => {
    const inputs = [toLast(x, attrs), ints(attrs.filterShape), toLast(dy, attrs)];
    return run(op, inputs, convAttrs(inputs[0].shape, attrs.filterShape, attrs));
  };

const dilation =
  (op: string): Kernel =>
  ({ x, filter, dy }, attrs: tf.Dilation2DAttrs) =>
    run(op, (dy ? [x, filter, dy] : [x, filter]).map(float), {
      strides: perAxis(attrs.strides, 4),
      rates: perAxis(attrs.dilations, 4),
      padding: namedPadding(attrs) ?? invalid(`${op} pads "same" or "valid", not ${attrs.pad}.`),
    });

export const PRODUCTS: Kernels = {
  BatchMatMul: matMul,
  _FusedMatMul: fused((inputs, attrs: tf._FusedMatMulAttrs) =>
    finish(matMul(inputs, attrs), inputs, attrs),
  ),
  Einsum: (inputs, { equation }: tf.EinsumAttrs) => einsum(equation, Object.values(inputs)),
  ...family(
    "Conv2D Conv3D DepthwiseConv2dNative",
    (op) => (inputs, attrs: WindowAttrs) => convolve(op, inputs, attrs),
  ),
  ...family(
    "Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput",
    inputGradient,
  ),
  ...family(
    "Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
    filterGradient,
  ),
  FusedConv2D: fusedConvolution("Conv2D"),
  FusedDepthwiseConv2D: fusedConvolution("DepthwiseConv2dNative"),
  ...family("Dilation2D Dilation2DBackpropInput Dilation2DBackpropFilter", dilation),
};
