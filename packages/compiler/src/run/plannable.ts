import type { DType } from "@tfn/core";
import { COUNTED_LOOP, isObject, isShapeOp, isStateful, type Node } from "@tfn/core/internal";
import { LOOP } from "../fused/loop.ts";
import type { Target } from "../ir/target.ts";
import { routeOf } from "../plan/routes.ts";
import type { Fallback } from "./fallback.ts";
import { canPlanLoop } from "./loops.ts";

export type CanPlan = (node: Pick<Node, "op" | "attrs">) => boolean;

/** Gives whether a node would run on the target's kernels, planned with its neighbours. */
export function plannableOn(target: Target, fallback?: Fallback): CanPlan {
  const canPlan: CanPlan = (node) => {
    // Planning folds these away, so they need no kernel.
    if (isShapeOp(node.op)) return !isObject(node.attrs.T as DType);
    if (node.op === COUNTED_LOOP)
      return target.fusedLowerings.has(LOOP.name) && canPlanLoop(node, canPlan);
    const kind = routeOf(target, node.op, node.attrs)?.kind;
    return (
      (kind === "lowering" || kind === "decomposition") &&
      !isStateful(node) &&
      !fallback?.claims(node)
    );
  };
  return canPlan;
}
