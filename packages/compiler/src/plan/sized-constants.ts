/** Constants that follow from free sizes, such as a causal mask, are computed once for each size. */

import {
  type Handle,
  type HostData,
  liveConstants,
  type Sizing,
  type Spec,
} from "@tfn/core/internal";
import {
  dependsOnSizes,
  type IrInstruction,
  type IrValue,
  inDependencyOrder,
} from "../ir/builder.ts";
import { assemblyAt, type Draft, elementsAt } from "./assembly.ts";
import { assembleApart, computeBlocks } from "./constant-steps.ts";
import type { Lease } from "./constants.ts";
import type { Device } from "./device.ts";
import type { Machine } from "./plan.ts";
import type { Pace } from "./routine.ts";
import type { Pacer, Task } from "./task.ts";

const isComputed = (value: IrValue): boolean => dependsOnSizes(value) && !value.host;
const isListed = (value: IrValue): boolean => dependsOnSizes(value) && !isComputed(value);

/** What computes them, and the constants that it reads in its turn. */
interface Recipe {
  readonly draft: Draft;
  readonly reads: SizedConstants;
  readonly pace: Pace;
}

function* recipeFor(
  machine: Machine,
  values: readonly IrValue[],
  pacer: Pacer | undefined,
): Task<Recipe | undefined> {
  if (values.length === 0) return undefined;
  const roots = values.map(({ producer }) => producer as IrInstruction);
  const steps = inDependencyOrder(roots, (value) => !isComputed(value));
  const { draft, reads, constants } = assembleApart(steps, values, machine.device.target);
  return {
    draft,
    pace: { isQuick: true },
    reads: yield* SizedConstants.make(machine, [...reads, ...constants], pacer),
  };
}

export class SizedConstants {
  private readonly device: Device;
  private readonly fixed: Lease;
  private readonly listed: readonly { spec: Spec; sizes: HostData }[];
  private readonly recipe: Recipe | undefined;
  /** Where each value stands among the fixed, the listed and the computed ones. */
  private readonly places: readonly number[];

  static *make(
    machine: Machine,
    values: readonly IrValue[],
    pacer: Pacer | undefined,
  ): Task<SizedConstants> {
    const fixed = values.filter((value) => !dependsOnSizes(value));
    const [listed, computed] = [values.filter(isListed), values.filter(isComputed)];
    const places = new Map(
      [...fixed, ...listed, ...computed].map((value, place) => [value, place]),
    );
    const recipe = yield* recipeFor(machine, computed, pacer);
    try {
      return new SizedConstants(
        machine.device,
        yield* machine.constants.lease(fixed, pacer),
        listed.map(({ spec, host }) => ({ spec, sizes: host as HostData })),
        recipe,
        values.map((value) => places.get(value) as number),
      );
    } catch (error) {
      recipe?.reads.dispose();
      throw error;
    }
  }

  private constructor(
    device: Device,
    fixed: Lease,
    listed: SizedConstants["listed"],
    recipe: Recipe | undefined,
    places: readonly number[],
  ) {
    this.device = device;
    this.fixed = fixed;
    this.listed = listed;
    this.recipe = recipe;
    this.places = places;
  }

  /** The lease must be released before this is disposed. */
  *at(sizing: Sizing, pacer: Pacer | undefined): Task<Lease> {
    const { device, recipe } = this;
    const own: Handle[] = [];
    let bytes = 0;
    const release = (): void => {
      liveConstants.bytes -= bytes;
      for (const block of own) device.freeBlock(block);
    };
    try {
      for (const { spec, sizes } of this.listed)
        own.push(device.allocateBlock(spec.byteLength, elementsAt(spec, sizes, sizing)));
      if (recipe) {
        const assembly = assemblyAt(recipe.draft, sizing);
        const reads = yield* recipe.reads.at(sizing, pacer);
        try {
          own.push(...(yield* computeBlocks(device, assembly, reads.blocks, pacer, recipe.pace)));
        } finally {
          reads.release();
        }
        for (const { byteLength } of assembly.buffers) bytes += byteLength;
        liveConstants.bytes += bytes;
      }
    } catch (error) {
      release();
      throw error;
    }
    const all = this.fixed.blocks.concat(own);
    return { blocks: this.places.map((place) => all[place]), release };
  }

  dispose(): void {
    this.fixed.release();
    this.recipe?.reads.dispose();
  }
}
