/** A straight-line program over shapes whose sizes are plain or free: what passes rewrite and lowerings read. */

import type { DType, Shape } from "@tfn/core";
import type { Attrs, HostData, HostTensor, Spec } from "@tfn/core/internal";

export interface Value extends Spec {
  /** Absent for an input, a literal, or a lowering's own buffer. */
  readonly producer: Instruction | undefined;
  /** The elements of a literal, such as weights or a folded scalar, and of a rule's `values`. */
  readonly host: HostData | undefined;
  /**
   * Set if the value does not depend on the inputs. Such a value is computed once, when the plan
   * is made, and shared by every plan that has one with the same key.
   */
  readonly constantKey: string | undefined;
  /** One entry for each use. */
  readonly users: readonly Instruction[];
  readonly isOutput: boolean;
}

export interface Instruction<Geometry = unknown, A = Attrs> {
  /** A registry op, or the name of a FusedOp. */
  readonly op: string;
  /** The graph node that it came from. */
  readonly name: string;
  readonly attrs: A;
  /** What the op's rule returned, or what the FusedOp was given. */
  readonly geometry: Geometry;
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  readonly isFused: boolean;
}

/**
 * An op that the registry lacks: several ops fused, or a target's own step, such as packing
 * weights. It is only a name. What it computes is in its geometry, and a target lowers it.
 */
export interface FusedOp<Geometry> {
  readonly name: string;
  /** Never set: it only carries the type. */
  readonly geometry?: Geometry;
}

/** Its geometry must be plain JSON data, because it is part of a constant's key. */
export const fusedOp = <Geometry>(name: string): FusedOp<Geometry> => ({ name });

export interface BufferType {
  readonly dtype: DType;
  readonly shape: Shape;
}

/** Adds instructions. One whose inputs are all constant gives constants. */
export interface Builder {
  literal(tensor: HostTensor): Value;
  /** A registry op that has a lowering. Inputs are flat; its rule's `values` must be literals. */
  op(name: string, inputs: readonly Value[], attrs?: Attrs): readonly Value[];
  fused<Geometry>(
    op: FusedOp<Geometry>,
    inputs: readonly Value[],
    geometry: Geometry,
    outputs: readonly BufferType[],
  ): readonly Value[];
}

export const isConstant = (value: Value): boolean => value.constantKey !== undefined;

/** Whether one instruction alone reads it, so that fusing its producer away duplicates no work. */
export const hasSoleUser = ({ users, isOutput }: Value): boolean =>
  !isOutput && users.every((user) => user === users[0]);

/** The instruction that made `value`, if it is one of `ops`. */
export function producerOf<Geometry = unknown, A = Attrs>(
  value: Value,
  ...ops: readonly string[]
): Instruction<Geometry, A> | undefined {
  return value.producer && ops.includes(value.producer.op)
    ? (value.producer as Instruction<Geometry, A>)
    : undefined;
}

export const fusedProducerOf = <Geometry>(
  value: Value,
  op: FusedOp<Geometry>,
): Instruction<Geometry> | undefined => producerOf<Geometry>(value, op.name);
