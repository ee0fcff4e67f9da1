import { runImplementation } from "../dispatch/implementation.ts";
import { checkCallOn, isSymbolic, knownElements } from "../dispatch/symbolic.ts";
import { integers } from "../host/elements.ts";
import { HOST_KERNELS } from "../host/index.ts";
import { objectIn } from "../host/state/handle.ts";
import { List } from "../host/state/list.ts";
import { isControlFlow } from "../registry/effects.ts";
import { opDefOf } from "../registry/lookup.ts";
import type { Attrs } from "../registry/op-def.ts";
import { hasTrait } from "../registry/traits.ts";
import { blame } from "../support/errors.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Control flow and TensorLists: ops that only route tensors, and compute nothing themselves. */
export const isStructural = (op: string): boolean => isControlFlow(op) || isListOp(op);

export const isListOp = (op: string): boolean => hasTrait(op, "list");

/**
 * Runs a structural op in TypeScript, on any backend, so that the active tape or tracer sees only
 * the ops inside it. Its conditions and indices must be known.
 */
export function unfold(op: string, inputs: readonly Tensor[], attrs: Attrs): Tensor[] | undefined {
  const kernel = HOST_KERNELS.get(op);
  if (!kernel) return undefined;
  try {
    const call = checkCallOn(op, inputs, attrs);
    return runImplementation(kernel, inputs, call);
  } catch (error) {
    throw blame(op, error);
  }
}

/** A list op unfolds when its lists are real, and its indices, sizes and shapes are known. */
export function canUnfoldList(op: string, inputs: readonly Tensor[]): boolean {
  const args = opDefOf(op).inputs;
  return inputs.every((input, index) => {
    if (input.dtype === "variant") return !isSymbolic(input);
    if (args[index]?.typeAttr === "element_dtype") return input.size !== -1;
    return knownElements(input) !== undefined;
  });
}

/** Builds an unfolded list again from list ops, for when it meets something that cannot unfold. */
export function refold(
  handle: Tensor,
  record: (op: string, inputs: Tensor[], attrs?: Attrs) => Tensor,
): Tensor {
  const { dtype, elementShape, capacity, length, slots } = objectIn(handle, List);
  const int = (values: number | readonly number[]): Tensor => integers(values, "int32");
  const empty = record("EmptyTensorList", [int(elementShape ?? -1), int(capacity)], {
    element_dtype: dtype,
  });
  let list = record("TensorListResize", [empty, int(length)]);
  for (let index = 0; index < length; index++) {
    const item = slots.get(index);
    if (item) list = record("TensorListSetItem", [list, int(index), item]);
  }
  return list;
}
