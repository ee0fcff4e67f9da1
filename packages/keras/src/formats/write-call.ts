/** Describes one call of a layer in a functional model. */
import { parametersOf } from "../layers/arguments.ts";
import type { Layer } from "../layers/layer.ts";
import { type Schema, snakeCase } from "../layers/options.ts";
import type { LayerNode, SymbolicTensor } from "../layers/symbolic-tensor.ts";
import { type Json, mapObject } from "./config.ts";
import { type ValueContext, writeValue } from "./write-values.ts";

const isRecurrent = (layer: Layer): boolean =>
  layer.children.has("cell") || layer.children.has("forward_layer");

/** A recurrent layer's further inputs are its initial state. */
const statesOf = (layer: Layer, inputs: readonly SymbolicTensor[]): Schema =>
  isRecurrent(layer) && inputs.length > 1 ? { initialState: inputs.slice(1) } : {};

function positionalOf(layer: Layer, inputs: readonly SymbolicTensor[]): unknown[] {
  if (/^(Concatenate|Stack)$/.test(layer.className)) return [inputs];
  if (layer.kind.inputs === "arguments" || layer.kind.inputs === "operands") return [...inputs];
  return [inputs.length === 1 || isRecurrent(layer) ? inputs[0] : inputs];
}

export function writeCall(
  { layer, inputs, args }: LayerNode,
  writeLayer: ValueContext["writeLayer"],
  refer: ValueContext["refer"],
): Json {
  const {
    operands,
    isMaskPositional,
    trainingByDefault,
    training = trainingByDefault,
    ...own
  } = args;
  const named: Record<string, unknown> = { ...own, training, ...statesOf(layer, inputs) };
  const positional = positionalOf(layer, inputs);
  const parameters = isMaskPositional ? (parametersOf(layer.kind) ?? []) : [];
  for (const name of parameters.slice(positional.length, parameters.indexOf("mask") + 1)) {
    positional.push(named[name] ?? null);
    delete named[name];
  }
  const context = { what: `call of layer "${layer.name}"`, writeLayer, refer };
  const write = (value: unknown): Json | undefined => writeValue(value, context);
  return {
    args: write(operands ?? positional),
    kwargs: mapObject(named, snakeCase, write),
    // Keras 3 lets the model's `training` override a call's, and ignores this note.
    ...(args.training !== undefined && { tfn_fixed_training: true }),
  };
}
