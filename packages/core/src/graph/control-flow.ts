/** What calls, branches and loops mean, for the interpreter and for compiled graphs alike. */

import { isCall, isLoop } from "../registry/effects.ts";
import type { Graph } from "../registry/graph.ts";
import type { Attrs } from "../registry/op-def.ts";
import { checkRank } from "../rules/rule.ts";
import type { TypedArray } from "../tensor/host-tensor.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Runs a function on borrowed arguments. It may yield, to let its driver wait for a kernel. */
export type Invoke<Pause> = (
  graph: Graph,
  args: readonly Tensor[],
) => Generator<Pause, Tensor[], void>;

/** libtensorflow aborts on a scalar condition of any other dtype, so neither backend takes one. */
export const isConditionDType = (dtype: string): boolean =>
  /^(bool|int|uint8|float(32|64)|string)/.test(dtype);

/** TensorFlow's truth: a scalar unless it is zero or "", and anything else unless it is empty. */
function isTrue(condition: Tensor): boolean {
  if (condition.rank > 0) return condition.size > 0;
  if (condition.dtype === "string") return condition.host<Uint8Array[]>()[0].length > 0;
  return Number(condition.host<TypedArray>()[0]) !== 0;
}

function chooseBranch(selector: Tensor, attrs: Attrs): Graph {
  const branches = attrs.branches as readonly Graph[] | undefined;
  if (!branches) return (isTrue(selector) ? attrs.then_branch : attrs.else_branch) as Graph;
  checkRank("branch_index", selector, 0);
  // The last branch is the default.
  return branches[selector.host<Int32Array>()[0]] ?? branches[branches.length - 1];
}

export function* runControlFlow<Pause>(
  op: string,
  inputs: readonly Tensor[],
  attrs: Attrs,
  invoke: Invoke<Pause>,
  /** Pauses until a condition can be read, for a driver that can wait. */
  fetch?: (tensors: readonly Tensor[]) => Generator<Pause, void, void>,
): Generator<Pause, Tensor[], void> {
  if (isCall(op)) return yield* invoke(attrs.f as Graph, inputs);
  if (!isLoop(op)) {
    if (fetch) yield* fetch([inputs[0]]);
    return yield* invoke(chooseBranch(inputs[0], attrs), inputs.slice(1));
  }
  let carried = inputs.map((input) => input.share());
  try {
    for (;;) {
      const [condition] = yield* invoke(attrs.cond as Graph, carried);
      try {
        if (fetch) yield* fetch([condition]);
        if (!isTrue(condition)) return carried.splice(0);
      } finally {
        condition.dispose();
      }
      const next = yield* invoke(attrs.body as Graph, carried);
      for (const tensor of carried) tensor.dispose();
      carried = next;
    }
  } finally {
    for (const tensor of carried) tensor.dispose();
  }
}
