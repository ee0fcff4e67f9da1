/** The values from which a functional model is wired, and how their shapes are found. */
import { type DType, type Shape, type Tensor, TfnError } from "@tfn/core";
import {
  activeTrace,
  formatShape,
  isHostTensor,
  isPlainObject,
  type Spec,
  trace,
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

/** Stands for a model's input, or for what a layer makes of one. It holds no data. */
export class SymbolicTensor implements Typed {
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

  /** The layer that makes it. */
  get layer(): Layer {
    return this.node.layer;
  }

  toString(): string {
    return `${this.layer.name}: ${this.dtype} ${formatShape(this.shape)}`;
  }
}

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

// By the number of unknown axes: sizes with many divisors, whose product still fits an int32.
const EXAMPLE_SIZES = [5040, 5040, 240, 24];

/** What a dynamic trace should take for a size that depends on the data. */
export const exampleOfUnknownSize = (): number => activeTrace()?.unknownSize ?? EXAMPLE_SIZES[0];

export type Run = (valueFor: (symbol: SymbolicTensor) => Tensor) => Tensor[];

function traceExample(
  sources: readonly SymbolicTensor[],
  shapes: Shape[],
  run: Run,
  scale: number,
) {
  const unknowns = shapes.map((shape) => shape.filter((size, axis) => axis && size < 0).length);
  const unknownSize = scale * EXAMPLE_SIZES[Math.min(Math.max(0, ...unknowns), 3)];
  const types = sources.map(({ dtype }, index) => ({
    dtype,
    shape: shapes[index].map((size, axis) => (size >= 0 ? size : axis ? unknownSize : 1 + scale)),
  }));
  const traced = trace(types, (values) => run((symbol) => values[sources.indexOf(symbol)]), {
    keepDynamic: true,
    unknownSize,
  });
  traced.dispose();
  return traced.resultSpecs;
}

/** Traces a call with two examples of each unknown size. An output size that differs is unknown. */
export function inferOutputs(inputs: readonly SymbolicTensor[], args: CallArgs, run: Run): Typed[] {
  const sources = sourcesOf(inputs, args);
  const infer = (shapes: Shape[]): Typed[] => {
    const [first, second] = [1, 2].map((scale) => traceExample(sources, shapes, run, scale));
    return first.map((spec, port) => ({ dtype: spec.dtype, shape: agreed(spec, second[port]) }));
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

function agreed(first: Spec, second: Spec): Shape {
  if (!first.ranked) {
    throw new TfnError(
      "TRACING",
      "an output's rank depends on the data, so it cannot join a model.",
    );
  }
  return first.shape.map((size, axis) => (size === second.shape[axis] ? size : -1));
}
