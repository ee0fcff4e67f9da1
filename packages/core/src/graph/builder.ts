import type { Graph, Node, ValueId, ValueType } from "../registry/graph.ts";
import type { Attrs } from "../registry/op-def.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";
import { nodeLike, prune } from "./prune.ts";

/** Collects nodes in the order in which they will run. Inputs may be added at any point. */
export class GraphBuilder<N extends Node = Node> {
  readonly nodes: N[] = [];
  private readonly inputs = new Map<ValueId, ValueType>();
  private readonly producers: (N | undefined)[] = [];

  input({ dtype, shape }: ValueType): ValueId {
    const id = this.producers.push(undefined) - 1;
    this.inputs.set(id, { dtype, shape });
    return id;
  }

  /** `attrs` must be complete. */
  add(fields: Omit<N, "outputs">, outputCount: number): readonly ValueId[] {
    const outputs: ValueId[] = [];
    const node = nodeLike(fields as N, fields.inputs, outputs);
    for (let port = 0; port < outputCount; port++) outputs.push(this.producers.push(node) - 1);
    this.nodes.push(node);
    return outputs;
  }

  producerOf(id: ValueId): N | undefined {
    return this.producers[id];
  }

  /** Drops the nodes that neither `outputs` nor a side effect needs. */
  finish(name: string, outputs: readonly ValueId[]): Graph & { readonly nodes: readonly N[] } {
    return {
      name,
      inputs: [...this.inputs.values()],
      ...prune(this.nodes, [...this.inputs.keys()], outputs),
    };
  }
}

export const constNode = (value: HostTensor, name = "Const"): Omit<Node, "outputs"> => ({
  op: "Const",
  name,
  inputs: [],
  attrs: { value, dtype: value.dtype } satisfies Attrs,
});
