/** What a checkpoint holds, by key. */

import { Variable } from "@tfn/core";
import { invalid, isPlainObject } from "@tfn/core/internal";
import { isModel } from "@tfn/models/internal";
import { optimizerOf } from "../fit/compiled.ts";
import { canTrain, setups } from "../fit/setup.ts";
import type { Model, Resumable } from "../fit/types.ts";
import type { Layer } from "../layers/layer.ts";
import { Optimizer } from "../train/optimizer.ts";

/** What to save or restore, under names of your choice. A compiled model brings its optimizer. */
export type TrainingState = Readonly<
  Record<string, Model | Layer | Optimizer | Variable | readonly Variable[] | Resumable>
>;

export const SLOT = "/.OPTIMIZER_SLOT/";

/** Whether each variable and layer is trainable, by key. */
export type TrainableFlags = Readonly<Record<string, boolean>>;

/** Variables are known by position, since layers' automatic names differ from run to run. */
export class Inventory {
  readonly variables = new Map<string, Variable>();
  readonly optimizers = new Map<string, Optimizer>();
  readonly datasets = new Map<string, Resumable>();
  private readonly hasOptimizer: (key: string) => boolean;
  /** A layer has a flag of its own: frozen batch norm stops learning its statistics. */
  private readonly layers = new Map<string, Layer>();

  /** The optimizer of a model's own file is left out where `hasOptimizer` says that the checkpoint has none. */
  constructor(state: TrainingState, hasOptimizer = (_key: string): boolean => true) {
    this.hasOptimizer = hasOptimizer;
    if (!isPlainObject(state))
      invalid("A checkpoint takes an object of what it holds, such as { model, optimizer }.");
    for (const [name, item] of Object.entries(state)) {
      if (!/^[A-Za-z]\w*$/.test(name))
        invalid(
          `${JSON.stringify(name)} must be letters, digits and "_", and start with a letter.`,
        );
      if (item instanceof Optimizer) this.optimizers.set(name, item);
      else if (item instanceof Variable) this.variables.set(name, item);
      else if (Array.isArray(item)) this.addList(name, item);
      else if ("isResuming" in Object(item)) this.datasets.set(name, item as Resumable);
      else if (isModel(item) || (item as Layer | undefined)?.family) this.addModel(name, item);
      else
        invalid(
          `"${name}" is not a model, a layer, an optimizer, variables or a tfn.data pipeline.`,
        );
    }
  }

  /** Adds the optimizers' state. A slot's key starts with that of the variable that it serves. */
  withOptimizerState(): Map<string, Variable> {
    const all = new Map(this.variables);
    for (const [name, optimizer] of this.optimizers) {
      const slots = new Set<Variable>();
      for (const [key, weight] of this.variables) {
        for (const [kind, slot] of Object.entries(optimizer.slotsOf(weight) ?? {})) {
          all.set(`${key}${SLOT}${name}/${kind}`, slot);
          slots.add(slot);
        }
      }
      for (const variable of optimizer.variables) {
        if (slots.has(variable)) continue;
        if (!/^(iteration|learning_rate|u_product)$/.test(variable.name))
          invalid(`"${name}" holds ${variable.name}. Add the variable that it is for as well.`);
        all.set(`${name}/${variable.name}`, variable);
      }
    }
    return all;
  }

  trainableFlags(): TrainableFlags {
    const parts = [...this.variables, ...this.layers];
    return Object.fromEntries(parts.map(([key, { trainable }]) => [key, trainable]));
  }

  /** What `flags` does not name follows the layer that holds it, or else stays as it is. */
  setTrainableFlags(flags: TrainableFlags): void {
    // Setting a layer sets all that is inside it, so the outermost go first.
    const sizes = new Map(Array.from(this.layers, ([key, layer]) => [key, layer.family().length]));
    const layers = [...this.layers].sort(([a], [b]) => Number(sizes.get(b)) - Number(sizes.get(a)));
    for (const [key, part] of [...layers, ...this.variables]) {
      if (Object.hasOwn(flags, key) && part.trainable !== flags[key]) part.trainable = flags[key];
    }
  }

  private addList(name: string, variables: readonly Variable[]): void {
    for (const [index, variable] of variables.entries()) {
      if (!(variable instanceof Variable)) invalid(`Item ${index} of "${name}" is not a variable.`);
      this.variables.set(`${name}/${index}`, variable);
    }
  }

  /** A layer is known by its first weight, so that layers without any may come and go. */
  private addLayers(name: string, family: readonly Layer[], weights: readonly Variable[]): void {
    const positions = new Map(weights.map((weight, index) => [weight, index]));
    for (const [index, layer] of family.entries()) {
      const first = positions.get(layer.ownWeights[0]?.variable);
      const key = first === undefined ? `layers/${index}_of_${family.length}` : `${first}/layer`;
      this.layers.set(`${name}/${key}`, layer);
    }
  }

  private addModel(name: string, item: unknown): void {
    const family = (item as Partial<Layer>).family?.();
    this.addList(name, family ? (item as Layer).weights : (item as Model).variables);
    this.addList(`${name}/states`, family?.flatMap(({ states }) => states) ?? []);
    this.addList(`${name}/seeds`, family?.flatMap(({ seedStates }) => seedStates) ?? []);
    if (family) this.addLayers(name, family, (item as Layer).weights);
    const model = item as Model;
    const isWanted =
      isModel(item) &&
      (setups.has(model) || (this.hasOptimizer(`${name}/optimizer`) && canTrain(model)));
    const optimizer = isWanted && optimizerOf(model);
    if (optimizer) this.optimizers.set(`${name}/optimizer`, optimizer);
  }
}
