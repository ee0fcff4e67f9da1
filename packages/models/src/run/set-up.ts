/** Gives a model's variables and tables their first contents. Its files are read here, never by ops. */

import type { Tensor, TfnError } from "@tfn/core";
import {
  breatheIfDue,
  constNode,
  decodeText,
  Frame,
  fromHost,
  type Graph,
  type HostTensor,
  hasEffects,
  hasTrait,
  invalid,
  isControlFlow,
  lastUses,
  type Node,
  prune,
  subgraphsOf,
  type ValueId,
  type Work,
} from "@tfn/core/internal";
import { parsing } from "../sources/source.ts";
import { flatten, type ImportedGraph } from "./imported-graph.ts";
import type { ResourceStore } from "./resource-store.ts";
import {
  bindResources,
  constantsOf,
  findResources,
  nodesIn,
  type Resource,
  resourceNameOf,
} from "./resources.ts";

/** The part of the set-up that bears on some resources. */
export function* planSetUp(imported: ImportedGraph, wanted: Iterable<string>): Work<Graph> {
  const needed = new Set(wanted);
  if (needed.size === 0) return { name: "set_up", inputs: [], nodes: [], outputs: [] };
  const whole = yield* flatten(yield* imported.lowerSetUp());
  const names = new Map(whole.nodes.map((node) => [node.outputs[0], resourceNameOf(node)]));
  const isNeeded = (name: string | undefined): boolean => needed.has(name as string);
  const mustRun = (node: Node): boolean =>
    hasEffects(node) &&
    (node.inputs.some((id) => isNeeded(names.get(id))) ||
      (isControlFlow(node.op) &&
        nodesIn(subgraphsOf(node.attrs)).map(resourceNameOf).some(isNeeded)));
  // A table may be filled from a file whose path is in a variable, which is then needed too.
  for (;;) {
    yield;
    const graph = { ...whole, ...prune(whole.nodes, [], [], mustRun) };
    const count = needed.size;
    for (const name of findResources([graph]).keys()) needed.add(name);
    if (needed.size === count) return graph;
  }
}

/** The nodes of a set-up that the backend will be asked to run. */
export function backendNodesOf(setUp: Graph): Node[] {
  const nodes = setUp.nodes.filter(({ op }) => !hasTrait(op, "readsOwnFiles"));
  return nodesIn([{ ...setUp, nodes }]);
}

/** Replaces the RestoreV2 nodes with the tensors that are used, all read in one pass. */
async function withCheckpoint(graph: Graph, imported: ImportedGraph): Promise<Graph> {
  const used = new Set(graph.nodes.flatMap(({ inputs }) => inputs));
  const constants = constantsOf(graph);
  const texts = (id: ValueId): string[] => {
    const value = constants.get(id) as HostTensor<Uint8Array[]> | undefined;
    return (
      value?.data.map(decodeText) ?? invalid("the names of the saved variables are not constants.")
    );
  };
  const requests = graph.nodes
    .filter(({ op }) => op === "RestoreV2")
    .flatMap(({ inputs, outputs, attrs }) => {
      const [names, slices] = inputs.slice(1).map(texts);
      const dtypes = attrs.dtypes as string[];
      return outputs.flatMap((id, port) =>
        used.has(id) ? { id, name: names[port], slice: slices[port], dtype: dtypes[port] } : [],
      );
    });
  if (requests.length === 0) return graph;
  const values =
    (await imported.readCheckpoint?.(requests)) ??
    invalid("the graph restores a checkpoint, but has none.");
  const restored = requests.map(({ id, name, dtype }, index): Node => {
    const value = values[index];
    if (value.dtype !== dtype)
      invalid(`${name} was saved as ${value.dtype}, but the graph has it as ${dtype}.`);
    return { ...constNode(value), outputs: [id] };
  });
  return { ...graph, nodes: [...restored, ...graph.nodes.filter(({ op }) => op !== "RestoreV2")] };
}

export async function runSetUp(
  plan: Graph,
  imported: ImportedGraph,
  store: ResourceStore,
  mayReadAnywhere: boolean,
): Promise<void> {
  const resources = findResources([plan]);
  const { graph, captures } = bindResources(await withCheckpoint(plan, imported), () => ({
    dtype: "resource",
    shape: [],
  }));
  const makers = captures.map((name) => resources.get(name) as Resource);
  const frame = new Frame([]);
  const tensorOf = (id: ValueId): Tensor =>
    id < makers.length ? store.handleOf(makers[id]) : frame.get([id])[0];
  const pathOf = (id: ValueId): string => decodeText(tensorOf(id).host<Uint8Array[]>()[0]);

  async function run({ op, inputs, attrs }: Node): Promise<Tensor[]> {
    const maker: Resource | undefined = makers[inputs[0]];
    if (op === "ReadFile") {
      return [
        fromHost({
          dtype: "string",
          shape: [],
          data: [await imported.readAsset(pathOf(inputs[0]))],
        }),
      ];
    }
    if (op === "InitializeTableFromTextFileV2") {
      const path = pathOf(inputs[1]);
      const [bytes, { readTextTable }] = await Promise.all([
        imported.readAsset(path),
        import("./text-table.ts"),
      ]);
      const columns = parsing(path, "vocabulary", () =>
        readTextTable(bytes, attrs, maker.node.attrs),
      );
      using keys = fromHost(columns[0]);
      using values = fromHost(columns[1]);
      return store.run("LookupTableImportV2", [tensorOf(inputs[0]), keys, values]);
    }
    if (maker?.node.op === "VarHandleOp" && op === "AssignVariableOp") {
      store.assign(maker, tensorOf(inputs[1]));
      return [];
    }
    const value = maker && op === "ReadVariableOp" && store.read(maker);
    return value ? [value] : store.run(op, inputs.map(tensorOf), attrs);
  }

  function byBackend({ op, inputs, attrs }: Node, error: TfnError): Tensor[] {
    if (!mayReadAnywhere || error.code !== "PERMISSION_DENIED") throw error;
    return store.run(op, inputs.map(tensorOf), attrs);
  }

  const dying = lastUses(graph.nodes, makers.length, []);
  try {
    for (const [index, node] of graph.nodes.entries()) {
      await breatheIfDue();
      frame.advance(node, await run(node).catch((error) => byBackend(node, error)), dying[index]);
    }
  } finally {
    frame.dispose();
  }
}
