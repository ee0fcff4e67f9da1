/** Keras 2 wraps each TensorFlow function that a model calls in a layer. These become keras.ops nodes. */
import { unsupported } from "../../errors.ts";
import type { Span } from "../../layers/math.ts";
import { SymbolicTensor } from "../../layers/symbolic-tensor.ts";

type Kwargs = Record<string, unknown>;

interface Translation {
  readonly className: string;
  /** The keyword arguments that are further operands. */
  readonly operands?: readonly string[];
  readonly options?: (kwargs: Kwargs) => Kwargs;
}

const each = (
  entries: string,
  rest: Omit<Translation, "className"> = {},
): [string, Translation][] =>
  entries.split(/\s+/).map((entry) => {
    const [name, className] = entry.split(":");
    return [name, { className, ...rest }];
  });

const FUNCTIONS = new Map([
  ...each(
    `add:Add subtract:Subtract multiply:Multiply truediv:Divide divide:Divide pow:Power maximum:Maximum
    minimum:Minimum greater:Greater greater_equal:GreaterEqual less:Less less_equal:LessEqual equal:Equal
    not_equal:NotEqual logical_and:LogicalAnd logical_or:LogicalOr squared_difference:SquaredDifference`,
    { operands: ["y"] },
  ),
  ...each("eq:Equal ne:NotEqual", { operands: ["other"] }),
  ...each(
    "floordiv:FloorDivide floor_div:FloorDivide floormod:Mod atan2:Arctan2 divide_no_nan:DivideNoNan",
    { operands: ["y"] },
  ),
  ...each("matmul:tf.matmul", { operands: ["b"] }),
  ...each("reshape:tf.reshape broadcast_to:tf.broadcast_to", { operands: ["shape"] }),
  ...each("tile:tf.tile", { operands: ["multiples"] }),
  ...each("range:tf.range", { operands: ["limit", "delta"] }),
  ...each("resize:tf.resize", { operands: ["size"] }),
  ...each("zeros:tf.fill", { options: ({ dtype }) => ({ dtype, value: 0 }) }),
  ...each("ones:tf.fill", { options: ({ dtype }) => ({ dtype, value: 1 }) }),
  ...each("shape:tf.shape band_part:tf.band_part argmax:tf.argmax"),
  ...each("norm:Norm", {
    options: ({ ord, ...rest }) => ({ ...rest, ord: ord === "euclidean" ? null : ord }),
  }),
  ...each("top_k:TopK", { options: ({ k }) => ({ k: k ?? 1 }) }),
  ...each("cumsum:Cumsum", { options: (kwargs) => ({ ...kwargs, axis: kwargs.axis ?? 0 }) }),
  ...each("one_hot:OneHot", {
    options: ({ depth, axis, dtype }) => ({ numClasses: depth, axis: axis ?? -1, dtype }),
  }),
  ...each("reverse:Flip roll:Roll repeat:Repeat"),
  ...each("where:Where", { operands: ["x", "y"] }),
  ...each("getitem:GetItem", { operands: ["sliceSpec"] }),
  ...each("gather:tf.gather gather_nd:tf.gather_nd", { operands: ["indices"] }),
  ...each(
    `abs:Abs negative:Negative square:Square sqrt:Sqrt rsqrt:Rsqrt exp:Exp log:Log erf:Erf sin:Sin cos:Cos
    tanh:Tanh sigmoid:Sigmoid relu:Relu relu6:Relu6 elu:Elu selu:Selu silu:Silu swish:Silu gelu:Gelu
    softplus:Softplus identity:Copy stop_gradient:StopGradient cast:Cast ones_like:OnesLike
    zeros_like:ZerosLike reduce_sum:Sum reduce_mean:Mean reduce_max:Max reduce_min:Min reduce_prod:Prod
    reduce_std:Std reduce_variance:Var expand_dims:ExpandDims squeeze:Squeeze concat:Concatenate
    stack:Stack unstack:Unstack logical_not:LogicalNot reduce_any:Any reduce_all:All
    reduce_logsumexp:Logsumexp floor:Floor ceil:Ceil round:Round sign:Sign log1p:Log1p tan:Tan atan:Arctan
    reciprocal:Reciprocal softsign:Softsign is_nan:Isnan convert_to_tensor:ConvertToTensor`,
  ),
  ...each("softmax:Softmax log_softmax:LogSoftmax", {
    options: ({ axis }) => ({ axis: axis ?? -1 }),
  }),
  ...each("leaky_relu:LeakyRelu", { options: ({ alpha }) => ({ negativeSlope: alpha }) }),
  ...each("l2_normalize:Normalize", { options: ({ axis }) => ({ axis, epsilon: 1e-6 }) }),
  ...each("transpose:Transpose", { options: ({ perm }) => ({ axes: perm }) }),
  ...each("pad:Pad", {
    options: ({ paddings, mode, constantValues }) => ({
      padWidth: paddings,
      mode: String(mode ?? "constant").toLowerCase(),
      constantValues,
    }),
  }),
  ...each("clip_by_value:Clip", {
    options: ({ clipValueMin, clipValueMax }) => ({ xMin: clipValueMin, xMax: clipValueMax }),
  }),
  ...each("depth_to_space:DepthToSpace space_to_depth:SpaceToDepth", {
    options: ({ blockSize }) => ({ blockSize }),
  }),
  ...each("split:Split", {
    options: ({ numOrSizeSplits: sizes, axis }) => {
      let end = 0;
      const cuts = Array.isArray(sizes) ? sizes.slice(0, -1).map((size) => (end += size)) : sizes;
      return { indicesOrSections: cuts, axis };
    },
  }),
]);

