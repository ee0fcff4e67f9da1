import {
  broadcastTo,
  type DType,
  executeOp,
  fill,
  mul,
  randomNormal,
  randomUniform,
  reshape,
  type Shape,
  where as select,
  type Tensor,
  tensor,
  truncatedNormal,
  type Values,
} from "@tfn/core";
import { formatShape, invalid, normalizeAxis, op, type Spec, sizeOf } from "@tfn/core/internal";
import { type FourierOptions, fourierKernel } from "./fourier-kernel.ts";
import { inAxisOrder as transpose } from "./math.ts";
import { type Described, described, describer, lookUp, snakeCase } from "./options.ts";

/** A name such as "he_normal", what `initializers` gives, or a function that makes the value. */
export type Initializer = string | Described | ((shape: Shape, dtype: DType) => Tensor);
/** How many inputs each output has, and how many outputs each input. */
export type Fans = readonly [number, number];

interface Seeded {
  readonly seed?: number | null;
}
interface Normal extends Seeded {
  readonly mean?: number;
  readonly stddev?: number;
}
interface Uniform extends Seeded {
  readonly minval?: number;
  readonly maxval?: number;
}
interface Fanned extends Seeded {
  /** Together they say which axes count as inputs and as outputs. */
  readonly inputAxes?: readonly number[] | null;
  readonly outputAxes?: readonly number[] | null;
}
interface Scaling extends Fanned {
  readonly scale?: number;
  readonly mode?: "fan_in" | "fan_out" | "fan_avg";
  readonly distribution?: "truncated_normal" | "untruncated_normal" | "uniform";
}
interface Gain extends Seeded {
  readonly gain?: number;
}

function fansOf(shape: Shape): Fans {
  if (shape.length < 2) return [shape[0] ?? 1, shape[0] ?? 1];
  const window = sizeOf(shape.slice(0, -2));
  return [window * shape[shape.length - 2], window * shape[shape.length - 1]];
}

const normal =
  (draw: typeof randomNormal) =>
  ({ shape, dtype }: Spec, { mean = 0, stddev = 0.05, seed }: Normal): Tensor =>
    draw(shape, mean, stddev, dtype, seed ?? undefined);

const uniform = (
  { shape, dtype }: Spec,
  { minval = -0.05, maxval = 0.05, seed }: Uniform,
): Tensor => randomUniform(shape, minval, maxval, dtype, seed ?? undefined);

/** The standard deviation of a unit normal that is cut off at two. */
const TRUNCATED_DEVIATION = 0.8796256610342398;

function scaled(spec: Spec, options: Scaling, fans: Fans): Tensor {
  const { inputAxes, outputAxes } = options;
  const sizeAlong = (axes: readonly number[]): number =>
    sizeOf(axes.map((axis) => spec.shape[normalizeAxis(axis, spec.shape.length)]));
  const [fanIn, fanOut] = inputAxes && outputAxes ? [inputAxes, outputAxes].map(sizeAlong) : fans;
  const { scale = 1, mode = "fan_in", distribution = "truncated_normal", seed } = options;
  const fan = lookUp(
    "mode",
    { fan_in: fanIn, fan_out: fanOut, fan_avg: (fanIn + fanOut) / 2 },
    mode,
  );
  const stddev = Math.sqrt(scale / Math.max(fan, 1));
  if (distribution === "uniform") {
    return uniform(spec, { minval: -Math.sqrt(3) * stddev, maxval: Math.sqrt(3) * stddev, seed });
  }
  if (snakeCase(distribution) === "untruncated_normal")
    return normal(randomNormal)(spec, { stddev, seed });
  return normal(truncatedNormal)(spec, { stddev: stddev / TRUNCATED_DEVIATION, seed });
}

const preset =
  (scale: number, mode: Scaling["mode"], distribution?: "uniform") =>
  (spec: Spec, options: Fanned, fans: Fans): Tensor =>
    scaled(spec, { ...options, scale, mode, distribution }, fans);

function orthogonal({ shape, dtype, size }: Spec, { gain = 1, seed }: Gain): Tensor {
  if (shape.length < 2)
    invalid(`an orthogonal weight needs two axes, but has shape ${formatShape(shape)}.`);
  const columns = shape[shape.length - 1];
  const rows = size / columns;
  const tall = [Math.max(rows, columns), Math.min(rows, columns)];
  const [q, r] = executeOp("Qr", [randomNormal(tall, 0, 1, dtype, seed ?? undefined)]);
  // QR alone favours some directions. Fixing the signs of R's diagonal makes Q uniform.
  const even = mul(q, mul(op("Sign", [op("DiagPart", [r])]), gain));
  return reshape(rows < columns ? transpose(even, [1, 0]) : even, shape);
}

