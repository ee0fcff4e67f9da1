/** Builds a graph in which one tensor stands for a TensorList or a TensorArray, where one can. */
import type { Node, ValueId } from "../registry/graph.ts";
import { isHandle } from "../tensor/dtype.ts";
import { TypedBuilder } from "./typed-builder.ts";

/** An op on either, with a TensorArray's flow for its list. */
interface Access {
  readonly verb: string;
  readonly list: ValueId;
  readonly operands: readonly ValueId[];
}

/** A write in each turn of a loop: its values in the body, or else their histories. */
export interface Write {
  readonly item: ValueId;
  readonly index: ValueId | "turn" | "zero";
  /** A write past the end makes the list longer. */
  readonly grows: boolean;
}

const VERBS = new Map([
  ["TensorListGetItem", "read"],
  ["TensorListGather", "gather"],
  ["TensorArrayReadV3", "read"],
  ["TensorArrayGatherV3", "gather"],
  ["TensorListStack", "stack"],
  ["TensorListLength", "count"],
  ["TensorArraySizeV3", "count"],
  ["TensorListSetItem", "write"],
  ["TensorArrayWriteV3", "write"],
  ["TensorListPushBack", "push"],
  ["TensorArrayScatterV3", "scatter"],
]);

export class DenseLists extends TypedBuilder {
  /** For a list, its elements stacked. */
  readonly stacks = new Map<ValueId, ValueId>();
  readonly takesArrays: boolean;

  constructor(takesArrays: boolean) {
    super();
    this.takesArrays = takesArrays;
  }

  accessOf(op: string, inputs: readonly ValueId[]): Access | undefined {
    const verb = VERBS.get(op);
    if (!verb) return undefined;
    if (op.startsWith("TensorList")) return { verb, list: inputs[0], operands: inputs.slice(1) };
    const list = inputs[inputs.length - 1];
    return this.takesArrays ? { verb, list, operands: inputs.slice(1, -1) } : undefined;
  }

  /** Adds the node, or what it comes to on a stack. */
  addDensely(node: Node, inputs: readonly ValueId[]): readonly ValueId[] {
    const { verb, list = -1, operands = [] } = this.accessOf(node.op, inputs) ?? {};
    const stack = this.stacks.get(list);
    if (stack !== undefined && verb === "stack") return [stack];
    if (stack !== undefined && verb === "count") return [this.sizeAlong(stack, 0)];
    if (stack !== undefined && (verb === "read" || verb === "gather"))
      return this.emit("GatherV2", [stack, operands[0], this.integers(0)], {}, node.name);
    const outputs = this.copy(node, inputs);
    if (node.op === "TensorListFromTensor" && !isHandle(this.dtypes[inputs[0]]))
      this.stacks.set(outputs[0], inputs[0]);
    if (verb === "scatter" && this.isBlank(list) && this.countsFromZero(operands[0]))
      this.stacks.set(outputs[0], operands[1]);
    return outputs;
  }

  /** Whether `written` can tell what becomes of the list. */
  canWrite(list: ValueId): boolean {
    const { op = "", inputs = [] } = this.producerOf(list) ?? {};
    if (this.stacks.has(list) || this.isBlank(list)) return true;
    // tf.scan writes its first item before the loop.
    const earlier = this.accessOf(op, inputs);
    return earlier?.verb === "write" && !this.grows(list) && this.isBlank(earlier.list);
  }

  isEmpty(list: ValueId): boolean {
    const { op, inputs = [] } = this.producerOf(list) ?? {};
    return op === "EmptyTensorList" && this.integersAt(inputs[1])?.[0] === -1;
  }

  /** Whether the op that made it lets it grow. */
  grows(list: ValueId): boolean {
    const { op = "", inputs = [], attrs } = this.producerOf(list) ?? {};
    const array =
      op.startsWith("TensorArray") && op !== "TensorArrayV3" && this.producerOf(inputs[0]);
    return Boolean(
      attrs?.resize_if_index_out_of_bounds || (array ? array.attrs : attrs)?.dynamic_size,
    );
  }

  /** The list after a loop's writes. */
  written(list: ValueId, writes: Write): ValueId {
    const stack = this.isEmpty(list) ? writes.item : this.stackAfter(list, writes);
    const result =
      this.dtypes[list] === "variant"
        ? this.op("TensorListFromTensor", stack, this.integers(-1))
        : this.op("Identity", list);
    this.stacks.set(result, stack);
    return result;
  }

  private isBlank(list: ValueId): boolean {
    const op = this.producerOf(list)?.op;
    return op === "TensorListReserve" || op === "TensorArrayV3";
  }

  private stackAfter(list: ValueId, { item, index, grows }: Write): ValueId {
    const rows = index === "zero" ? this.rowsFrom(item, this.integers(-1)) : item;
    const rowShape = this.rowsFrom(this.op("Shape", rows), this.integers(1));
    const shapeOf = (length: ValueId): ValueId =>
      this.op("ConcatV2", this.op("Pack", length), rowShape, this.integers(0));
    const blanks = (length: ValueId): ValueId => this.zeros(shapeOf(length), this.dtypes[rows]);
    const scatter = (into: ValueId, places: ValueId, items: ValueId): ValueId =>
      this.op(
        "TensorScatterUpdate",
        into,
        this.op("Reshape", places, this.integers([-1, 1])),
        items,
      );
    const stackOf = (earlier: ValueId): ValueId => {
      const { op, inputs } = this.producerOf(earlier) as Node;
      if (this.isBlank(earlier)) return blanks(inputs[inputs.length - 1]);
      if (this.stacks.has(earlier)) return this.stacks.get(earlier) as ValueId;
      const { list: blank, operands } = this.accessOf(op, inputs) as Access;
      return scatter(stackOf(blank), operands[0], this.op("Pack", operands[1]));
    };
    const before = stackOf(list);
    if (typeof index === "number") return scatter(before, index, rows);
    const count = this.sizeAlong(rows, 0);
    const left = this.op("Sub", this.sizeAlong(before, 0), count);
    const unwritten = grows ? this.op("Maximum", left, this.integers(0)) : left;
    // With too many rows this fails, as a write past the end would have.
    const checked = this.op("Shape", blanks(unwritten));
    const rest = this.op("Reshape", this.rowsFrom(before, count), checked);
    return this.op("ConcatV2", rows, rest, this.integers(0));
  }

  private rowsFrom(x: ValueId, start: ValueId): ValueId {
    const bounds = [this.op("Pack", start), this.integers([0]), this.integers([1])];
    return this.emit("StridedSlice", [x, ...bounds], { end_mask: 1 })[0];
  }

  private countsFromZero(indices: ValueId): boolean {
    const { op, inputs = [] } = this.producerOf(indices) ?? {};
    if (op === "Range") return this.isZero(inputs[0]) && this.integersAt(inputs[2])?.[0] === 1;
    return this.integersAt(indices)?.every((index, at) => index === at) ?? false;
  }
}
