import { type DType, type PartialShape, TfnError } from "@tfn/core";
import {
  type Attrs,
  type AttrValue,
  argTypes,
  bindAttrs,
  type Graph,
  GraphBuilder,
  type HostTensor,
  opDefIfAny,
  type ValueId,
} from "@tfn/core/internal";

export interface ValueKind {
  /** Undefined for what comes from an op that cannot be run. */
  readonly dtype: DType | undefined;
  /** A TensorFlow 1 reference: the value is the variable's handle, and `dtype` that of its contents. */
  readonly isReference?: boolean | undefined;
}

export interface Value extends ValueKind {
  readonly id: ValueId;
}

/** The dtype with which a value crosses into a loop or branch. */
export const carriedType = ({ dtype, isReference }: ValueKind): DType | undefined =>
  isReference ? "resource" : dtype;

/** Builds a graph, checking each node against the registry and completing its attributes. */
export class Emitter {
  private readonly builder = new GraphBuilder();
  /** The name that new nodes get. */
  name = "";

  input({ dtype, isReference }: ValueKind, shape: PartialShape = null): Value {
    const type = { dtype: carriedType({ dtype, isReference }) as DType, shape };
    return { id: this.builder.input(type), dtype, isReference };
  }

  /** Attributes that the op lacks are dropped, and its inputs decide those that name their dtypes. */
  emit(op: string, given: readonly Value[], attrs: Attrs = {}): Value[] {
    const def = opDefIfAny(op);
    const inputs = given.map((input) => this.read(input));
    if (!def) return [this.unrunnable(op, inputs)];
    const isTyped = inputs.every(({ dtype }) => dtype);
    const known: Record<string, AttrValue | undefined> = {};
    for (const { name, default: fallback } of def.attrs) {
      known[name] = attrs[name] === undefined && !isTyped ? fallback : attrs[name];
    }
    if (isTyped) {
      for (const { typeAttr, numberAttr } of def.inputs) {
        if (typeAttr && !numberAttr) known[typeAttr] = undefined;
      }
    }
    const dtypes = inputs.map(({ dtype }) => dtype as DType);
    try {
      return this.add(op, inputs, isTyped ? bindAttrs(def, dtypes, known) : known);
    } catch (error) {
      if (!(error instanceof TfnError)) throw error;
      if (error.code === "UNSUPPORTED") return [this.unrunnable(`${op} on ${dtypes[0]}`, inputs)];
      throw new TfnError(error.code, `node ${this.name} (${op}): ${error.message}`);
    }
  }

  /** Adds a node whose attributes are known to be complete. References go in as their handles. */
  add(op: string, inputs: readonly Value[], attrs: Attrs): Value[] {
    const dtypes = argTypes(opDefIfAny(op)?.outputs ?? [], attrs);
    const node = { op, name: this.name, inputs: inputs.map(({ id }) => id), attrs };
    return this.builder.add(node, dtypes.length).map((id, port) => ({ id, dtype: dtypes[port] }));
  }

  one(op: string, inputs: readonly Value[], attrs?: Attrs): Value {
    return this.emit(op, inputs, attrs)[0];
  }

  constant(value: HostTensor): Value {
    return this.add("Const", [], { value, dtype: value.dtype })[0];
  }

  /** Undefined unless the value is a constant's. */
  constantOf({ id }: Value): HostTensor | undefined {
    const node = this.builder.producerOf(id);
    return node?.op === "Const" ? (node.attrs.value as HostTensor) : undefined;
  }

  call(f: Graph, inputs: readonly Value[], Tout: readonly DType[] = []): Value[] {
    const Tin = f.inputs.map(({ dtype }) => dtype);
    return this.emit("StatefulPartitionedCall", inputs, { f, Tin, Tout });
  }

  /** A reference is read where it is used, and so sees the writes that come before that. */
  read(value: Value): Value {
    if (!value.isReference) return value;
    return this.add("ReadVariableOp", [value], { dtype: value.dtype })[0];
  }

  finish(name: string, outputs: readonly Value[]): Graph {
    const ids = outputs.map(({ id }) => id);
    return this.builder.finish(name, ids);
  }

  /** Importing goes on past an unknown op, so that all of them can be reported together. */
  private unrunnable(op: string, inputs: readonly Value[]): Value {
    const node = { op, name: this.name, inputs: inputs.map(({ id }) => id), attrs: {} };
    return { id: this.builder.add(node, 1)[0], dtype: undefined };
  }
}
