/**
 * Signatures for a SavedModel that has none, as on TensorFlow Hub: each traced method of its root
 * object becomes a call, with a placeholder for each argument and a node for each capture.
 */

import { decodeShape, fromJson, GRAPH, invalid, Message, unsupported } from "@tfn/core/internal";
import type { GraphDef } from "./graph-def.ts";
import { MAX_NESTING, tooDeep } from "./lower.ts";
import type { NodeDef, TensorName } from "./node-def.ts";
import { pathsOf, type TrackedVariable, trackedVariable } from "./object-graph.ts";
import { type Endpoint, type Endpoints, endpointOf } from "./signatures.ts";

interface Leaf {
  /** The nearest dictionary key above it. */
  readonly key: string;
  readonly value: Message<"StructuredValue">;
}

/** A StructuredValue's leaves, in the order in which Python flattens them. */
function leavesOf(value: Message<"StructuredValue">, key = "", depth = 0): Leaf[] {
  if (depth > MAX_NESTING) throw tooDeep();
  const sequence = value.messageIfAny("listValue") ?? value.messageIfAny("tupleValue");
  if (sequence)
    return sequence.messages("values").flatMap((item) => leavesOf(item, key, depth + 1));
  const fields = value.messageIfAny("dictValue")?.map("fields");
  const named = fields
    ? [...fields].sort(([a], [b]) => (a < b ? -1 : 1))
    : value.messageIfAny("namedTupleValue")?.map("values");
  if (!named) return [{ key, value }];
  return [...named].flatMap(([name, item]) => leavesOf(item, name, depth + 1));
}

const specIn = ({ value }: Leaf): Message<"TensorSpecProto"> | undefined =>
  value.messageIfAny("tensorSpecValue");
const argumentsOf = (trace: Message<"SavedConcreteFunction">): Leaf[] =>
  leavesOf(trace.message("canonicalizedInputSignature"));
const resultsOf = (trace: Message<"SavedConcreteFunction">): Leaf[] =>
  leavesOf(trace.message("outputSignature"));

type Typed = Message<"TensorSpecProto"> | Message<"SavedVariable">;

const shapeOf = (spec: Typed) => decodeShape(spec.message("shape"));

function attrsOf(spec: Typed): object {
  const sizes = shapeOf(spec);
  const shape = sizes ? { dim: sizes.map((size) => ({ size })) } : { unknownRank: true };
  return { dtype: { type: spec.number("dtype") }, shape: { shape } };
}

/** Each keeps its own name, if it has one that no other has. */
const distinct = (names: readonly string[], stem: string): string[] =>
  names.map((name, at) =>
    name && names.indexOf(name) === names.lastIndexOf(name) ? name : `${name || stem}_${at}`,
  );

export class Callables {
  readonly signatures = new Map<string, Endpoints>();
  readonly tracked = new Map<NodeDef, TrackedVariable>();
  private readonly graph: GraphDef;
  private readonly assets: readonly TensorName[];
  private readonly objects: readonly Message<"SavedObject">[];
  private readonly traces: ReadonlyMap<string, Message<"SavedConcreteFunction">>;
  private readonly paths: ReadonlyMap<number, string>;
  private readonly captures = new Map<number, TensorName>();

  /** Adds its nodes to `graph`. `assets` lists the tensors that stand for the assets' paths. */
  constructor(
    objectGraph: Message<"SavedObjectGraph">,
    graph: GraphDef,
    assets: readonly TensorName[],
  ) {
    this.graph = graph;
    this.assets = assets;
    this.objects = objectGraph.messages("nodes");
    this.traces = objectGraph.map("concreteFunctions");
    this.paths = pathsOf(this.objects);
    const members = this.childrenOf(0);
    const call = this.traceOf(members.get("__call__"));
    if (call) this.addSignature("serving_default", call);
    else {
      for (const [name, id] of members) {
        const trace = this.traceOf(id);
        if (trace) this.addSignature(name, trace);
      }
    }
    if (this.signatures.size > 0) return;
    unsupported(
      "the SavedModel has no signatures, and no traced method that takes and gives dense tensors. Save it again with `tf.saved_model.save(model, path, signatures=...)`, or Keras's `model.export`.",
    );
  }

