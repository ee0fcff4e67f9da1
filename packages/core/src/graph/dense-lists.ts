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

/** What a loop gives for a list that it writes: a row of each for every turn. */
export interface Writes {
  readonly items: ValueId;
  /** Absent if the turns write the rows in order. "first" if they all write row 0. */
  readonly places: ValueId | "first" | undefined;
}

const VERBS = new Map([
  ["TensorListGetItem", "read"],
  ["TensorListGather", "read"],
  ["TensorArrayReadV3", "read"],
  ["TensorArrayGatherV3", "read"],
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
    if (stack !== undefined && verb === "read")
      return this.emit("GatherV2", [stack, operands[0], this.integers(0)], {}, node.name);
    const outputs = this.copy(node, inputs);
    if (node.op === "TensorListFromTensor" && !isHandle(this.dtypes[inputs[0]]))
      this.stacks.set(outputs[0], inputs[0]);
    const isBlank = this.producerOf(list)?.op === "TensorArrayV3";
    if (verb === "scatter" && isBlank && this.countsFromZero(operands[0]))
      this.stacks.set(outputs[0], operands[1]);
    return outputs;
  }

  sizeAlong(x: ValueId, axis: number): ValueId {
    return this.op("GatherV2", this.op("Shape", x), this.integers(axis), this.integers(0));
  }

  /** Whether `written` can tell what becomes of the list. */
  canWrite(list: ValueId, verb: string): boolean {
    const { op, inputs = [] } = this.producerOf(list) ?? {};
    if (verb === "push") return op === "EmptyTensorList" && this.integersAt(inputs[1])?.[0] === -1;
    return op === "TensorListReserve" || op === "TensorArrayV3" || op === "TensorListFromTensor";
  }

  /** The list after a loop's writes. */
  written(list: ValueId, writes: Writes, grows: boolean): ValueId {
    const stack = this.stackAfter(list, writes, grows);
    const result =
      this.dtypes[list] === "variant"
        ? this.op("TensorListFromTensor", stack, this.integers(-1))
        : this.op("Identity", list);
    this.stacks.set(result, stack);
    return result;
  }

  private stackAfter(list: ValueId, { items, places }: Writes, grows: boolean): ValueId {
    const { op, inputs, attrs } = this.producerOf(list) as Node;
    if (op === "EmptyTensorList") return items;
    const from = (x: ValueId, start: ValueId): ValueId => {
      const bounds = [this.op("Pack", start), this.integers([0]), this.integers([1])];
      return this.emit("StridedSlice", [x, ...bounds], { end_mask: 1 })[0];
    };
    const before = this.stacks.get(list);
    const rows = places === "first" ? from(items, this.integers(-1)) : items;
    const count = this.sizeAlong(rows, 0);
    const given = before === undefined ? inputs.at(-1) : this.sizeAlong(before, 0);
    const length =
      grows || attrs.dynamic_size
        ? this.op("Maximum", given as ValueId, count)
        : (given as ValueId);
    const shapeOf = (first: ValueId): ValueId => {
      const rest = from(this.op("Shape", rows), this.integers(1));
      return this.op("ConcatV2", this.op("Pack", first), rest, this.integers(0));
    };
    if (typeof places === "number") {
      const indices = this.op("ExpandDims", places, this.integers(1));
      return before === undefined
        ? this.op("ScatterNd", indices, rows, shapeOf(length))
        : this.op("TensorScatterUpdate", before, indices, rows);
    }
    // With too many rows, either of these fails, as a write past the end would have.
    const unwritten = this.op("Sub", length, count);
    const [zero] = this.emit("Cast", [this.integers(0)], { DstT: this.dtypes[rows] });
    const rest =
      before === undefined
        ? this.op("Fill", shapeOf(unwritten), zero)
        : this.op("Reshape", from(before, count), shapeOf(unwritten));
    return this.op("ConcatV2", rows, rest, this.integers(0));
  }

  private countsFromZero(indices: ValueId): boolean {
    const { op, inputs = [] } = this.producerOf(indices) ?? {};
    if (op === "Range") return this.isZero(inputs[0]) && this.integersAt(inputs[2])?.[0] === 1;
    return this.integersAt(indices)?.every((index, at) => index === at) ?? false;
  }
}
