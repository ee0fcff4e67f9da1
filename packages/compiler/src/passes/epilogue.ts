/** Folds the elementwise op that follows a Linear into its epilogue. */
import { quotient, remainder, sameShape, sameSize, sizeOf } from "@tfn/core/internal";
import type { Linear } from "../fused/linear.ts";
import { ACTIVATION, type Activation } from "../fused/ops.ts";
import { type Builder, type Instruction, isConstant, type Value } from "../ir/ir.ts";
import { broadcast, filled, numberOf, reshape } from "../ir/values.ts";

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
  if (sameSize(value.size, columns)) return (build) => reshape(build, value, [columns]);
  if (!isConstant(value) || !sameSize(remainder(columns, value.size), 0)) return undefined;
  return (build) => {
    const rows = broadcast(build, reshape(build, value, [value.size]), [
      quotient(columns, value.size),
      value.size,
    ]);
    return reshape(build, rows, [columns]);
  };
}

const isUnclamped = ({ low, high }: Linear): boolean => low === undefined && high === undefined;

/** The epilogue takes its steps in the program's order, so that folding changes no bit. */
const add: Fold = (linear, { others: [other] }, build) => {
  if (!isUnclamped(linear) || linear.offsets) return undefined;
  const column = perColumn(linear, other);
  if (linear.residual) return column && { offsets: column(build) };
  const isWhole = (): boolean => sameSize(other.size, sizeOf(linear.shape));
  // A lone row's residual looks like a bias, but a target may prepare a bias with the weights.
  const varies = isConstant(linear.weights) && !isConstant(other);
  if (column && !linear.shifts && !(varies && isWhole()))
    return linear.bias || linear.scales ? { shifts: column(build) } : { bias: column(build) };
  return isWhole() ? { residual: other } : undefined;
};

const subtract: Fold = (linear, use, build) =>
  use.port === 0 && isConstant(use.others[0]) && perColumn(linear, use.others[0])
    ? add(linear, { ...use, others: build.op("Neg", use.others) }, build)
    : undefined;

/**
 * A scale is applied to the finished sums. In the weights it could overflow, or make one vanish.
 * That of a product of two variable operands is left for attention to take.
 */
const scale: Fold = (linear, { others: [factor] }, build) => {
  const column = perColumn(linear, factor);
  if (!column || !isConstant(linear.weights)) return undefined;
  if (linear.scales || linear.shifts || linear.residual || !isUnclamped(linear)) return undefined;
  return { scales: column(build) };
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
