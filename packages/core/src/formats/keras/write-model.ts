/** Describes layers and models in Keras 3's JSON. */
import { unsupported } from "../../errors.ts";
import { isHostTensor } from "../../host-tensor.ts";
import { Layer } from "../../layers/layer.ts";
import { LayersModel } from "../../layers/model.ts";
import { type Schema, snakeCase } from "../../layers/options.ts";
import type { Ports } from "../../layers/ports.ts";
import { type LayerNode, SymbolicTensor } from "../../layers/symbolic-tensor.ts";
import { isPlainObject } from "../../nesting.ts";
import type { Shape } from "../../shape.ts";
import { fromHost, Tensor } from "../../tensor.ts";
import {
  type Json,
  type JsonObject,
  type LayerJson,
  mapObject,
  parseJson,
  type Reference,
  stringifyJson,
} from "./config.ts";

const tagged = (className: string, config: JsonObject): JsonObject => ({
  class_name: className,
  config,
});
const withNulls = (shape: Shape): Json[] => shape.map((size) => (size < 0 ? null : size));

/** In Keras these take no `trainable`, or a `dtype` that means something else. */
const NO_COMMON_OPTIONS = /^(InputLayer|Discretization|HashedCrossing|Pipeline|SpatialDropout\dD)$/;

class ModelWriter {
  private readonly written = new Map<Layer, LayerJson>();

  private readonly outermost: Layer;

  constructor(outermost: Layer) {
    this.outermost = outermost;
  }

  layer(layer: Layer): LayerJson {
    const earlier = this.written.get(layer);
    if (earlier) {
      earlier.shared_object_id ??= [...this.written.keys()].indexOf(layer) + 1;
      return { ...earlier };
    }
    const { className, kind } = layer;
    const isPublic = kind.module === "keras.layers" || kind.module === "keras";
    const json: LayerJson = {
      module: kind.module ?? null,
      // Keras exports this one class under another name.
      class_name: className.replace(/.*>/, "").replace(/^GroupedQuery/, "GroupQuery"),
      config: { name: layer.name, ...this.config(layer) },
      registered_name: isPublic ? null : className,
    };
    this.written.set(layer, json);
    return json;
  }

  private config(layer: Layer): JsonObject {
    const { trainable, className, kind } = layer;
    const dtype = layer.halfPolicy ?? layer.dtype;
    if (layer.roundsInput || /^(tf\.|LocallyConnected|Random(Height|Width))/.test(className))
      unsupported(
        `Keras 3 has no way to describe layer "${layer.name}". Save a SavedModel instead.`,
      );
    if (layer instanceof LayersModel) return { trainable, ...this.wiring(layer) };
    const state = kind.file?.write?.(layer) ?? (layer.config as Schema);
    if (typeof state === "string")
      unsupported(
        `Keras 3 cannot describe layer "${layer.name}": ${state}. Save a SavedModel instead.`,
      );
    const options: Schema = {
      ...state,
      activityRegularizer: layer.common.activityRegularizer ?? undefined,
    };
    const own = mapObject(options, snakeCase, (value, key) =>
      this.value(value, `${key} of layer "${layer.name}"`, key),
    );
    if (className === "InputLayer" && layer.halfPolicy) own.dtype = dtype.replace("mixed_", "");
    if (kind.inputs === "operands" || NO_COMMON_OPTIONS.test(className)) return own;
    // Layers that give integers or strings work out their own dtype.
    return kind.runsEagerly ? { trainable, ...own } : { trainable, dtype, ...own };
  }

  private value(
    value: unknown,
    what: string,
    key = "",
    refer?: (symbol: SymbolicTensor) => Reference,
  ): Json | undefined {
    const inner = (item: unknown): Json => this.value(item, what, key, refer) as Json;
    if (value instanceof Layer) return this.layer(value);
    if (value instanceof SymbolicTensor && refer) {
      return tagged("__keras_tensor__", {
        shape: withNulls(value.shape),
        dtype: value.dtype,
        keras_history: refer(value) as Json,
      });
    }
    if (value instanceof Tensor || isHostTensor(value)) {
      using constant = value instanceof Tensor ? value.share() : fromHost(value);
      return tagged("__tensor__", { value: inner(constant.arraySync()), dtype: constant.dtype });
    }
    if (typeof value === "function" || value === "legacy_hard_sigmoid")
      unsupported(`Keras 3 has no way to describe the ${what}. Save a SavedModel instead.`);
    if (typeof value === "bigint") return Number(value);
    if (Array.isArray(value)) return value.map(inner);
    if (refer && value === "...") return tagged("__ellipsis__", {});
    if (!isPlainObject(value)) return value as Json;
    if (refer) return tagged("__slice__", { start: null, stop: null, step: null, ...value });
    const module = `keras.${snakeCase(key).replace(/.*_/, "")}s`;
    const config = mapObject(value.config as Schema, snakeCase, inner);
    return { module, ...tagged(String(value.className), config), registered_name: null };
  }

