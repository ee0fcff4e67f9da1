/** Builds layers and models from Keras's JSON. */

import { TfnError } from "@tfn/core";
import { atOnce, invalid, type Work } from "@tfn/core/internal";
import { differs, isLineage } from "../layers/differences.ts";
import type { Layer } from "../layers/layer.ts";
import { type Ports, sortPorts } from "../layers/ports.ts";
import type { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import { functionalModel, type LayersModel } from "../model/model.ts";
import { sequential } from "../model/sequential.ts";
import {
  isJsonObject,
  isKeras3Call,
  isReference,
  type Json,
  type JsonObject,
  type LayerJson,
  mapObject,
  withOwnName,
} from "./config.ts";
import { honouredPart } from "./declared.ts";
import { type Origin, originOf } from "./origin.ts";
import { callLayer, type Resolve } from "./read-call.ts";
import { builtInput, declaredInput, readInput, rowOf } from "./read-input.ts";
import { type LayerReader, readLayer } from "./read-layer.ts";
import { type FunctionReader, isOperation } from "./read-operation.ts";
import { readTuple } from "./read-values.ts";

const isFunctional = ({ config }: LayerJson): boolean => "input_layers" in config;
const isModel = (json: LayerJson): boolean =>
  json.class_name === "Sequential" || isFunctional(json);

const MODEL_OPTIONS = [
  "name",
  "trainable",
  "layers",
  "input_layers",
  "output_layers",
  "build_input_shape",
];
/** A model casts nothing, so its dtype policy bears on no result. */
const HARMLESS_IN_MODELS = { harmless: ["dtype", "shared_object_id"] };

/** Thrown by a call that reads one which comes later in the file. */
const NOT_YET = Symbol();

class ModelReader implements LayerReader {
  /** All of them, so that a failure can free them. */
  readonly made: Layer[] = [];
  /** The wrappers that are frozen, although the layers inside them are not. */
  readonly frozen: Layer[] = [];
  readonly origin: Origin;
  private readonly shared = new Map<number, Layer>();
  private readonly readFunction: FunctionReader;
  private readonly awaitsValues: boolean;

  constructor(origin: Origin, readFunction: FunctionReader, awaitsValues: boolean) {
    this.awaitsValues = awaitsValues;
    this.origin = origin;
    this.readFunction = readFunction;
  }

  readonly freezeLater = (layer: Layer): void => void this.frozen.push(layer);

  readonly readInner = (json: LayerJson): Layer => atOnce(this.inner(json));

  private *inner(json: LayerJson): Work<Layer> {
    if (!json?.config) invalid("a layer in it has no config.");
    const id = json.shared_object_id ?? (json.config.shared_object_id as number | undefined);
    const known = id === undefined ? undefined : this.shared.get(id);
    if (known) return known;
    const layer = isModel(json)
      ? yield* this.model(json)
      : this.adopt(readLayer(withOwnName(json), this), json);
    if (id !== undefined) this.shared.set(id, layer);
    yield;
    return layer;
  }

  *model(entry: LayerJson, isOutermost = false): Work<LayersModel> {
    const json = withOwnName(entry);
    const { config } = json;
    if (!Array.isArray(config))
      honouredPart(`model "${config.name}"`, "option", config, MODEL_OPTIONS, HARMLESS_IN_MODELS);
    const model = isFunctional(json)
      ? this.adopt(yield* this.functional(config, isOutermost), json)
      : yield* this.sequential(json, isOutermost);
    if (config.trainable !== false) return model;
    // Each layer has its own flag. Keras 3 overrules them only in the model that it trains.
    const overrules =
      isOutermost && model.ports && !differs(this.origin.writer, "ignoresFrozenModel");
    if (overrules) model.trainable = false;
    else model.freezeShallowly();
    return model;
  }

  private adopt<Made extends Layer>(layer: Made, { tfn_lineage: lineage }: LayerJson): Made {
    this.made.push(layer);
    layer.writer = this.origin.writer;
    layer.awaitsValues = this.awaitsValues;
    layer.lineage = isLineage(lineage) ? lineage : this.origin.lineage;
    return layer;
  }

  private *sequential(json: LayerJson, isOutermost: boolean): Work<LayersModel> {
    const model = this.adopt(sequential({ name: json.config.name as string | undefined }), json);
    const start = declaredInput(json) ?? (isOutermost ? builtInput(json) : undefined);
    if (start) model.add(start);
    for (const entry of rowOf(json))
      if (entry.class_name !== "InputLayer") model.add(yield* this.inner(entry));
    return model;
  }

  private *functional(config: JsonObject, isOutermost: boolean): Work<LayersModel> {
    const entries = config.layers as LayerJson[];
    const nameOf = (entry: LayerJson): string => String(entry.name ?? entry.config.name);
    const calls = new Map(entries.map((entry) => [nameOf(entry), [] as SymbolicTensor[][]]));
    const layers = new Map<LayerJson, Layer>();
    for (const entry of entries) {
      if (entry.class_name === "InputLayer") calls.get(nameOf(entry))?.push([readInput(entry)]);
      else if (!isOperation(entry)) layers.set(entry, yield* this.inner(entry));
    }
    const earlier = new Map(entries.map((entry) => [nameOf(entry), entry.tfn_earlier_calls]));
    const resolver =
      (skipped: ReadonlyMap<string, number>): Resolve =>
      ([name, call, port]) => {
        const made =
          calls.get(name) ??
          invalid(`the model refers to a layer "${name}" that it does not have.`);
        const first = (skipped.get(name) ?? 0) + (earlier.get(name) ?? 0);
        const outputs = made[Math.max(call - first, 0)];
        if (!outputs) throw NOT_YET;
        return outputs[port] ?? invalid(`layer "${name}" has no output ${port}.`);
      };
    const { inCalls, inOutputs } = skippedCalls(config, nameOf);
    const resolve = resolver(inCalls);

    // A shared layer's later calls can depend on layers that are listed after it.
    const isWaiting = (entry: LayerJson): boolean =>
      (calls.get(nameOf(entry))?.length ?? 0) < (entry.inbound_nodes?.length ?? 0);
    for (
      let waiting = entries.filter(isWaiting);
      waiting.length > 0;
      waiting = waiting.filter(isWaiting)
    ) {
      let hasAdvanced = false;
      for (const entry of waiting) {
        const made = calls.get(nameOf(entry)) as SymbolicTensor[][];
        try {
          for (const call of entry.inbound_nodes?.slice(made.length) ?? []) {
            const layer = layers.get(entry);
            made.push(
              layer
                ? callLayer(layer, call, resolve, this.origin)
                : this.readFunction(withOwnName(entry), call, resolve),
            );
            hasAdvanced = true;
            yield;
          }
        } catch (error) {
          if (error !== NOT_YET) throw error;
        }
      }
      if (!hasAdvanced)
        invalid(`layer "${nameOf(waiting[0])}" reads a value that nothing computes.`);
    }

    const readPorts = (json: Json | undefined): Ports => {
      if (isReference(json)) return resolver(inOutputs)(json);
      if (Array.isArray(json)) return json.length === 1 ? readPorts(json[0]) : json.map(readPorts);
      if (!isJsonObject(json))
        invalid(`model "${config.name}" does not list its inputs and outputs.`);
      if (json.class_name === "__tuple__") return readPorts(readTuple(json));
      return mapObject(json, String, readPorts);
    };
    // Keras numbers a nested model's named inputs and outputs in the order of their names.
    const isSorted = !isOutermost && !this.origin.isEarlyTfn;
    const [inputs, outputs] = [config.input_layers, config.output_layers]
      .map(readPorts)
      .map((ports) => (isSorted ? sortPorts(ports) : ports));
    const added = [...calls.values()].flat(2).filter(({ layer }) => layer.kind.adds);
    const order = entries.flatMap(
      (entry) => calls.get(nameOf(entry))?.map(([{ layer }]) => layer) ?? [],
    );
    return functionalModel(
      { inputs, outputs, name: config.name as string | undefined },
      order,
      added,
    );
  }
}

/** A nested model's calls may be numbered from 1, since its own wiring once counted as a call. */
function skippedCalls(config: JsonObject, nameOf: (entry: LayerJson) => string) {
  const entries = config.layers as LayerJson[];
  const nested = entries.filter(isModel);
  if (nested.every(({ inbound_nodes: calls }) => isKeras3Call(calls?.[0]))) {
    return {
      inCalls: new Map(),
      inOutputs: new Map(nested.filter(isFunctional).map((entry) => [nameOf(entry), 1])),
    };
  }
  const lowest = new Map(nested.map((entry) => [nameOf(entry), 1]));
  const visit = (value: unknown): void => {
    if (isReference(value) && value[1] === 0) lowest.delete(value[0]);
    if (typeof value === "object" && value !== null) Object.values(value).forEach(visit);
  };
  visit([entries.map((entry) => entry.inbound_nodes), config.output_layers]);
  return { inCalls: lowest, inOutputs: lowest };
}

interface ReadOptions {
  /** What the file says of its writer. */
  readonly kerasVersion?: unknown;
  /** The caller will assign every weight, so none is initialised. */
  readonly awaitsValues?: boolean;
}

/** A failure leaves nothing allocated. */
export function* readModel(
  json: unknown,
  readFunction: FunctionReader,
  { kerasVersion, awaitsValues = false }: ReadOptions = {},
): Work<LayersModel> {
  const given = json as LayerJson;
  if (!isJsonObject(given) || typeof given.class_name !== "string" || !given.config) {
    invalid("this is not a Keras model's config.");
  }
  if (!isModel(given)) {
    throw new TfnError(
      "UNSUPPORTED",
      `the model is of the Python class ${given.class_name}, whose code is not in the file. Load the SavedModel that model.export() writes.`,
    );
  }
  const reader = new ModelReader(originOf(given, kerasVersion), readFunction, awaitsValues);
  try {
    const model = yield* reader.model(given, true);
    yield;
    model.stopAwaitingValues();
    for (const wrapper of reader.frozen) wrapper.freezeShallowly();
    if (!model.wiring)
      invalid(
        "the model was saved before it knew its input's shape. Build it, then save it again.",
      );
    return model;
  } catch (error) {
    for (const layer of reader.made) layer.dispose();
    throw error;
  }
}
