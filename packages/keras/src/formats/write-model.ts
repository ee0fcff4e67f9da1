/** Describes layers and models in Keras 3's JSON. */

import { invalid, isPlainObject } from "@tfn/core/internal";
import { Layer } from "../layers/layer.ts";
import { numbered, stemOf } from "../layers/naming.ts";
import { type Schema, snakeCase } from "../layers/options.ts";
import type { Ports } from "../layers/ports.ts";
import { type LayerNode, SymbolicTensor } from "../layers/symbolic-tensor.ts";
import { FUNCTIONAL, LayersModel, listHolding } from "../model/model.ts";
import {
  type Json,
  type JsonObject,
  type LayerJson,
  lacksTrainable,
  mapObject,
  parseJson,
  type Reference,
  stringifyJson,
} from "./config.ts";
import { type Rewired, rewire } from "./rewire.ts";
import { checkDepartures, findMaskDepartures, refuseWriting } from "./unwritable.ts";
import { writeCall } from "./write-call.ts";
import { writeOption, writeValue } from "./write-values.ts";

/** Keras's constructors for these take no dtype for their computation. */
const TAKES_NO_DTYPE =
  /^(Discretization|HashedCrossing|Hashing|IntegerLookup|Pipeline|StringLookup|TextVectorization)$/;

function policyOf(layer: Layer): string {
  const { integerDtype, halfPolicy, dtype, departures } = layer;
  const isIgnored = departures.has("ignoresIntegerDtype") || layer.weights.length > 0;
  return (!isIgnored && integerDtype) || (halfPolicy ?? dtype);
}

/** Keras has no flag for one weight, but a layer whose weights are all frozen can be frozen whole. */
export function isTrainable({ trainable, ownWeights, children }: Layer): boolean {
  if (ownWeights.length === 0 || children.size > 0) return trainable;
  return (
    trainable && ownWeights.some(({ isLearned, variable }) => !isLearned || variable.trainable)
  );
}

function commonOptions(layer: Layer): JsonObject {
  const { className, kind, halfPolicy } = layer;
  if (className === "InputLayer")
    return { sparse: false, ...(halfPolicy && { dtype: halfPolicy.replace("mixed_", "") }) };
  if (kind.inputs === "operands") return {};
  // Layers that give integers or strings work out their own dtype.
  const takesDtype = !TAKES_NO_DTYPE.test(className);
  return {
    ...(!lacksTrainable(className) && { trainable: isTrainable(layer) }),
    ...(takesDtype && { dtype: policyOf(layer) }),
  };
}

/** Holds the layers that it makes to stand in for others. */
export class ModelWriter implements Disposable {
  private readonly outermost: Layer;
  private readonly written = new Map<Layer, LayerJson>();
  private readonly wirings = new Map<Layer, Rewired>();
  /** Keras numbers a layer's calls across all models, in the order in which it makes them. */
  private readonly callCounts = new Map<Layer, number>();
  private readonly renamed = new Map<string, string>();
  private readonly takenNames: Set<string>;

  constructor(outermost: Layer) {
    this.outermost = outermost;
    const members = outermost
      .family()
      .flatMap((layer) => (layer instanceof LayersModel && layer.wiring?.layers) || []);
    this.takenNames = new Set(members.map(({ name }) => name));
  }

  config(): LayerJson {
    const { outermost } = this;
    if (outermost instanceof LayersModel && outermost.wiring) findMaskDepartures(outermost);
    return this.layer(outermost);
  }

  /** What `config` has written for each layer that has options of its own there. */
  configs(): Map<Layer, JsonObject> {
    return new Map(Array.from(this.written, ([layer, { config }]) => [layer, config]));
  }

  /** Where Keras looks for each layer's weights. A shared layer's are where it is first met. */
  paths(layer = this.outermost, path = "", paths = new Map<Layer, string>()): Map<Layer, string> {
    if (paths.has(layer)) return paths;
    paths.set(layer, path);
    for (const [key, child] of this.childrenOf(layer)) this.paths(child, `${path}${key}/`, paths);
    return paths;
  }

  [Symbol.dispose](): void {
    // A layer that a model owns ignores this.
    for (const { network } of this.wirings.values())
      for (const { layer } of network.nodes) layer.dispose();
  }

  /** Keras 3 allows no slash in a name, where Keras 2's own DenseNets have them. */
  private nameOf({ name }: Layer): string {
    if (!name.includes("/")) return name;
    let plain = this.renamed.get(name);
    if (plain !== undefined) return plain;
    plain = name.replaceAll("/", "_");
    while (this.takenNames.has(plain)) plain += "_";
    this.takenNames.add(plain);
    this.renamed.set(name, plain);
    return plain;
  }

  private childrenOf(parent: Layer): Iterable<[string, Layer]> {
    const counts = new Map<string, number>();
    const members = this.wiringOf(parent)?.network.layers.filter(
      ({ className }) => className !== "InputLayer",
    );
    return (
      members?.map((layer) => [
        numbered(`${listHolding(layer)}/${stemOf(layer.className)}`, counts),
        layer,
      ]) ?? parent.children
    );
  }

  /** Undefined for a layer, and for a model that stays a row of layers. */
  private wiringOf(layer: Layer): Rewired | undefined {
    if (!(layer instanceof LayersModel) || !layer.wiring) return undefined;
    const wiring = this.wirings.get(layer) ?? rewire(layer, layer === this.outermost);
    this.wirings.set(layer, wiring);
    return layer.ports || !wiring.isRow ? wiring : undefined;
  }

