/** Makes a graph compute free sizes from its inputs' shapes, so that it holds no symbol. */
import { hostTensor } from "../dispatch/create.ts";
import type { ValueId } from "../registry/graph.ts";
import type { Attrs } from "../registry/op-def.ts";
import type { Term } from "../sizes/polynomial.ts";
import { type FreeSize, isFree, symbolOf } from "../sizes/scope.ts";
import type { DType } from "../tensor/dtype.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";
import type { Shape } from "../tensor/shape.ts";

export interface NodeWriter {
  constant(value: HostTensor): ValueId;
  /** An op with one result, whose inputs have `dtypes`. */
  add(op: string, inputs: readonly ValueId[], dtypes: readonly DType[], attrs?: Attrs): ValueId;
}

export class SizeReader {
  private readonly writer: NodeWriter;
  /** For sizes that a value has or holds: how to get one as an int32 scalar. */
  private readonly sources = new Map<number, () => ValueId>();
  private readonly scalars = new Map<number, ValueId>();

  constructor(writer: NodeWriter) {
    this.writer = writer;
  }

  /** The free sizes in `shape` can be read from the shape of the value `id`. */
  noteShape(id: ValueId, dtype: DType, shape: Shape): void {
    if (!shape.some(isFree)) return;
    let vector: ValueId | undefined;
    this.note(shape, () => {
      vector ??= this.writer.add("Shape", [id], [dtype]);
      return vector;
    });
  }

  /** `sizes` are the elements of the value `id`. */
  noteElements(id: ValueId, dtype: DType, sizes: readonly number[]): void {
    this.note(sizes, () => this.reshape(this.cast(id, dtype, "int32"), "int32", [sizes.length]));
  }

  read(sizes: readonly number[], shape: Shape, dtype: DType): ValueId {
    const elements = sizes.map((size) =>
      isWhole(size)
        ? this.cast(this.scalarOf(size), "int32", dtype)
        : this.writer.constant(hostTensor(size, [], dtype)),
    );
    if (shape.length === 0) return elements[0];
    const dtypes = elements.map(() => dtype);
    const vector = this.writer.add("Pack", elements, dtypes);
    return shape.length === 1 ? vector : this.reshape(vector, dtype, shape);
  }

  private note(sizes: readonly number[], vectorOf: () => ValueId): void {
    sizes.forEach((size, place) => {
      if (!isFree(size) || this.sources.has(size)) return;
      this.sources.set(size, () =>
        this.apply("GatherV2", vectorOf(), this.scalarOf(place), this.scalarOf(0)),
      );
    });
  }

  private scalarOf(size: number): ValueId {
    const id = this.scalars.get(size) ?? this.compute(size);
    this.scalars.set(size, id);
    return id;
  }

  private compute(size: number): ValueId {
    const symbol = symbolOf(size);
    if (!symbol) return this.writer.constant(hostTensor(size, [], "int32"));
    const [{ coefficient, factors }, ...others] = symbol.polynomial;
    if (others.length > 0 || factors.length > 1 || coefficient !== 1) {
      return symbol.polynomial
        .map((term) => this.productOf(term, symbol))
        .reduce((sum, term) => this.apply("AddV2", sum, term));
    }
    const { op, operands } = symbol.scope.atoms[factors[0]];
    if (op) return this.apply(op, ...operands.map((operand) => this.scalarOf(operand)));
    return this.sources.get(size)?.() ?? this.scalarOf(Number(size));
  }

  private productOf({ coefficient, factors }: Term, { scope }: FreeSize): ValueId {
    const sizes = factors.map((factor) => scope.sizeOf([{ coefficient: 1, factors: [factor] }]));
    if (coefficient !== 1 || sizes.length === 0) sizes.push(coefficient);
    return sizes
      .map((size) => this.scalarOf(size))
      .reduce((product, factor) => this.apply("Mul", product, factor));
  }

  private apply(op: string, ...inputs: ValueId[]): ValueId {
    return this.writer.add(op, inputs, Array(inputs.length).fill("int32"));
  }

  private cast(id: ValueId, from: DType, DstT: DType): ValueId {
    return from === DstT ? id : this.writer.add("Cast", [id], [from], { DstT });
  }

  private reshape(id: ValueId, dtype: DType, shape: Shape): ValueId {
    const sizes = this.writer.constant(hostTensor(shape, undefined, "int32"));
    return this.writer.add("Reshape", [id, sizes], [dtype, "int32"]);
  }
}

/** Whether it is free, and int32 arithmetic can compute it. */
function isWhole(size: number): boolean {
  const symbol = symbolOf(size);
  const fits = (number: number): boolean => number === (number | 0);
  return (
    symbol !== undefined &&
    fits(symbol.example) &&
    symbol.polynomial.every(({ coefficient }) => fits(coefficient))
  );
}
