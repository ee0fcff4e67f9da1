/** Makes one layer from its config. */
import { unsupported } from "../../errors.ts";
import * as applications from "../../layers/builtin/applications.ts";
import { INFERENCE_ONLY } from "../../layers/builtin/augmentation.ts";
import * as builtins from "../../layers/builtin/index.ts";
import * as legacy from "../../layers/builtin/legacy.ts";
import { CUSTOM_LAYERS } from "../../layers/custom.ts";
import { type LayerFactory, optionsFor } from "../../layers/define.ts";
import { differs, type Writer } from "../../layers/differences.ts";
import type { Layer } from "../../layers/layer.ts";
import type { Schema } from "../../layers/options.ts";
import { isJsonObject, type Json, type LayerJson } from "./config.ts";
import { honouredPart } from "./declared.ts";
import { noteQuantization } from "./quantized.ts";
import { readOptions } from "./read-values.ts";
import { UNDECLARED_OPTIONS } from "./undeclared.ts";

const BUILT_IN = new Map<string, unknown>([
  ["GroupQueryAttention", builtins.groupQueryAttention],
  ["ThresholdedReLU", builtins.reLU],
  ...[
    ...Object.values(builtins),
    ...Object.values(applications),
    ...Object.values(legacy),
    ...INFERENCE_ONLY,
  ].flatMap((factory) => {
    const names =
      "kind" in factory ? [factory.className, ...(factory.kind.file?.aliases ?? [])] : [];
    return names.map((name) => [name, factory] as const);
  }),
]);

/** Any layer may have these. A sequential model reads the shape of its first layer's input. */
const COMMON_OPTIONS = [
  "name",
  "trainable",
  "dtype",
  "activityRegularizer",
  "batchInputShape",
  "sharedObjectId",
  "quantizationConfig",
];

const LAYER_OPTIONS = ["layer", "backward_layer", "cell", "cells", "layers", "activation"];

function factoryFor({
  class_name: className,
  registered_name: registered,
  module,
  config,
}: LayerJson): LayerFactory {
  // A user's own "Attention" is not Keras's.
  const isKeras = module === undefined || /^(tf_)?keras(\.|$)/.test(module ?? "");
  const factory =
    CUSTOM_LAYERS.get(registered ?? "") ??
    CUSTOM_LAYERS.get(className) ??
    CUSTOM_LAYERS.get(className.replace(/.*>/, "")) ??
    (isKeras ? (BUILT_IN.get(className) as LayerFactory | undefined) : undefined);
  if (factory) return factory;
  const problem =
    className === "Lambda"
      ? "is a Lambda, whose Python code tfn cannot run. Replace it with built-in layers or keras.ops"
      : `is of class ${className}, which tfn does not know. Declare it with tfn.registerLayer("${className}", ...) before loading`;
  return unsupported(
    `layer "${config.name}" ${problem}, or load the SavedModel that model.export() writes.`,
  );
}

/** For the kinds that do not yet declare how they are read. */
function modernize(given: Schema, writer: Writer, className: string): Schema {
  const options = { ...given };
  if (className === "LeakyReLU") options.negativeSlope ??= options.alpha;
  if (className === "ThresholdedReLU") options.threshold = options.theta;
  if (className.startsWith("GRU") && differs(writer, "gruResetsBefore"))
    options.resetAfter ??= false;
  return options;
}

interface Policy {
  readonly className?: string;
  readonly config?: { name?: string; mode?: string; sourceName?: string; defaultPolicy?: unknown };
}

/** A dtype policy's name, such as "mixed_float16" or "int8_from_float32". */
function policyName(policy: unknown): string {
  const { config } = (policy ?? {}) as Policy;
  if (config?.defaultPolicy) return policyName(config.defaultPolicy);
  return config?.mode ? `${config.mode}_from_${config.sourceName}` : String(config?.name ?? policy);
}

export const halfPolicyOf = (policy: unknown): string | undefined =>
  /(mixed_)?b?float16$/.exec(policyName(policy))?.[0];

function dtypeOf(policy: unknown, layerName: unknown): "float64" | undefined {
  const name = policyName(policy);
  const [, mode = "int8"] = /^(.*)_from_/.exec(name) ?? [];
  if (!/^int[48]/.test(mode))
    unsupported(`layer "${layerName}" is quantised by ${mode}, and tfn reads only int8 and int4.`);
  return name.endsWith("float64") ? "float64" : undefined;
}

export function readLayer(
  json: LayerJson,
  writer: Writer,
  readInner: (json: LayerJson) => Layer,
): Layer {
  const factory = factoryFor(json);
  const { config } = json;
  const options = readOptions(config);
  const isLayer = (value: Json | undefined): value is LayerJson =>
    isJsonObject(value) && isJsonObject(value.config) && "name" in value.config;
  for (const key of LAYER_OPTIONS) {
    const value = config[key];
    const name = key === "backward_layer" ? "backwardLayer" : key;
    if (isLayer(value)) options[name] = readInner(value);
    else if (Array.isArray(value) && value.every(isLayer)) options[name] = value.map(readInner);
  }
  const { module, file } = factory.kind;
  if (module && differs(writer, "legacyHardSigmoid")) {
    for (const key of ["activation", "recurrentActivation"])
      if (/^hard_?sigmoid$/i.test(String(options[key]))) options[key] = "legacy_hard_sigmoid";
  }
  const own = Object.fromEntries(
    Object.entries(options).filter(
      ([key]) => !COMMON_OPTIONS.includes(key) || Object.hasOwn(factory.schema, key),
    ),
  );
  // A registered layer stands for a Python class, and only its author knows which keys matter.
  const honoured = module
    ? honouredPart(
        `layer "${config.name}" (${json.class_name})`,
        "option",
        (file?.read ?? modernize)(own, writer, json.class_name),
        Object.keys(factory.schema),
        file ?? {
          harmless: UNDECLARED_OPTIONS,
          assumed: { timeMajor: false, virtualBatchSize: null, ragged: false },
        },
      )
    : optionsFor(factory, own);
  const layer = factory({
    ...honoured,
    name: config.name as string | undefined,
    trainable: config.trainable !== false,
    dtype: dtypeOf(options.dtype, config.name),
    activityRegularizer: options.activityRegularizer as string | undefined,
  });
  layer.writer = writer;
  layer.halfPolicy = halfPolicyOf(options.dtype);
  noteQuantization(layer, options.quantizationConfig);
  return layer;
}
