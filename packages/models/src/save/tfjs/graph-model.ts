/** Writes a TF.js graph model: model.json, and its weights in one file. */

import {
  encodeText,
  type Graph,
  hostTensor,
  isControlFlow,
  joinBytes,
  mapFunctions,
  NarrowTensor,
  runLengthOf,
  sizeOf,
  unsupported,
  type Work,
  writeWeight,
} from "@tfn/core/internal";
import { copyGraph } from "../../formats/tensorflow/copy-graph.ts";
import { Emitter } from "../../formats/tensorflow/emitter.ts";
import { shapeProto } from "../../formats/tensorflow/encode-attr.ts";
import { listNames } from "../../model/inputs.ts";
import { DEFAULT_SIGNATURE, type Precision } from "../../model/model.ts";
import { narrowing } from "../../precision/graphs.ts";
import { replaceWeights, weightsIn } from "../../precision/weights.ts";
import type { Files } from "../files.ts";
import { freezerFor } from "../frozen.ts";
import { VERSIONS } from "../graph-def.ts";
import { type Endpoint, isVariable, type Port, type Program, type SavedTable } from "../program.ts";
import { folded } from "./folding.ts";
import { keepingListElements } from "./list-elements.ts";
import { respelled } from "./respell.ts";
import { dtypeJson, type NodeJson, Topology } from "./topology.ts";

const WEIGHTS_FILE = "weights.bin";

/** TF.js would scale a whole table on each run. This has it scale the rows that it has looked up. */
function scalingAfterLookUps(graph: Graph): Graph {
  const weights = weightsIn(graph);
  return copyGraph(graph, (to, { op, attrs, inputs: ids }, inputs) => {
    if (isControlFlow(op)) return to.add(op, inputs, mapFunctions(attrs, scalingAfterLookUps));
    const [table, , axis] = ids.map((id) => weights.get(id));
    if (op !== "GatherV2" || !(table instanceof NarrowTensor) || Number(axis?.data[0]) !== 0)
      return;
    const { scales, zeroPoints, offsets } = table.quantization ?? {};
    const [rows, ...rest] = table.shape;
    const isByRow = scales?.length === rows && runLengthOf(table) === sizeOf(rest);
    if (!isByRow || zeroPoints || offsets) return;
    const factors = hostTensor(scales as Float32Array, [rows, ...rest.map(() => 1)], "float32");
    const parts = [new NarrowTensor(table.levels), factors].map((part) =>
      to.one(op, [writeWeight(to, part), ...inputs.slice(1)], attrs),
    );
    return to.emit("Mul", parts);
  });
}

function* soleEndpoint(
  program: Program,
): Work<Omit<Endpoint, "resources"> & { resources: SavedTable[] }> {
  const names = program.endpoints.map(({ name }) => name);
  const chosen = program.endpoints[names.length > 1 ? names.indexOf(DEFAULT_SIGNATURE) : 0];
  if (!chosen) {
    unsupported(
      `A TF.js graph model has one signature, but this model has ${listNames(names)}. Load only one of them: see \`signatures\`, or --signature.`,
    );
  }
  const endpoint = yield* (yield* freezerFor({ ...program, endpoints: [chosen] })).freeze(chosen);
  const changed = endpoint.resources.find((resource) => isVariable(resource) || resource.isMutable);
  if (changed) {
    const what = isVariable(changed) ? `the variable ${changed.name}` : "a table";
    unsupported(
      `A TF.js graph model keeps no state, but this model changes ${what}. Save a SavedModel instead.`,
    );
  }
  return { ...endpoint, resources: endpoint.resources as SavedTable[] };
}

/** TF.js finds a table by its node's name, which the graph and its initializer share. */
function writeTable(topology: Topology, table: SavedTable, initializer: NodeJson[]): NodeJson {
  const name = topology.newName("table");
  const types = { key_dtype: table.keys.dtype, value_dtype: table.values.dtype };
  const node = topology.node(name, "HashTableV2", [], { ...types, shared_name: name });
  const to = new Emitter();
  to.name = `${name}/contents`;
  const handle = to.input({ dtype: "resource" });
  to.emit("LookupTableImportV2", [handle, to.constant(table.keys), to.constant(table.values)]);
  initializer.push(node);
  topology.write(to.finish(name, []), [{ name, dtype: "resource" }], initializer);
  return node;
}

const infosOf = (ports: readonly Port[], names: readonly string[]): object =>
  Object.fromEntries(
    ports.map(([key, { dtype, shape }], at) => [
      key,
      { name: `${names[at]}:0`, dtype: dtypeJson(dtype), tensorShape: shapeProto(shape) },
    ]),
  );

export function* encodeGraphModel(program: Program, precision: Precision | undefined): Work<Files> {
  const { inputs, outputs, resources, graph: frozen } = yield* soleEndpoint(program);
  const lacking = new Set<string>();
  let graph = keepingListElements(yield* respelled(yield* folded(frozen), lacking), lacking);
  if (lacking.size > 0)
    unsupported(`TF.js cannot run ${[...lacking].sort().join(", ")}. Save a SavedModel instead.`);
  graph = yield* folded(graph);
  if (precision)
    graph = yield* replaceWeights(graph, (yield* narrowing([graph], precision)).replace);

  const topology = new Topology();
  const placeholders = inputs.map(([key, { dtype, shape }]) =>
    topology.node(topology.newName(key), "Placeholder", [], { dtype, shape }),
  );
  // Named now, so that no inner node takes an output's name.
  const outputNames = outputs.map(([key]) => topology.newName(key));
  const initializer: NodeJson[] = [];
  const node = [
    ...placeholders,
    ...resources.map((each) => writeTable(topology, each, initializer)),
  ];
  const given = node.map(({ name }, at) => ({ name, dtype: graph.inputs[at].dtype }));
  topology.write(scalingAfterLookUps(graph), given, node).forEach(({ name, dtype }, at) => {
    node.push(topology.node(outputNames[at], "Identity", [name], { T: dtype }));
  });

  const { functions, weights } = topology;
  const inputNames = placeholders.map(({ name }) => name);
  const json = {
    format: "graph-model",
    generatedBy: "tfn",
    signature: { inputs: infosOf(inputs, inputNames), outputs: infosOf(outputs, outputNames) },
    modelTopology: { node, library: { function: functions }, versions: VERSIONS },
    ...(initializer.length > 0 && { modelInitializer: { node: initializer, versions: VERSIONS } }),
    weightsManifest: [{ paths: [WEIGHTS_FILE], weights: weights.entries }],
  };
  return new Map([
    ["model.json", [encodeText(JSON.stringify(json))]],
    // A vocabulary is in too many parts to write each by itself.
    [WEIGHTS_FILE, initializer.length > 0 ? [yield* joinBytes(weights.parts)] : weights.parts],
  ]);
}
