/** Reads the layers in which Keras 2 wraps the TensorFlow functions that a model calls. */
import { unsupported } from "@tfn/core/internal";
import { HARMLESS_ARGUMENTS, tfFunction } from "../layers/builtin/operations/tensorflow/index.ts";
import { applyTfFunction } from "../layers/builtin/operations/tensorflow/layer.ts";
import type { Schema } from "../layers/options.ts";
import type { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import {
  isJsonObject,
  isReference,
  type Json,
  type JsonObject,
  type LayerJson,
  mapObject,
} from "./config.ts";
import { bindArguments, honouredPart } from "./declared.ts";
import { hasWholeFloat, keepingFloats } from "./float-literals.ts";
import { type Resolve, readArguments } from "./read-call.ts";
import { readKerasOperation } from "./read-keras-operation.ts";
import { readNodeDef } from "./read-node-def.ts";
import { type FunctionReader, isTfFunction } from "./read-operation.ts";
import { readTuple, readValue } from "./read-values.ts";

const USE_SAVED_MODEL = "Save the model as a SavedModel, and load that.";

interface TfCall {
  readonly first: unknown;
  /** By Python's own names. */
  readonly named: Schema;
  /** Takes a name, or nothing for the first argument. */
  isFloatLiteral(name?: string): boolean;
}

/** A file lists the tensors and constants of the first argument, and repeats the other arguments beside each. */
function readTfCall(call: Json, resolve: Resolve): TfCall {
  let [kwargs, hasFloats]: [JsonObject, boolean] = [{}, false];
  const visit = (value: Json | undefined): unknown => {
    if (isReference(value)) {
      kwargs = value[3] ?? kwargs;
      if (value[0] !== "_CONSTANT_VALUE") return resolve(value);
      hasFloats ||= hasWholeFloat(value, 2);
      return visit(value[2]);
    }
    if (Array.isArray(value)) return value.map(visit);
    if (!isJsonObject(value)) return value;
    if (value.class_name === undefined) return mapObject(value, String, visit);
    return value.class_name === "__tuple__" ? visit(readTuple(value)) : readValue(value);
  };
  const first = visit(call);
  return {
    first,
    named: mapObject(kwargs, String, visit),
    isFloatLiteral: (name) => (name === undefined ? hasFloats : hasWholeFloat(kwargs, name)),
  };
}

function callTfFunction(name: string, path: string, call: TfCall): SymbolicTensor[] {
  const subject = `layer "${name}" (tf.${path})`;
  const definition = tfFunction(path);
  const { first, named } = call;
  const parameters = Object.keys(definition?.signature ?? {});
  // Some versions have einsum's operands first, and its equation among the keywords.
  if ("equation" in named && parameters[0] === "equation") parameters.reverse();
  else if (path === "meshgrid" || parameters.some((key) => key.startsWith("*"))) {
    unsupported(
      `${subject} has lost its operands: Keras 2 saves only the first argument of a function that takes any number, and cannot load the model either. ${USE_SAVED_MODEL}`,
    );
  }
  if (!definition) unsupported(`${subject} is not supported. ${USE_SAVED_MODEL}`);
  const { assumed } = definition;
  const honoured = parameters.filter((key) => !(key in assumed));
  const bound = bindArguments(subject, parameters, { positional: [first], named });
  const args = honouredPart(subject, "argument", bound, honoured, {
    harmless: HARMLESS_ARGUMENTS,
    assumed,
  });
  const typed = keepingFloats(args, (key) =>
    call.isFloatLiteral(key === parameters[0] ? undefined : key),
  );
  return applyTfFunction(path, definition, typed, name);
}

function checkConfig(entry: LayerJson, name: string, own: readonly string[]): void {
  const harmless = ["name", "trainable", "dtype", "shared_object_id"];
  honouredPart(`layer "${name}" (${entry.class_name})`, "option", entry.config, own, { harmless });
}

export const readFunction: FunctionReader = (entry, call, resolve) => {
  if (!isTfFunction(entry)) return readKerasOperation(entry, call, resolve);
  const { class_name: className, config } = entry;
  const name = String(entry.name ?? config.name);
  switch (className) {
    case "TFOpLambda":
    case "SlicingOpLambda":
      checkConfig(entry, name, ["function"]);
      return callTfFunction(name, String(config.function), readTfCall(call, resolve));
    case "TensorFlowOpLayer":
      checkConfig(entry, name, ["node_def", "constants"]);
      return readNodeDef(
        name,
        config,
        [readTfCall(call, resolve).first].flat(2) as SymbolicTensor[],
      );
    case "SquaredDifference": {
      const [first, y] = readArguments(call, resolve).positional;
      return callTfFunction(name, "math.squared_difference", {
        first,
        named: { y },
        isFloatLiteral: () => false,
      });
    }
    default:
      return unsupported(
        `layer "${name}" (${className}) uses ${config.attr_name ?? config.method_name} of a ragged or sparse tensor, which layers cannot pass on in tfn. ${USE_SAVED_MODEL}`,
      );
  }
};
