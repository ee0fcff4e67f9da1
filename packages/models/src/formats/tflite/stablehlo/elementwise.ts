/** Elementwise ops, and the subgraphs of them that other ops combine or compare values with. */

import type { DType } from "@tfn/core";
import { invalid, isFloat, unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { onReals, sameOps } from "../ops/arithmetic.ts";
import { callee } from "../ops/control-flow.ts";
import type { Operation, Translation, Translations } from "../ops/operation.ts";

type Combiner = readonly [pair: string, reduction: string];

/** What a combining subgraph does to two values, and to many. */
export const COMBINERS: Readonly<Record<string, Combiner>> = {
  STABLEHLO_ADD: ["AddV2", "Sum"],
  STABLEHLO_MULTIPLY: ["Mul", "Prod"],
  STABLEHLO_MINIMUM: ["Minimum", "Min"],
  STABLEHLO_MAXIMUM: ["Maximum", "Max"],
  STABLEHLO_AND: ["LogicalAnd", "All"],
  STABLEHLO_OR: ["LogicalOr", "Any"],
};

export const OWN_COMBINER = "a combining function of its own";

/** Undefined unless the subgraph is just one of those. */
export function combinerAt(op: Operation, index: number): Combiner | undefined {
  const { operators } = op.scope.file.subgraphAt(index);
  if (operators.length !== 1) return undefined;
  return COMBINERS[
    operators[0].op.replace(/^(STABLEHLO_|LOGICAL_)?/, "STABLEHLO_").replace(/MUL$/, "MULTIPLY")
  ];
}

/** A subgraph on scalars as a function of whole tensors. It gives what the op does, unless told otherwise. */
export function elementwiseAt(
  op: Operation,
  index: number,
  results?: readonly DType[],
): (args: readonly Value[]) => Value[] {
  const { operators, outputs } = op.scope.file.subgraphAt(index);
  const other = operators.find((each) => !(each.op in ELEMENTWISE));
  if (other) unsupported(`${other.op} in its function`);
  const dtypes = outputs.map(({ dtype }) => dtype);
  return (args) => op.to.call(callee(op, index, args, {}, results), args, dtypes);
}

/** To StableHLO, booleans are numbers too. */
const orOnBools =
  (onNumbers: string, onBools: string): Translation =>
  (op) =>
    onReals(op.output().dtype === "bool" ? onBools : onNumbers)(op);

/** By their codes. */
const COMPARISONS = ["Equal", "NotEqual", "GreaterEqual", "Greater", "LessEqual", "Less"];
const TOTAL_ORDER = 2;

function compare(op: Operation): Value {
  const { to } = op;
  const { direction, kind } = op.options("StablehloCompare");
  const keyOf = (x: Value): Value => {
    if (x.dtype === "bool") return to.cast(x, "int32");
    if (kind !== TOTAL_ORDER) return x;
    if (x.dtype === "float64") unsupported("a total order on float64");
    // With a negative number's other bits flipped, floats are in order as integers, zeros and NaNs too.
    const bits = to.one("Bitcast", [to.cast(x, "float32")], { type: "int32" });
    return to.select(to.math("Less", bits, 0), to.math("BitwiseXor", bits, 2 ** 31 - 1), bits);
  };
  const name = COMPARISONS[direction] ?? invalid(`there is no comparison ${direction}.`);
  return to.math(name, keyOf(op.real(0)), keyOf(op.real(1)));
}

export const ELEMENTWISE: Translations = {
  ...sameOps({
    STABLEHLO_ABS: "Abs",
    STABLEHLO_COSINE: "Cos",
    STABLEHLO_EXPONENTIAL: "Exp",
    STABLEHLO_FLOOR: "Floor",
    STABLEHLO_LOG: "Log",
    STABLEHLO_LOGISTIC: "Sigmoid",
    STABLEHLO_NEGATE: "Neg",
    STABLEHLO_POWER: "Pow",
    STABLEHLO_REMAINDER: "TruncateMod",
    STABLEHLO_RSQRT: "Rsqrt",
    STABLEHLO_SELECT: "SelectV2",
    STABLEHLO_SHIFT_LEFT: "LeftShift",
    STABLEHLO_SUBTRACT: "Sub",
    STABLEHLO_TANH: "Tanh",
  }),
  STABLEHLO_ADD: orOnBools("AddV2", "LogicalOr"),
  STABLEHLO_MAXIMUM: orOnBools("Maximum", "LogicalOr"),
  STABLEHLO_OR: orOnBools("BitwiseOr", "LogicalOr"),
  STABLEHLO_MULTIPLY: orOnBools("Mul", "LogicalAnd"),
  STABLEHLO_MINIMUM: orOnBools("Minimum", "LogicalAnd"),
  STABLEHLO_AND: orOnBools("BitwiseAnd", "LogicalAnd"),
  STABLEHLO_DIVIDE: (op) => onReals(isFloat(op.output().dtype) ? "RealDiv" : "Div")(op),
  STABLEHLO_CBRT(op) {
    const { to } = op;
    const x = op.real(0);
    return to.times(to.math("Sign", x), to.math("Pow", to.math("Abs", x), 1 / 3));
  },
  STABLEHLO_CLAMP: (op) =>
    op.to.math("Minimum", op.to.math("Maximum", op.real(1), op.real(0)), op.real(2)),
  STABLEHLO_COMPARE: compare,
  STABLEHLO_CONVERT: (op) => op.to.cast(op.stored(0), op.output().dtype),
};
