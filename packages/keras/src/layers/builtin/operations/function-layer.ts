/** A function as a node of a model: a layer that has no weights, and may read or compute sizes. */
import { maskOf, type Shape, Tensor, TfnError, tensor, withMask } from "@tfn/core";
import {
  followsFromSizes,
  fromHost,
  isHostTensor,
  isInteger,
  isPlainObject,
  op,
  specOf,
  times,
  viewOf,
  withDataSizes,
} from "@tfn/core/internal";
import type { LayerKind } from "../../kind.ts";
import { Layer } from "../../layer.ts";
import { evaluate, nodesBetween } from "../../network.ts";
import type { Schema } from "../../options.ts";
import {
  type CallArgs,
  inferOutputs,
  replaceSymbols,
  type SymbolicTensor,
  type Typed,
} from "../../symbolic-tensor.ts";

/** Turns the constants in an argument into tensors, and gives the inputs in it their present values. */
type Fill = (argument: unknown) => unknown;

export interface FunctionKind extends Pick<LayerKind, "className" | "module" | "file"> {
  compute(fill: Fill, args: CallArgs, inputs: Tensor[]): Tensor | Tensor[];
  /** In Python it may return the very tensor that it was given, which then still has its mask. */
  readonly mayReturnInput?: boolean;
  /** Gives a result of the right type, for a call that may fit no example of its inputs' sizes. */
  standIn?(fill: Fill, inputs: Tensor[]): Tensor;
}

/** Stands in a stored argument for one of the layer's inputs. */
export class InputAt {
  readonly index: number;

  constructor(index: number) {
    this.index = index;
  }
}

/** Copies an argument, with `change` applied to whatever is not a list or a dictionary. */
export function mapLeaves(argument: unknown, change: (leaf: unknown) => unknown): unknown {
  const visit = (item: unknown): unknown => mapLeaves(item, change);
  if (Array.isArray(argument)) return argument.map(visit);
  if (!isPlainObject(argument) || isHostTensor(argument)) return change(argument);
  return Object.fromEntries(Object.entries(argument).map(([key, item]) => [key, visit(item)]));
}

/** The functions that read a shape, in keras.ops and in TensorFlow. */
const MEASURES = /(^|\.)(shape(_?n)?|size|rank|ndim)$/i;

const isSize = ({ layer }: SymbolicTensor): boolean =>
  layer instanceof FunctionLayer && layer.givesSizes;

/** The tensors from which `inputs` can be had: for a size, those from whose shapes it follows. */
export function originsOf(inputs: readonly SymbolicTensor[]): SymbolicTensor[] {
  const found = new Set(inputs);
  for (const symbol of found)
    for (const source of isSize(symbol) ? symbol.node.sources : []) found.add(source);
  return [...found].filter((symbol) => !isSize(symbol));
}

/** Computes `inputs` from tensors before them, so that the sizes among them agree with the shapes. */
export const valuesFrom = (
  origins: readonly SymbolicTensor[],
  inputs: readonly SymbolicTensor[],
  valueFor: (origin: SymbolicTensor) => Tensor,
): Tensor[] =>
  evaluate(
    new Map(origins.map((origin) => [origin, valueFor(origin)])),
    inputs,
    ({ layer }, values, args) => layer.invoke(values, { ...args, losses: [] }),
  );

/** The inputs of the model, as far as `inputs` need them. */
const startsOf = (inputs: readonly SymbolicTensor[]): SymbolicTensor[] =>
  nodesBetween([], inputs).flatMap(({ sources, outputs }) => (sources.length === 0 ? outputs : []));

const filling =
  (values: readonly Tensor[]): Fill =>
  (argument) =>
    mapLeaves(argument, (leaf) => {
      if (leaf instanceof InputAt) return values[leaf.index];
      return !(leaf instanceof Tensor) && isHostTensor(leaf) ? fromHost(leaf) : leaf;
    });

/** Stands in for an integer input that may be a size, of which nothing is known. */
const probeFor = (x: Tensor, value: number): Tensor =>
  isInteger(x.dtype) && x.rank <= 1 && !followsFromSizes(x)
    ? op("Fill", [x.shape, tensor(value, [], x.dtype)])
    : x;

