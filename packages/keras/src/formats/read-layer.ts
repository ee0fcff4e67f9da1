/** Makes one layer from its config. */
import { unsupported } from "@tfn/core/internal";
import { addLoss, addMetric } from "../layers/added-terms.ts";
import * as applications from "../layers/builtin/applications.ts";
import * as builtins from "../layers/builtin/index.ts";
import * as legacy from "../layers/builtin/legacy.ts";
import * as loadedOnly from "../layers/builtin/loaded-only.ts";
import { CUSTOM_LAYERS } from "../layers/custom.ts";
import { type LayerFactory, optionsFor } from "../layers/define.ts";
import { roleOfOption } from "../layers/described.ts";
import { differs, type Writer } from "../layers/differences.ts";
import { Layer } from "../layers/layer.ts";
import { camelCase, type Schema } from "../layers/options.ts";
import type { Regularizer } from "../layers/regularizers.ts";
import { ACTIVATION_OPTIONS, readActivation } from "./activations.ts";
import {
  isJsonObject,
  isKerasModule,
  isLayerJson,
  type Json,
  type LayerJson,
  mapObject,
} from "./config.ts";
import { honouredPart } from "./declared.ts";
import { readCopiedObject, readObject } from "./objects.ts";
import type { Origin } from "./origin.ts";
import { readPolicy, withAgreedPolicies } from "./policies.ts";
import { noteQuantization } from "./quantized.ts";
import { readValue } from "./read-values.ts";

const FACTORIES = [
  ...Object.values(builtins),
  ...Object.values(applications),
  ...Object.values(legacy),
  ...Object.values(loadedOnly),
  addLoss,
  addMetric,
].filter((value) => "kind" in value) as LayerFactory[];

const BUILT_IN = new Map(
  FACTORIES.flatMap((factory) =>
    [factory.className, ...(factory.kind.file?.aliases ?? [])].map((name) => [name, factory]),
  ),
);

/** Any layer may have these. A sequential model reads the shape of its first layer's input. */
const COMMON_OPTIONS = [
  "name",
  "trainable",
  "dtype",
  "activityRegularizer",
  "batchInputShape",
  "batchShape",
  "inputShape",
  "dynamic",
  "sharedObjectId",
  "quantizationConfig",
];

const WRAPPED_OPTIONS = ["layer", "backwardLayer", "cell", "cells", "layers"];

/** Python's integers may stand for floats. Only these options need every digit of a large one. */
const EXACT_OPTIONS = /^(seed|salt|maskValue|\w+Token)$/;

function factoryFor({
  class_name: className,
  registered_name: registered,
  module,
  config,
}: LayerJson): LayerFactory {
  // A user's own "Attention" is not Keras's.
  const factory =
    CUSTOM_LAYERS.get(registered ?? "") ??
    CUSTOM_LAYERS.get(className) ??
    CUSTOM_LAYERS.get(className.replace(/.*>/, "")) ??
    (isKerasModule(module) ? BUILT_IN.get(className) : undefined);
  if (factory) return factory;
  const problem =
    className === "Lambda"
      ? "is a Lambda, whose Python code tfn cannot run. Replace it with built-in layers or keras.ops"
      : `is of class ${className}, which tfn does not know. Declare it with tfn.registerLayer("${className}", ...) before loading`;
  return unsupported(
    `layer "${config.name}" ${problem}, or load the SavedModel that model.export() writes.`,
  );
}

export interface LayerReader {
  readonly origin: Origin;
  readonly readInner: (json: LayerJson) => Layer;
  /** Takes a frozen wrapper whose inner layers are not, to set its flag once it has been built. */
  readonly freezeLater: (layer: Layer) => void;
}

/** Only a built-in layer's options are known by their names. */
function readOption(
  subject: string,
  name: string,
  json: Json | undefined,
  isBuiltIn: boolean,
  { origin, readInner }: LayerReader,
): unknown {
  const isStrict = (isBuiltIn || name === "activityRegularizer") && !origin.isEarlyTfn;
  const [role, isActivation] = [roleOfOption(name), ACTIVATION_OPTIONS.includes(name)];
  if (isStrict && role) return readObject(subject, role, json);
  if (role && isJsonObject(json)) return readCopiedObject(role, json);
  if (isStrict && isActivation)
    return readActivation(subject, json ?? null, origin.writer, readInner);
  if (isActivation || WRAPPED_OPTIONS.includes(name)) {
    if (isLayerJson(json)) return readInner(json);
    if (Array.isArray(json) && json.every(isLayerJson)) return json.map(readInner);
  }
  return typeof json === "bigint" && !EXACT_OPTIONS.test(name) ? Number(json) : readValue(json);
}

/**
 * A registered layer stands for a Python class, and only its author knows which keys matter. But an
 * option that finds no key, beside a key that no option takes, is likely that key misspelt.
 */
function registeredOptions(subject: string, factory: LayerFactory, given: Schema): Schema {
  const unset = Object.keys(factory.schema).filter((key) => !Object.hasOwn(given, key));
  const unread = Object.keys(given).filter((key) => !Object.hasOwn(factory.schema, key));
  if (unset.length > 0 && unread.length > 0) {
    unsupported(
      `${subject} has ${unread.join(", ")}, which its registered options do not list, and lacks their ${unset.join(", ")}. Spell the options as the file does, in camelCase, or list both.`,
    );
  }
  return optionsFor(factory, given);
}

function honouredOptions(
  subject: string,
  factory: LayerFactory,
  options: Schema,
  writer: Writer,
  className: string,
): Schema {
  const { kind, schema } = factory;
  const own = Object.fromEntries(
    Object.entries(options).filter(
      ([key]) => !COMMON_OPTIONS.includes(key) || Object.hasOwn(schema, key),
    ),
  );
  if (!kind.module) return registeredOptions(subject, factory, own);
  const translated = kind.file?.read?.(own, writer, className) ?? own;
  return honouredPart(subject, "option", translated, Object.keys(schema), kind.file);
}

export function readLayer(json: LayerJson, reader: LayerReader): Layer {
  const { class_name: className, registered_name: registered } = json;
  const { writer } = reader.origin;
  const factory = factoryFor(json);
  const isBuiltIn = factory.kind.module !== undefined;
  const subject = `layer "${json.config.name}" (${className})`;
  const config = isBuiltIn ? withAgreedPolicies(subject, json.config, writer) : json.config;
  const options = mapObject(config, camelCase, (value, key) =>
    readOption(subject, camelCase(key), value, isBuiltIn, reader),
  );
  const { dtype, halfPolicy, integerDtype } = readPolicy(subject, config.dtype);
  const isFrozen = config.trainable === false;
  const keepsInnerTrainable =
    isFrozen &&
    isBuiltIn &&
    !differs(writer, "freezesWrappedLayers") &&
    WRAPPED_OPTIONS.flatMap((key) => options[key]).some(
      (inner) => inner instanceof Layer && inner.family().some(({ trainable }) => trainable),
    );
  const layer = factory({
    ...honouredOptions(subject, factory, options, writer, className),
    name: config.name as string | undefined,
    trainable: !isFrozen || keepsInnerTrainable,
    dtype,
    activityRegularizer: options.activityRegularizer as Regularizer | undefined,
  });
  if (keepsInnerTrainable) reader.freezeLater(layer);
  layer.halfPolicy = halfPolicy;
  layer.integerDtype = integerDtype;
  // An .h5 file has the registered name in place of the class's.
  if (!isBuiltIn)
    layer.registeredName = [registered, className].find((name) => name?.includes(">")) ?? undefined;
  noteQuantization(layer, options.quantizationConfig);
  return layer;
}
