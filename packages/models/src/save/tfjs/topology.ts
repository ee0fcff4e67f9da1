/** Writes graphs as the JSON that TF.js reads. */

import type { DType, PartialShape } from "@tfn/core";
import {
  type AttrItem,
  type AttrKind,
  type Attrs,
  argTypes,
  DTYPES,
  dataTypeName,
  encodeText,
  type Graph,
  type HostTensor,
  keyOfBytes,
  literalKey,
  NarrowTensor,
  opDefOf,
  specOf,
  unsupported,
  type ValueId,
} from "@tfn/core/internal";
import { FIELD_OF, shapeProto } from "../../formats/tensorflow/encode-attr.ts";
import { typedAttrs } from "../../formats/tensorflow/encode-function.ts";
import { weightKey, weightsIn } from "../../precision/weights.ts";
import { STORED_INPUT } from "./list-elements.ts";
import { fitsManifest, WeightsFile } from "./weights-file.ts";

export interface NodeJson {
  readonly name: string;
  readonly op: string;
  readonly input?: readonly string[];
  readonly attr: Readonly<Record<string, unknown>>;
}

export interface Reference {
  readonly name: string;
  readonly dtype: DType;
}

/** TF.js knows these names, and computes in 32 bits whichever it is told. */
const KNOWN_DTYPES =
  /^(float(16|32|64)|int(8|32|64)|uint8|bool|string|complex64|resource|variant)$/;

export function dtypeJson(dtype: DType): string {
  if (/^u?int16$/.test(dtype)) return dtypeJson("int32");
  if (!KNOWN_DTYPES.test(dtype)) unsupported(`TF.js has no ${dtype}. Save a SavedModel instead.`);
  return dataTypeName(DTYPES[dtype].code);
}

export class Topology {
  readonly weights: WeightsFile = new WeightsFile();
  readonly functions: unknown[] = [];
  /** TF.js finds the constants of every function in one list, so no two nodes may share a name. */
  private readonly names = new Set<string>();
  private readonly constants = new Map<string, string>();

  /** `wanted`, or as near to it as can be. */
  newName(wanted: string): string {
    const stem = wanted.replace(/:0$/, "").replace(/[^\w./-]/g, "_") || "node";
    let name = stem;
    for (let index = this.names.size; this.names.has(name); index++) name = `${stem}_${index}`;
    this.names.add(name);
    return name;
  }

  node(name: string, op: string, input: readonly string[], attrs: Attrs): NodeJson {
    const attr = typedAttrs(op, attrs).map(({ name, kind, list, value }) => {
      const field = FIELD_OF[kind];
      if (!list) return [name, { [field]: this.item(kind, value as AttrItem) }];
      return [
        name,
        { list: { [field]: (value as AttrItem[]).map((item) => this.item(kind, item)) } },
      ];
    });
    return { name, op, ...(input.length > 0 && { input }), attr: Object.fromEntries(attr) };
  }

  /** Adds a graph's nodes to `nodes`, and gives its results. */
  write(graph: Graph, inputs: readonly Reference[], nodes: NodeJson[]): Reference[] {
    const weights = weightsIn(graph);
    const values = new Map(inputs.entries());
    const written = new Set(nodes.map(({ name }) => name));
    const stored = new Map<ValueId, readonly [name: string, value: HostTensor]>();
    // A constant is written when it is first used, so that the levels of a narrow one never are.
    const referTo = (id: ValueId): Reference => {
      const [wanted, value] = stored.get(id) ?? [];
      if (wanted === undefined || !value) return values.get(id) as Reference;
      const name = this.constant(wanted, value);
      if (!written.has(name))
        nodes.push(this.node(name, "Const", [], { dtype: value.dtype, value }));
      written.add(name);
      return { name, dtype: value.dtype };
    };
    for (const { op, name: wanted, inputs: ids, outputs, attrs } of graph.nodes) {
      const weight = weights.get(outputs[0]);
      if (weight && (!(weight instanceof NarrowTensor) || fitsManifest(weight))) {
        stored.set(outputs[0], [wanted, weight]);
        continue;
      }
      const name = this.newName(wanted || op);
      const input = ids.map((id) => referTo(id).name);
      nodes.push(this.node(name, op, input, attrs));
      argTypes(opDefOf(op).outputs, attrs).forEach((dtype, port) => {
        values.set(outputs[port], { name: port > 0 ? `${name}:${port}` : name, dtype });
      });
    }
    return graph.outputs.map(referTo);
  }

  /**
   * TF.js can give only one output of a node, so each result has a node of its own. That gives a copy
   * unless a list holds the tensor by then, so it waits for the nodes that write to lists.
   */
  private result({ name, dtype }: Reference, nodes: NodeJson[]): string {
    const writes = nodes.flatMap((node) => (node.op in STORED_INPUT ? `^${node.name}` : []));
    const node = this.node(this.newName("result"), "Identity", [name, ...writes], { T: dtype });
    nodes.push(node);
    return node.name;
  }

  private constant(wanted: string, value: HostTensor): string {
    const spec = specOf(value.dtype, value.shape);
    const key =
      value instanceof NarrowTensor ? spec.key + weightKey(value) : literalKey(spec, value.data);
    let name = this.constants.get(key);
    if (name === undefined) {
      name = this.newName(`${wanted}/value`);
      this.constants.set(key, name);
      this.weights.add(name, value);
    }
    return name;
  }

  private addFunction(graph: Graph): string {
    const name = this.newName(graph.name.replaceAll("/", "_"));
    const inputs = graph.inputs.map(({ dtype }, at) => ({
      name: this.newName(`input_${at}`),
      dtype,
    }));
    const nodeDef: NodeJson[] = [];
    const results = this.write(graph, inputs, nodeDef);
    const args = (references: readonly Reference[]) =>
      references.map(({ name, dtype }) => ({ name, type: dtypeJson(dtype) }));
    const outputs = results.map(({ dtype }, at) => ({ name: `output_${at}`, dtype }));
    const ret = outputs.map(({ name }, at) => [name, this.result(results[at], nodeDef)]);
    const signature = { name, inputArg: args(inputs), outputArg: args(outputs) };
    this.functions.push({ signature, nodeDef, ret: Object.fromEntries(ret) });
    return name;
  }

  private item(kind: AttrKind, item: AttrItem): unknown {
    if (kind === "type") return dtypeJson(item as DType);
    if (kind === "shape") return shapeProto(item as PartialShape);
    if (kind === "func") return { name: this.addFunction(item as Graph) };
    if (kind === "string")
      return btoa(keyOfBytes(typeof item === "string" ? encodeText(item) : (item as Uint8Array)));
    if (kind !== "tensor") return kind === "int" ? `${item}` : item;
    const { dtype, shape } = item as HostTensor;
    return { dtype: dtypeJson(dtype), tensorShape: shapeProto(shape) };
  }
}
