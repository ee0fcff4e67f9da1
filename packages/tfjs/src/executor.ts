/** The parts of TF.js's GraphExecutor that this package leans on, which its types hide. */
import type * as tf from "@tensorflow/tfjs";

export interface GraphNode {
  readonly name: string;
  readonly op: string;
  readonly category: string;
  readonly inputs: readonly GraphNode[];
}

export interface Executor {
  readonly graph: { readonly nodes: Readonly<Record<string, GraphNode>> };
  /** From a signature's names to the graph's. */
  mapInputs<T>(inputs: Record<string, T>): Record<string, T>;
  mapOutputs(outputs: string[]): string[];
  checkInputShapeAndType(inputs: tf.NamedTensorMap): void;
  execute(inputs: tf.NamedTensorMap, outputs: string[]): tf.Tensor[];
  executeAsync(inputs: tf.NamedTensorMap, outputs: string[]): Promise<tf.Tensor[]>;
  dispose(): void;
}

/** The nodes that run to give `outputs`, or undefined if a name is not in the graph. */
export function nodesBetween(
  executor: Executor,
  inputs: string[],
  outputs: string[],
): GraphNode[] | undefined {
  const { nodes } = executor.graph;
  const named = executor.mapInputs(Object.fromEntries(inputs.map((name) => [name, name])));
  const [fed, fetched] = [Object.keys(named), executor.mapOutputs(outputs)].map((names) =>
    names.map((name) => name.split(":")[0]),
  );
  if (![...fed, ...fetched].every((name) => Object.hasOwn(nodes, name))) return undefined;
  const needed = new Set(fetched.map((name) => nodes[name]));
  for (const node of needed) {
    if (!fed.includes(node.name)) for (const input of node.inputs) needed.add(input);
  }
  return [...needed];
}