function identity({ shape, dtype }: Spec, { gain = 1 }: Gain): Tensor {
  if (shape.length !== 2)
    invalid(`an identity weight needs two axes, but has shape ${formatShape(shape)}.`);
  const isDiagonal = op("MatrixBandPart", [fill(shape, 1, "bool"), 0, 0]);
  return select(isDiagonal, tensor(gain, null, dtype), 0);
}

const INITIALIZERS: Readonly<Record<string, (spec: Spec, config: never, fans: Fans) => Tensor>> = {
  Zeros: ({ shape, dtype }) => fill(shape, 0, dtype),
  Ones: ({ shape, dtype }) => fill(shape, 1, dtype),
  Constant: ({ shape, dtype }, { value = 0 }: { value?: Values }) =>
    broadcastTo(tensor(value, null, dtype), shape),
  Identity: identity,
  Orthogonal: orthogonal,
  STFT: fourierKernel,
  RandomNormal: normal(randomNormal),
  TruncatedNormal: normal(truncatedNormal),
  RandomUniform: uniform,
  normal: normal(randomNormal),
  uniform,
  VarianceScaling: scaled,
  GlorotUniform: preset(1, "fan_avg", "uniform"),
  GlorotNormal: preset(1, "fan_avg"),
  HeUniform: preset(2, "fan_in", "uniform"),
  HeNormal: preset(2, "fan_in"),
  LecunUniform: preset(1, "fan_in", "uniform"),
  LecunNormal: preset(1, "fan_in"),
};

export function initialize(
  initializer: Initializer,
  spec: Spec,
  fans = fansOf(spec.shape),
): Tensor {
  if (typeof initializer !== "function") {
    const { className, config } = described("initializer", initializer);
    return lookUp("initializer", INITIALIZERS, className)(spec, config as never, fans);
  }
  const value = initializer(spec.shape, spec.dtype);
  if (value?.spec?.key === spec.key) return value;
  return invalid(
    `an initializer must give a ${spec.dtype} tensor of shape ${formatShape(spec.shape)}.`,
  );
}

/**
 * Keras's initialisers.
 *
 * @example
 * tfn.layers.dense({ units: 4, kernelInitializer: tfn.initializers.heNormal({ seed: 1 }) });
 */
export const initializers = {
  /** All 0. */
  zeros: describer("Zeros"),
  /** All 1. */
  ones: describer("Ones"),
  /** `value`, broadcast to the weight's shape. */
  constant: describer<{ value: Values }>("Constant"),
  /** An identity matrix, times `gain`. */
  identity: describer<Omit<Gain, "seed">>("Identity"),
  /** A random orthogonal matrix, times `gain`. */
  orthogonal: describer<Gain>("Orthogonal"),
  /** Normal, with a `stddev` of 0.05 by default. */
  randomNormal: describer<Normal>("RandomNormal"),
  /** Like `randomNormal`, but within two deviations of the mean. */
  truncatedNormal: describer<Normal>("TruncatedNormal"),
  /** Uniform, from -0.05 to 0.05 by default. */
  randomUniform: describer<Uniform>("RandomUniform"),
  /** Random, with a variance of `scale` over the fan that `mode` names. */
  varianceScaling: describer<Scaling>("VarianceScaling"),
  /** Uniform, with a variance of 2 / (inputs + outputs). The default for kernels. */
  glorotUniform: describer<Fanned>("GlorotUniform"),
  /** Truncated normal, with a variance of 2 / (inputs + outputs). */
  glorotNormal: describer<Fanned>("GlorotNormal"),
  /** Uniform, with a variance of 2 / inputs, which suits ReLU. */
  heUniform: describer<Fanned>("HeUniform"),
  /** Truncated normal, with a variance of 2 / inputs, which suits ReLU. */
  heNormal: describer<Fanned>("HeNormal"),
  /** Uniform, with a variance of 1 / inputs. */
  lecunUniform: describer<Fanned>("LecunUniform"),
  /** Truncated normal, with a variance of 1 / inputs, which suits SELU. */
  lecunNormal: describer<Fanned>("LecunNormal"),
  /** A 1-D convolution's kernel that gives one `side` of a short-time Fourier transform. */
  stft: describer<FourierOptions>("STFT"),
};
