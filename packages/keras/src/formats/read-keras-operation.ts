/** Reads a call of a keras.ops function. */
import { unsupported } from "@tfn/core/internal";
import { operation } from "../layers/builtin/operation.ts";
import { OPERATIONS } from "../layers/builtin/operations/index.ts";
import { KERAS_SIGNATURES } from "../layers/builtin/operations/signatures.gen.ts";
import type { Tolerated } from "../layers/kind.ts";
import { snakeCase } from "../layers/options.ts";
import { symbolsIn } from "../layers/symbolic-tensor.ts";
import { type JsonObject, mapObject, stringifyJson } from "./config.ts";
import { bindArguments, honouredPart } from "./declared.ts";
import { hasWholeFloat, keepingFloats } from "./float-literals.ts";
import { readArguments } from "./read-call.ts";
import type { FunctionReader } from "./read-operation.ts";
import { readOptions } from "./read-values.ts";

/** Einsum's hints, and the arguments of TensorFlow's functions that tfn 0.1 left in configs. */
const TOLERATED: Tolerated = {
  harmless: ["optimize", "precision", "dtypeHint"],
  assumed: { exclusive: false, reverse: false, beta: 1, keepDims: false },
};

/** The options that earlier releases of Keras 3 named otherwise. */
const RENAMED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  Threshold: { thresholdValue: "threshold", value: "defaultValue" },
};

export const readKerasOperation: FunctionReader = (entry, call, resolve) => {
  const { class_name: className } = entry;
  const { name: ownName, ...config } = readOptions(entry.config);
  const name = entry.name ?? ownName;
  const subject = `layer "${name}" (keras.ops' ${className})`;
  if (!Object.hasOwn(OPERATIONS, className) || !Object.hasOwn(KERAS_SIGNATURES, className))
    unsupported(`${subject} is not supported. Load the SavedModel that model.export() writes.`);
  if (stringifyJson(entry.config).includes('"__keras_tensor__"'))
    unsupported(`${subject} has a tensor for an option, which Keras cannot load either.`);

  const [, options, operands] = KERAS_SIGNATURES[className];
  const given = readArguments(call, resolve);
  const isVariadic = Object.keys(operands)[0].startsWith("*");
  const parameters = isVariadic ? Object.keys(given.positional) : Object.keys(operands);
  // Versions of Keras differ in which parameters are options, and which belong to the call.
  const all = [...parameters, ...Object.keys(options)];
  const bound = bindArguments(subject, all, given);
  // Rearrange's further keywords are the lengths of its axes.
  const known = className === "Rearrange" ? [...all, ...Object.keys(bound)] : all;
  const written = call as { args: JsonObject; kwargs: JsonObject };
  const args = keepingFloats(honouredPart(subject, "argument", bound, known, TOLERATED), (key) =>
    key in given.named
      ? hasWholeFloat(written.kwargs, snakeCase(key))
      : hasWholeFloat(written.args, all.indexOf(key)),
  );

  const current = mapObject(
    config,
    (key) => RENAMED[className]?.[key] ?? key,
    (value) => value,
  );
  const settings = honouredPart(subject, "option", current, all, TOLERATED);
  const listed = parameters.map((key) => args[key] ?? settings[key] ?? operands[key] ?? null);
  const count = parameters.findLastIndex((key) => key in args || key in settings) + 1;
  const entries = Object.entries({ ...settings, ...args }).filter(
    ([key]) => !parameters.includes(key),
  );
  const layer = operation(className, { ...Object.fromEntries(entries), name });
  return [layer.apply(symbolsIn(listed), { operands: listed.slice(0, count) })].flat();
};
