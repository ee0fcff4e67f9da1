import type { Tensor } from "@tfn/core/internal";
import { TfnError } from "@tfn/core/internal";
import type { Plan } from "../plan/plan.ts";
import type { Planning } from "../plan/planning.ts";
import { makePlan, planKey } from "../plan/planning.ts";
import type { Pacer, Task } from "../plan/task.ts";
import type { Runner } from "./compiled-graph.ts";

/** Unrolling costs about as much as this many runs of the loop. */
const RUNS_BEFORE_UNROLLING = 16;
/** Up to about a thousand turns of a recurrent cell. */
const MAX_STEPS = 2048;
/** Unrolled plans are large, but are never evicted: remaking them would cost more than looping. */
const MAX_UNROLLED = 32;
const MAX_COUNTED = 1024;

/**
 * A small loop body takes less time than the bookkeeping around it. So once a graph has been run
 * often with the same shapes, and those decide how often its loops turn, it becomes a single plan.
 */
export class Unrolling implements Runner {
  private readonly looping: Runner;
  private readonly planning: Planning;
  private readonly runCounts = new Map<string, number>();
  /** Undefined for shapes that could not be unrolled. */
  private readonly plans = new Map<string, Plan | undefined>();

  constructor(looping: Runner, { machine, graph }: Pick<Planning, "machine" | "graph">) {
    this.looping = looping;
    this.planning = { machine, graph, decidesShapes: [], isNested: false, maxSteps: MAX_STEPS };
  }

  *run(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Tensor[]> {
    const key = planKey(this.planning, inputs, pacer);
    if (
      !this.plans.has(key) &&
      this.plans.size < MAX_UNROLLED &&
      this.count(key) > RUNS_BEFORE_UNROLLING
    ) {
      this.plans.set(key, undefined);
      try {
        this.plans.set(key, yield* makePlan(this.planning, inputs, pacer));
      } catch (error) {
        // The loop runs whatever cannot be unrolled, and reports any fault that is real.
        if (!(error instanceof TfnError)) throw error;
        if (error.code === "CANCELLED") {
          // A later run may try again.
          this.plans.delete(key);
          throw error;
        }
      }
    }
    const plan = this.plans.get(key);
    if (!plan) return yield* this.looping.run(inputs, pacer);
    return pacer ? yield* plan.runPaced(inputs, pacer) : plan.run(inputs);
  }

  dispose(): void {
    this.looping.dispose();
    for (const plan of this.plans.values()) plan?.dispose();
  }

  private count(key: string): number {
    if (this.runCounts.size > MAX_COUNTED) this.runCounts.clear();
    const count = (this.runCounts.get(key) ?? 0) + 1;
    this.runCounts.set(key, count);
    return count;
  }
}
