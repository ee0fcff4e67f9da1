/** Elementwise ops, activations and reductions. Those that are quantised work on what the integers stand for. */

import type { Value } from "../../tensorflow/emitter.ts";
import { activate, type Operation, type Translation, type Translations } from "./operation.ts";
import type { Writer } from "./writer.ts";

/** The ops that differ from TensorFlow's only in name. */
const SAME = {
  ABS: "Abs",
  ADD_N: "AddN",
  ATAN2: "Atan2",
  BITWISE_XOR: "BitwiseXor",
  CEIL: "Ceil",
  COS: "Cos",
  ELU: "Elu",
  EQUAL: "Equal",
  EXP: "Exp",
  FLOOR: "Floor",
  FLOOR_DIV: "FloorDiv",
  FLOOR_MOD: "FloorMod",
  GREATER: "Greater",
  GREATER_EQUAL: "GreaterEqual",
  LESS: "Less",
  LESS_EQUAL: "LessEqual",
  LOG: "Log",
  LOG_SOFTMAX: "LogSoftmax",
  LOGICAL_AND: "LogicalAnd",
  LOGICAL_NOT: "LogicalNot",
  LOGICAL_OR: "LogicalOr",
  LOGISTIC: "Sigmoid",
  MAXIMUM: "Maximum",
  MINIMUM: "Minimum",
  NEG: "Neg",
  NOT_EQUAL: "NotEqual",
  POW: "Pow",
  RELU: "Relu",
  RELU6: "Relu6",
  RIGHT_SHIFT: "RightShift",
  ROUND: "Round",
  RSQRT: "Rsqrt",
  SIGN: "Sign",
  SIN: "Sin",
  SQRT: "Sqrt",
  SQUARE: "Square",
  SQUARED_DIFFERENCE: "SquaredDifference",
  TANH: "Tanh",
};

export const onReals =
  (name: string): Translation =>
  (op) =>
    op.to.emit(
      name,
      op.ports.map((port) => op.real(port)),
    );

/** For ops that are TensorFlow's under another name. */
export const sameOps = (names: Readonly<Record<string, string>>): Translations =>
  Object.fromEntries(Object.entries(names).map(([op, name]) => [op, onReals(name)]));

const activated =
  (name: string, options: "Add" | "Sub" | "Mul" | "Div"): Translation =>
  (op) =>
    activate(op.to, op.to.math(name, op.real(0), op.real(1)), op.options(options).activation);

const formula =
  (write: (to: Writer, x: Value) => Value): Translation =>
  (op) =>
    write(op.to, op.real(0));

const reduction =
  (name: string): Translation =>
  (op) => {
    const { to } = op;
    const axes = op.stored(1);
    // TFLite lets an axis be named twice.
    const known = to.numbersOf(axes);
    const rank = op.input(0).shape.length;
    const distinct = known && new Set(known.map((axis) => (axis < 0 && rank ? axis + rank : axis)));
    const inputs = [op.real(0), distinct ? to.ints([...distinct]) : axes];
    return to.one(name, inputs, { keep_dims: op.options("Reducer").keepsRank });
  };

const position =
  (name: string): Translation =>
  (op) =>
    op.to.one(name, [op.stored(0), op.scalar(1)], { output_type: op.output().dtype });

const ofComplex =
  (name: string): Translation =>
  (op) =>
    op.to.one(name, [op.stored(0)], { Tout: op.output().dtype });

function gelu(to: Writer, x: Value, isApproximate: boolean): Value {
  const gate = isApproximate
    ? to.math(
        "Tanh",
        to.times(to.plus(x, to.times(to.math("Pow", x, 3), 0.044715)), Math.sqrt(2 / Math.PI)),
      )
    : to.math("Erf", to.times(x, Math.SQRT1_2));
  return to.times(to.times(x, 0.5), to.plus(gate, 1));
}

/** TFLite pads an input that is shorter than the transform, and TensorFlow does not. */
function transform(op: Operation): Value {
  const { to } = op;
  const [x, lengths] = [op.real(0), op.stored(1)];
  const wanted = to.one("Pad", [
    lengths,
    to.ints([[Math.max(op.input(0).shape.length - 2, 0), 0]]),
  ]);
  const missing = to.math("Maximum", to.minus(wanted, to.one("Shape", [x])), 0);
  const paddings = to.one("Pad", [
    to.expand(missing, 1),
    to.ints([
      [0, 0],
      [1, 0],
    ]),
  ]);
  return to.one("RFFT2D", [to.one("Pad", [x, paddings]), lengths]);
}

const LEAST_NORM = 1e-6;

export const ARITHMETIC: Translations = {
  ...sameOps(SAME),
  ADD: activated("AddV2", "Add"),
  SUB: activated("Sub", "Sub"),
  MUL: activated("Mul", "Mul"),
  DIV: (op) => activated(op.output().dtype === "float32" ? "RealDiv" : "Div", "Div")(op),
  REAL: ofComplex("Real"),
  IMAG: ofComplex("Imag"),
  COMPLEX_ABS: ofComplex("ComplexAbs"),

  CAST: (op) => op.to.cast(op.stored(0), op.output().dtype),
  BITCAST: (op) => op.to.one("Bitcast", [op.stored(0)], { type: op.output().dtype }),
  QUANTIZE: (op) => op.real(0),
  DEQUANTIZE: (op) => op.to.cast(op.real(0), op.output().dtype),
  FAKE_QUANT: (op) => op.to.one("FakeQuantWithMinMaxArgs", [op.real(0)], op.options("FakeQuant")),

  RELU_N1_TO_1: formula((to, x) => to.clip(x, -1, 1)),
  RELU_0_TO_1: formula((to, x) => to.clip(x, 0, 1)),
  HARD_SWISH: formula((to, x) => to.times(to.times(x, to.math("Relu6", to.plus(x, 3))), 1 / 6)),
  LEAKY_RELU: (op) => op.to.one("LeakyRelu", [op.real(0)], op.options("LeakyRelu")),
  PRELU(op) {
    const { to } = op;
    const x = op.real(0);
    return to.select(to.math("Greater", x, 0), x, to.times(x, op.real(1)));
  },
  GELU: (op) => gelu(op.to, op.real(0), op.options("Gelu").isApproximate),
  SOFTMAX(op) {
    const { beta } = op.options("Softmax");
    return op.to.math("Softmax", beta === 1 ? op.real(0) : op.to.times(op.real(0), beta));
  },
  L2_NORMALIZATION(op) {
    const { to } = op;
    const x = op.real(0);
    const norm = to.math("Sqrt", to.reduce("Sum", to.math("Square", x), -1, true));
    const y = to.math("RealDiv", x, to.math("Maximum", norm, LEAST_NORM));
    return activate(to, y, op.options("L2Norm").activation);
  },

  MEAN: reduction("Mean"),
  SUM: reduction("Sum"),
  REDUCE_PROD: reduction("Prod"),
  REDUCE_MAX: reduction("Max"),
  REDUCE_MIN: reduction("Min"),
  REDUCE_ANY: reduction("Any"),
  REDUCE_ALL: reduction("All"),
  ARG_MAX: position("ArgMax"),
  ARG_MIN: position("ArgMin"),
  CUMSUM: (op) => op.to.one("Cumsum", [op.real(0), op.scalar(1)], op.options("Cumsum")),
  BUCKETIZE: (op) => op.to.one("Bucketize", [op.real(0)], op.options("Bucketize")),
  RFFT2D: transform,
};
