/** Folds the elementwise op that follows a Linear into its weights or its epilogue. */
import { sameShape, sizeOf } from "@tfn/core/internal";
import { ACTIVATION, type Activation } from "../elementwise/activation.ts";
import { type Builder, type Instruction, isConstant, type Value } from "../ir.ts";
import { broadcast, filled, numberOf, reshape } from "../values.ts";
import { isDepthwise } from "./emit-convolution.ts";
import type { Linear } from "./linear.ts";

/** `others` are the instruction's inputs other than the Linear, which is its input `port`. */
type Fold = (
  linear: Linear,
  use: { instruction: Instruction; port: number; others: readonly Value[] },
  build: Builder,
) => Partial<Linear> | undefined;

function columnsOf({ operation }: Linear): number {
  if (operation.kind === "product") return operation.n.size;
  return operation.kind === "forward" ? operation.filters : operation.window.channels;
}

/** A builder of `value` as one number per column, if that is how it broadcasts over the result. */
function perColumn(linear: Linear, value: Value): ((build: Builder) => Value) | undefined {
  const columns = columnsOf(linear);
  const first = value.shape.findIndex((size) => size !== 1);
  const tail = first < 0 ? [] : value.shape.slice(first);
  if (!sameShape(tail, linear.shape.slice(linear.shape.length - tail.length))) return undefined;
  if (value.size === columns) return (build) => reshape(build, value, [columns]);
  if (columns % value.size !== 0 || !isConstant(value)) return undefined;
  return (build) => {
    const rows = broadcast(build, reshape(build, value, [value.size]), [
      columns / value.size,
      value.size,
    ]);
    return reshape(build, rows, [columns]);
  };
}

const isUnclamped = ({ low, high }: Linear): boolean => low === undefined && high === undefined;

const add: Fold = (linear, { others: [other] }, build) => {
  const { bias, residual, operation } = linear;
  if (!isUnclamped(linear)) return undefined;
  const column = perColumn(linear, other);
  if (column && !bias) return { bias: column(build) };
  if (column && bias && isConstant(bias) && isConstant(other)) {
    return { bias: build.op("AddV2", [bias, column(build)])[0] };
  }
  const takesResidual = operation.kind === "product" || !isDepthwise(operation);
  return takesResidual && !residual && other.size === sizeOf(linear.shape)
    ? { residual: other }
    : undefined;
};

const subtract: Fold = (linear, use, build) =>
  use.port === 0 && isConstant(use.others[0]) && perColumn(linear, use.others[0])
    ? add(linear, { ...use, others: build.op("Neg", use.others) }, build)
    : undefined;

/** Multiplication or division by a constant is done to the weights, once. */
const scale: Fold = (linear, { instruction: { op }, port, others: [factor] }, build) => {
  const { operation, weights, bias } = linear;
  const column = perColumn(linear, factor);
  const isFixed = [weights, factor, bias].every((value) => !value || isConstant(value));
  if (!column || !isFixed || !isUnclamped(linear) || linear.residual) return undefined;
  if (op !== "Mul" && port !== 0) return undefined;

  // The distance between one column's weights and the next's.
  let stride = operation.kind === "product" ? operation.n.b : 1;
  if (operation.kind === "transposed" && !isDepthwise(operation)) {
    if (operation.groups > 1) return undefined;
    stride = operation.filters;
  }
  const factors = column(build);
  const grid = [weights.size / (factors.size * stride), factors.size, stride];
  const operands = [reshape(build, weights, grid), reshape(build, factors, [factors.size, 1])];
  return { weights: build.op(op, operands)[0], bias: bias && build.op(op, [bias, factors])[0] };
};

const clamp =
  (bounds: (...others: number[]) => [number, number]): Fold =>
  ({ low = -Infinity, high = Infinity }, { others }) => {
    const [least, most] = bounds(...others.map(numberOf));
    const limit = (bound: number): number => Math.min(Math.max(bound, least), most);
    return least <= most ? { low: limit(low), high: limit(high) } : undefined;
  };

const clip = clamp((low, high) => [low, high]);

export const FOLDS: ReadonlyMap<string, Fold> = new Map<string, Fold>([
  ["Add", add],
  ["AddV2", add],
  ["AddN", (linear, use, build) => (use.others.length === 1 ? add(linear, use, build) : undefined)],
  [
    "BiasAdd",
    (linear, use, build) =>
      use.port === 0 && use.instruction.attrs.data_format === "NHWC"
        ? add(linear, use, build)
        : undefined,
  ],
  ["Sub", subtract],
  ["Mul", scale],
  ["RealDiv", scale],
  [
    ACTIVATION.name,
    (linear, { instruction, others: [slopes] }, build) => {
      const { curve } = instruction.geometry as Activation;
      const column = slopes && perColumn(linear, slopes);
      return slopes && !column ? undefined : { curve, slopes: column?.(build) };
    },
  ],
  ["Sigmoid", () => ({ curve: "sigmoid" })],
  ["Tanh", () => ({ curve: "tanh" })],
  ["Relu", clamp(() => [0, Infinity])],
  ["Relu6", clamp(() => [0, 6])],
  ["Maximum", clamp((low) => [low, Infinity])],
  ["Minimum", clamp((high) => [-Infinity, high])],
  ["ClipByValue", (linear, use, build) => (use.port === 0 ? clip(linear, use, build) : undefined)],
  [
    "LeakyRelu",
    (linear, { instruction }, build) => ({
      curve: "leaky",
      slopes: filled(build, instruction.attrs.alpha as number, [columnsOf(linear)], "float32"),
    }),
  ],
]);
