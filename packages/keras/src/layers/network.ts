/** The wiring of a model: which nodes run, and in what order. */
import { atOnce, inOneStep, invalid, type Work } from "@tfn/core/internal";
import type { Layer } from "./layer.ts";
import {
  type CallArgs,
  LayerNode,
  replaceSymbols,
  type SymbolicTensor,
} from "./symbolic-tensor.ts";

export interface Network {
  readonly inputs: readonly SymbolicTensor[];
  readonly outputs: readonly SymbolicTensor[];
  /** Each after the nodes that it reads. */
  readonly nodes: readonly LayerNode[];
  /** As Keras lists them, which decides the order of the weights. */
  readonly layers: readonly Layer[];
  /** The added losses and metrics, which lead to no output. */
  readonly added?: readonly SymbolicTensor[];
  /** For each input of a node, the earlier layer that has consumed its mask, if any has. */
  readonly consumers?: ReadonlyMap<LayerNode, readonly (Layer | undefined)[]>;
}

/** Walks back from `outputs` as far as `inputs`, and tells `enter` of each node on the way down. */
export function nodesBetween(
  inputs: readonly SymbolicTensor[],
  outputs: readonly SymbolicTensor[],
  enter?: (node: LayerNode) => void,
): LayerNode[] {
  const given = new Set(inputs);
  const entered = new Set<LayerNode>();
  const finished: LayerNode[] = [];
  // A stack of our own, because a model can be deeper than the engine's.
  const pending: (SymbolicTensor | (() => void))[] = outputs.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (typeof next === "function") next();
    else if (!entered.has(next.node)) {
      const { node } = next;
      if (given.has(next)) {
        if (node.sources.length === 0) enter?.(node);
        continue;
      }
      entered.add(node);
      enter?.(node);
      pending.push(() => finished.push(node), ...node.sources.toReversed());
    }
  }
  return finished;
}

export function connect(
  inputs: readonly SymbolicTensor[],
  outputs: readonly SymbolicTensor[],
  added: readonly SymbolicTensor[] = [],
): Network {
  if (new Set(inputs).size < inputs.length)
    invalid("The same tensor is listed twice among the model's inputs.");
  const found = new Set<Layer>();
  const nodes = nodesBetween(inputs, [...outputs, ...added], ({ layer }) => found.add(layer));
  const stray = nodes.find(({ sources }) => sources.length === 0);
  if (stray)
    invalid(
      `The outputs need the input "${stray.layer.name}", which is not among the model's inputs.`,
    );

  // Keras's order: the farthest from the outputs first, and among equals the first found.
  const depths = new Map<Layer | LayerNode, number>();
  const depthOf = (key: Layer | LayerNode): number => depths.get(key) ?? 0;
  for (const node of nodes.toReversed()) {
    const depth = Math.max(depthOf(node), depthOf(node.layer));
    depths.set(node.layer, depth).set(node, depth);
    for (const source of node.sources)
      depths.set(source.node, Math.max(depthOf(source.node), depth + 1));
  }
  const starts = inputs.filter(({ node }) => node.sources.length === 0);
  for (const { node } of starts) depths.set(node.layer, depthOf(node));
  const unused = starts.map(({ layer }) => layer).filter((layer) => !found.has(layer));
  const layers = [...unused, ...found].sort((a, b) => depthOf(b) - depthOf(a));

  const names = new Set<string>();
  for (const { name } of layers) {
    if (names.has(name))
      invalid(`Two layers are named "${name}". Names must be unique within a model.`);
    names.add(name);
  }
  const inKerasOrder = [...depths.keys()]
    .filter((key) => key instanceof LayerNode)
    .sort((a, b) => depthOf(b) - depthOf(a));
  return { inputs, outputs, nodes, layers, added, consumers: maskConsumers(inKerasOrder) };
}

function maskConsumers(nodes: readonly LayerNode[]): Network["consumers"] {
  const bySymbol = new Map<SymbolicTensor, Layer>();
  const byNode = new Map<LayerNode, (Layer | undefined)[]>();
  for (const node of nodes) {
    const { inputs, layer } = node;
    const consumers = inputs.map((symbol) => bySymbol.get(symbol));
    if (consumers.some(Boolean)) byNode.set(node, consumers);
    if (layer.kind.consumesMasks) for (const symbol of inputs) bySymbol.set(symbol, layer);
  }
  return byNode;
}

/** Runs the nodes that `outputs` need. `release` is given each value after its last use. */
export function* evaluateInSteps<Value>(
  known: ReadonlyMap<SymbolicTensor, Value>,
  outputs: readonly SymbolicTensor[],
  run: (node: LayerNode, inputs: Value[], args: CallArgs) => Work<readonly Value[]>,
  release?: (value: Value) => void,
): Work<Value[]> {
  const nodes = nodesBetween([...known.keys()], outputs);
  const values = new Map(known);
  const valueFor = (symbol: SymbolicTensor): Value => values.get(symbol) as Value;
  const lastUses = new Map(nodes.flatMap((node) => node.sources.map((source) => [source, node])));
  for (const kept of [...known.keys(), ...outputs]) lastUses.delete(kept);
  for (const node of nodes) {
    const args = replaceSymbols(node.args, valueFor);
    const results = yield* run(node, node.inputs.map(valueFor), args);
    node.outputs.forEach((symbol, port) => {
      if (!known.has(symbol)) values.set(symbol, results[port]);
    });
    for (const source of node.sources)
      if (lastUses.get(source) === node) release?.(valueFor(source));
  }
  return outputs.map(valueFor);
}

export const evaluate = <Value>(
  known: ReadonlyMap<SymbolicTensor, Value>,
  outputs: readonly SymbolicTensor[],
  run: (node: LayerNode, inputs: Value[], args: CallArgs) => readonly Value[],
): Value[] => atOnce(evaluateInSteps(known, outputs, (...call) => inOneStep(() => run(...call))));
