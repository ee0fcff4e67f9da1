import { executeOp as execute, type OpAttrs, type OpInput } from "../dispatch/execute-op.ts";
import { supplyUncommon } from "../host/uncommon.ts";
import type { Tensor } from "../tensor/tensor.ts";

supplyUncommon();

/**
 * Runs any op in TensorFlow's registry. Inputs come in the op's order, a list input as a nested
 * array. Type and count attributes are inferred, and defaults filled in.
 *
 * @example
 * const [joined] = tfn.executeOp("ConcatV2", [[[1, 2], [3]], 0]);
 */
export function executeOp(op: string, inputs: readonly OpInput[], attrs?: OpAttrs): Tensor[] {
  return execute(op, inputs, attrs);
}
