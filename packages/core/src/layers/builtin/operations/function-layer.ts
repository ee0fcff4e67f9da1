/** A function as a node of a model: a layer that has no weights, and may read or compute sizes. */
import { tensor } from "../../../create.ts";
import { isInteger } from "../../../dtype.ts";
import { TfnError } from "../../../errors.ts";
import { op } from "../../../execute-op.ts";
import { isHostTensor } from "../../../host-tensor.ts";
import { isPlainObject } from "../../../nesting.ts";
import { isSymbolic } from "../../../symbolic.ts";
import { fromHost, Tensor } from "../../../tensor.ts";
import type { LayerKind } from "../../kind.ts";
import { Layer } from "../../layer.ts";
import { maskOf, withMask } from "../../mask.ts";
import { evaluate } from "../../network.ts";
import type { Schema } from "../../options.ts";
import {
  type CallArgs,
  inferOutputs,
  type Run,
  replaceSymbols,
  type SymbolicTensor,
  type Typed,
} from "../../symbolic-tensor.ts";
import { hasExample, withExamples } from "./computed-sizes.ts";

export interface FunctionKind extends Pick<LayerKind, "className" | "module" | "file"> {
  /** `fill` turns the constants in an argument into tensors, and gives inputs their present values. */
  compute(
    fill: (argument: unknown) => unknown,
    args: CallArgs,
    inputs: Tensor[],
  ): Tensor | Tensor[];
  /** In Python it may return the very tensor that it was given, which then still has its mask. */
  readonly mayReturnInput?: boolean;
  /** The shape that a reshape is given. It may fit only some sizes of the input, and no example. */
  readonly targetShape?: unknown;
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

/** The tensors from which `inputs` can be had: for a size, those from whose shapes it follows. */
export function originsOf(inputs: readonly SymbolicTensor[]): SymbolicTensor[] {
  const isSize = ({ layer }: SymbolicTensor): boolean =>
    layer instanceof FunctionLayer && layer.givesSizes;
  const found = new Set(inputs);
  for (const symbol of found)
    for (const source of isSize(symbol) ? symbol.node.sources : []) found.add(source);
  return [...found].filter((symbol) => !isSize(symbol));
}

/** Computes `inputs` from their origins, so that the sizes among them agree with the shapes. */
export const valuesFromOrigins = (
  inputs: readonly SymbolicTensor[],
  valueFor: (origin: SymbolicTensor) => Tensor,
): Tensor[] =>
  evaluate(
    new Map(originsOf(inputs).map((origin) => [origin, valueFor(origin)])),
    inputs,
    ({ layer }, values, args) => layer.invoke(values, args),
  );

/** Stands in for an integer input that may be a size, of which nothing is known. */
const probeFor = (x: Tensor, value: number): Tensor =>
  isInteger(x.dtype) && x.rank <= 1 && isSymbolic(x) && !hasExample(x)
    ? op("Fill", [x.shape, tensor(value, [], x.dtype)])
    : x;

const isShape = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every(Number.isInteger);

export class FunctionLayer extends Layer<Schema, Tensor> {
  /** @internal Its results follow from shapes alone. */
  givesSizes = false;
  private readonly targetShape: unknown;
  private readonly traits: { runsEagerly: boolean };

  constructor(definition: FunctionKind, config: Schema, name: string | undefined) {
    const { compute, mayReturnInput, targetShape, ...naming } = definition;
    const kind = {
      ...naming,
      casts: "nothing",
      inputs: "operands",
      runsEagerly: false as boolean,
      build:
        () =>
        (inputs, { args }) => {
          const results = withExamples(inputs, (values) => {
            const present = (leaf: unknown): unknown => {
              if (leaf instanceof InputAt) return values[leaf.index];
              if (leaf instanceof Tensor) return values[inputs.indexOf(leaf)] ?? leaf;
              return isHostTensor(leaf) ? fromHost(leaf) : leaf;
            };
            return [compute((argument) => mapLeaves(argument, present), args, values)].flat();
          });
          return results.map((y) =>
            withMask(y, mayReturnInput && y === inputs[0] ? maskOf(y) : null),
          );
        },
    } satisfies LayerKind;
    super(kind, config, { name });
    this.traits = kind;
    this.targetShape = targetShape;
  }

  /** @internal */
  override outputTypes(inputs: readonly SymbolicTensor[], args: CallArgs): Typed[] {
    const origins = originsOf(inputs);
    const running =
      (prepare: (x: Tensor) => Tensor): Run =>
      (valueFor) => {
        const values = valuesFromOrigins(inputs, valueFor).map(prepare);
        const given = replaceSymbols(args, (symbol) => values[inputs.indexOf(symbol)]);
        const results = this.invoke(values, { ...given, losses: [] });
        this.givesSizes = results.every(hasExample);
        this.traits.runsEagerly ||= results.some(({ size }) => size < 0);
        return results;
      };
    try {
      return inferOutputs(
        origins,
        {},
        running((x) => x),
      );
    } catch (error) {
      const [{ dtype, shape }] = inputs;
      if (isShape(this.targetShape) && shape.includes(-1))
        return [{ dtype, shape: this.targetShape }];
      if (!(error instanceof TfnError) || error.code !== "TRACING") throw error;
      // The data decide a size. Two guesses at it show the rank, and which sizes follow it.
      this.traits.runsEagerly = true;
      const [first, second] = [1, 2].map((guess) =>
        inferOutputs(
          origins,
          {},
          running((x) => probeFor(x, guess)),
        ),
      );
      return first.map(({ dtype, shape }, port) => ({
        dtype,
        shape: shape.map((size, axis) => (size === second[port].shape[axis] ? size : -1)),
      }));
    }
  }
}
