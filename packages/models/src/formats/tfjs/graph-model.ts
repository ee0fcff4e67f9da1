/** Imports a TF.js graph model: a GraphDef as JSON, with its constants in shards. */

import type { DType } from "@tfn/core";
import {
  atOnce,
  fromJson,
  type HostTensor,
  hostTensor,
  invalid,
  Message,
  type NumberArray,
  SAVED_MODEL,
  writeWeight,
} from "@tfn/core/internal";
import { DEFAULT_SIGNATURE } from "../../model/model.ts";
import { flatten, type ImportedGraph } from "../../run/imported-graph.ts";
import { type ModelFile, parsing, parsingInSlices } from "../../sources/source.ts";
import type { Emitter } from "../tensorflow/emitter.ts";
import { GraphDef, isPlaceholder } from "../tensorflow/graph-def.ts";
import type { Rewrite } from "../tensorflow/legacy-ops.ts";
import { type NodeDef, tensorName } from "../tensorflow/node-def.ts";
import { loadOpDefs } from "../tensorflow/op-defs.ts";
import {
  type Endpoints,
  endpointOf,
  guessEndpoints,
  type Presets,
  readEndpoints,
  SignedGraph,
} from "../tensorflow/signatures.ts";
import { checkAttributes } from "./attributes.ts";
import { TFJS_ATTRIBUTES, TFJS_OPS } from "./ops.ts";
import { readWeights, type WeightsManifest } from "./weights.ts";

export interface GraphModelJson {
  readonly modelTopology: unknown;
  readonly weightsManifest?: WeightsManifest;
  readonly signature?: unknown;
  readonly userDefinedMetadata?: { readonly signature?: unknown };
  readonly modelInitializer?: unknown;
  readonly initializerSignature?: unknown;
}

/** TF.js has few dtypes, so it stores an int64 or uint8 constant as int32, and a float64 as float32. */
function withDType(weight: HostTensor, dtype: DType = weight.dtype): HostTensor {
  if (weight.dtype === dtype) return weight;
  const data = weight.data as NumberArray;
  return hostTensor(dtype === "uint32" ? Uint32Array.from(data) : data, weight.shape, dtype);
}

function constantsFrom(weights: Map<string, HostTensor>): Rewrite {
  return (to, node) => {
    const weight = weights.get(node.name);
    if (weight) {
      const value = withDType(weight, node.attr<DType>("dtype", "type"));
      weights.set(node.name, value);
      return [writeWeight(to, value)];
    }
    const tensor = node.rawAttrs.get("value")?.message("tensor");
    const isInline =
      (["tensorContent", "stringVal"] as const).some((field) => tensor?.strings(field).length) ||
      (["floatVal", "intVal", "int64Val", "boolVal"] as const).some(
        (field) => tensor?.numbers(field).length,
      );
    const value = node.attr<HostTensor>("value", "tensor");
    if (!value || (!isInline && value.data.length > 0))
      invalid(`the weights have no ${node.name}.`);
    return [to.constant(value)];
  };
}

const graphIn = (json: unknown) => Message.of(SAVED_MODEL, "GraphDef", fromJson(json));
const signatureIn = (json: unknown) => Message.of(SAVED_MODEL, "SignatureDef", fromJson(json));

const check = (node: NodeDef): void => checkAttributes(node, TFJS_ATTRIBUTES[node.op]);

const resourceIdOf = (info: Message<"TensorInfo">): unknown => info.numbers("resourceId")[0];

function endpointsOf(graph: GraphDef, signature: Message<"SignatureDef">): Endpoints {
  const guessed = guessEndpoints(graph, (tensor) => tensor.replace(/:0$/, ""));
  const listed = [...signature.map("inputs")].filter(
    ([, info]) => resourceIdOf(info) === undefined,
  );
  const inputs = readEndpoints(graph, new Map(listed));
  for (const [key, { tensor }] of inputs) {
    // Old converters list variables among the inputs, and TF.js goes by the placeholder's shape.
    if (isPlaceholder(graph.nodes.producerOf(tensor))) inputs.set(key, endpointOf(graph, tensor));
    else if (graph.nodes.producerOf(tensor).op === "Const") inputs.delete(key);
  }
  const outputs = readEndpoints(graph, signature.map("outputs"));
  return {
    inputs: inputs.size > 0 ? inputs : guessed.inputs,
    outputs: outputs.size > 0 ? outputs : guessed.outputs,
  };
}

/** Newer converters pass the initializer's tables to the graph as inputs, matched by number. */
function tablesOf(
  initializer: GraphDef,
  signature: Message<"SignatureDef">,
  made: Message<"SignatureDef">,
): Presets {
  const outputs = new Map(
    [...made.map("outputs").values()].map((info) => [resourceIdOf(info), info]),
  );
  const inputs = [...signature.map("inputs").values()].filter(
    (info) => resourceIdOf(info) !== undefined,
  );
  return new Map(
    inputs.map((input) => {
      const output =
        outputs.get(resourceIdOf(input)) ??
        invalid("the initializer lacks one of the graph's tables.");
      const lowering = initializer
        .startLowering()
        .finish("table", [tensorName(output.string("name"))]);
      const graph = atOnce(flatten(atOnce(lowering)));
      const maker = graph.nodes.find(({ outputs: [id] }) => id === graph.outputs[0]);
      const make = (to: Emitter) => to.one(maker?.op ?? "", [], maker?.attrs);
      return [tensorName(input.string("name")), make];
    }),
  );
}

export async function importGraphModel(
  modelFile: ModelFile,
  json: GraphModelJson,
): Promise<ImportedGraph> {
  const { source, name } = modelFile;
  const file = source.locate(name);
  const graphDefs = () => [json.modelTopology, json.modelInitializer].map(graphIn);
  await loadOpDefs(file, graphDefs, TFJS_OPS);
  const weights = await readWeights(modelFile, json.weightsManifest);
  const byName = new Map(weights.map(({ name, value }) => [name, value]));
  const rewrites = { ...TFJS_OPS, Const: constantsFrom(byName) };
  const signature = signatureIn(json.userDefinedMetadata?.signature ?? json.signature);
  const what = "TF.js graph model";
  const read = (topology: unknown): Promise<GraphDef> =>
    parsingInSlices(file, what, GraphDef.read(graphIn(topology), rewrites, check));
  const [graph, initializer] = [await read(json.modelTopology), await read(json.modelInitializer)];
  const { endpoints, presets } = parsing(file, what, () => {
    const presets = tablesOf(initializer, signature, signatureIn(json.initializerSignature));
    return { presets, endpoints: endpointsOf(graph, signature) };
  });
  const all = new Map([[DEFAULT_SIGNATURE, endpoints]]);
  const initOps = initializer.nodes.all.map((node) => node.name);
  return {
    ...new SignedGraph(graph, all, source.loading.options, { presets, isOpen: true }).asImported(),
    format: "tfjs_graph",
    file,
    lowerSetUp: () => initializer.startLowering().finish("init", [], initOps),
    readAsset: (path) => source.readAsset(path),
    replaceConstants(replace) {
      for (const [name, value] of byName) byName.set(name, replace(value));
    },
  };
}
