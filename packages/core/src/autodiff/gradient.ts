/** What an entry of the gradient table is. */

import type { Attrs } from "../registry/op-def.ts";
import { type DType, isComplex, isFloat } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";

export const isDifferentiable = (dtype: DType): boolean => isFloat(dtype) || isComplex(dtype);

/**
 * The tensors whose elements a gradient reads, and which the tape therefore keeps alive. Shapes
 * are always there to read, and so are tensors that are not differentiable, such as indices.
 * "others" is for products: the gradient by an input reads every input but that one.
 */
export type Saves = "nothing" | "inputs" | "others" | "outputs" | "all" | readonly number[];

/** One recorded use of an op. */
export interface Step<A = Attrs> {
  readonly op: string;
  /** Complete, defaults included. */
  readonly attrs: A;
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
  /** The first output. */
  readonly y: Tensor;
  /** The gradient by each output, where one arrived. */
  readonly dys: readonly (Tensor | undefined)[];
  /** Which inputs a gradient is wanted for. */
  readonly needs: readonly boolean[];
  /** For a gradient that differentiates other ops. */
  readonly table: GradientTable;
}

/**
 * The gradient by one input. A function is called only if that gradient is wanted. Null means
 * zero, and undefined that there is none. It may have a shape that the input was broadcast to.
 */
export type InputGradient = Tensor | (() => Tensor | null) | null | undefined;

export interface Gradient {
  readonly saves: Saves;
  /** Gives a call to make in the op's place, whose further outputs are for `backward` alone. */
  readonly widen?: (
    inputs: readonly Tensor[],
    attrs: Attrs,
  ) => { readonly inputs: readonly Tensor[]; readonly attrs: Attrs };
  /** Runs inside `tidy`. `dy` is the gradient by the first output. One tensor is for input 0. */
  readonly backward: (
    dy: Tensor,
    inputs: readonly Tensor[],
    step: never,
  ) => Tensor | readonly InputGradient[];
}

/** Null is for an op whose results are constant, or are so almost everywhere. */
export type Gradients = Readonly<Record<string, Gradient | null>>;

export type GradientTable = ReadonlyMap<string, Gradient | null>;

/** Annotate `step` as `Step<Attributes>` to type the attributes that it reads. */
export const gradient = <A = Attrs>(
  saves: Saves,
  backward: (
    dy: Tensor,
    inputs: readonly Tensor[],
    step: Step<A>,
  ) => Tensor | readonly InputGradient[],
): Gradient => ({ saves, backward });
