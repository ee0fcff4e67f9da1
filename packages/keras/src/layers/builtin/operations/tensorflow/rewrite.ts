/**
 * Says a call of a TensorFlow function in keras.ops, for a .keras file. The call is traced, so only
 * the ops need counterparts, and not each function. Two traces show which sizes vary.
 */

import { type Shape, TfnError, tidy } from "@tfn/core";
import {
  applyOp,
  type Call,
  type ExampleTrace,
  fromHost,
  type HostTensor,
  isHostTensor,
  type Spec,
  type TracedNode,
  toHost,
  tracesOnExamples,
  unsupported,
  type ValueId,
} from "@tfn/core/internal";
import { SymbolicTensor, symbolsIn } from "../../../symbolic-tensor.ts";
import { operation } from "../../operation.ts";
import { type FunctionLayer, originsOf, valuesFrom } from "../function-layer.ts";
import { COUNTERPARTS, Expression, type Operand, reshaped } from "./counterparts.ts";

const varying = (): never => unsupported("it needs a size that may vary");

class Translation {
  private readonly example: ExampleTrace;
  private readonly origins: readonly SymbolicTensor[];
  private readonly producers = new Map<ValueId, TracedNode>();
  /** As their users saw them, since an op cannot always tell the shape that it gives. */
  private readonly specs = new Map<ValueId, Spec>();
  private readonly refused = new Set<ValueId>();
  private readonly done = new Map<TracedNode, readonly Operand[]>();

  constructor(example: ExampleTrace, origins: readonly SymbolicTensor[]) {
    const { graph, resultSpecs } = example.traced;
    this.example = example;
    this.origins = origins;
    for (const node of graph.nodes) {
      for (const id of node.outputs) this.producers.set(id, node);
      node.call?.inputs.forEach((spec, at) => void this.specs.set(node.inputs[at], spec as Spec));
    }
    graph.outputs.forEach((id, port) => void this.specs.set(id, resultSpecs[port]));
  }

  /** Only what it needs is translated. */
  operand(id: ValueId): Operand {
    const node = this.producers.get(id);
    if (!node) return this.origins[id];
    if (node.op === "Const") return node.attrs.value as HostTensor;
    // Such a node works out a free size.
    if (!node.call) return varying();
    if (!this.done.has(node)) this.done.set(node, this.results(node, node.call));
    return this.done.get(node)?.[node.outputs.indexOf(id)] as Operand;
  }

  private shapeOf(id: ValueId): Shape {
    const spec = this.specs.get(id);
    return spec?.ranked ? this.example.declared(spec.shape) : varying();
  }

  /** Undefined if the value is no constant, or needs an op that has no counterpart. */
  private constant(id: ValueId): HostTensor | undefined {
    if (this.refused.has(id)) return undefined;
    try {
      const value = this.operand(id);
      return isConstant(value) ? value : undefined;
    } catch (error) {
      if (!(error instanceof TfnError)) throw error;
      this.refused.add(id);
      return undefined;
    }
  }

  private results(node: TracedNode, { op, attrs, outputs, def }: Call): readonly Operand[] {
    const constants = node.inputs.map((id) => this.constant(id));
    if (!def.isStateful && constants.every(isConstant))
      return tidy(() => applyOp(op, constants.map(fromHost), attrs).map(toHost));

    if (!Object.hasOwn(COUNTERPARTS, op)) unsupported(`keras.ops has nothing like its op ${op}`);
    const operand = (at: number): Operand => this.operand(node.inputs[at]);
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
      shapeOf: (at) => this.shapeOf(node.inputs[at]),
      resultShape: () => this.shapeOf(node.outputs[0]),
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
    const [example] = tracesOnExamples(
      origins,
      (values) =>
        layer.invoke(valuesFrom(origins, inputs, (origin) => values[origins.indexOf(origin)])),
      { keepStopGradient: true },
    );
    const { traced } = example;
    traced.dispose();
    if (traced.captures.length > 0) unsupported("it draws random numbers, or reads a variable");
    if (example.sizes.scope.pinned.size > 0) varying();
    const translation = new Translation(example, origins);
    const results = traced.graph.outputs.map((id) => translation.operand(id));
    // Where these change nothing they keep a mask, as ConvertToTensor does.
    const keepsMask = /^tf\.(cast|convert_to_tensor)$/.test(layer.className);
    return applyAll(results, name, keepsMask ? "ConvertToTensor" : "Copy");
  } catch (error) {
    if (error instanceof TfnError) return error.message.replace(/\.$/, "");
    throw error;
  }
}
