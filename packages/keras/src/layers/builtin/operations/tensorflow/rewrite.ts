/**
 * Says a call of a TensorFlow function in keras.ops, for a .keras file. The call is traced, so only
 * the ops need counterparts, and not each function. Two traces show which sizes vary.
 */

import { type Shape, TfnError, tidy } from "@tfn/core";
import {
  applyOp,
  attrsKey,
  type Call,
  dataKey,
  fromHost,
  type HostTensor,
  hostTensor,
  isHostTensor,
  type Spec,
  type Traced,
  type TracedNode,
  toHost,
  trace,
  unsupported,
  type ValueId,
} from "@tfn/core/internal";
import { SymbolicTensor, symbolsIn } from "../../../symbolic-tensor.ts";
import { operation } from "../../operation.ts";
import { type FunctionLayer, originsOf, valuesFrom } from "../function-layer.ts";
import { COUNTERPARTS, Expression, type Operand, reshaped } from "./counterparts.ts";

/** The batch's size and any other that may vary, in each trace. The latter have many divisors. */
const EXAMPLES = [
  [2, 2520],
  [3, 5040],
] as const;

/** A shape, or part of one, in which a size that varies is -1. */
class Sizes {
  readonly values: HostTensor;

  constructor(values: HostTensor) {
    this.values = values;
  }
}

const PICKS_SIZES = ["StridedSlice", "Unpack", "GatherV2"];

const settled = (sizes: HostTensor): HostTensor | Sizes =>
  Array.from(sizes.data as ArrayLike<number>, Number).includes(-1) ? new Sizes(sizes) : sizes;

const varying = (): never => unsupported("it needs a size that may vary");

/** One of the two traces. */
class Example {
  readonly producers = new Map<ValueId, TracedNode>();
  /** As their users saw them, since an op cannot tell the shape that computed sizes give. */
  readonly specs = new Map<ValueId, Spec>();
  readonly graph: Traced["graph"];

  constructor({ graph, resultSpecs }: Traced) {
    this.graph = graph;
    for (const node of graph.nodes) {
      for (const id of node.outputs) this.producers.set(id, node);
      node.inputs.forEach(
        (id, at) => void this.specs.set(id, (node.call as Call).inputs[at] as Spec),
      );
    }
    graph.outputs.forEach((id, port) => void this.specs.set(id, resultSpecs[port]));
  }
}

class Translation {
  private readonly examples: readonly Example[];
  private readonly origins: readonly SymbolicTensor[];
  private readonly refused = new Set<ValueId>();
  private readonly done = new Map<TracedNode, readonly (Operand | Sizes)[]>();

  constructor(examples: readonly Example[], origins: readonly SymbolicTensor[]) {
    this.examples = examples;
    this.origins = origins;
  }

  /** `ids` has the value's id in each trace. Only what it needs is translated. */
  operand(ids: readonly ValueId[]): Operand {
    const value = this.value(ids);
    return value instanceof Sizes ? varying() : value;
  }

  private value(ids: readonly ValueId[]): Operand | Sizes {
    const nodes = ids.map((id, at) => this.examples[at].producers.get(id));
    const [node, twin] = nodes;
    if (!node && !twin) return this.origins[ids[0]];
    if (!node || node.op !== twin?.op) return varying();
    if (node.op === "Const") {
      const [a, b] = [node, twin].map(({ attrs }) => attrs.value as HostTensor);
      return String(a.shape) === String(b.shape) && dataKey(a.data) === dataKey(b.data)
        ? a
        : varying();
    }
    if (attrsKey(node.attrs) !== attrsKey(twin.attrs)) return varying();
    if (!this.done.has(node)) this.done.set(node, this.results(node, twin));
    return this.done.get(node)?.[node.outputs.indexOf(ids[0])] as Operand | Sizes;
  }

  private shapeOf(ids: readonly ValueId[]): Shape {
    const [a, b] = ids.map((id, at) => this.examples[at].specs.get(id));
    if (!a?.ranked || !b?.ranked) return varying();
    return a.shape.map((size, axis) => (size === b.shape[axis] ? size : -1));
  }

  /** Undefined if the value is no constant, or needs an op that has no counterpart. */
  private constantOrSizes(ids: readonly ValueId[]): HostTensor | Sizes | undefined {
    if (this.refused.has(ids[0])) return undefined;
    try {
      const value = this.value(ids);
      return value instanceof Sizes || isConstant(value) ? value : undefined;
    } catch (error) {
      if (!(error instanceof TfnError)) throw error;
      this.refused.add(ids[0]);
      return undefined;
    }
  }

