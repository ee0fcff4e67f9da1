import type { SizeScope, Sizing } from "@tfn/core/internal";
import { assemblyAt, type Draft } from "./assembly.ts";
import { type Machine, Plan } from "./plan.ts";
import { assembleFor, type Operand, type Planning } from "./planning.ts";
import { type Pace, paceOf } from "./routine.ts";
import { SizedConstants } from "./sized-constants.ts";
import type { Pacer, Task } from "./task.ts";

/** A segment that is traced, fused and assembled, for all the sizes that its scope admits, or for one. */
export class Template {
  private readonly machine: Machine;
  private readonly draft: Draft;
  private readonly constants: SizedConstants;
  private pace: Pace | undefined;

  static *make(
    planning: Planning,
    operands: readonly Operand[],
    scope: SizeScope | undefined,
    pacer: Pacer | undefined,
  ): Task<Template> {
    try {
      const [{ draft, constants }, machine] = yield* assembleFor(planning, operands, scope, pacer);
      return new Template(machine, draft, yield* SizedConstants.make(machine, constants, pacer));
    } finally {
      scope?.close();
    }
  }

  private constructor(machine: Machine, draft: Draft, constants: SizedConstants) {
    this.machine = machine;
    this.draft = draft;
    this.constants = constants;
  }

  /** The plan must be disposed before the template. */
  *planAt(sizing: Sizing, pacer: Pacer | undefined): Task<Plan> {
    const assembly = assemblyAt(this.draft, sizing);
    this.pace ??= paceOf(assembly);
    return Plan.holding(this.machine, assembly, yield* this.constants.at(sizing, pacer), this.pace);
  }

  dispose(): void {
    this.constants.dispose();
  }
}
