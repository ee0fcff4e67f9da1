/**
 * Writes a SavedModel. It describes the model twice, as TensorFlow's own do: as a graph with
 * signatures for sessions, and as a tree of objects for Python.
 */

import {
  DTYPES,
  encodeMessageInParts,
  type Fields,
  type Graph,
  type HostTensor,
  hostTensor,
  mapInSteps,
  SAVED_MODEL,
  type Work,
} from "@tfn/core/internal";
import { Emitter, type Value } from "../formats/tensorflow/emitter.ts";
import { shapeProto } from "../formats/tensorflow/encode-attr.ts";
import { DEFAULT_SIGNATURE, type TensorInfo } from "../model/model.ts";
import { encodeBundle } from "./bundle.ts";
import type { Files } from "./files.ts";
import { GraphDefWriter } from "./graph-def.ts";
import {
  type ConcreteFunction,
  container,
  functionObject,
  listObject,
  NONE,
  ObjectGraph,
  type PythonObject,
  resourceObject,
  signatureObject,
  specsByName,
  tensorSpec,
  variableObject,
} from "./object-graph.ts";
import {
  type Endpoint,
  isVariable,
  type Port,
  type Program,
  type Resource,
  type SavedTable,
} from "./program.ts";

const INIT_SIGNATURE = "__saved_model_init_op";
const HANDLE = { dtype: "resource", shape: [] } as const;
const PYTHON_KEYWORDS =
  /^(False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)$/;

type Binding = readonly [key: string, tensor: string, info?: TensorInfo];

const keyOf = (index: number): string => `variables/${index}/.ATTRIBUTES/VARIABLE_VALUE`;
const dtypesOf = (ports: readonly Port[]) => ports.map(([, { dtype }]) => dtype);

/** Python lays a dictionary's values out in the order of their keys. */
const byName = (ports: readonly Port[]): Port[] => ports.toSorted(([a], [b]) => (a < b ? -1 : 1));

const asParameter = ([name, info]: Port, index: number): Port => [
  /^[A-Za-z]\w*$/.test(name) && !PYTHON_KEYWORDS.test(name) ? name : `argument_${index}`,
  info,
];

/** The endpoint as a function of its inputs in the given order, which gives its outputs by name. */
function reordered(endpoint: Endpoint, name: string, order: readonly Port[]): Graph {
  const { graph, inputs, outputs, resources } = endpoint;
  const to = new Emitter();
  const given = new Map(order.map((port) => [port, to.input(port[1])]));
  const handles = resources.map(() => to.input(HANDLE));
  const args = [...inputs.map((port) => given.get(port) as Value), ...handles];
  const results = to.call(graph, args, dtypesOf(outputs));
  return to.finish(
    name,
    byName(outputs).map((port) => results[outputs.indexOf(port)]),
  );
}

/** The function of a checkpoint's path and the variables' handles that saves or restores them. */
function* saverFunction(job: "save" | "restore", values: readonly HostTensor[]): Work<Graph> {
  const to = new Emitter();
  const path = to.input({ dtype: "string" });
  const handles = values.map(() => to.input(HANDLE));
  const dtypes = values.map(({ dtype }) => dtype);
  const where = [keyOf, () => ""].map((text) =>
    to.constant(hostTensor([...values.keys()].map(text), [values.length], "string")),
  );
  if (job === "save") {
    const read = yield* mapInSteps(handles, (of, at) =>
      to.one("ReadVariableOp", [of], { dtype: dtypes[at] }),
    );
    to.emit("SaveV2", [path, ...where, ...read], { dtypes });
  } else {
    const restored = to.emit("RestoreV2", [path, ...where], { dtypes });
    yield* mapInSteps(handles, (handle, at) => to.emit("AssignVariableOp", [handle, restored[at]]));
  }
  return to.finish(job, [to.one("Identity", [path])]);
}

