import type { Attrs } from "../registry/op-def.ts";
import { invalid, unsupported } from "../support/errors.ts";
import { broadcastShapes, compatibleShapes, formatShape, type Shape } from "../tensor/shape.ts";
import { checkRank, forOps, type Inferred, type Operand, type Rules, rule } from "./rule.ts";

export interface Pointwise extends Inferred {
  /** The shapes in which the inputs broadcast to the output, where those are not their own. */
  readonly aligned?: readonly Shape[];
  /** Equal and NotEqual may be asked to answer for shapes that do not broadcast. */
  readonly isMismatch?: boolean;
  /** The inputs broadcast against each other as in NumPy. */
  readonly broadcasts?: boolean;
}

const pointwise = (infer: (inputs: readonly Operand[], attrs: Attrs) => Pointwise) =>
  rule(infer, { partial: true });

const broadcast = (inputs: readonly Operand[]): Pointwise => ({
  shapes: [inputs.map(({ shape }) => shape).reduce((a, b) => broadcastShapes(a, b))],
  broadcasts: true,
});

/** Requires one shape of all the inputs. */
export function alike(inputs: readonly Pick<Operand, "shape">[]): Pointwise {
  const { shape } = inputs[0];
  for (const other of inputs) {
    if (!compatibleShapes(shape, other.shape)) {
      invalid(`shapes ${formatShape(shape)} and ${formatShape(other.shape)} must be equal.`);
    }
  }
  return { shapes: [shape] };
}

const unlessScalar = (inputs: readonly Operand[]): Operand[] =>
  inputs.filter(({ shape }) => shape.length > 0);

/** Channels come second in the formats that begin with NC, and last otherwise. */
export const channelAxis = (rank: number, { data_format }: Attrs): number =>
  `${data_format}`.startsWith("NC") ? 1 : rank - 1;

/** The shape in which a vector broadcasts along `axis`. */
export const alongAxis = (shape: Shape, axis: number): Shape =>
  shape.slice(axis).map((size, index) => (index === 0 ? size : 1));

export function checkChannels(name: string, vector: Operand, channels: number): void {
  if (!compatibleShapes(vector.shape, [channels])) {
    invalid(`${name} has shape ${formatShape(vector.shape)}, but there are ${channels} channels.`);
  }
}

function fakeQuantize(inputs: readonly Operand[], attrs: Attrs, perChannel: boolean): Inferred {
  const bits = attrs.num_bits as number;
  if (bits < 2 || bits > 16) invalid(`num_bits is ${bits}, but must be from 2 to 16.`);
  if (attrs.min !== undefined) {
    if (!(attrs.min! < attrs.max!)) invalid(`min ${attrs.min} must be below max ${attrs.max}.`);
    return alike(inputs);
  }
  const [shape] = alike(inputs.slice(0, -2)).shapes as Shape[];
  const bounds = inputs.slice(-2);
  for (const bound of bounds) {
    if (perChannel) checkChannels("each of min and max", bound, shape.at(-1) ?? 0);
    else checkRank("each of min and max", bound, 0);
  }
  return { shapes: [shape, bounds[0].shape, bounds[1].shape] };
}

export const elementwiseRules: Rules = {
  ...forOps(
    `Add AddV2 Sub Mul MulNoNan Div RealDiv DivNoNan TruncateDiv FloorDiv Mod TruncateMod FloorMod
    Pow Maximum Minimum SquaredDifference Atan2 Xlogy Xlog1py Xdivy NextAfter Igamma Igammac Zeta
    Polygamma Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr BitwiseAnd BitwiseOr
    BitwiseXor LeftShift RightShift SelectV2 IgammaGradA`,
    pointwise(broadcast),
  ),
  ...forOps(
    `Abs Neg Sign Square Sqrt Rsqrt Reciprocal Inv Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan
    Sinh Cosh Tanh Asinh Acosh Atanh Sigmoid Floor Ceil Round Rint IsNan IsInf IsFinite Erf Erfc
    Erfinv Ndtri Lgamma Digamma BesselI0 BesselI1 BesselI0e BesselI1e Invert PopulationCount
    LogicalNot Conj Relu Relu6 Elu Selu LeakyRelu Softplus Softsign ReluGrad Relu6Grad EluGrad
    SeluGrad LeakyReluGrad SoftplusGrad SoftsignGrad SigmoidGrad TanhGrad SqrtGrad RsqrtGrad
    ReciprocalGrad InvGrad ApproximateEqual AddN Cast CheckNumerics CheckNumericsV2`,
    pointwise(alike),
  ),
  ...forOps(
    "Complex ComplexAbs Real Imag Angle",
    pointwise((inputs, { T, Tout }) => {
      const isDouble = (dtype: unknown): boolean => dtype === "float64" || dtype === "complex128";
      if (isDouble(T) !== isDouble(Tout)) unsupported(`Tout = ${Tout} does not go with ${T}.`);
      return broadcast(inputs);
    }),
  ),
  ...forOps(
    "Equal NotEqual",
    pointwise((inputs, { incompatible_shape_error }) => {
      try {
        return broadcast(inputs);
      } catch (error) {
        if (incompatible_shape_error) throw error;
        return { shapes: [[]], isMismatch: true };
      }
    }),
  ),
  Select: pointwise(([condition, t, e]) => {
    const { shapes } = alike([t, e]);
    if (condition.shape.length === 1 && t.shape.length > 1) {
      alike([condition, { shape: [t.shape[0]] }]);
      return { shapes, aligned: [alongAxis(t.shape, 0), t.shape, t.shape] };
    }
    return alike([t, ...unlessScalar([condition])]);
  }),
  ClipByValue: pointwise(([x, ...bounds]) => alike([x, ...unlessScalar(bounds)])),
  Betainc: pointwise((inputs) =>
    alike(unlessScalar(inputs).length ? unlessScalar(inputs) : inputs),
  ),
  ...forOps(
    "BiasAdd BiasAddV1",
    pointwise(([x, bias], attrs) => {
      const shape = checkRank("value", x, 2, Infinity);
      const axis = channelAxis(shape.length, attrs);
      checkChannels("bias", bias, shape[axis]);
      if (axis === shape.length - 1) return { shapes: [shape] };
      return { shapes: [shape], aligned: [shape, alongAxis(shape, axis)] };
    }),
  ),
  ...forOps(
    `FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient FakeQuantWithMinMaxVars
    FakeQuantWithMinMaxVarsGradient`,
    rule((inputs, attrs: Attrs) => fakeQuantize(inputs, attrs, false)),
  ),
  ...forOps(
    "FakeQuantWithMinMaxVarsPerChannel FakeQuantWithMinMaxVarsPerChannelGradient",
    rule((inputs, attrs: Attrs) => fakeQuantize(inputs, attrs, true)),
  ),
};
