/** Which loops turn inside the kernels, and what becomes of one that proves unable to. */

import type { DType, Tensor, TfnError } from "@tfn/core";
import {
  BoundedCache,
  cannotFail,
  type Graph,
  isObject,
  type LoopAttrs,
  type Node,
  subgraphsOf,
} from "@tfn/core/internal";
import { isUnplannable } from "../plan/expansion.ts";
import { type Planning, planKey } from "../plan/planning.ts";
import type { Pacer, Task } from "../plan/task.ts";
import type { Runner } from "./compiled-graph.ts";
import { decisiveValues } from "./decisive.ts";

type CanPlan = (node: Node) => boolean;

function canPlanInLoop(node: Node, canPlan: CanPlan): boolean {
  const { op, attrs } = node;
  if (op === "Const") return !isObject(attrs.dtype as DType);
  if (!attrs.then_branch) return canPlan(node);
  // Both branches will run, so the one that is not taken must not be able to raise an error.
  const isHarmless = (inner: Node): boolean =>
    canPlanInLoop(inner, canPlan) &&
    (inner.op === "Const" || inner.attrs.then_branch !== undefined || cannotFail(inner));
  return subgraphsOf(attrs).every(({ nodes }: Graph) => nodes.every(isHarmless));
}

/** Whether one plan of a CountedLoop's body can serve all its turns. */
export function canPlanLoop({ attrs }: Pick<Node, "attrs">, canPlan: CanPlan): boolean {
  const { body, states, sequences, Tin, Tout } = attrs as LoopAttrs;
  if ([...Tin, ...Tout].some(isObject)) return false;
  if (!body.nodes.every((node) => canPlanInLoop(node, canPlan))) return false;
  // The turn, the states and the rows are the body's first values.
  return ![...decisiveValues(body.nodes)].some((id) => id <= states + sequences);
}

/** The calls that are remembered to be unplannable. Any other is planned in vain again. */
const MAX_UNPLANNABLE = 1024;

/**
 * Only planning shows whether a loop's states keep their shapes. Where they do not, the segment runs
 * turn by turn. So it does after a fault, which may lie in hoisted work that no turn would have
 * asked for. A segment has no effects that this could repeat.
 */
export class LoopSegment implements Runner {
  private readonly planning: Planning;
  private readonly planned: Runner;
  private readonly makeStepwise: () => Runner;
  private stepwise: Runner | undefined;
  private unplannable: BoundedCache<Pick<Runner, "dispose">> | undefined;

  constructor(planning: Planning, planned: Runner, makeStepwise: () => Runner) {
    this.planning = planning;
    this.planned = planned;
    this.makeStepwise = makeStepwise;
  }

  *run(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Tensor[]> {
    if (this.unplannable && pacer)
      yield* pacer.fetch(inputs.filter((_, at) => this.planning.decidesShapes[at]));
    if (!this.unplannable?.get(planKey(this.planning, inputs, pacer))) {
      try {
        return yield* this.planned.run(inputs, pacer);
      } catch (error) {
        if (isUnplannable(error)) {
          this.unplannable ??= new BoundedCache(MAX_UNPLANNABLE);
          this.unplannable.set(planKey(this.planning, inputs, pacer), { dispose() {} });
        } else if ((error as TfnError).code !== "INVALID_ARGUMENT") throw error;
      }
    }
    this.stepwise ??= this.makeStepwise();
    return yield* this.stepwise.run(inputs, pacer);
  }

  dispose(): void {
    this.planned.dispose();
    this.stepwise?.dispose();
  }
}
