/**
 * When a run of a graph may start. Runs of about one size go one after another, which is best for
 * their mean time, and keeps one arena alive for all. A much smaller run does not wait for them.
 */
import type { Tensor } from "@tfn/core";
import {
  hasEffects,
  hasTrait,
  isCall,
  isControlFlow,
  isStateful,
  type Node,
} from "@tfn/core/internal";
import { Lane } from "./lane.ts";
import type { Run } from "./run.ts";

interface Habits {
  /** It has no loops or branches, so its inputs' shapes tell how long a run takes. */
  readonly isSteady: boolean;
  /** Its results depend on how many runs came before, as with random numbers. */
  readonly keepsOrder: boolean;
  /** It may change the variables and tables that it is given. */
  readonly writes: boolean;
}

/** `nodes` includes those of the graph's calls, loops and branches. */
export function habitsOf(nodes: readonly Node[]): Habits {
  const isOwnAffair = (op: string): boolean =>
    isControlFlow(op) || hasTrait(op, "repeatable") || hasTrait(op, "tensorArray");
  const stateful = nodes.filter((node) => !isOwnAffair(node.op) && isStateful(node));
  return {
    isSteady: !nodes.some(({ op }) => isControlFlow(op) && !isCall(op)),
    keepsOrder: stateful.length > 0,
    writes: stateful.some(hasEffects),
  };
}

/** A run that is not steady holds up the next of its size for at least this long. */
const LEAST_PATIENCE_MS = 3;
/** It does so too until it has taken this many times as long as the quickest of its size. */
const OVERRUN = 1.5;

const writers = new WeakSet<Run>();
const resourceLanes = new WeakMap<object, Lane>();

/** Runs may read a resource together, but one that writes has it to itself. */
function laneOfResource({ storage }: Tensor): Lane {
  const lane =
    resourceLanes.get(storage) ??
    new Lane((next, started) => !writers.has(next) && !writers.has(started[0]));
  resourceLanes.set(storage, lane);
  return lane;
}

/** Runs whose inputs are of about one size. */
export class SizeClass {
  readonly lane: Lane;
  /** 0 until a run has finished. */
  quickestMs = 0;

  constructor(isInTurn: boolean) {
    // Patience doubles with each run that has started, so that long runs do not all start.
    const hasOverrun = (started: readonly Run[]): boolean =>
      started[started.length - 1].ranMs >
      Math.max(LEAST_PATIENCE_MS, OVERRUN * this.quickestMs) * 2 ** (started.length - 1);
    this.lane = new Lane((_, started) => !isInTurn && hasOverrun(started), !isInTurn);
  }

  record(ms: number): void {
    if (this.quickestMs === 0 || ms < this.quickestMs) this.quickestMs = ms;
  }
}

export class Admission {
  private readonly habits: Habits;
  private readonly classes: SizeClass[] = [];
  private readonly order: Lane | undefined;

  constructor(habits: Habits) {
    this.habits = habits;
    this.order = habits.keepsOrder ? new Lane(() => false) : undefined;
  }

  classOf(inputs: readonly Tensor[]): SizeClass {
    let bits = 0;
    for (const { size } of inputs) bits += 32 - Math.clz32(size);
    this.classes[bits] ??= new SizeClass(this.habits.isSteady);
    return this.classes[bits];
  }

  /** Those that the run must enter, all at once. */
  lanesFor(run: Run, inputs: readonly Tensor[], { lane }: SizeClass): Lane[] {
    const lanes = [this.order ?? lane];
    for (const input of inputs) {
      if (input.dtype !== "resource") continue;
      if (this.habits.writes) writers.add(run);
      const own = laneOfResource(input);
      if (!lanes.includes(own)) lanes.push(own);
    }
    return lanes;
  }
}
