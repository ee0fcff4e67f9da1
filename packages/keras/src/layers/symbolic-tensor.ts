/** The values from which a functional model is wired, and how their shapes are found. */
import { type DType, type FreeAxes, type Shape, type Tensor, TfnError } from "@tfn/core";
import {
  DEFER,
  type Deferred,
  type ExampleTrace,
  formatShape,
  isHostTensor,
  isPlainObject,
  type Spec,
  tracesOnExamples,
  type ValueType,
} from "@tfn/core/internal";
import type { Layer } from "./layer.ts";

export type CallArgs = Readonly<Record<string, unknown>>;

export interface Typed extends ValueType {
  /** -1 for a size that may vary. */
  readonly shape: Shape;
}

/** One use of a layer in a model. */
export class LayerNode {
  readonly layer: Layer;
  readonly inputs: readonly SymbolicTensor[];
  readonly args: CallArgs;
  /** `inputs`, then the symbolic tensors in `args`. */
  readonly sources: readonly SymbolicTensor[];
  readonly outputs: readonly SymbolicTensor[];

  constructor(
    layer: Layer,
    inputs: readonly SymbolicTensor[],
    args: CallArgs,
    outputs: readonly Typed[],
  ) {
    this.layer = layer;
    this.inputs = inputs;
    this.args = args;
    this.sources = sourcesOf(inputs, args);
    this.outputs = outputs.map((type, port) => new SymbolicTensor(type, this, port));
  }
}

export type Join = Deferred[typeof DEFER];

/** Stands for a model's input, or for what a layer makes of one. It holds no data, but tfn's functions take it. */
export class SymbolicTensor implements Typed, Deferred {
  /** @internal `input` supplies it, since it needs the layers, which need this class. */
  static join: Join;
  readonly dtype: DType;
  /** -1 for a size that may vary, such as the batch's. */
  readonly shape: Shape;
  /** @internal */
  readonly node: LayerNode;
  /** @internal */
  readonly port: number;

  /** @internal */
  constructor({ dtype, shape }: Typed, node: LayerNode, port: number) {
    this.dtype = dtype;
    this.shape = shape;
    this.node = node;
    this.port = port;
  }

  /** The number of axes. */
  get rank(): number {
    return this.shape.length;
  }

  /** How a function of it joins the model. */
  [DEFER](...call: Parameters<Join>): unknown {
    return SymbolicTensor.join(...call);
  }

  /** The layer that makes it. */
  get layer(): Layer {
    return this.node.layer;
  }

  toString(): string {
    return `${this.layer.name}: ${this.dtype} ${formatShape(this.shape)}`;
  }
}

/** The axes whose sizes may vary. */
export const freeAxesOf = ({ shape }: ValueType): FreeAxes =>
  shape?.flatMap((size, axis) => (size === -1 ? [axis] : [])) ?? "all";

/** The symbolic tensors in some arrays and objects, in order. */
export function symbolsIn(value: unknown): SymbolicTensor[] {
  if (value instanceof SymbolicTensor) return [value];
  const isNesting = Array.isArray(value) || (isPlainObject(value) && !isHostTensor(value));
  return isNesting ? Object.values(value).flatMap(symbolsIn) : [];
}

/** Copies a call's arguments, with each symbolic tensor replaced. */
export function replaceSymbols(
  args: CallArgs,
  replace: (symbol: SymbolicTensor) => unknown,
): CallArgs {
  const visit = (value: unknown): unknown => {
    if (value instanceof SymbolicTensor) return replace(value);
    return Array.isArray(value) ? value.map(visit) : value;
  };
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, visit(value)]));
}

function sourcesOf(inputs: readonly SymbolicTensor[], args: CallArgs): SymbolicTensor[] {
  const sources = new Set(inputs);
  replaceSymbols(args, (symbol) => sources.add(symbol));
  return [...sources];
}

export type Run = (valueFor: (symbol: SymbolicTensor) => Tensor) => Tensor[];

/** An output's size is -1 if it follows an unknown size of an input. */
export function inferOutputs(inputs: readonly SymbolicTensor[], args: CallArgs, run: Run): Typed[] {
  const sources = sourcesOf(inputs, args);
  const infer = (shapes: Shape[]): Typed[] => {
    const types = sources.map(({ dtype }, index) => ({ dtype, shape: shapes[index] }));
    const body = (values: Tensor[]): Tensor[] => run((symbol) => values[sources.indexOf(symbol)]);
    const found: Typed[][] = [];
    for (const example of tracesOnExamples(types, body)) {
      example.traced.dispose();
      found.push(example.traced.resultSpecs.map((spec) => typeOf(spec, example)));
      // Plain arithmetic on a size leaves no symbol behind, but another example shows it.
      if (example.isSymbolic || found.length === 2) break;
    }
    const [first, second = first] = found;
    return first.map(({ dtype, shape }, port) => ({
      dtype,
      shape: shape.map((size, axis) => (size === second[port].shape[axis] ? size : -1)),
    }));
  };
  const shapes = sources.map(({ shape }) => shape);
  try {
    return infer(shapes);
  } catch (error) {
    // An unknown size may have to equal the one that another input knows.
    const lent = shapes.map((shape) =>
      shape.map((size, axis) => {
        const peers = shapes.filter((other) => axis === 0 || other.length === shape.length);
        return size >= 0 ? size : Math.max(...peers.map((other) => other[axis] ?? -1));
      }),
    );
    if (String(lent) === String(shapes)) throw error;
    return infer(lent);
  }
}

function typeOf({ dtype, shape, ranked }: Spec, example: ExampleTrace): Typed {
  if (!ranked) {
    throw new TfnError(
      "TRACING",
      "an output's rank depends on the data, so it cannot join a model.",
    );
  }
  return { dtype, shape: example.declared(shape) };
}
