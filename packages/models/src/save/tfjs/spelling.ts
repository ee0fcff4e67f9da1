/** What a rule that writes one op in terms of others works with. */

import type { DType, Shape } from "@tfn/core";
import { type Attrs, hostTensor, type Node } from "@tfn/core/internal";
import type { Emitter, Value } from "../../formats/tensorflow/emitter.ts";

/** A number has the dtype of the op's first value, and a list holds int32s. */
type Operand = Value | number | readonly number[];

export class Spelling {
  readonly to: Emitter;
  readonly node: Node;
  readonly attrs: Attrs;
  /** An input's shape for made-up sizes, if that could be found. */
  readonly exampleOf: (input: number) => Shape | undefined;

  constructor(to: Emitter, node: Node, exampleOf: Spelling["exampleOf"]) {
    this.to = to;
    this.node = node;
    this.attrs = node.attrs;
    this.exampleOf = exampleOf;
  }

  op(op: string, operands: readonly Operand[], attrs?: Attrs): Value {
    const { dtype } = (operands.find((each) => Object(each).id >= 0) ?? {}) as Partial<Value>;
    const inputs = operands.map((each) => {
      if (typeof each === "number") return this.to.constant(hostTensor(each, [], dtype as DType));
      return "id" in each ? each : this.to.constant(hostTensor(each, [each.length], "int32"));
    });
    return this.to.one(op, inputs, attrs);
  }

  integer(value: number): Value {
    return this.to.constant(hostTensor(value, [], "int32"));
  }

  concat(parts: readonly Operand[], axis = 0): Value {
    return this.op("ConcatV2", [...parts, this.integer(axis)]);
  }

  cast(x: Value, DstT: unknown): Value {
    return x.dtype === DstT ? x : this.op("Cast", [x], { DstT: DstT as DType });
  }

  /** The node as it is, on other inputs. */
  same(inputs: readonly Value[]): Value[] {
    return this.to.emit(this.node.op, inputs, this.attrs);
  }
}

/** Gives the op's results; or nothing, if it can stay as it is; or what it is about it that TF.js lacks. */
export type Respelling = (
  write: Spelling,
  inputs: readonly Value[],
) => Value | readonly Value[] | string | undefined;
