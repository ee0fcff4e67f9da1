/** Makes one layer from its config. */
import { unsupported } from "../../errors.ts";
import * as applications from "../../layers/builtin/applications.ts";
import { INFERENCE_ONLY } from "../../layers/builtin/augmentation.ts";
import * as builtins from "../../layers/builtin/index.ts";
import * as legacy from "../../layers/builtin/legacy.ts";
import { CUSTOM_LAYERS } from "../../layers/custom.ts";
import { type LayerFactory, optionsFor } from "../../layers/define.ts";
import type { Layer } from "../../layers/layer.ts";
import { isJsonObject, type Json, type LayerJson } from "./config.ts";
import { noteQuantization } from "./quantized.ts";
import { readOptions } from "./read-values.ts";

const BUILT_IN = new Map<string, unknown>([
  ...[
    ...Object.values(builtins),
    ...Object.values(applications),
    ...Object.values(legacy),
    ...INFERENCE_ONLY,
  ].flatMap((factory) => ("className" in factory ? [[factory.className, factory] as const] : [])),
  ["GroupQueryAttention", builtins.groupQueryAttention],
  ["ThresholdedReLU", builtins.reLU],
]);

/** Options that change the result, and that no layer here has. */
const UNSUPPORTED_OPTIONS = ["timeMajor", "virtualBatchSize", "ragged"];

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

/** What Keras 2 and TF.js name or mean differently. */
function modernize(className: string, options: Record<string, unknown>, isKeras2: boolean): void {
  if (className === "LeakyReLU") options.negativeSlope ??= options.alpha;
  if (className === "ThresholdedReLU") options.threshold = options.theta;
  if (!isKeras2) return;
  if (className.startsWith("GRU")) options.resetAfter ??= false;
  for (const key of ["activation", "recurrentActivation"]) {
    if (/^hard_?sigmoid$/i.test(String(options[key]))) options[key] = "legacy_hard_sigmoid";
  }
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
  isKeras2: boolean,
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
  if (!CUSTOM_LAYERS.has(factory.className)) {
    modernize(json.class_name, options, isKeras2);
    const refused = UNSUPPORTED_OPTIONS.find((key) => options[key]);
    if (refused)
      unsupported(`layer "${config.name}" uses the option ${refused}, which tfn does not support.`);
  }
  const layer = factory({
    ...optionsFor(factory, options),
    name: config.name as string | undefined,
    trainable: config.trainable !== false,
    dtype: dtypeOf(options.dtype, config.name),
    activityRegularizer: options.activityRegularizer as string | undefined,
  });
  layer.followsKeras2 = isKeras2;
  layer.halfPolicy = halfPolicyOf(options.dtype);
  noteQuantization(layer, options.quantizationConfig);
  return layer;
}
