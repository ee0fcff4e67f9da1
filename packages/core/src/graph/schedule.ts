/** Runs a list of steps over numbered values, freeing each value after its last use. */

import type { ValueId } from "../registry/graph.ts";
import type { Tensor } from "../tensor/tensor.ts";

export interface Step {
  readonly inputs: readonly ValueId[];
  readonly outputs: readonly ValueId[];
}

/** The values to free after each step. A graph's inputs are borrowed, so they are never listed. */
export function lastUses(
  steps: readonly Step[],
  inputCount: number,
  outputs: readonly ValueId[],
): ValueId[][] {
  const seen = new Set(outputs);
  const dying = steps.map((): ValueId[] => []);
  for (let index = steps.length - 1; index >= 0; index--) {
    for (const id of [...steps[index].outputs, ...steps[index].inputs]) {
      if (id >= inputCount && !seen.has(id)) dying[index].push(id);
      seen.add(id);
    }
  }
  return dying;
}

/** The values of one run of a graph. */
export class Frame {
  private readonly values: (Tensor | undefined)[];
  private readonly inputCount: number;

  constructor(inputs: readonly Tensor[]) {
    this.values = inputs.slice();
    this.inputCount = inputs.length;
  }

  get(ids: readonly ValueId[]): Tensor[] {
    return ids.map((id) => this.values[id] as Tensor);
  }

  /** Takes over a step's results, then frees the values in `dying`. */
  advance(step: Step, results: readonly Tensor[], dying: readonly ValueId[]): void {
    for (let port = 0; port < results.length; port++)
      this.values[step.outputs[port]] = results[port];
    for (const id of dying) {
      this.values[id]?.dispose();
      this.values[id] = undefined;
    }
  }

  results(ids: readonly ValueId[]): Tensor[] {
    return ids.map((id) => (this.values[id] as Tensor).share());
  }

  dispose(): void {
    for (let id = this.inputCount; id < this.values.length; id++) this.values[id]?.dispose();
  }
}
