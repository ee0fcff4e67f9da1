/** Activations in files: which names are a writer's own, and what Keras 3 is told for those it lacks. */
import { unsupported } from "@tfn/core/internal";
import { ACTIVATIONS } from "../layers/activations.ts";
import { CUSTOM_LAYERS } from "../layers/custom.ts";
import { differs, type Writer } from "../layers/differences.ts";
import type { Layer } from "../layers/layer.ts";
import { snakeCase } from "../layers/options.ts";
import { isJsonObject, isKerasModule, type Json, type LayerJson, stringifyJson } from "./config.ts";

export const ACTIVATION_OPTIONS = ["activation", "recurrentActivation"];

/** Those of Keras 2, with the tf.nn functions that it names in the same way. TF.js's are among them. */
const OLDER_NAMES = new Set([
  "elu",
  "exponential",
  "gelu",
  "hard_sigmoid",
  "leaky_relu",
  "linear",
  "log_sigmoid",
  "log_softmax",
  "mish",
  "relu",
  "relu6",
  "selu",
  "sigmoid",
  "silu",
  "softmax",
  "softplus",
  "softsign",
  "swish",
  "tanh",
]);

/** Keras 2 takes these names for a layer with its default options. */
const LAYER_NAMES = ["ELU", "LeakyReLU", "PReLU", "ReLU", "Softmax", "ThresholdedReLU"];

const kerasLayer = (className: string, config: LayerJson["config"]): LayerJson => ({
  module: "keras.layers",
  class_name: className,
  config,
  registered_name: null,
});

/** Keras 3 has no names for these, but takes any object that it can call. */
const COMPOSED = new Map<string, LayerJson>([
  [
    "gelu_new",
    {
      module: "keras.src.ops.nn",
      class_name: "Gelu",
      config: { approximate: true },
      registered_name: "Gelu",
    },
  ],
  [
    "legacy_hard_sigmoid",
    kerasLayer("Pipeline", {
      name: "legacy_hard_sigmoid",
      layers: [
        kerasLayer("Rescaling", { name: "slope", scale: 0.2, offset: 0.5 }),
        kerasLayer("ReLU", { name: "clip", max_value: 1 }),
      ],
    }),
  ],
]);

/** The layers that stand in for an activation must compute in their owner's `dtype`. */
export function writeActivation(name: string, dtype: Json | undefined): Json {
  const form = COMPOSED.get(name);
  const layers = form?.config.layers as LayerJson[] | undefined;
  if (!form || !layers || (dtype ?? "float32") === "float32") return form ?? name;
  const typed = layers.map((layer) => ({ ...layer, config: { ...layer.config, dtype } }));
  return { ...form, config: { ...form.config, layers: typed } };
}

function builtinName(given: string, writer: Writer): string | undefined {
  // tf.nn.softmax is called softmax_v2 inside.
  const name = writer === "tfjs" ? snakeCase(given) : given.replace(/^softmax_v2$/, "softmax");
  if (name === "gelu_new") return writer === "tfjs" ? name : undefined;
  if (name === "hard_sigmoid" && differs(writer, "legacyHardSigmoid")) return "legacy_hard_sigmoid";
  const isKnown = differs(writer, "lacksNewActivations")
    ? OLDER_NAMES.has(name)
    : Object.hasOwn(ACTIVATIONS, name) && !COMPOSED.has(name);
  return isKnown ? name : undefined;
}

/** A name stands for a built-in function only if it is the writer's own, to the letter. */
export function readActivation(
  owner: string,
  json: Json,
  writer: Writer,
  readInner: (json: LayerJson) => Layer,
): string | Layer | null {
  if (json === null) return null;
  const isObject = isJsonObject(json);
  if (isObject && json.class_name !== "function" && json.class_name !== "__lambda__") {
    const text = stringifyJson(json);
    const dtype = (json as { config?: { layers?: LayerJson[] } }).config?.layers?.[0]?.config
      ?.dtype;
    const composed = [...COMPOSED.keys()].find(
      (name) => stringifyJson(writeActivation(name, dtype)) === text,
    );
    return composed ?? readInner(json as LayerJson);
  }
  const given = isObject ? json.config : json;
  const name = typeof given === "string" ? given : "lambda";
  // Keras says "builtins" of any function, and then looks its name up among its own.
  const isOwn = !isObject || json.module === "builtins" || isKerasModule(json.module);
  const known = isOwn && builtinName(name, writer);
  if (known) return known;
  const isLayer = writer === "keras2" && !isObject && LAYER_NAMES.includes(name);
  if (isLayer || CUSTOM_LAYERS.has(name) || CUSTOM_LAYERS.has(name.replace(/.*>/, "")))
    return readInner({ class_name: name, config: {} });
  return unsupported(
    `${owner} has the activation "${name}", a Python function that tfn does not know. Declare it with tfn.registerLayer("${name}", ...) before loading, or load the SavedModel that model.export() writes.`,
  );
}
