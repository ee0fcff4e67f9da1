import * as tfn from "@tfn/core";
import { fromHost, type NodeWriter } from "@tfn/core/internal";

/** Runs each node at once, or records it under `jit`. */
export const ops: NodeWriter<tfn.Tensor> = {
  constant: fromHost,
  one: (op, inputs, attrs) => tfn.executeOp(op, inputs, attrs as tfn.OpAttrs)[0],
};
