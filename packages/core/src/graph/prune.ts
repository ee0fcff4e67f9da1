import { hasEffects } from "../registry/effects.ts";
import type { Node, ValueId } from "../registry/graph.ts";

/** The same node between other values. Spelled out, because spreading is slow and a graph is copied often. */
export function nodeLike<N extends Node>(
  node: N,
  inputs: readonly ValueId[],
  outputs: readonly ValueId[],
): N {
  const { op, name, attrs, call } = node as Node & { readonly call?: unknown };
  return (
    call ? { op, name, inputs, attrs, outputs, call } : { op, name, inputs, attrs, outputs }
  ) as N;
}

/** Keeps the nodes that `outputs` or a side effect needs, and numbers the values afresh. */
export function prune<N extends Node>(
  nodes: readonly N[],
  inputs: readonly ValueId[],
  outputs: readonly ValueId[],
  mustRun: (node: N) => boolean = hasEffects,
): { nodes: N[]; outputs: ValueId[] } {
  const needed = new Set(outputs);
  const isNeeded = (id: ValueId): boolean => needed.has(id);
  const kept: N[] = [];
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    if (!node.outputs.some(isNeeded) && !mustRun(node)) continue;
    kept.push(node);
    for (const id of node.inputs) needed.add(id);
  }
  const numbers = new Map(inputs.map((id, position) => [id, position]));
  const renumbered = (id: ValueId): ValueId => numbers.get(id) as ValueId;
  const define = (id: ValueId): ValueId => numbers.set(id, numbers.size).size - 1;
  return {
    nodes: kept
      .reverse()
      .map((node) => nodeLike(node, node.inputs.map(renumbered), node.outputs.map(define))),
    outputs: outputs.map(renumbered),
  };
}
