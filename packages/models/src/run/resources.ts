/** Finds the variables and tables that an inlined graph names, and ties them to one model's own. */

import type { DType } from "@tfn/core";
import {
  type Attrs,
  bindAttrs,
  constNode,
  type Graph,
  GraphBuilder,
  type HostTensor,
  hasTrait,
  hostTensor,
  invalid,
  isControlFlow,
  isLoop,
  mapFunctions,
  type Node,
  type NodeWriter,
  opDefOf,
  subgraphsOf,
  unsupported,
  type ValueId,
  type ValueType,
  writeWeight,
} from "@tfn/core/internal";

/** The name of the variable or table that a node stands for, if it stands for one. */
export const resourceNameOf = ({ op, attrs }: Node): string | undefined =>
  hasTrait(op, "namesResource") && attrs.shared_name ? `${attrs.shared_name}` : undefined;

/** A graph and every function below it, each once. */
export function graphsIn(roots: readonly Graph[]): Set<Graph> {
  const graphs = new Set(roots);
  for (const { nodes } of graphs) {
    for (const { attrs } of nodes) for (const body of subgraphsOf(attrs)) graphs.add(body);
  }
  return graphs;
}

export const nodesIn = (roots: readonly Graph[]): Node[] =>
  [...graphsIn(roots)].flatMap(({ nodes }) => nodes);

export const constantsOf = ({ nodes }: Graph): Map<ValueId, HostTensor> =>
  new Map(
    nodes.flatMap(({ op, outputs, attrs }) =>
      op === "Const" ? [[outputs[0], attrs.value as HostTensor]] : [],
    ),
  );

type Add = (op: string, inputs: readonly ValueId[], attrs: Attrs) => ValueId;
type Read = (add: Add, inputs: readonly ValueId[], attrs: Attrs) => ValueId;

const addConstant = (add: Add, value: HostTensor): ValueId =>
  add("Const", [], constNode(value).attrs);

/** Adds a variable's value, which stays narrow if it is. */
function addValue(add: Add, value: HostTensor): ValueId {
  const to: NodeWriter<{ readonly id: ValueId; readonly dtype: DType }> = {
    constant: (each) => ({ id: addConstant(add, each), dtype: each.dtype }),
    one(op, inputs, attrs = {}) {
      const dtypes = inputs.map(({ dtype }) => dtype);
      const ids = inputs.map(({ id }) => id);
      return { id: add(op, ids, bindAttrs(opDefOf(op), dtypes, attrs)), dtype: value.dtype };
    },
  };
  return writeWeight(to, value).id;
}

/** The ops that read a variable, as ops on its value. */
const READS = new Map<string, Read>(
  Object.entries<Read>({
    ReadVariableOp: (_add, [value]) => value,
    VarIsInitializedOp: (add) => addConstant(add, hostTensor(true)),
    ResourceGather: (add, inputs, { batch_dims, dtype, Tindices }) => {
      const axis = addConstant(add, hostTensor(batch_dims as number, [], "int32"));
      const attrs = { batch_dims, Tparams: dtype, Tindices, Taxis: "int32" };
      return add("GatherV2", [...inputs, axis], attrs);
    },
    ResourceGatherNd: (add, inputs, { dtype, Tindices, bad_indices_policy }) =>
      add("GatherNd", inputs, { Tparams: dtype, Tindices, bad_indices_policy }),
    VariableShape: (add, inputs, { dtype, out_type }) =>
      add("Shape", inputs, { T: dtype, out_type }),
  }),
);

export interface Resource {
  /** The node that makes it. */
  readonly node: Node;
  /** The constants that the node takes, such as a dense table's empty key. */
  readonly args: readonly HostTensor[];
  /** Whether it is a variable that the graphs do nothing with but read. */
  isPlainValue: boolean;
}

