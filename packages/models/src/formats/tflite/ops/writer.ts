/** Shorthand for the small formulas that translations write. */

import type { DType } from "@tfn/core";
import { type Attrs, hasTrait, hostTensor, type NumberArray } from "@tfn/core/internal";
import { Emitter, type Value } from "../../tensorflow/emitter.ts";

type Numbers = number | readonly number[] | readonly (readonly number[])[];
/** A number takes the dtype of the other operand. */
export type Term = Value | number;

export class Writer extends Emitter {
  private readonly prefix: string;

  /** `prefix` goes before the names of variables and tables. */
  constructor(prefix = "") {
    super();
    this.prefix = prefix;
  }

  override emit(op: string, inputs: readonly Value[], attrs: Attrs = {}): Value[] {
    const name = hasTrait(op, "namesResource") && attrs.shared_name;
    return super.emit(op, inputs, name ? { ...attrs, shared_name: this.prefix + name } : attrs);
  }

  numbers(values: Numbers, dtype: DType | undefined = "float32"): Value {
    return this.constant(hostTensor(values, undefined, dtype));
  }

  ints(values: Numbers): Value {
    return this.numbers(values, "int32");
  }

  /** Undefined unless the value is a constant's. */
  numbersOf(value: Value): number[] | undefined {
    const data = this.constantOf(value)?.data as NumberArray | undefined;
    return data && Array.from(data, Number);
  }

  /** For an op whose operands all have one dtype. */
  math(op: string, ...terms: readonly Term[]): Value {
    const { dtype } = terms.find((term) => typeof term !== "number") as Value;
    return this.one(
      op,
      terms.map((term) => (typeof term === "number" ? this.numbers(term, dtype) : term)),
    );
  }

  plus(a: Term, b: Term): Value {
    return this.math("AddV2", a, b);
  }

  minus(a: Term, b: Term): Value {
    return this.math("Sub", a, b);
  }

  times(a: Term, b: Term): Value {
    return this.math("Mul", a, b);
  }

  clip(x: Value, low: Term, high: Term): Value {
    return this.math("ClipByValue", x, low, high);
  }

  cast(x: Value, dtype: DType): Value {
    return x.dtype === dtype ? x : this.one("Cast", [x], { DstT: dtype });
  }

  /** A size may be a value with one element. */
  reshape(x: Value, shape: readonly Term[]): Value {
    const constant = this.constantOf(x);
    if (constant?.data.length === 1 && shape.length === 0)
      return this.constant({ ...constant, shape: [] });
    return this.one("Reshape", [x, this.vector(shape)]);
  }

  /** An int32 vector of numbers and scalars. */
  vector(items: readonly Term[]): Value {
    if (items.every((item) => typeof item === "number")) return this.ints(items);
    return this.one(
      "Pack",
      items.map((item) => (typeof item === "number" ? this.ints(item) : item)),
    );
  }

  transpose(x: Value, order: readonly number[]): Value {
    if (order.every((axis, place) => axis === place)) return x;
    return this.one("Transpose", [x, this.ints(order)]);
  }

  concat(parts: readonly Value[], axis: number): Value {
    return parts.length === 1 ? parts[0] : this.one("ConcatV2", [...parts, this.ints(axis)]);
  }

  split(x: Value, count: number, axis: number): Value[] {
    return this.emit("Split", [this.ints(axis), x], { num_split: count });
  }

  gather(x: Value, indices: Value, axis = 0): Value {
    return this.one("GatherV2", [x, indices, this.ints(axis)]);
  }

  expand(x: Value, axis: number): Value {
    return this.one("ExpandDims", [x, this.ints(axis)]);
  }

  squeeze(x: Value, axis: number): Value {
    return this.one("Squeeze", [x], { squeeze_dims: [axis] });
  }

  slice(x: Value, begin: readonly number[], size: readonly number[]): Value {
    return this.one("Slice", [x, this.ints(begin), this.ints(size)]);
  }

  select(condition: Value, x: Value, otherwise: Term): Value {
    const other = typeof otherwise === "number" ? this.numbers(otherwise, x.dtype) : otherwise;
    return this.one("SelectV2", [condition, x, other]);
  }

  reduce(op: string, x: Value, axes: Numbers, keepsRank = false): Value {
    return this.one(op, [x, this.ints(axes)], { keep_dims: keepsRank });
  }

  /** The sizes of `x` as scalars. */
  sizesOf(x: Value, rank: number): Value[] {
    return this.emit("Unpack", [this.one("Shape", [x])], { num: rank });
  }

  range(limit: Term): Value {
    return this.math("Range", this.ints(0), limit, 1);
  }
}