const TAKES_SIZES = /^tf\.(reshape|tile|broadcast_to|fill|resize)$/;

const ARITHMETIC = new Map<string, (a: number, b: number) => number>([
  ["Add", (a, b) => a + b],
  ["Subtract", (a, b) => a - b],
  ["Multiply", (a, b) => a * b],
  ["FloorDivide", (a, b) => Math.floor(a / b)],
]);

const found = new WeakMap<SymbolicTensor, number[] | undefined>();

/** What fixed shapes say of some sizes, with -1 for the rest. Later layers' weights may depend on it. */
function knownValues(value: unknown): number[] | undefined {
  if (typeof value === "number") return [value];
  if (Array.isArray(value)) return value.map((item) => knownValues(item)?.[0] ?? -1);
  if (!(value instanceof SymbolicTensor) || !value.dtype.startsWith("int")) return undefined;
  if (!found.has(value)) found.set(value, fold(value));
  return found.get(value);
}

function fold({ layer: { className }, node }: SymbolicTensor): number[] | undefined {
  const [first, second] = (node.args.operands ?? []) as unknown[];
  if (className === "tf.shape") return [...(first as SymbolicTensor).shape];
  const left = knownValues(first);
  if (!left) return undefined;
  if (className === "GetItem") {
    if (typeof second === "number") return [left.at(second) ?? -1];
    const { start, stop, step } = ([second].flat()[0] ?? {}) as Span;
    return step === null ? left.slice(start ?? 0, stop ?? undefined) : undefined;
  }
  const [combine, right] = [ARITHMETIC.get(className), knownValues(second)];
  if (!combine || right?.length !== 1) return undefined;
  return left.map((size) => (size < 0 || right[0] < 0 ? -1 : combine(size, right[0])));
}

export const isTfOpLayer = (className: string): boolean =>
  className === "TFOpLambda" || className === "SlicingOpLambda";

export function translateTfOp(
  layerName: string,
  path: string,
  first: unknown,
  { name: _, ...kwargs }: Kwargs,
) {
  const translation = FUNCTIONS.get(path.replace(/.*\./, ""));
  if (!translation || kwargs.onValue != null || kwargs.offValue != null) {
    unsupported(
      `layer "${layerName}" calls tf.${path} in a way that tfn does not support. Load the model as a SavedModel.`,
    );
  }
  const { className, operands: keys = [], options } = translation;
  const rest = Object.fromEntries(
    Object.entries(kwargs).filter(([key, value]) => !keys.includes(key) && value !== null),
  );
  const operands = [first, ...keys.map((key) => kwargs[key])];
  const knownSizes = TAKES_SIZES.test(className) && knownValues(operands.at(-1));
  return {
    className,
    operands,
    options: { ...(options?.(rest) ?? rest), ...(knownSizes && { knownSizes }) },
  };
}
