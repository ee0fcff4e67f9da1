/** Chooses between planning a segment for one size, planning it for many, and using what is there. */

import { type Tensor, TfnError } from "@tfn/core";
import {
  asElements,
  dataKey,
  exampleOf,
  isFree,
  matchPattern,
  numbersOf,
  type Pattern,
  SizeScope,
  SMALL_CONSTANT_SIZE,
  specOf,
  Variation,
} from "@tfn/core/internal";
import type { Plan } from "./plan.ts";
import { makePlan, type Operand, type Planning, plainOperands, remoteFor } from "./planning.ts";
import type { Pacer, Task } from "./task.ts";
import { Template } from "./template.ts";

/** After this many full plannings, sizes that no template serves are planned one by one. */
const MOST_PLANNINGS = 256;

/** The calls that differ only in their sizes. */
interface Family {
  variation: Variation;
  readonly templates: { pattern: Pattern; scope: SizeScope; template: Template }[];
}

/** Whether its elements, which decide a shape, can be free sizes. */
const listsSizes = ({ dtype, size }: Tensor): boolean =>
  (dtype === "int32" || dtype === "int64") && size <= SMALL_CONSTANT_SIZE;

/**
 * The first size gets a plan of its own, which is all that most models need. From the second on,
 * the sizes that have changed are free. A size is always served in the way that it was first, so
 * that it keeps its bits: nothing is forgotten here, and the oldest template that fits is taken.
 */
export class Planner {
  private readonly planning: Planning;
  private readonly families = new Map<string, Family>();
  /** For the calls that were planned for their own sizes, by key. */
  private readonly singles = new Map<string, Template>();
  private plannings = 0;

  constructor(planning: Planning) {
    this.planning = planning;
  }

  /** `key` is the inputs' `planKey`. The plan must be disposed before the planner. */
  *plan(key: string, inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Plan> {
    const single = this.singles.get(key);
    if (single) return yield* single.planAt(exampleOf, pacer);
    const { name, sizes } = this.describe(inputs, pacer);
    const known = this.families.get(name);
    const served = known && (yield* fromTemplate(known, sizes, pacer));
    if (served) return served;
    if (this.plannings >= MOST_PLANNINGS) return yield* makePlan(this.planning, inputs, pacer);

    const family = known ?? { variation: new Variation(sizes), templates: [] };
    const variation = family.variation.after(sizes);
    yield* this.addTemplate(family, variation, inputs, sizes, pacer);
    const plan =
      (yield* fromTemplate(family, sizes, pacer)) ?? (yield* this.planSingle(key, inputs, pacer));
    // Only now, so that a call with bad sizes leaves no mark.
    this.plannings++;
    family.variation = variation;
    if (!this.families.has(name)) this.families.set(name, family);
    return plan;
  }

  dispose(): void {
    for (const { templates } of this.families.values())
      for (const { template } of templates) template.dispose();
    for (const template of this.singles.values()) template.dispose();
  }

  private *planSingle(
    key: string,
    inputs: readonly Tensor[],
    pacer: Pacer | undefined,
  ): Task<Plan> {
    const operands = plainOperands(this.planning, inputs);
    const made = yield* Template.make(this.planning, operands, undefined, pacer);
    // Another run may have planned the same sizes while this one paused.
    const template = this.singles.get(key) ?? made;
    if (template !== made) made.dispose();
    this.singles.set(key, template);
    return yield* template.planAt(exampleOf, pacer);
  }

  private *addTemplate(
    { templates }: Family,
    variation: Variation,
    inputs: readonly Tensor[],
    sizes: readonly number[],
    pacer: Pacer | undefined,
  ): Task<void> {
    const scope = new SizeScope();
    const pattern = variation.patternFor(sizes, scope);
    if (pattern.leaders.length === 0) return;
    const operands = this.operandsOf(inputs, pattern.sizes);
    const template = yield* unlessRefused(Template.make(this.planning, operands, scope, pacer));
    if (template) templates.push({ pattern, scope, template });
    for (const [variable, place] of pattern.leaders.entries())
      if (!template || scope.pinned.has(variable)) variation.pin(place);
  }

  /** The inputs' family, and their sizes: their shapes, or else the elements that decide shapes. */
  private describe(inputs: readonly Tensor[], pacer: Pacer | undefined) {
    const { machine, decidesShapes } = this.planning;
    const sizes: number[] = [];
    let name = remoteFor(machine, pacer) ? "remote " : "";
    for (const [index, input] of inputs.entries()) {
      const { dtype, shape, spec } = input;
      if (!decidesShapes[index]) {
        name += `${dtype}:${shape.length};`;
        sizes.push(...shape);
      } else if (listsSizes(input)) {
        name += spec.key;
        sizes.push(...numbersOf({ dtype, host: input.host() }));
      } else name += `${spec.key}${dataKey(input.host())};`;
    }
    return { name, sizes };
  }

  private operandsOf(inputs: readonly Tensor[], sizes: readonly number[]): Operand[] {
    let taken = 0;
    const take = (count: number): number[] => {
      taken += count;
      return sizes.slice(taken - count, taken);
    };
    return inputs.map((input, index) => {
      const { dtype, shape, spec } = input;
      if (!this.planning.decidesShapes[index])
        return { spec: specOf(dtype, take(shape.length)), elements: undefined };
      const own = listsSizes(input) ? take(input.size) : [];
      return { spec, elements: own.some(isFree) ? asElements(own) : input.host() };
    });
  }
}

/** Planning for one size will fail too if the fault is real, and will word it plainly. */
function* unlessRefused<Result>(task: Task<Result>): Task<Result | undefined> {
  try {
    return yield* task;
  } catch (error) {
    if (error instanceof TfnError && error.code !== "CANCELLED") return undefined;
    throw error;
  }
}

function* fromTemplate(
  { templates }: Family,
  sizes: readonly number[],
  pacer: Pacer | undefined,
): Task<Plan | undefined> {
  for (const { pattern, scope, template } of templates) {
    const sizing = matchPattern(pattern, scope, sizes);
    if (sizing) return yield* unlessRefused(template.planAt(sizing, pacer));
  }
  return undefined;
}
