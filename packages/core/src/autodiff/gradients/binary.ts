/** Elementwise functions of several tensors. The tape undoes their broadcasting. */
import { add, div, divNoNan, floorDiv, mul, pow, sub, xlogy } from "../../api/arithmetic.ts";
import {
  equal,
  greater,
  greaterEqual,
  less,
  lessEqual,
  logicalNot,
  logicalOr,
  notEqual,
  where,
} from "../../api/logic.ts";
import { exp, lgamma, log, log1p, neg, round, square } from "../../api/math.ts";
import { axesBelow } from "../../api/operands.ts";
import { op } from "../../dispatch/execute-op.ts";
import { binary } from "../../ops/apply.ts";
import { forOps } from "../../rules/rule.ts";
import { isComplex } from "../../tensor/dtype.ts";
import type { Shape } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  type Gradient,
  type Gradients,
  gradient,
  type InputGradient,
  type Step,
} from "../gradient.ts";
import { sumTo } from "../tape.ts";
import { conjugate, once, only, related, spreadTo, withShape } from "./helpers.ts";

type Binary = (a: Tensor, b: Tensor) => Tensor;

const mulNoNan: Binary = (a, b) => binary("MulNoNan", a, b);
const xdivy: Binary = (a, b) => binary("Xdivy", a, b);

const quotient = (divide: Binary): Gradient =>
  gradient("inputs", (dy, [a, b]) => {
    const byA = once(() => divide(dy, conjugate(b)));
    return [byA, () => neg(sumTo(mul(byA(), conjugate(divide(a, b))), b))];
  });

const choice = (first: Tensor, dy: Tensor): InputGradient[] => [
  () => only(first, dy),
  () => where(first, 0, dy),
];

/** On a tie the first input takes it all, as in TensorFlow. */
const extreme = (wins: Binary): Gradient =>
  gradient("inputs", (dy, [a, b]) => choice(wins(a, b), dy));

/** For a × log(b + shift), which is 0 where a is. */
const timesLog = (logarithm: (x: Tensor) => Tensor, shift: number): Gradient =>
  gradient("inputs", (dy, [a, b]) => [
    () => only(notEqual(a, 0), mul(dy, conjugate(logarithm(b)))),
    () => mul(dy, conjugate(xdivy(a, shift ? add(b, shift) : b))),
  ]);

const incompleteGamma = (sign: number): Gradient =>
  gradient("inputs", (dy, [a, x]) => [
    () => mul(mul(dy, sign), binary("IgammaGradA", a, x)),
    () => mul(mul(dy, sign), exp(sub(sub(xlogy(sub(a, 1), x), x), lgamma(a)))),
  ]);

/** The shape in which a bias broadcasts against a value of this rank. */
function biasShape(channels: number, rank: number, { attrs }: Step): Shape {
  const trailing = attrs.data_format === "NCHW" ? rank - 2 : 0;
  return [channels, ...axesBelow(trailing).fill(1)];
}

export const binaryGradients = (): Gradients => ({
  ...forOps(
    "Add AddV2 AddN",
    gradient("nothing", (dy, inputs) => inputs.map(() => dy)),
  ),
  Sub: gradient("nothing", (dy, [, b]) => [dy, () => neg(sumTo(dy, b))]),
  Mul: gradient("others", (dy, [a, b]) => [
    () => mul(dy, conjugate(b)),
    () => mul(dy, conjugate(a)),
  ]),
  MulNoNan: gradient("others", (dy, [a, b]) => [
    () => mulNoNan(dy, conjugate(b)),
    () => mulNoNan(conjugate(a), dy),
  ]),
  ...forOps("Div RealDiv", quotient(div)),
  DivNoNan: quotient(divNoNan),
  ...forOps("FloorDiv TruncateDiv", null),
  FloorMod: gradient("inputs", (dy, [a, b]) => [dy, () => neg(mul(dy, floorDiv(a, b)))]),
  ...forOps(
    "Mod TruncateMod",
    gradient("all", (dy, [a, b], { y }) => [dy, () => mul(dy, round(div(sub(y, a), b)))]),
  ),
  NextAfter: gradient("nothing", (dy) => [dy, null]),
  Pow: gradient("inputs", (dy, [a, b]) => [
    // x⁰ is flat even at 0, where b × aᵇ⁻¹ would be 0 × ∞.
    () => mul(dy, conjugate(mul(b, pow(a, where(equal(b, 0), 1, sub(b, 1)))))),
    () => {
      const hasLog = isComplex(a.dtype) ? notEqual(a, 0) : greater(a, 0);
      const base = where(hasLog, a, 1);
      return mul(dy, conjugate(mul(pow(base, b), log(base))));
    },
  ]),
  SquaredDifference: gradient("inputs", (dy, [a, b]) => {
    // For complex numbers the op gives |a - b|², which is real.
    const byA = mul(sub(a, b), isComplex(dy.dtype) ? add(dy, conjugate(dy)) : mul(dy, 2));
    return [byA, () => neg(sumTo(byA, b))];
  }),
  Maximum: extreme(greaterEqual),
  Minimum: extreme(lessEqual),
  ClipByValue: gradient("inputs", (dy, [x, low, high]) => {
    const [below, above] = [less(x, low), greater(x, high)];
    return [
      () => only(logicalNot(logicalOr(below, above)), dy),
      () => only(below, dy),
      () => only(above, dy),
    ];
  }),
  SelectV2: gradient("nothing", (dy, [condition]) => [null, ...choice(condition, dy)]),
  Select: gradient("nothing", (dy, [condition]) => {
    const byRow = dy.shape.map((_, axis) => condition.shape[axis] ?? 1);
    return [null, ...choice(withShape(condition, byRow), dy)];
  }),
  Atan2: gradient("inputs", (dy, [rise, run]) => {
    const scale = div(dy, add(square(rise), square(run)));
    return [() => mul(scale, run), () => neg(mul(scale, rise))];
  }),
  Xlogy: timesLog(log, 0),
  Xlog1py: timesLog(log1p, 1),
  Xdivy: gradient("inputs", (dy, [a, b]) => [
    () => only(notEqual(a, 0), div(dy, conjugate(b))),
    () => neg(mul(dy, conjugate(xdivy(a, square(b))))),
  ]),
  Zeta: gradient("inputs", (dy, [x, q]) => [
    undefined,
    () => neg(mul(mul(dy, x), binary("Zeta", add(x, 1), q))),
  ]),
  Polygamma: gradient("inputs", (dy, [n, x]) => [
    undefined,
    () => mul(dy, binary("Polygamma", add(n, 1), x)),
  ]),
  Igamma: incompleteGamma(1),
  Igammac: incompleteGamma(-1),
  Betainc: gradient("inputs", (dy, [a, b, x]) => [
    undefined,
    undefined,
    () => {
      const logBeta = sub(add(lgamma(a), lgamma(b)), lgamma(add(a, b)));
      const logPowers = add(xlogy(sub(a, 1), x), binary("Xlog1py", sub(b, 1), neg(x)));
      return mul(dy, exp(sub(logPowers, logBeta)));
    },
  ]),
  Cross: gradient("others", (dy, [a, b]) => [
    () => op("Cross", [b, dy]),
    () => op("Cross", [dy, a]),
  ]),
  ...forOps(
    "BiasAdd BiasAddV1",
    gradient("nothing", (dy, _, { attrs }) => [dy, () => related("BiasAddGrad", [dy], attrs)]),
  ),
  BiasAddGrad: gradient("nothing", (dy, [x], step) =>
    spreadTo(withShape(dy, biasShape(dy.size, x.rank, step)), x.shape),
  ),
});
