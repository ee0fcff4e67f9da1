/** Reads one call of a layer in a functional model. */
import type { Layer } from "../../layers/layer.ts";
import { LayersModel } from "../../layers/model.ts";
import { camelCase } from "../../layers/options.ts";
import { type SymbolicTensor, symbolsIn } from "../../layers/symbolic-tensor.ts";
import { isPlainObject } from "../../nesting.ts";
import {
  isJsonObject,
  isReference,
  type Json,
  type JsonObject,
  mapObject,
  type Reference,
} from "./config.ts";
import { type Arguments, bindArguments, honouredPart } from "./declared.ts";
import { readOptions, readValue } from "./read-values.ts";
import { parametersOf } from "./undeclared.ts";

export type Resolve = (reference: Reference) => SymbolicTensor;

export function readArguments(call: Json, resolve: Resolve): Arguments {
  if (isJsonObject(call)) {
    const positional = readValue(call.args ?? [], resolve) as unknown[];
    return { positional, named: readOptions((call.kwargs ?? {}) as JsonObject, resolve) };
  }
  // Keras 2 lists the first argument's tensors, and repeats the other arguments beside each.
  let kwargs: JsonObject = {};
  const visit = (value: Json | undefined): unknown => {
    if (isReference(value)) {
      kwargs = value[3] ?? kwargs;
      return value[0] === "_CONSTANT_VALUE" ? value[2] : resolve(value);
    }
    if (Array.isArray(value)) return value.map(visit);
    return isJsonObject(value) && !value.class_name
      ? mapObject(value, String, visit)
      : readValue(value);
  };
  const positional = [visit(call)];
  return {
    positional,
    named: mapObject(readOptions(kwargs), String, (value) => visit(value as Json)),
  };
}

/** The names under which Keras's layers take their inputs. */
const INPUT_PARAMETERS = "inputs x data sequences sequence query value key states".split(" ");

/** Nothing is known of a registered layer's parameters, so it gets whatever the file gives. */
function checkedArguments(layer: Layer, given: Arguments): Record<string, unknown> {
  const { kind } = layer;
  if (!kind.module && !kind.parameters)
    return { ...given.named, inputs: [given.positional, given.named.inputs] };
  const subject = `layer "${layer.name}" (${layer.className})`;
  const parameters = parametersOf(kind);
  const bound = bindArguments(subject, parameters, given);
  const honoured = [...parameters, "inputs", "x", "data", "training", "mask"];
  return honouredPart(subject, "argument", bound, honoured, kind.file);
}

export function callLayer(layer: Layer, given: Arguments): SymbolicTensor[] {
  const bound = checkedArguments(layer, given);
  const args = Object.fromEntries(
    Object.entries(bound).filter(
      ([key, value]) => !INPUT_PARAMETERS.includes(key) && value !== null,
    ),
  );
  // In Keras 3, what the model is called with overrides this.
  if (layer.writer === "keras3") delete args.training;
  const ports = layer instanceof LayersModel && layer.ports?.inputs;
  // A model that takes its inputs by name may be given them, and their masks, in another order.
  const inOrder = (value: unknown): unknown =>
    isPlainObject(ports) && isPlainObject(value)
      ? Object.keys(ports).map((key) => value[key] ?? value[camelCase(key)] ?? null)
      : value;
  if (args.mask) args.mask = inOrder(args.mask);
  const inputs = INPUT_PARAMETERS.map((key) => inOrder(bound[key]));
  return [layer.apply(symbolsIn(inputs), args)].flat();
}