  private wiring(model: LayersModel): JsonObject {
    const { ports, wiring } = model;
    if (!ports) {
      const row = wiring
        ? [wiring.inputs[0].layer, ...wiring.nodes.map(({ layer }) => layer)]
        : model.layers;
      return { layers: row.map((layer) => this.layer(layer)) };
    }
    const { inputs, nodes, layers } = model.network;
    const inner = inputs.find(({ node }) => node.sources.length > 0);
    if (inner)
      unsupported(
        `model "${model.name}" starts inside another, at "${inner.layer.name}". Give it inputs of its own.`,
      );
    const calls = new Map<Layer, LayerNode[]>(layers.map((layer) => [layer, []]));
    for (const node of [...inputs.map(({ node }) => node), ...nodes])
      calls.get(node.layer)?.push(node);
    const refer = ({ node, layer, port }: SymbolicTensor): Reference => [
      layer.name,
      calls.get(layer)?.indexOf(node) ?? 0,
      port,
    ];

    const writeCall = ({ layer, inputs: given, args: { operands, ...named } }: LayerNode): Json => {
      const write = (value: unknown): Json =>
        this.value(value, `call of layer "${layer.name}"`, "", refer) as Json;
      return {
        args: write(operands ?? positionalOf(layer, given)),
        kwargs: mapObject({ ...named, ...statesOf(layer, given) }, snakeCase, write),
      };
    };
    const writePorts = (given: Ports): Json => {
      if (given instanceof SymbolicTensor) {
        // Here, unlike in calls, Keras numbers a nested functional model's calls from 1.
        const isNested = given.layer instanceof LayersModel && given.layer.ports !== undefined;
        const [name, call, port] = refer(given);
        return [name, call + Number(isNested), port];
      }
      // Keras would renumber a nested model's ports if they had names.
      return isPlainObject(given) && model === this.outermost
        ? mapObject(given as Record<string, SymbolicTensor>, String, writePorts)
        : Object.values(given).map(writePorts);
    };
    return {
      layers: layers.map((layer) => {
        const json = this.layer(layer);
        const made = calls.get(layer)?.filter(({ sources }) => sources.length > 0) ?? [];
        return Object.assign(json, { name: layer.name, inbound_nodes: made.map(writeCall) });
      }),
      input_layers: writePorts(ports.inputs),
      output_layers: writePorts(ports.outputs),
    };
  }
}

const isRecurrent = (layer: Layer): boolean =>
  layer.children.has("cell") || layer.children.has("forward_layer");

/** A recurrent layer's further inputs are its initial state. */
const statesOf = (layer: Layer, inputs: readonly SymbolicTensor[]): Schema =>
  isRecurrent(layer) && inputs.length > 1 ? { initialState: inputs.slice(1) } : {};

function positionalOf(layer: Layer, inputs: readonly SymbolicTensor[]): readonly unknown[] {
  if (/^(Concatenate|Stack)$/.test(layer.className)) return [inputs];
  if (layer.kind.inputs === "arguments" || layer.kind.inputs === "operands") return inputs;
  return [inputs.length === 1 || isRecurrent(layer) ? inputs[0] : inputs];
}

/**
 * The architecture of a model, without its weights, as Keras 3 writes it in config.json.
 *
 * @example
 * using model = tfn.sequential([tfn.input({ shape: [4] }), tfn.layers.dense({ units: 2 })]);
 * using twin = tfn.modelFromConfig(tfn.modelToConfig(model));
 */
export const modelToConfig = (model: Layer): LayerJson =>
  parseJson(stringifyJson(new ModelWriter(model).layer(model))) as LayerJson;