const infosOf = (bindings: readonly Binding[]): Fields<"SignatureDef">["inputs"] =>
  bindings.map(([key, name, info]) => [
    key,
    { name, dtype: info && DTYPES[info.dtype].code, tensorShape: shapeProto(info?.shape ?? null) },
  ]);

/** The format of the checkpoint. */
const BUNDLE = 2;

class SavedModelWriter {
  private readonly graph = new GraphDefWriter();
  private readonly functions: ConcreteFunction[] = [];
  private readonly handles = new Map<Resource, { node: string; object: PythonObject }>();
  private readonly signatures = new Map<string, [inputs: Binding[], outputs: Binding[]]>();
  private readonly initializers: string[] = [];
  private readonly variables;
  private readonly objects: ObjectGraph;

  constructor({ endpoints, resources }: Program) {
    this.variables = resources.filter(isVariable);
    this.variables.forEach((variable, index) => {
      const node = this.graph.addVariable(variable.name, variable.value);
      this.handles.set(variable, { node, object: variableObject(variable, keyOf(index)) });
    });
    const tables = resources.filter((resource) => !isVariable(resource)) as SavedTable[];
    for (const table of tables) this.addTable(table);

    const main = endpoints.find(({ name }) => name === DEFAULT_SIGNATURE) ?? endpoints[0];
    const callable = this.addCallable(main);
    const signatures = endpoints.map((each) => [each.name, this.addSignature(each)] as const);
    const init = this.graph.add("NoOp", "NoOp", this.initializers);
    this.signatures.set(INIT_SIGNATURE, [[], [[INIT_SIGNATURE, init]]]);

    const trainable = this.variables.filter((variable) => variable.trainable);
    const root = container("_generic_user_object", [
      ["variables", listObject(this.objectsOf(this.variables))],
      ["trainable_variables", listObject(this.objectsOf(trainable))],
      ["tables", listObject(this.objectsOf(tables))],
      ["__call__", callable],
      // What Keras's own exports have, and its TFSMLayer calls.
      ["serve", callable],
      // Without it, TFLite's converter takes `serve` for Keras's, and drops the other signatures.
      ["_default_save_signature", callable],
      ["signatures", container("signature_map", signatures)],
    ]);
    this.objects = new ObjectGraph(root, this.functions);
  }

  *files(): Work<Files> {
    const saver = yield* this.addSaver();
    const metaGraph: Fields<"MetaGraphDef"> = {
      metaInfoDef: { tags: ["serve"], tensorflowVersion: "2.19.0", strippedDefaultAttrs: true },
      graphDef: yield* this.graph.fields(),
      saverDef: saver && {
        filenameTensorName: saver[0],
        saveTensorName: saver[1],
        restoreOpName: saver[2],
        version: BUNDLE,
      },
      signatureDef: Array.from(this.signatures, ([name, [inputs, outputs]]) => [
        name,
        {
          inputs: infosOf(inputs),
          outputs: infosOf(outputs),
          methodName: name === INIT_SIGNATURE ? undefined : "tensorflow/serving/predict",
        },
      ]),
      objectGraphDef: this.objects.fields(),
    };
    const message = yield* encodeMessageInParts(SAVED_MODEL, "SavedModel", {
      savedModelSchemaVersion: 1,
      metaGraphs: [metaGraph],
    });
    const tensors = new Map(this.variables.map(({ value }, index) => [keyOf(index), value]));
    const data = [yield* this.objects.encodeForCheckpoint()];
    tensors.set("_CHECKPOINTABLE_OBJECT_GRAPH", { dtype: "string", shape: [], data });
    return new Map([["saved_model.pb", message], ...(yield* encodeBundle(tensors))]);
  }

  private objectsOf(resources: readonly Resource[]): PythonObject[] {
    return resources.map((resource) => this.handles.get(resource)?.object as PythonObject);
  }