  private results(node: TracedNode, twin: TracedNode): readonly (Operand | Sizes)[] {
    const { op, attrs, outputs } = node.call as Call;
    const idsOf = (at: number): ValueId[] => [node.inputs[at], twin.inputs[at]];
    if (op === "Shape")
      return [settled(hostTensor(this.shapeOf(idsOf(0)), undefined, outputs[0].dtype))];
    if (op === "Rank") return [hostTensor(this.shapeOf(idsOf(0)).length, [], "int32")];

    const known = node.inputs.map((_, at) => this.constantOrSizes(idsOf(at)));
    const picksSizes = PICKS_SIZES.includes(op) && known[0] instanceof Sizes;
    const constants = picksSizes ? known.with(0, (known[0] as Sizes).values) : known;
    if (!node.call?.def.isStateful && constants.every(isConstant)) {
      const folded = tidy(() => applyOp(op, constants.map(fromHost), attrs).map(toHost));
      return picksSizes ? folded.map(settled) : folded;
    }

    if (!Object.hasOwn(COUNTERPARTS, op)) unsupported(`keras.ops has nothing like its op ${op}`);
    const operand = (at: number): Operand => this.operand(idsOf(at));
    const made = COUNTERPARTS[op]({
      op,
      attrs: attrs as never,
      operand,
      operands: () => node.inputs.map((_, at) => operand(at)),
      numbers(at) {
        const value = operand(at < 0 ? node.inputs.length + at : at);
        if (!isConstant(value))
          unsupported(`its op ${op} has a tensor where keras.ops takes numbers`);
        return Array.from(value.data as ArrayLike<number>, Number);
      },
      count: node.inputs.length,
      shapeOf: (at) => this.shapeOf(idsOf(at)),
      resultShape: () => this.shapeOf([node.outputs[0], twin.outputs[0]]),
    });
    // keras.ops chooses other dtypes than TensorFlow for some integers and wide floats.
    return [made].flat().map((y, port) => {
      const { dtype } = outputs[port];
      const isSure = op !== "Cast" && (dtype === "float32" || dtype === "bool");
      return isSure ? y : new Expression("Cast", { dtype }, [y]);
    });
  }
}

const isConstant = (value: unknown): value is HostTensor =>
  !(value instanceof SymbolicTensor) && isHostTensor(value);

/** Applies the operations. The first result's gets `name`. `identity` is for a result that is an input. */
function applyAll(results: readonly Operand[], name: string, identity = "Copy"): SymbolicTensor[] {
  const made = new Map<Expression, Operand[]>();
  let steps = 0;
  const symbolOf = (value: unknown, ownName?: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => symbolOf(item));
    if (!(value instanceof Expression)) return value;
    if (!made.has(value.call)) made.set(value.call, apply(value.call, ownName));
    return made.get(value.call)?.[value.port];
  };
  const apply = (
    { className, options, operands: given }: Expression,
    ownName?: string,
  ): Operand[] => {
    const operands = symbolOf(given) as unknown[];
    const layer = operation(className, { ...options, name: ownName ?? `${name}_step_${++steps}` });
    const inputs = symbolsIn(operands);
    if (inputs.length > 0) return [layer.apply(inputs, { operands })].flat();
    // A node needs an input, so an operation on constants is done here.
    return tidy(() =>
      layer.invoke([fromHost(operands[0] as HostTensor)], { operands }).map(toHost),
    );
  };
  return results.map((result, port) => {
    if (isConstant(result)) unsupported("it is a constant");
    const last = new Expression(identity, {}, [result]);
    return symbolOf(
      result instanceof Expression ? result : last,
      port ? `${name}_part_${port}` : name,
    ) as SymbolicTensor;
  });
}

/** Gives the outputs, or the reason why keras.ops cannot say the call. */
export function asKerasOperations(
  layer: FunctionLayer,
  inputs: readonly SymbolicTensor[],
): SymbolicTensor[] | string | undefined {
  // Whatever uses a size finds it from the shapes, so this layer will not be written.
  if (layer.givesSizes) return undefined;
  // Keras 3 allows no slash in a name.
  const name = layer.name.replaceAll("/", "_");
  const origins = originsOf(inputs);
  try {
    // A reshape may fit no example, and its result says all that there is to say.
    if (/^tf\.(reshape|raw_ops\.Reshape)$/.test(layer.className) && origins.includes(inputs[0]))
      return applyAll([reshaped(inputs[0], layer.outputTypes(inputs, {})[0].shape)], name);
    const examples = EXAMPLES.map(([batch, other]) => {
      const types = origins.map(({ dtype, shape }) => ({
        dtype,
        shape: shape.map((size, axis) => (size >= 0 ? size : axis ? other : batch)),
      }));
      const traced = trace(
        types,
        (values) =>
          layer.invoke(valuesFrom(origins, inputs, (origin) => values[origins.indexOf(origin)])),
        { keepDynamic: true, keepStopGradient: true },
      );
      traced.dispose();
      if (traced.captures.length > 0) unsupported("it draws random numbers");
      return new Example(traced);
    });
    const translation = new Translation(examples, origins);
    const [first, second] = examples.map(({ graph }) => graph.outputs);
    const results = first.map((id, port) => translation.operand([id, second[port]]));
    // Where these change nothing they keep a mask, as ConvertToTensor does.
    const keepsMask = /^tf\.(cast|convert_to_tensor)$/.test(layer.className);
    return applyAll(results, name, keepsMask ? "ConvertToTensor" : "Copy");
  } catch (error) {
    if (error instanceof TfnError) return error.message.replace(/\.$/, "");
    throw error;
  }
}
