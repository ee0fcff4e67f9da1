/** Ops that are other ops under another name, or in another order of arguments. */

import { executeOp, op } from "../dispatch/execute-op.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../dispatch/implementation.ts";
import { type Call, checkRank } from "../rules/rule.ts";
import { invalid } from "../support/errors.ts";
import { normalizeAxis } from "../tensor/shape.ts";
import { checkSameShape } from "./elements.ts";

/** libtensorflow overwrites the input, which other tensors may share, so native runs these too. */
const onRows = (name: string): Implementation =>
  implement(
    ([x, rows, values]) => {
      const [count] = checkRank("x", x, 1, Infinity);
      checkSameShape("v", values, x.shape.with(0, checkRank("i", rows, 1)[0]));
      if (x.size === 0 || values.size === 0) return [x];
      return [op(name, [x, op("ExpandDims", [op("FloorMod", [rows, count]), 1]), values])];
    },
    { supports: ({ T }) => !/resource|variant|string|bool/.test(T as string) },
  );

/** Only XLA has a kernel, which on a CPU is exact. */
const ApproxTopK = implement(([x], { attrs }: Call) => {
  if (!attrs.aggregate_to_topk) invalid("needs aggregate_to_topk.");
  const axis = normalizeAxis(attrs.reduction_dimension as number, x.rank);
  const order = [...x.shape.keys()].with(axis, x.rank - 1).with(-1, axis);
  const last = op("Transpose", [x, order]);
  const [, places] = executeOp("TopKV2", [
    attrs.is_max_k ? last : op("Neg", [last]),
    attrs.k as number,
  ]);
  const values = op("GatherV2", [last, places, x.rank - 1], { batch_dims: x.rank - 1 });
  return [values, places].map((result) => op("Transpose", [result, order]));
});

export const aliasKernels: Implementations = {
  InplaceUpdate: onRows("TensorScatterUpdate"),
  InplaceAdd: onRows("TensorScatterAdd"),
  InplaceSub: onRows("TensorScatterSub"),
  ApproxTopK,
};
