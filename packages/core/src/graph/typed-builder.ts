import { hostTensor, type Values } from "../dispatch/create.ts";
import { argTypes, bindAttrs } from "../registry/bind.ts";
import type { Graph, Node, ValueId, ValueType } from "../registry/graph.ts";
import { opDefOf } from "../registry/lookup.ts";
import type { Attrs } from "../registry/op-def.ts";
import type { DType } from "../tensor/dtype.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";
import { constNode, GraphBuilder } from "./builder.ts";

/** Knows its values' dtypes, so that it can complete the attributes of the ops that it adds. */
export class TypedBuilder extends GraphBuilder {
  readonly dtypes: DType[] = [];

  override input(type: ValueType): ValueId {
    const id = super.input(type);
    this.dtypes[id] = type.dtype;
    return id;
  }

  /** `node`'s attributes are complete. */
  copy(node: Omit<Node, "inputs" | "outputs">, inputs: readonly ValueId[]): readonly ValueId[] {
    const dtypes = argTypes(opDefOf(node.op).outputs, node.attrs);
    const outputs = this.add({ ...node, inputs }, dtypes.length);
    for (const [port, id] of outputs.entries()) this.dtypes[id] = dtypes[port];
    return outputs;
  }

  /** Adds the nodes of `graph`, each by `add`, and gives its outputs. */
  splice(
    graph: Graph,
    args: readonly ValueId[],
    add: (node: Node, inputs: ValueId[]) => readonly ValueId[] = this.copy.bind(this),
  ): ValueId[] {
    const values = [...args];
    for (const node of graph.nodes) {
      const results = add(
        node,
        node.inputs.map((id) => values[id]),
      );
      for (const [port, id] of node.outputs.entries()) values[id] = results[port];
    }
    return graph.outputs.map((id) => values[id]);
  }

  emit(op: string, inputs: readonly ValueId[], attrs: Attrs = {}, name = op): readonly ValueId[] {
    const dtypes = inputs.map((id) => this.dtypes[id]);
    return this.copy({ op, name, attrs: bindAttrs(opDefOf(op), dtypes, attrs) }, inputs);
  }

  /** An op with one result, whose attributes follow from its inputs. */
  op(op: string, ...inputs: ValueId[]): ValueId {
    return this.emit(op, inputs)[0];
  }

  integers(values: Values): ValueId {
    return this.copy(constNode(hostTensor(values, undefined, "int32")), [])[0];
  }

  zeros(shape: ValueId, DstT: DType): ValueId {
    return this.op("Fill", shape, ...this.emit("Cast", [this.integers(0)], { DstT }));
  }

  sizeAlong(x: ValueId, axis: number): ValueId {
    return this.op("GatherV2", this.op("Shape", x), this.integers(axis), this.integers(0));
  }

  /** Whether it is the int32 scalar 0. */
  isZero(id: ValueId): boolean {
    const value = this.producerOf(id)?.attrs.value as HostTensor | undefined;
    return this.integersAt(id)?.[0] === 0 && value?.shape.length === 0;
  }

  /** The elements of an int32 Const. */
  integersAt(id: ValueId): Int32Array | undefined {
    return integersOf(this.producerOf(id));
  }
}

export function integersOf(node: Node | undefined): Int32Array | undefined {
  const isConstant = node?.op === "Const" && node.attrs.dtype === "int32";
  return isConstant ? (node.attrs.value as { data: Int32Array }).data : undefined;
}
