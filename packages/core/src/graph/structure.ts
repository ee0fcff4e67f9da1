import { checkCall } from "../call.ts";
import { blame } from "../errors.ts";
import { HOST_KERNELS } from "../host/index.ts";
import { runImplementation } from "../implementation.ts";
import type { Attrs } from "../registry/op-def.ts";
import { knownElements } from "../symbolic.ts";
import type { Tensor } from "../tensor.ts";
import { isControlFlow } from "./effects.ts";

/** Control flow and TensorLists: ops that only route tensors, and compute nothing themselves. */
export const isStructural = (op: string): boolean =>
  isControlFlow(op) || op.startsWith("TensorList") || op === "EmptyTensorList";

/**
 * Runs a structural op in TypeScript, on any backend, so that the active tape or tracer sees only
 * the ops inside it. Its conditions and indices must be known.
 */
export function unfold(op: string, inputs: readonly Tensor[], attrs: Attrs): Tensor[] | undefined {
  const kernel = HOST_KERNELS.get(op);
  if (!kernel) return undefined;
  try {
    const call = checkCall(
      op,
      inputs.map(({ spec }) => spec),
      attrs,
      (index) => knownElements(inputs[index]),
    );
    return runImplementation(kernel, inputs, call);
  } catch (error) {
    throw blame(op, error);
  }
}
