/** Reads one call of a layer in a functional model. */

import { unsupported } from "@tfn/core/internal";
import { INPUT_PARAMETERS, parametersOf } from "../layers/arguments.ts";
import { differs } from "../layers/differences.ts";
import type { Layer } from "../layers/layer.ts";
import type { Ports } from "../layers/ports.ts";
import { type CallArgs, type SymbolicTensor, symbolsIn } from "../layers/symbolic-tensor.ts";
import { LayersModel } from "../model/model.ts";
import {
  isJsonObject,
  isKeras3Call,
  isReference,
  type Json,
  type JsonObject,
  mapObject,
  type Reference,
} from "./config.ts";
import { type Arguments, bindArguments, honouredPart } from "./declared.ts";
import type { Origin } from "./origin.ts";
import { readOptions, readValue } from "./read-values.ts";

export type Resolve = (reference: Reference) => SymbolicTensor;

export function readArguments(call: Json, resolve: Resolve): Arguments {
  if (isKeras3Call(call)) {
    honouredPart("a call in the model", "option", call, ["args", "kwargs", "tfn_fixed_training"]);
    const positional = readValue(call.args, resolve) as unknown[];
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

function checkedArguments(layer: Layer, given: Arguments): Record<string, unknown> {
  const { kind } = layer;
  const parameters = parametersOf(kind);
  if (!parameters) return { ...given.named, inputs: [given.positional, given.named.inputs] };
  const subject = `layer "${layer.name}" (${layer.className})`;
  const bound = bindArguments(subject, parameters, given);
  // Keras's classes differ in what they call their first parameter.
  const honoured = [...parameters, "inputs", "x", "data", "training", "mask"];
  return honouredPart(subject, "argument", bound, honoured, kind.file);
}

/** Keras 3 writes a parameter's default into each call, and these layers' `training` is True. */
const TRAINS_BY_DEFAULT = new Set([
  "AugMix",
  "AutoContrast",
  "CenterCrop",
  "ContrastLimitedAdaptiveHistogramEqualization",
  "CutMix",
  "Equalization",
  "MixUp",
  "Pipeline",
  "RandAugment",
  "Resizing",
  "Solarization",
]);

/** A registered layer's class may well be one more of them. */
const mayTrainByDefault = ({ kind: { module, className } }: Layer): boolean =>
  !module || className.startsWith("Random") || TRAINS_BY_DEFAULT.has(className);

function trainingOf(layer: Layer, call: Json, training: unknown, origin: Origin): CallArgs {
  const { writer, isEarlyTfn } = origin;
  if (training === undefined) return {};
  if (typeof training !== "boolean" && training !== 0 && training !== 1)
    unsupported(`layer "${layer.name}" has the argument training, which must be true or false.`);
  if (differs(writer, "ignoresTrainingArgument")) return {};
  const isNoted = isEarlyTfn || (isKeras3Call(call) && call.tfn_fixed_training);
  if (isNoted || differs(writer, "keepsTrainingArgument")) return { training: Boolean(training) };
  return training && mayTrainByDefault(layer) ? {} : { trainingByDefault: Boolean(training) };
}

export function callLayer(
  layer: Layer,
  call: Json,
  resolve: Resolve,
  origin: Origin,
): SymbolicTensor[] {
  const given = readArguments(call, resolve);
  const bound = checkedArguments(layer, given);
  const { training, ...named } = Object.fromEntries(
    Object.entries(bound).filter(
      ([key, value]) => !INPUT_PARAMETERS.includes(key) && value !== null,
    ),
  );
  const isMaskPositional =
    "mask" in named && !("mask" in given.named) && !(layer instanceof LayersModel);
  const args = {
    ...named,
    ...trainingOf(layer, call, training, origin),
    ...(isMaskPositional && { isMaskPositional }),
  };
  // A model may be given its inputs by name.
  if (layer instanceof LayersModel) return [layer.apply(bound.inputs as Ports, args)].flat();
  return [layer.apply(symbolsIn(INPUT_PARAMETERS.map((key) => bound[key])), args)].flat();
}