function shapeOfConstant(value: unknown): Shape {
  if (isHostTensor(value)) return value.shape;
  return Array.isArray(value) ? [value.length, ...shapeOfConstant(value[0])] : [];
}

/** Has many divisors, and makes an example of a batch larger than any index into it. */
const BATCH_FACTOR = 2520;

/** A stand-in for `x`, whose sizes that vary are those of a constant that it must broadcast with. */
function matching(x: Tensor, declared: Shape, fixed: Shape): Tensor {
  const shape = x.shape.map((size, axis) => {
    if (declared[axis] >= 0) return size;
    return fixed[axis + fixed.length - x.rank] ?? (axis === 0 ? times(size, BATCH_FACTOR) : size);
  });
  return viewOf(x, specOf(x.dtype, shape));
}

export class FunctionLayer extends Layer<Schema, Tensor> {
  /** @internal Its results follow from shapes alone. */
  givesSizes = false;
  private readonly standIn: FunctionKind["standIn"];
  private hasShapesByData = false;

  constructor(definition: FunctionKind, config: Schema, name: string | undefined) {
    const { compute, mayReturnInput, standIn, ...naming } = definition;
    const kind = {
      ...naming,
      casts: "nothing",
      inputs: "operands",
      runsEagerly: (): boolean => this.hasShapesByData,
      build:
        () =>
        (inputs, { args }) =>
          [compute(filling(inputs), args, inputs)].flat().map((y) => {
            if (y.size !== -1)
              return withMask(y, mayReturnInput && y === inputs[0] ? maskOf(y) : null);
            this.hasShapesByData = true;
            return (y.spec.ranked && withDataSizes(y, y.shape)) || withMask(y, null);
          }),
    } satisfies LayerKind;
    super(kind, config, { name });
    this.standIn = standIn;
  }

  /** @internal */
  override outputTypes(inputs: readonly SymbolicTensor[], args: CallArgs): Typed[] {
    const { standIn } = this;
    const infer = (
      origins: readonly SymbolicTensor[],
      body: (values: Tensor[]) => Tensor[],
    ): Typed[] =>
      inferOutputs(origins, {}, (valueFor) => body(valuesFrom(origins, inputs, valueFor)));
    const call = (values: Tensor[]): Tensor[] => {
      const results = this.invoke(
        values,
        replaceSymbols(args, (symbol) => values[inputs.indexOf(symbol)]),
      );
      const readsSizes = MEASURES.test(this.className) || inputs.some(isSize);
      this.givesSizes = readsSizes && results.every(followsFromSizes);
      return results;
    };
    const origins = originsOf(inputs);
    try {
      return infer(origins, call);
    } catch (error) {
      if (!(error instanceof TfnError)) throw error;
      if (error.code === "TRACING")
        return this.typesByGuessing((guess) =>
          infer(origins, (values) => call(values.map((x) => probeFor(x, guess)))),
        );
      // A size that varies need not be free: it may be a multiple of the batch's, say.
      if (!inputs.some(({ shape }) => shape.includes(-1))) throw error;
      if (standIn) return infer(origins, (values) => [standIn(filling(values), values)]);
      // Or it may have to match a constant.
      const given = (args.operands ?? Object.values(this.config)) as unknown[];
      const [fixed = []] = given.map(shapeOfConstant).sort((a, b) => b.length - a.length);
      try {
        return infer(startsOf(inputs), call);
      } catch {
        return infer(origins, (values) =>
          call(values.map((x, at) => matching(x, inputs[at].shape, fixed))),
        );
      }
    }
  }

  /** The data decide a size. Two guesses at it show the rank, and which sizes follow it. */
  private typesByGuessing(typesFor: (guess: number) => Typed[]): Typed[] {
    this.hasShapesByData = true;
    try {
      const [first, second] = [1, 2].map(typesFor);
      return first.map(({ dtype, shape }, port) => ({
        dtype,
        shape: shape.map((size, axis) => (size === second[port].shape[axis] ? size : -1)),
      }));
    } catch (cause) {
      if (!(cause instanceof TfnError)) throw cause;
      const message = `tfn cannot work out the shape that layer "${this.name}" (${this.className}) gives.`;
      throw new TfnError("UNSUPPORTED", message, { cause });
    }
  }
}
