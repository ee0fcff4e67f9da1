/** Keras 2 wraps each TensorFlow function that a model calls in a layer. These become keras.ops nodes. */
import { unsupported } from "../../errors.ts";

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
  ...each("matmul:Matmul", { operands: ["b"] }),
  ...each("where:Where", { operands: ["x", "y"] }),
  ...each("getitem:GetItem", { operands: ["sliceSpec"] }),
  ...each("gather:Take", { operands: ["indices"], options: ({ axis }) => ({ axis: axis ?? 0 }) }),
  ...each(
    `abs:Abs negative:Negative square:Square sqrt:Sqrt rsqrt:Rsqrt exp:Exp log:Log erf:Erf sin:Sin cos:Cos
    tanh:Tanh sigmoid:Sigmoid relu:Relu relu6:Relu6 elu:Elu selu:Selu silu:Silu swish:Silu gelu:Gelu
    softplus:Softplus identity:Copy stop_gradient:StopGradient cast:Cast ones_like:OnesLike
    zeros_like:ZerosLike reduce_sum:Sum reduce_mean:Mean reduce_max:Max reduce_min:Min reduce_prod:Prod
    reduce_std:Std reduce_variance:Var expand_dims:ExpandDims squeeze:Squeeze concat:Concatenate
    stack:Stack unstack:Unstack logical_not:LogicalNot`,
  ),
  ...each("softmax:Softmax log_softmax:LogSoftmax", {
    options: ({ axis }) => ({ axis: axis ?? -1 }),
  }),
  ...each("leaky_relu:LeakyRelu", { options: ({ alpha }) => ({ negativeSlope: alpha }) }),
  ...each("l2_normalize:Normalize", { options: ({ axis }) => ({ axis, epsilon: 1e-6 }) }),
  ...each("reshape:Reshape", { options: ({ shape }) => ({ newshape: shape }) }),
  ...each("transpose:Transpose", { options: ({ perm }) => ({ axes: perm }) }),
  ...each("tile:Tile", { options: ({ multiples }) => ({ repeats: multiples }) }),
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

export const isTfOpLayer = (className: string): boolean =>
  className === "TFOpLambda" || className === "SlicingOpLambda";

export function translateTfOp(
  layerName: string,
  path: string,
  first: unknown,
  { name: _, ...kwargs }: Kwargs,
) {
  const translation = FUNCTIONS.get(path.replace(/.*\./, ""));
  const hasFlags =
    kwargs.transposeA ||
    kwargs.transposeB ||
    kwargs.adjointA ||
    kwargs.adjointB ||
    kwargs.batchDims;
  if (!translation || hasFlags) {
    unsupported(
      `layer "${layerName}" calls tf.${path} in a way that tfn does not support. Load the model as a SavedModel.`,
    );
  }
  const { className, operands = [], options } = translation;
  const rest = Object.fromEntries(
    Object.entries(kwargs).filter(([key]) => !operands.includes(key)),
  );
  return {
    className,
    operands: [first, ...operands.map((key) => kwargs[key])],
    options: options?.(kwargs) ?? rest,
  };
}
