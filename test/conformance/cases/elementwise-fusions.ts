/** The spellings that exports use. test/elementwise checks that each becomes one kernel. */
import type { Tensor, TensorLike } from "@tfn/core";
import { op } from "@tfn/core/internal";
import type { Input, ProgramCase } from "../case.ts";

const call =
  (name: string) =>
  (...inputs: TensorLike[]): Tensor =>
    op(name, inputs);
const [add, sub, mul, div, pow, neg, square, sqrt, rsqrt, exp, relu, sigmoid, tanh] =
  "AddV2 Sub Mul RealDiv Pow Neg Square Sqrt Rsqrt Exp Relu Sigmoid Tanh".split(" ").map(call);
const over = (name: string, x: Tensor, axes = [-1]): Tensor =>
  op(name, [x, axes], { keep_dims: true });

const X: Input = { shape: [3, 5, 37] };
const WIDE: Input = { ...X, range: [-12, 12], special: true };
const ROW: Input = { shape: [37] };

export interface FusionCase extends ProgramCase {
  /** The kernels that it compiles to, by their ops. */
  readonly kernels: readonly string[];
}

const fusion = (
  name: string,
  kernels: string,
  inputs: readonly Input[],
  body: (...inputs: Tensor[]) => Tensor | Tensor[],
  more: Partial<ProgramCase> = {},
): FusionCase => ({
  name,
  kernels: kernels.split(" "),
  inputs,
  program: (_, ...operands) => body(...operands),
  tolerance: "transcendental",
  ...more,
});

const activation = (name: string, body: (x: Tensor) => Tensor): FusionCase =>
  fusion(name, "Activation", [WIDE], body);

const cubic = (x: Tensor): Tensor => add(x, mul(0.044715, pow(x, 3)));

function moments(x: Tensor, axes?: number[]): Tensor[] {
  const mean = over("Mean", x, axes);
  return [mean, over("Mean", op("SquaredDifference", [x, op("StopGradient", [mean])]), axes)];
}

function kerasNorm(x: Tensor, scale: Tensor, offset: Tensor, axes?: number[]): Tensor {
  const [mean, variance] = moments(x, axes);
  const factor = mul(rsqrt(add(variance, 1e-3)), scale);
  return add(mul(x, factor), add(mul(neg(mean), factor), offset));
}

function standardized(x: Tensor): Tensor {
  const centered = sub(x, over("Mean", x));
  return div(centered, sqrt(add(1e-5, over("Mean", pow(centered, 2)))));
}

const SUMS = { tolerance: "accumulated" } as const;

export const cases: FusionCase[] = [
  activation("swish", (x) => mul(x, sigmoid(mul(1, x)))),
  activation("hard swish", (x) => div(mul(x, op("Relu6", [add(x, 3)])), 6)),
  activation("GELU by erf", (x) => mul(mul(0.5, x), add(1, op("Erf", [div(x, Math.SQRT2)])))),
  activation("GELU by erfc", (x) => mul(mul(0.5, x), op("Erfc", [mul(neg(x), Math.SQRT1_2)]))),
  activation("GELU by tanh", (x) => mul(x, mul(0.5, add(1, tanh(mul(0.7978845608, cubic(x))))))),
  fusion("not quite GELU", "Elementwise", [X], (x) =>
    mul(x, mul(0.5, add(1, tanh(mul(0.8, cubic(x)))))),
  ),
  fusion("PReLU", "Activation", [X], (x, a) => add(relu(x), mul(neg(a), relu(neg(x)))), {
    constants: [ROW],
  }),
  fusion(
    "PReLU by choice",
    "Activation",
    [WIDE],
    (x, a) => op("SelectV2", [op("Greater", [x, 0]), x, mul(x, a)]),
    { constants: [ROW] },
  ),
  fusion("layer norm as in Keras", "LayerNorm", [X], kerasNorm, { ...SUMS, constants: [ROW, ROW] }),
  fusion(
    "layer norm of one row, with variables",
    "LayerNorm",
    [{ shape: [1, 37] }, ROW, ROW],
    kerasNorm,
    SUMS,
  ),
  fusion(
    "layer norm over two axes",
    "LayerNorm",
    [X, { shape: [5, 37] }, { shape: [5, 37] }],
    (x, a, b) => kerasNorm(x, a, b, [1, 2]),
    SUMS,
  ),
  fusion(
    "layer norm by hand",
    "LayerNorm",
    [X, ROW, ROW],
    (x, a, b) => add(b, mul(standardized(x), a)),
    SUMS,
  ),
  fusion(
    "layer norm with a residual",
    "LayerNorm AddV2",
    [X],
    (x) => add(standardized(x), x),
    SUMS,
  ),
  fusion(
    "layer norm scaled by row",
    "LayerNorm Mul",
    [{ shape: [6, 6] }, { shape: [6, 1] }],
    (x, a) => mul(standardized(x), a),
    SUMS,
  ),
  fusion(
    "layer norm as a batch norm, as in Keras 2",
    "LayerNorm AddV2 Elementwise",
    [X, ROW, ROW],
    (x, a, b) => {
      const [ones, zeros] = [1, 0].map((value) => op("Fill", [[15], value]));
      const operands = [op("Reshape", [x, [1, 15, 37, 1]]), ones, zeros, [], []];
      const normal = op("FusedBatchNormV3", operands, { data_format: "NCHW", epsilon: 1e-3 });
      return add(mul(op("Reshape", [normal, x.shape]), a), b);
    },
    SUMS,
  ),
  fusion("softmax in pieces", "Softmax", [X], (x) => {
    const powers = exp(sub(x, over("Max", x)));
    return div(powers, over("Sum", powers));
  }),
  fusion("no-ops", "Neg", [WIDE], (x) => neg(sub(div(mul(1, pow(x, 1)), 1), 0)), {
    tolerance: "exact",
  }),
  fusion("adding zero, which changes -0", "AddV2", [WIDE], (x) => add(x, 0), {
    tolerance: "exact",
  }),
  fusion("a step of Adam", "Elementwise", [X, X, { ...X, range: [0, 1] }, X], (w, m, v, g) => {
    const first = add(m, mul(sub(g, m), 0.1));
    const second = add(v, mul(sub(square(g), v), 0.001));
    return [sub(w, div(mul(first, 0.01), add(sqrt(second), 1e-7))), first, second];
  }),
  fusion("an LSTM cell", "Elementwise", [X, X, X, X, X], (i, f, g, o, c) => {
    const state = add(mul(sigmoid(f), c), mul(sigmoid(i), tanh(g)));
    return [mul(sigmoid(o), tanh(state)), state];
  }),
  fusion("a chain that a reduction interrupts", "Square Max Elementwise", [X], (x) => {
    const squares = square(x);
    return neg(sub(squares, over("Max", squares)));
  }),
  fusion(
    "a chain through several dtypes",
    "Elementwise",
    [{ ...X, special: true }, ROW],
    (x, y) => {
      const isBetween = op("LogicalAnd", [op("Less", [x, y]), op("Greater", [add(x, x), 1])]);
      return [
        op("Cast", [op("SelectV2", [isBetween, mul(x, x), y])], { DstT: "float64" }),
        isBetween,
      ];
    },
    { dtypes: ["float32", "float16", "int8", "uint32", "uint64"], tolerance: "exact" },
  ),
  fusion(
    "a chain too long for one program",
    "Elementwise Elementwise Elementwise",
    [{ values: [1, -20, 300] }],
    (x) => Array.from({ length: 80 }).reduce<Tensor>((sum, _, index) => add(sum, index + 1), x),
    { tolerance: "exact" },
  ),
];