export function findResources(roots: readonly Graph[]): Map<string, Resource> {
  const resources = new Map<string, Resource>();
  for (const graph of graphsIn(roots)) {
    const byValue = new Map<ValueId, Resource>();
    const constants = constantsOf(graph);
    const escapes = (ids: readonly ValueId[]): void => {
      for (const id of ids) if (byValue.has(id)) (byValue.get(id) as Resource).isPlainValue = false;
    };
    for (const node of graph.nodes) {
      const held = byValue.get(node.inputs[0])?.node;
      const dtype = held?.op === "VarHandleOp" && READS.has(node.op) && node.attrs.dtype;
      if (dtype && dtype !== held.attrs.dtype) {
        invalid(`node ${node.name} reads ${dtype} from a ${held.attrs.dtype} variable.`);
      }
      if (!READS.has(node.op)) escapes(node.inputs);
      const name = resourceNameOf(node);
      if (name === undefined) continue;
      const args = node.inputs.map(
        (id) => constants.get(id) ?? unsupported(`table ${name} is made from computed values.`),
      );
      const resource = resources.get(name) ?? {
        node,
        args,
        isPlainValue: node.op === "VarHandleOp",
      };
      resources.set(name, resource);
      byValue.set(node.outputs[0], resource);
    }
    escapes(graph.outputs);
  }
  return resources;
}

/** A variable's value as a constant; or an input, which is its value or else a resource's handle. */
export type Binding = HostTensor | ValueType;

export interface BoundGraph {
  readonly graph: Graph;
  /** The resources that follow the graph's own inputs. */
  readonly captures: readonly string[];
}

/** Replaces each named resource with its binding if it has one, passing inputs down into loops and branches. */
export function bindResources(
  graph: Graph,
  bindingOf: (name: string) => Binding | undefined,
): BoundGraph {
  const bindings = new Map<string, Binding | undefined>();
  const bound = (name: string): Binding =>
    bindings.get(name) ?? (bindings.set(name, bindingOf(name)).get(name) as Binding);
  const capturesOf = (graphs: readonly Graph[]): string[] =>
    [...new Set(nodesIn(graphs).flatMap((node) => resourceNameOf(node) ?? []))].filter(
      (name) => bound(name) && !("data" in bound(name)),
    );

  function rewrite(source: Graph, captures: readonly string[], returnsCaptures = false): Graph {
    const builder = new GraphBuilder();
    const values: ValueId[] = source.inputs.map((type) => builder.input(type));
    const captured = new Map(captures.map((name) => [name, builder.input(bound(name))]));
    const plainValues = new Map<ValueId, DType>();

    function copy(node: Node, inputs: readonly ValueId[]): readonly ValueId[] {
      const add: Add = (op, inputs, attrs) =>
        builder.add({ op, name: node.name, inputs, attrs }, 1)[0];
      const name = resourceNameOf(node);
      if (name !== undefined && bound(name)) {
        const binding = bound(name);
        const id = captured.get(name) ?? addValue(add, binding as HostTensor);
        if (binding.dtype !== "resource") plainValues.set(id, binding.dtype);
        return [id];
      }
      const dtype = plainValues.get(inputs[0]);
      const read = dtype && READS.get(node.op);
      if (read) return [read(add, inputs, { ...node.attrs, dtype })];
      if (!isControlFlow(node.op)) return builder.add({ ...node, inputs }, node.outputs.length);

      const extra = capturesOf(subgraphsOf(node.attrs));
      const types = extra.map((each) => bound(each).dtype);
      const attrs = {
        ...mapFunctions(node.attrs, (body, attr) => rewrite(body, extra, attr === "body")),
      };
      const loops = isLoop(node.op);
      const typesAttr = loops ? "T" : "Tin";
      attrs[typesAttr] = [...(attrs[typesAttr] as DType[]), ...types];
      const shapes = attrs.output_shapes as ValueType["shape"][];
      if (loops && shapes.length > 0) {
        attrs.output_shapes = [...shapes, ...extra.map((each) => bound(each).shape)];
      }
      const all = [...inputs, ...extra.map((each) => captured.get(each) as ValueId)];
      return builder.add({ ...node, inputs: all, attrs }, loops ? all.length : node.outputs.length);
    }

    for (const node of source.nodes) {
      const inputs = node.inputs.map((id) => values[id]);
      const results = copy(node, inputs);
      for (const [port, id] of node.outputs.entries()) values[id] = results[port];
    }
    const outputs = source.outputs.map((id) => values[id]);
    return builder.finish(
      source.name,
      returnsCaptures ? [...outputs, ...captured.values()] : outputs,
    );
  }

  const captures = capturesOf([graph]);
  return { graph: bindings.size > 0 ? rewrite(graph, captures) : graph, captures };
}