  private readonly layer = (layer: Layer): LayerJson => {
    const earlier = this.written.get(layer);
    if (earlier) {
      earlier.shared_object_id ??= [...this.written.keys()].indexOf(layer) + 1;
      return { ...earlier };
    }
    const { className, module = null } = this.wiringOf(layer) ? FUNCTIONAL : layer.kind;
    const isPublic = module === "keras.layers" || module === "keras";
    const name = this.nameOf(layer);
    const lineage = layer.lineage ?? layer.writer;
    const config = layer instanceof LayersModel ? this.model(layer) : this.options(layer);
    const json: LayerJson = {
      module,
      // Keras exports this one class under another name.
      class_name: className.replace(/.*>/, "").replace(/^GroupedQuery/, "GroupQuery"),
      config: { name, ...config },
      registered_name: isPublic ? null : (layer.registeredName ?? className),
      ...(lineage !== "keras3" && { tfn_lineage: lineage }),
      ...(name !== layer.name && { tfn_name: layer.name }),
    };
    this.written.set(layer, json);
    return json;
  };

  private options(layer: Layer): JsonObject {
    const { kind, className, name } = layer;
    const state = kind.file?.write?.(layer) ?? (layer.config as Schema);
    if (typeof state === "string") refuseWriting(layer, state);
    this.checkParts(layer);
    const options = {
      ...state,
      activityRegularizer: layer.common.activityRegularizer ?? undefined,
    };
    const own = mapObject<unknown, Json | undefined>(options, snakeCase, (value, key) => {
      const context = {
        what: `${key} of layer "${name}"`,
        writeLayer: this.layer,
        policy: policyOf(layer),
      };
      const isKeras = kind.module !== undefined || key === "activityRegularizer";
      return isKeras ? writeOption(key, value, context) : writeValue(value, context);
    });
    const common = commonOptions(layer);
    return className === "InputLayer" ? { ...own, ...common } : { ...common, ...own };
  }

  /** A model inside it is checked when that is written, since its layers may be rewritten. */
  private checkParts(layer: Layer): void {
    checkDepartures(layer);
    for (const child of layer.children.values())
      if (!(child instanceof LayersModel)) this.checkParts(child);
  }

  private model(model: LayersModel): JsonObject {
    checkDepartures(model);
    // Keras would train nothing in an outermost model that is frozen.
    const trainable =
      model.trainable || (model === this.outermost && model.trainableWeights.length > 0);
    const rewired = this.wiringOf(model);
    if (rewired) return { trainable, ...this.functional(rewired) };
    const { wiring } = model;
    const row = wiring
      ? [wiring.inputs[0].layer, ...wiring.nodes.map(({ layer }) => layer)]
      : model.layers;
    const layers = row.map(this.layer);
    // A Sequential calls all of its layers again whenever it is given one more.
    if (wiring) row.forEach((layer, at) => void this.countCalls(layer, row.length - at));
    return { trainable, layers };
  }

  /** Gives the number of calls before these. */
  private countCalls(layer: Layer, count: number): number {
    // Each model has input layers of its own, whose one call Keras makes by itself.
    if (layer.className === "InputLayer") return 0;
    const earlier = this.callCounts.get(layer) ?? 0;
    this.callCounts.set(layer, earlier + count);
    return earlier;
  }

  private functional({ network: { inputs, nodes, layers }, ...ports }: Rewired): JsonObject {
    const calls = new Map<Layer, LayerNode[]>(layers.map((layer) => [layer, []]));
    for (const node of [...inputs.map(({ node }) => node), ...nodes])
      calls.get(node.layer)?.push(node);
    // Keras makes the nested models before it makes any call of this one.
    const entries = layers.map(this.layer);
    const earlier = new Map(
      [...calls].map(([layer, made]) => [layer, this.countCalls(layer, made.length)]),
    );
    const refer = ({ node, layer, port }: SymbolicTensor): Reference => [
      this.nameOf(layer),
      (earlier.get(layer) ?? 0) + (calls.get(layer)?.indexOf(node) ?? 0),
      port,
    ];
    const writePorts = (given: Ports): Json => {
      if (given instanceof SymbolicTensor) {
        // Here, unlike in calls, Keras numbers a nested functional model's calls from 1.
        const [name, call, port] = refer(given);
        return [name, call + Number(this.wiringOf(given.layer) !== undefined), port];
      }
      if (isPlainObject(given))
        return mapObject(given as Record<string, Ports>, String, writePorts);
      // A sequential model refuses a member that gives a list, even of one.
      const list = (given as readonly Ports[]).map(writePorts);
      return list.length === 1 ? list[0] : list;
    };
    return {
      layers: layers.map((layer, at) => {
        const made = calls.get(layer)?.filter(({ sources }) => sources.length > 0) ?? [];
        return Object.assign(entries[at], {
          name: this.nameOf(layer),
          inbound_nodes: made.map((node) => writeCall(node, this.layer, refer)),
          tfn_earlier_calls: earlier.get(layer) || undefined,
        });
      }),
      input_layers: writePorts(ports.inputs),
      output_layers: writePorts(ports.outputs),
    };
  }
}

/**
 * The architecture of a model, without its weights, as Keras 3 writes it in config.json.
 *
 * @example
 * using model = tfn.sequential([tfn.input({ shape: [4] }), tfn.layers.dense({ units: 2 })]);
 * using twin = tfn.modelFromConfig(tfn.modelToConfig(model));
 */
export function modelToConfig(model: Layer): LayerJson {
  if (!(model instanceof Layer)) invalid("modelToConfig takes a model that is made of layers.");
  using writer = new ModelWriter(model);
  const config = writer.config();
  const rounding = [...writer.configs().keys()].find(({ roundsInput }) => roundsInput);
  if (rounding) refuseWriting(rounding, "it rounds its input, which goes with its int8 weights");
  return parseJson(stringifyJson(config)) as LayerJson;
}
