/** Lets a signature read the model's own assets, by putting their contents in its graph. */
import {
  constNode,
  decodeText,
  type Graph,
  type HostTensor,
  isControlFlow,
  mapFunctions,
  type Node,
} from "@tfn/core/internal";
import type { ImportedGraph } from "./imported-graph.ts";
import { constantsOf, graphsIn } from "./resources.ts";

/** Each asset's contents, by the constant that holds its path. */
export type Assets = ReadonlyMap<HostTensor | undefined, HostTensor>;

/** The constant paths that a graph's ReadFile nodes are given. */
function pathsRead(graph: Graph): Map<Node, HostTensor | undefined> {
  const constants = constantsOf(graph);
  const reads = graph.nodes.filter(({ op }) => op === "ReadFile");
  return new Map(reads.map((node) => [node, constants.get(node.inputs[0])]));
}

export async function readAssets(
  imported: ImportedGraph,
  graphs: readonly Graph[],
): Promise<Assets> {
  const paths = new Set([...graphsIn(graphs)].flatMap((graph) => [...pathsRead(graph).values()]));
  const read = async (path: HostTensor): Promise<[HostTensor, HostTensor]> => {
    const bytes = await imported.readAsset(decodeText(path.data[0] as Uint8Array));
    return [path, { dtype: "string", shape: [], data: [bytes] }];
  };
  const own = [...(imported.assetPaths ?? [])].filter((path) => paths.has(path));
  return new Map(await Promise.all(own.map(read)));
}

export function withAssets(graph: Graph, assets: Assets): Graph {
  if (assets.size === 0) return graph;
  const paths = pathsRead(graph);
  const nodes = graph.nodes.map((node) => {
    const contents = assets.get(paths.get(node));
    if (contents) return { ...constNode(contents, node.name), outputs: node.outputs };
    if (!isControlFlow(node.op)) return node;
    return { ...node, attrs: mapFunctions(node.attrs, (body) => withAssets(body, assets)) };
  });
  return { ...graph, nodes };
}