  private nodesOf(resources: readonly Resource[]): string[] {
    return resources.map((resource) => this.handles.get(resource)?.node as string);
  }

  private addFunction(graph: Graph, call: Partial<ConcreteFunction>): ConcreteFunction {
    const name = this.graph.nameOf(graph);
    const added = { name, captures: [], positional: [], keywords: [], result: NONE, ...call };
    this.functions.push(added);
    return added;
  }

  private addTable(table: SavedTable): void {
    const { keys, values, isMutable } = table;
    const op = isMutable ? "MutableHashTableV2" : "HashTableV2";
    const shared_name = `table_${this.handles.size}`;
    const attrs = { key_dtype: keys.dtype, value_dtype: values.dtype, shared_name };
    const [create, fill] = [new Emitter(), new Emitter()];
    const creator = create.finish("create_table", create.emit(op, [], attrs));
    fill.emit("LookupTableImportV2", [
      fill.input(HANDLE),
      fill.constant(keys),
      fill.constant(values),
    ]);
    const done = hostTensor(true);
    const initializer = fill.finish("fill_table", [fill.constant(done)]);

    const children: [string, PythonObject][] = [];
    const object = resourceObject(children);
    const creating = this.addFunction(creator, { result: tensorSpec(["table", HANDLE]) });
    const filling = this.addFunction(initializer, {
      captures: [object],
      result: tensorSpec(["done", done]),
    });
    children.push(["_create_resource", functionObject(creating)]);
    children.push(["_initialize", functionObject(filling)]);
    const node = this.graph.add(shared_name, op, [], attrs);
    this.handles.set(table, { node, object });
    this.initializers.push(`^${this.graph.call(initializer, [node], ["bool"])}`);
  }

  private addCallable(endpoint: Endpoint): PythonObject {
    const { inputs, outputs, resources } = endpoint;
    return functionObject(
      this.addFunction(reordered(endpoint, "call", inputs), {
        captures: this.objectsOf(resources),
        positional: inputs.map(asParameter),
        result: outputs.length === 1 ? tensorSpec(outputs[0]) : specsByName(outputs),
      }),
    );
  }

  private addSignature(endpoint: Endpoint): PythonObject {
    const { name, resources } = endpoint;
    const [inputs, outputs] = [endpoint.inputs, endpoint.outputs].map(byName);
    const wrapper = reordered(endpoint, "signature_wrapper", inputs);
    const feeds = inputs.map(([key, { dtype, shape }]) =>
      this.graph.add(`${name}_${key}`, "Placeholder", [], { dtype, shape }),
    );
    const call = this.graph.call(
      wrapper,
      [...feeds, ...this.nodesOf(resources)],
      dtypesOf(outputs),
    );
    this.signatures.set(name, [
      inputs.map(([key, info], at) => [key, `${feeds[at]}:0`, info]),
      outputs.map(([key, info], at) => [key, `${call}:${at}`, info]),
    ]);
    return signatureObject(
      this.addFunction(wrapper, {
        captures: this.objectsOf(resources),
        keywords: inputs,
        result: specsByName(outputs),
      }),
    );
  }

  /** Gives the names of the path's tensor, the saving tensor and the restoring op. */
  private *addSaver(): Work<string[] | undefined> {
    if (this.variables.length === 0) return undefined;
    const path = this.graph.add("saver_filename", "Placeholder", [], {
      dtype: "string",
      shape: [],
    });
    const values = this.variables.map(({ value }) => value);
    const call = (saver: Graph): string =>
      this.graph.call(saver, [path, ...this.nodesOf(this.variables)], ["string"]);
    const save = call(yield* saverFunction("save", values));
    const restore = call(yield* saverFunction("restore", values));
    return [`${path}:0`, `${save}:0`, restore];
  }
}

export function* encodeSavedModel(program: Program): Work<Files> {
  const writer = new SavedModelWriter(program);
  yield;
  return yield* writer.files();
}
