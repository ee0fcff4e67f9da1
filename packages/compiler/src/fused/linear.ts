/** A matrix product or convolution with its epilogue: the one form that passes grow. */
import type { Shape } from "@tfn/core";
import { isLess, type SlidingWindow, sameSize } from "@tfn/core/internal";
import { type Builder, fusedOp, fusedProducerOf, type Value } from "../ir/ir.ts";

/** What follows the clamp. `leaky` takes its slopes, one per channel, from `slopes`. */
export const LINEAR_CURVES = [
  "none",
  "leaky",
  "sigmoid",
  "tanh",
  "swish",
  "hardSwish",
  "gelu",
  "geluTanh",
] as const;

/** A size, and its strides in the two operands and the result. */
export interface Axis {
  readonly size: number;
  readonly a: number;
  readonly b: number;
  readonly y: number;
}

/** `n` is the result's innermost axis. */
export interface Product {
  readonly kind: "product";
  readonly m: Axis;
  readonly n: Axis;
  readonly k: Axis;
  readonly batch: readonly Axis[];
}

export interface Filtering {
  /** The transposed kind is the gradient by the input. */
  readonly kind: "forward" | "transposed";
  readonly window: SlidingWindow;
  readonly filters: number;
  readonly groups: number;
}

export const isDepthwise = ({ window, filters, groups }: Omit<Filtering, "kind">): boolean =>
  isLess(1, groups) &&
  sameSize(window.channels, groups) &&
  sameSize(filters, groups) &&
  window.size.length === 2;

interface Geometry<Operation> {
  readonly operation: Operation;
  readonly shape: Shape;
  readonly low?: number;
  readonly high?: number;
  readonly curve?: (typeof LINEAR_CURVES)[number];
}

const OPERANDS = [
  "x",
  "weights",
  "bias",
  "scales",
  "shifts",
  "residual",
  "offsets",
  "slopes",
] as const;

/**
 * curve(clamp((x · weights + bias) * scales + shifts + residual + offsets, low, high)). Only the
 * order of the operands' elements matters, not their shapes.
 */
export interface Linear<Operation = Product | Filtering> extends Geometry<Operation> {
  readonly x: Value;
  readonly weights: Value;
  readonly bias?: Value | undefined;
  readonly scales?: Value | undefined;
  readonly shifts?: Value | undefined;
  readonly residual?: Value | undefined;
  /** Only with a residual. Grappler moves a bias there. */
  readonly offsets?: Value | undefined;
  readonly slopes?: Value | undefined;
}

/** A Linear as plain data, which names the operands that it was parted from. */
export interface Detached extends Geometry<Product | Filtering> {
  readonly roles: readonly string[];
}

export function detach(linear: Linear): [Detached, Value[]] {
  const { operation, shape, low, high, curve } = linear;
  const roles = OPERANDS.filter((role) => linear[role]);
  return [
    { operation, shape, low, high, curve, roles },
    roles.map((role) => linear[role] as Value),
  ];
}

export function attach(detached: Detached, inputs: readonly Value[]): Linear {
  const { operation, shape, low, high, curve, roles } = detached;
  const [x, weights] = inputs;
  const operand = (role: string): Value | undefined => inputs[roles.indexOf(role)];
  const [bias, scales, shifts] = [operand("bias"), operand("scales"), operand("shifts")];
  const [residual, offsets, slopes] = [operand("residual"), operand("offsets"), operand("slopes")];
  return {
    operation,
    shape,
    low,
    high,
    curve,
    x,
    weights,
    bias,
    scales,
    shifts,
    residual,
    offsets,
    slopes,
  };
}

export const LINEAR = fusedOp<Detached>("Linear");

export function buildLinear(build: Builder, linear: Linear): Value {
  const [geometry, inputs] = detach(linear);
  return build.fused(LINEAR, inputs, geometry, [{ dtype: linear.x.dtype, shape: linear.shape }])[0];
}

export function linearOf(value: Value): Linear | undefined {
  const producer = fusedProducerOf(value, LINEAR);
  return producer && attach(producer.geometry, producer.inputs);
}

/** The forward float32 convolution that made `value`. */
export function convolutionOf(value: Value | undefined): Linear<Filtering> | undefined {
  const linear = value?.dtype === "float32" ? linearOf(value) : undefined;
  return linear?.operation.kind === "forward" ? (linear as Linear<Filtering>) : undefined;
}
