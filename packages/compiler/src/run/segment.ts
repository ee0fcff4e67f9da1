import type { Tensor } from "@tfn/core";
import { BoundedCache } from "@tfn/core/internal";
import { Folder } from "../plan/folding.ts";
import type { Plan } from "../plan/plan.ts";
import { Planner } from "../plan/planner.ts";
import { type Planning, planKey } from "../plan/planning.ts";
import type { Pacer, Task } from "../plan/task.ts";
import type { Runner } from "./compiled-graph.ts";

/** A plan is a few kilobytes of commands: its weights are shared, and its arena is not kept. */
const MAX_PLANS = 256;

/** Straight-line ops, with a plan for each set of input shapes. */
export class Segment implements Runner {
  private readonly planning: Planning;
  private readonly planner: Planner;
  private readonly plans = new BoundedCache<Plan>(MAX_PLANS);

  constructor(planning: Planning) {
    this.planning = { ...planning, folder: new Folder(planning.machine) };
    this.planner = new Planner(this.planning);
  }

  *run(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Tensor[]> {
    const { decidesShapes, machine } = this.planning;
    if (pacer && !machine.backend.read)
      yield* pacer.fetch(inputs.filter((_, at) => decidesShapes[at]));
    const key = planKey(this.planning, inputs, pacer);
    let plan = this.plans.get(key);
    if (!plan) {
      const planning = this.planner.plan(key, inputs, pacer);
      plan = this.plans.set(key, yield* pacer?.planning(planning) ?? planning);
    }
    return pacer ? yield* plan.runPaced(inputs, pacer) : plan.run(inputs);
  }

  dispose(): void {
    this.plans.clear();
    this.planner.dispose();
    this.planning.folder?.dispose();
  }
}
