import { type Tensor, TfnError } from "@tfn/core";
import type { Graph, Node } from "@tfn/core/internal";
import { Folder } from "../plan/folding.ts";
import type { Plan } from "../plan/plan.ts";
import { makePlan, type Planning, planKey } from "../plan/planning.ts";
import type { Pacer, Task } from "../plan/task.ts";
import type { Runner } from "./compiled-graph.ts";
import { withFences } from "./fences.ts";

/** Unrolling costs about as much as this many runs of the loop. */
const RUNS_BEFORE_UNROLLING = 16;
/** Up to about a thousand turns of a recurrent cell. */
const MAX_STEPS = 2048;
/** Unrolled plans are large, but are never evicted: remaking them would cost more than looping. */
const MAX_UNROLLED = 32;
const MAX_COUNTED = 1024;

interface Source extends Pick<Planning, "machine" | "graph"> {
  canPlan(node: Node): boolean;
}

/**
 * A small loop body takes less time than the bookkeeping around it. So once a graph has been run
 * often with the same shapes, and those decide how often its loops turn, it becomes a single plan.
 */
export class Unrolling implements Runner {
  private readonly looping: Runner;
  private readonly source: Source;
  /** Constants come from the same kernels as in the loop, or their last bits could differ. */
  private readonly folder: Folder;
  private fencedGraph: Graph | undefined;
  private readonly runCounts = new Map<string, number>();
  /** Undefined for shapes that could not be unrolled. */
  private readonly plans = new Map<string, Plan | undefined>();

  constructor(looping: Runner, source: Source) {
    this.looping = looping;
    this.source = source;
    this.folder = new Folder(source.machine);
  }

  *run(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Tensor[]> {
    const key = planKey({ machine: this.source.machine, decidesShapes: [] }, inputs, pacer);
    if (
      !this.plans.has(key) &&
      this.plans.size < MAX_UNROLLED &&
      this.count(key) > RUNS_BEFORE_UNROLLING
    ) {
      this.plans.set(key, undefined);
      try {
        this.plans.set(key, yield* makePlan(this.planning(), inputs, pacer));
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
    this.folder.dispose();
    for (const plan of this.plans.values()) plan?.dispose();
  }

  private planning(): Planning {
    const { machine, graph, canPlan } = this.source;
    this.fencedGraph ??= withFences(graph, canPlan);
    return {
      machine,
      graph: this.fencedGraph,
      decidesShapes: [],
      isNested: false,
      folder: this.folder,
      maxSteps: MAX_STEPS,
    };
  }

  private count(key: string): number {
    if (this.runCounts.size > MAX_COUNTED) this.runCounts.clear();
    const count = (this.runCounts.get(key) ?? 0) + 1;
    this.runCounts.set(key, count);
    return count;
  }
}