  private childrenOf(id: number): Map<string, number> {
    const children = this.objects[id]?.messages("children") ?? [];
    return new Map(children.map((child) => [child.string("localName"), child.number("nodeId")]));
  }

  /** Of a method's traces, the first with the fewest flags set, such as `training`. */
  private traceOf(id: number | undefined): string | undefined {
    const method = this.objects[id as number]?.message("function");
    const traces = (method?.strings("concreteFunctions") ?? []).flatMap((name) => {
      const trace = this.traces.get(name);
      if (!trace) return [];
      const given = argumentsOf(trace);
      const leaves = [...given, ...resultsOf(trace)];
      if (leaves.some(({ value }) => value.messageIfAny("typeSpecValue"))) return [];
      return { name, flags: given.filter(({ value }) => value.number("boolValue")).length };
    });
    return traces.sort((a, b) => a.flags - b.flags)[0]?.name;
  }

  private addNode(op: string, input: readonly TensorName[], attr: object = {}): NodeDef {
    // No name that TensorFlow gives has a space.
    const name = `${op} ${this.graph.nodes.all.length}`;
    return this.graph.addNode(Message.of(GRAPH, "NodeDef", fromJson({ name, op, input, attr })));
  }

  private addCall(name: string, args: readonly TensorName[]): string {
    const captured = this.traces.get(name)?.numbers("boundInputs") ?? [];
    return this.addNode(name, [...args, ...captured.map((id) => this.capture(Number(id)))]).name;
  }

  private capture(id: number): TensorName {
    if (!this.captures.has(id)) this.captures.set(id, this.makeCapture(id));
    return this.captures.get(id) as TensorName;
  }

  private makeCapture(id: number): TensorName {
    const object =
      this.objects[id] ?? invalid(`a function captures object ${id}, which is missing.`);
    const variable = object.messageIfAny("variable");
    if (variable) {
      const handle = this.addNode("VarHandleOp", [], attrsOf(variable));
      this.tracked.set(handle, trackedVariable(variable, handle, this.paths.get(id)));
      return `${handle.name}:0`;
    }
    const constant = object.messageIfAny("constant");
    if (constant) return `${constant.string("operation")}:0`;
    const asset = object.messageIfAny("asset");
    const path = asset && this.assets[asset.number("assetFileDefIndex")];
    if (path) return path;
    // A table is known by its name, so this is the one that the model's initialiser fills.
    const create = this.traceOf(this.childrenOf(id).get("_create_resource"));
    if (create) return `${this.addNode(create, []).name}:0`;
    return unsupported(`a function captures ${this.paths.get(id)}, which only Python can restore.`);
  }

  private addSignature(signature: string, name: string): void {
    const trace = this.traces.get(name) as Message<"SavedConcreteFunction">;
    const [given, results] = [argumentsOf(trace), resultsOf(trace)].map((of) => of.filter(specIn));
    const [inputSpecs, outputSpecs] = [given, results].map(
      (of) => of.map(specIn) as Message<"TensorSpecProto">[],
    );
    const inputs = inputSpecs.map((spec) =>
      endpointOf(this.graph, this.addNode("Placeholder", [], attrsOf(spec)).name),
    );
    const call = this.addCall(
      name,
      inputs.map(({ tensor }) => tensor),
    );
    const outputs = outputSpecs.map((spec, port) => ({
      ...endpointOf(this.graph, `${call}:${port}`),
      shape: shapeOf(spec),
    }));
    const byName = (all: Endpoint[], names: string[], stem: string): Map<string, Endpoint> =>
      new Map(distinct(names, stem).map((key, at) => [key, all[at]]));
    const inputNames = given.map(({ key }, at) => key || inputSpecs[at].string("name"));
    const outputNames = results.map(({ key }) => key);
    this.signatures.set(signature, {
      inputs: byName(inputs, inputNames, "input"),
      outputs: byName(outputs, outputNames, "output"),
    });
  }
}
