import {
  BoundedCache,
  dataKey,
  fromHost,
  interpret,
  type Tensor,
  toHost,
  trace,
} from "@tfn/core/internal";
import { assemble, footprintOf } from "./assembler.ts";
import { FUSIONS } from "./fusions/index.ts";
import type { SegmentStep } from "./partition.ts";
import { type Machine, Plan } from "./plan.ts";
import { Program } from "./program.ts";
import { routeOf } from "./routes.ts";
import type { Pacer, Task } from "./task.ts";

/** A plan is a few kilobytes of commands: its weights are shared, and its arena is not kept. */
const MAX_PLANS = 256;

/** Smaller plans finish before a message would arrive, and a loop would send one for each step. */
const SMALLEST_REMOTE_BYTES = 1 << 18;
const SMALLEST_REMOTE_LOOP_BYTES = 1 << 22;

/** Straight-line ops, planned anew for each set of input shapes. */
export class Segment {
  private readonly machine: Machine;
  private readonly step: SegmentStep;
  private readonly isNested: boolean;
  private readonly plans = new BoundedCache<Plan>(MAX_PLANS);

  constructor(machine: Machine, step: SegmentStep, isNested: boolean) {
    this.isNested = isNested;
    this.machine = machine;
    this.step = step;
  }

  *run(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Tensor[]> {
    const { decidesShapes } = this.step;
    let key = pacer && this.machine.remote ? "remote " : "";
    for (let index = 0; index < inputs.length; index++) {
      key += inputs[index].spec.key;
      if (decidesShapes[index]) key += `${dataKey(inputs[index].host())};`;
    }
    const plan = this.plans.get(key) ?? this.plans.set(key, yield* this.plan(inputs, pacer));
    return pacer ? yield* plan.runPaced(inputs, pacer) : plan.run(inputs);
  }

  dispose(): void {
    this.plans.clear();
  }

  private *plan(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Plan> {
    const { segment, decidesShapes } = this.step;
    const { graph } = trace(
      inputs,
      (parameters) =>
        interpret(
          segment,
          parameters.map((parameter, index) =>
            decidesShapes[index] ? fromHost(toHost(inputs[index])) : parameter,
          ),
        ),
      { expand: ({ op, attrs }) => routeOf(op, attrs)?.implementation },
    );
    const program = new Program(graph, this.machine.device.target);
    for (const fusion of FUSIONS) {
      if (pacer?.isDue) yield* pacer.wait();
      program.fuse(fusion);
    }
    const assembly = assemble(program, this.machine.device.target);
    const isLarge =
      footprintOf(assembly) >= (this.isNested ? SMALLEST_REMOTE_LOOP_BYTES : SMALLEST_REMOTE_BYTES);
    return yield* Plan.make(
      (pacer && isLarge && this.machine.remote) || this.machine,
      assembly,
      pacer,
    );
  }
}
