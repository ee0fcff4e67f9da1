/** Builds layers and models from Keras's JSON. */
import type { DType } from "../../dtype.ts";
import { invalid, TfnError } from "../../errors.ts";
import type { Writer } from "../../layers/differences.ts";
import { input } from "../../layers/input.ts";
import type { Layer } from "../../layers/layer.ts";
import { functionalModel, type LayersModel } from "../../layers/model.ts";
import type { Ports } from "../../layers/ports.ts";
import { sequential } from "../../layers/sequential.ts";
import { type SymbolicTensor, symbolsIn } from "../../layers/symbolic-tensor.ts";
import { isJsonObject, isReference, type Json, type JsonObject, type LayerJson } from "./config.ts";
import { callLayer, type Resolve, readArguments } from "./read-call.ts";
import { halfPolicyOf, readLayer } from "./read-layer.ts";
import { callOperation, isOperation } from "./read-operation.ts";
import { readValue } from "./read-values.ts";

const isFunctional = ({ config }: LayerJson): boolean => "input_layers" in config;
const isModel = (json: LayerJson): boolean =>
  json.class_name === "Sequential" || isFunctional(json);

function inputFrom(
  batchShape: Json | undefined,
  dtype: Json | undefined,
  name?: string,
): SymbolicTensor | undefined {
  const sizes = readValue(batchShape) as (number | null)[] | undefined;
  if (!Array.isArray(sizes) || sizes.some(Array.isArray)) return undefined;
  const [batchSize, ...shape] = sizes;
  const policy = halfPolicyOf(dtype);
  const known = typeof dtype === "string" && !policy ? (dtype as DType) : undefined;
  const symbol = input({ batchSize, shape, dtype: known, name });
  symbol.layer.halfPolicy = policy;
  return symbol;
}

const readInput = ({ config }: LayerJson): SymbolicTensor =>
  inputFrom(config.batch_shape ?? config.batch_input_shape, config.dtype, config.name as string) ??
  invalid(`input "${config.name}" has no shape.`);

/** Thrown by a call that reads one which comes later in the file. */
const NOT_YET = Symbol();

class ModelReader {
  /** All of them, so that a failure can free them. */
  readonly made: Layer[] = [];
  private readonly shared = new Map<number, Layer>();
  private readonly writer: Writer;

  constructor(writer: Writer) {
    this.writer = writer;
  }

  readonly layer = (json: LayerJson): Layer => {
    const id = json.shared_object_id ?? (json.config.shared_object_id as number | undefined);
    const known = id === undefined ? undefined : this.shared.get(id);
    if (known) return known;
    const layer = isModel(json) ? this.model(json) : readLayer(json, this.writer, this.layer);
    this.made.push(layer);
    if (id !== undefined) this.shared.set(id, layer);
    return layer;
  };

  model(json: LayerJson, isOutermost = false): LayersModel {
    const model = isFunctional(json)
      ? this.functional(json.config, isOutermost)
      : this.sequential(json, isOutermost);
    model.writer = this.writer;
    if (json.config.trainable === false) model.trainable = false;
    return model;
  }

  private sequential(
    { config, build_config: built }: LayerJson,
    isOutermost: boolean,
  ): LayersModel {
    // The oldest files have the list of layers in place of the config.
    const entries = (Array.isArray(config) ? config : config.layers) as LayerJson[];
    const model = sequential({ name: config.name as string | undefined });
    this.made.push(model);
    let [first] = entries;
    while (first?.class_name === "Sequential") [first] = first.config.layers as LayerJson[];
    const declared = first?.config.batch_input_shape ?? first?.config.batch_shape;
    const start =
      first?.class_name === "InputLayer"
        ? readInput(first)
        : (inputFrom(declared, first?.config.dtype, `${first?.config.name}_input`) ??
          (isOutermost
            ? inputFrom(config.build_input_shape ?? built?.input_shape, null, "input_layer")
            : undefined));
    if (start) model.add(start);
    for (const entry of entries)
      if (entry.class_name !== "InputLayer") model.add(this.layer(entry));
    return model;
  }

  private functional(config: JsonObject, isOutermost: boolean): LayersModel {
    const entries = config.layers as LayerJson[];
    const nameOf = (entry: LayerJson): string => String(entry.name ?? entry.config.name);
    const calls = new Map(entries.map((entry) => [nameOf(entry), [] as SymbolicTensor[][]]));
    const layers = new Map<LayerJson, Layer>();
    for (const entry of entries) {
      if (entry.class_name === "InputLayer") calls.get(nameOf(entry))?.push([readInput(entry)]);
      else if (!isOperation(entry)) layers.set(entry, this.layer(entry));
    }
    const resolver =
      (skipped: ReadonlyMap<string, number>): Resolve =>
      ([name, call, port]) => {
        const made =
          calls.get(name) ??
          invalid(`the model refers to a layer "${name}" that it does not have.`);
        const outputs = made[Math.max(call - (skipped.get(name) ?? 0), 0)];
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
            const [layer, args] = [layers.get(entry), readArguments(call, resolve)];
            made.push(layer ? callLayer(layer, args) : callOperation(entry, args, this.writer));
            hasAdvanced = true;
          }
        } catch (error) {
          if (error !== NOT_YET) throw error;
        }
      }
      if (!hasAdvanced)
        invalid(`layer "${nameOf(waiting[0])}" reads a value that nothing computes.`);
    }

    // Keras numbers a nested model's named inputs and outputs in the order of their names. tfn 0.1,
    // whose inputs have no `sparse`, wrote them in their own order.
    const isSorted = !isOutermost && entries.some((entry) => "sparse" in entry.config);
    const ports = (json: Json | undefined): unknown => {
      if (isReference(json)) return resolver(inOutputs)(json);
      if (!isJsonObject(json)) return (json as Json[]).map(ports).flatMap(symbolsIn);
      if (json.class_name) return ports(readValue(json) as Json);
      const keys = isSorted ? Object.keys(json).sort() : Object.keys(json);
      return Object.fromEntries(keys.map((key) => [key, ports(json[key])]));
    };
    const [inputs, outputs] = [config.input_layers, config.output_layers].map(ports) as Ports[];
    const order = entries.flatMap(
      (entry) => calls.get(nameOf(entry))?.map(([{ layer }]) => layer) ?? [],
    );
    return functionalModel({ inputs, outputs, name: config.name as string | undefined }, order);
  }
}

/** A nested model's calls may be numbered from 1, since its own wiring once counted as a call. */
function skippedCalls(config: JsonObject, nameOf: (entry: LayerJson) => string) {
  const entries = config.layers as LayerJson[];
  const nested = entries.filter(isModel);
  if (nested.every(({ inbound_nodes: calls }) => isJsonObject(calls?.[0]))) {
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

/** Where a file gives no version, only Keras 3's names the module of a model. */
function writerOf(json: LayerJson, kerasVersion: unknown): Writer {
  const version = String(kerasVersion ?? (json as JsonObject).keras_version ?? "");
  if (version.startsWith("tfjs")) return "tfjs";
  const isKeras3 = version ? Number.parseInt(version, 10) >= 3 : json.module !== undefined;
  return isKeras3 ? "keras3" : "keras2";
}

/** `kerasVersion` is what the file says of its writer. A failure leaves nothing allocated. */
export function readModel(json: unknown, kerasVersion?: unknown): LayersModel {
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
  const reader = new ModelReader(writerOf(given, kerasVersion));
  try {
    const model = reader.model(given, true);
    reader.made.push(model);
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
