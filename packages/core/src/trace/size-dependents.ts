/** The values of a trace that follow from free sizes and constants alone, by any ops. */
import { hostTensor } from "../dispatch/create.ts";
import { checkCallOn } from "../dispatch/symbolic.ts";
import type { Node, ValueId } from "../registry/graph.ts";
import { numbersOf } from "../rules/rule.ts";
import { deriveAll } from "../sizes/derive.ts";
import { TfnError } from "../support/errors.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";
import { tidy } from "../tensor/lifetime.ts";
import type { Spec } from "../tensor/shape.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";
import type { Fold } from "./size-folding.ts";

interface Leaf {
  readonly id: ValueId;
  readonly spec: Spec;
  readonly sizes: readonly number[];
}

/** The leaves that a value depends on, and the nodes that lead from them to it, in order. */
interface Recipe {
  readonly id: ValueId;
  readonly leaves: readonly Leaf[];
  readonly nodes: readonly Node[];
}

function follow({ id, leaves, nodes }: Recipe, lists: readonly (readonly number[])[], fold: Fold) {
  const values = new Map<ValueId, Tensor>();
  leaves.forEach(({ id, spec: { shape, dtype } }, index) => {
    values.set(id, fromHost(hostTensor(lists[index], shape, dtype)));
  });
  for (const { op, attrs, inputs, outputs } of nodes) {
    const args = inputs.map((input) => values.get(input) as Tensor);
    const results =
      op === "Const"
        ? [fromHost(attrs.value as HostTensor)]
        : fold(checkCallOn(op, args, attrs), args);
    for (const [port, output] of outputs.entries()) values.set(output, results[port]);
  }
  return values.get(id) as Tensor;
}

/** Outside the class, so that what a plan keeps of it does not hold the trace. */
function deriveFrom(recipe: Recipe, count: number, fold: Fold): number[] {
  const lists = recipe.leaves.map(({ sizes }) => sizes);
  return deriveAll(lists, (plain) => {
    try {
      return tidy(() => {
        const value = follow(recipe, plain, fold);
        return numbersOf({ dtype: value.dtype, host: value.host() });
      });
    } catch (error) {
      // No condition holds for NaN, so these sizes get a trace of their own, and that fails.
      if (error instanceof TfnError) return Array(count).fill(Number.NaN);
      throw error;
    }
  });
}

export class SizeDependents {
  private readonly producerOf: (id: ValueId) => Node | undefined;
  private readonly fold: Fold;
  private readonly leaves = new Map<ValueId, Leaf>();
  /** With the elements of those that a rule has asked for. */
  private readonly members = new Map<ValueId, readonly number[] | undefined>();

  constructor(producerOf: (id: ValueId) => Node | undefined, fold: Fold) {
    this.producerOf = producerOf;
    this.fold = fold;
  }

  has(id: ValueId): boolean {
    return this.members.has(id);
  }

  add(id: ValueId): void {
    this.members.set(id, undefined);
  }

  addLeaf(leaf: Leaf): void {
    this.leaves.set(leaf.id, leaf);
    this.members.set(leaf.id, leaf.sizes);
  }

  /** The `count` elements of a member, as free sizes. */
  sizesOf(id: ValueId, count: number): readonly number[] {
    const sizes = this.members.get(id) ?? deriveFrom(this.recipeFor(id), count, this.fold);
    this.members.set(id, sizes);
    return sizes;
  }

  /** The value of a member at the example's sizes, which this pins. */
  pinned(id: ValueId): Tensor {
    const recipe = this.recipeFor(id);
    const lists = recipe.leaves.map(({ sizes }) => sizes.map(Number));
    return tidy(() => follow(recipe, lists, this.fold));
  }

  private recipeFor(id: ValueId): Recipe {
    const leaves: Leaf[] = [];
    const nodes = new Set<Node>();
    const needed = new Set([id]);
    for (const each of needed) {
      const leaf = this.leaves.get(each);
      const node = this.producerOf(each) as Node;
      if (leaf) leaves.push(leaf);
      else nodes.add(node);
      if (!leaf) for (const input of node.inputs) needed.add(input);
    }
    return { id, leaves, nodes: [...nodes].sort((a, b) => a.outputs[0] - b.outputs[0]) };
  }
}
